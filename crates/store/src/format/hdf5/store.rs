//! An open HDF5 file.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::layout::Library;
use super::origin::DatasetOrigin;
use super::pages::Pages;
use super::placement::Placement;
use super::request::{Address, Client, Request};
use super::superblock::Superblock;
use super::{gaps, locate};
use crate::format::{Groups, Store};
use crate::worker::Reads;
use crate::{
    Array, Cause, DataFile, Dataset, Layout, Node, Piece, Region, Result, Selection, Walk,
};

/// A file up to this size is fetched whole from a slow file system, in one go.
const PREFETCH_BYTES: u64 = 2 << 20;

/// An HDF5 file.
pub struct Hdf5 {
    pub(super) client: Client,
    superblock: OnceLock<Superblock>,
    /// The layouts that it took reading every cell to find.
    with_gaps: Mutex<BTreeMap<Address, Layout>>,
}

impl Hdf5 {
    /// Takes a file as HDF5. What is wrong with its content shows in the first request.
    pub fn open(file: Arc<DataFile>) -> Result<Self> {
        let length = file.length()?;
        // Waiting here takes a thread, where waiting in libhdf5 would take a process.
        let prefetch = crate::high_latency() && length <= PREFETCH_BYTES;
        if prefetch {
            file.read(0, length)?;
        }
        let client = Client { file, reads: if prefetch { Reads::Cached } else { Reads::Uncached } };
        Ok(Self::new(client))
    }

    fn new(client: Client) -> Self {
        Self { client, superblock: OnceLock::new(), with_gaps: Mutex::default() }
    }

    fn superblock(&self) -> &Superblock {
        self.superblock.get_or_init(|| {
            Pages::of(&self.client.file)
                .map(|mut file| Superblock::read(&mut file))
                .unwrap_or_default()
        })
    }

    fn placement(&self, address: &Address, array: &Array) -> Result<Placement> {
        if array.key != 0
            && self.superblock().is_usual
            && let Some(placement) = locate::locate(&mut Pages::of(&self.client.file)?, array)
        {
            return Ok(placement);
        }
        self.client.ask(Request::Placement(address.clone()))
    }

    pub(super) fn layout_at(&self, address: Address, array: &Array) -> Result<Layout> {
        if let Some(layout) = self.with_gaps.lock().get(&address) {
            return Ok(layout.clone());
        }
        let placement = self.placement(&address, array)?;
        let mark = array.dtype.gap().filter(|gap| *gap == placement.fill);
        let library = Arc::new(Library { client: self.client.clone(), address });
        let layout = library.layout(placement, array.dtype, self.unfinished());
        let (Some(mark), Some(shape)) = (mark, &array.shape) else {
            return Ok(layout);
        };
        let layout = layout.list(shape)?;
        let dataset = Dataset::new(array.dtype, shape.clone(), layout.clone())
            .map_err(|cause| self.client.file.blame(cause))?;
        // A chunk without a gap stays as it is.
        let whole = Region::whole(shape);
        let chunks: foldhash::HashMap<Region, &Piece> = layout
            .pieces
            .iter()
            .filter_map(|own| Some((own.region.intersect(&whole)?, own)))
            .collect();
        let piece =
            |region| chunks.get(&region).map_or_else(|| library.piece(region), |&own| own.clone());
        let pieces = gaps::unmarked(&dataset, &mark)?.into_iter().map(piece).collect();
        let layout = Layout { pieces, fill: None, ..layout.clone() };
        self.with_gaps.lock().insert(library.address.clone(), layout.clone());
        Ok(layout)
    }
}

impl Groups for Hdf5 {
    fn walk(&self, walk: &Walk) -> Result<Option<Node>> {
        self.client.walk(walk.clone())
    }

    fn unfinished(&self) -> bool {
        self.superblock().is_open
    }
}

impl Store for Hdf5 {
    fn layout(self: Arc<Self>, path: &str, array: &Array) -> Result<Layout> {
        let layout = self.layout_at(Address { path: path.into(), key: array.key }, array);
        let locate = |client, address, array: &Array| Self::new(client).layout_at(address, array);
        let origin =
            |layout: &Layout| DatasetOrigin::new(self.client.clone(), path, array, layout, locate);
        match layout {
            Ok(layout) => Ok(Layout { origin: Some(Arc::new(origin(&layout))), ..layout }),
            Err(_) if !self.client.file.is_current() => {
                Err(self.client.file.blame(Cause::Replaced))
            }
            Err(error) => Err(error),
        }
    }

    fn texts(&self, path: &str, array: &Array, selection: &Selection) -> Result<Vec<String>> {
        // In a file that has changed, the key may lead to another dataset.
        let address = Address {
            path: path.into(),
            key: if self.client.file.is_current() { array.key } else { 0 },
        };
        self.client.ask(Request::Texts(address, selection.ascending()))
    }
}
