//! HDF5. Workers ask libhdf5 for the metadata and for where the pieces lie; the engine reads them.

mod header;
pub mod inspect;
mod library;
mod pages;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::library::Session;
use super::{Delegate, Groups, Source, Store};
use crate::codec::filters::{Filter, Pipeline};
use crate::codec::{Codec, expect_size};
use crate::system::files;
use crate::worker::{self, Reads};
use crate::{Array, DataFile, Extent, Layout, Node, Piece, Region, Result, Selection, Shape, Walk};

/// A file up to this size is fetched whole from a distant file system, in one go.
const PREFETCH_BYTES: u64 = 2 << 20;

/// What a worker can be asked, and what it answers with.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// `Option<Node>`
    Walk(Walk),
    /// [`Placement`]
    Placement(Address),
    /// `&[u8]`: cells as [`Placement::swapped`] describes them.
    Read(Address, Selection),
    /// `Vec<String>`
    Texts(Address, Selection),
    /// [`inspect::Values`], as they are stored or not.
    Values(Address, Selection, bool),
    /// [`inspect::Lookup`] of a path, following a link at its end or not.
    Lookup(Vec<u8>, bool, inspect::Scope),
    /// `Vec<Result<inspect::Object, Cause>>`: those at some addresses in an object's file.
    Describe(Address, Vec<u64>, inspect::Scope),
}

/// Where an object is: at a key in the file, or at its path if that is 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Address {
    path: Vec<u8>,
    key: u64,
}

impl Address {
    fn new(path: &str, array: &Array) -> Self {
        Self { path: path.into(), key: array.key }
    }
}

/// Where a dataset's cells are stored.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Placement {
    /// The file that an external link led to.
    elsewhere: Option<Vec<u8>>,
    /// Whether only libhdf5 can read the chunks.
    delegated: bool,
    swapped: bool,
    filters: Vec<Filter>,
    /// The shape of each chunk; a dataset that is not chunked has one.
    chunk: Shape,
    chunks: Vec<Chunk>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Chunk {
    start: Shape,
    /// Its offset and length, if its bytes are in the file.
    bytes: Option<(u64, u64)>,
    /// A bit for each filter that was not applied to it.
    skipped: u32,
}

/// An HDF5 file.
pub struct Hdf5 {
    file: Arc<DataFile>,
    reads: Reads,
}

impl Hdf5 {
    /// Opens the file, unless it is shorter than it says.
    pub fn open(file: Arc<DataFile>) -> Result<Self> {
        let length = file.length()?;
        // Waiting here takes a thread, where waiting in libhdf5 would take a process.
        let prefetch = files::high_latency() && length <= PREFETCH_BYTES;
        if prefetch {
            file.read(0, length)?;
        }
        Ok(Self { file, reads: if prefetch { Reads::Cached } else { Reads::Uncached } })
    }

    fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        worker::ask(&self.file, self.reads, &worker::Request::Hdf5(request))
    }

    fn layout_at(self: Arc<Self>, address: Address) -> Result<Layout> {
        let placement: Placement = self.ask(Request::Placement(address.clone()))?;
        let file = placement
            .elsewhere
            .as_ref()
            .map_or_else(|| self.file.clone(), |path| DataFile::new(OsStr::from_bytes(path)));
        let library: Arc<dyn Delegate> = Arc::new(Library { store: self, address });
        let pipeline = |skipped: u32| -> Option<Arc<dyn Codec>> {
            let applied = placement
                .filters
                .iter()
                .zip(0..u32::BITS)
                .filter(|&(_, bit)| skipped >> bit & 1 == 0);
            let filters: Vec<_> = applied.map(|(filter, _)| filter.clone()).collect();
            (!filters.is_empty()).then(|| Arc::new(Pipeline(filters)) as _)
        };
        let usual = pipeline(0);
        let piece = |chunk: Chunk| {
            let extent =
                chunk.bytes.map(|(offset, length)| Extent { file: file.clone(), offset, length });
            let codec = if chunk.skipped == 0 { usual.clone() } else { pipeline(chunk.skipped) };
            let source = match (extent, codec) {
                (Some(extent), Some(codec)) if !placement.delegated => {
                    Source::Encoded(extent, codec)
                }
                (Some(extent), None) if !placement.delegated => Source::Raw(extent),
                (extent, _) => Source::Delegated(extent, library.clone()),
            };
            Piece::new(Region { start: chunk.start, count: placement.chunk.clone() }, source)
        };
        let pieces = placement.chunks.into_iter().map(piece).collect();
        Ok(Layout { pieces, swapped: placement.swapped, disjoint: true })
    }
}

impl Groups for Hdf5 {
    fn walk(&self, walk: &Walk) -> Result<Option<Node>> {
        self.ask(Request::Walk(walk.clone()))
    }
}

impl Store for Hdf5 {
    fn layout(self: Arc<Self>, path: &str, array: &Array) -> Result<Layout> {
        self.layout_at(Address::new(path, array))
    }

    fn texts(&self, path: &str, array: &Array, selection: &Selection) -> Result<Vec<String>> {
        self.ask(Request::Texts(Address::new(path, array), selection.ascending()))
    }
}

/// Reads a dataset through libhdf5: a compact or virtual one, or one with a rare type or filter.
struct Library {
    store: Arc<Hdf5>,
    address: Address,
}

impl Delegate for Library {
    fn read(&self, _: &Piece, selection: &Selection, out: &mut [u8]) -> Result<()> {
        let cells: serde_bytes::ByteBuf =
            self.store.ask(Request::Read(self.address.clone(), selection.clone()))?;
        expect_size("libhdf5", cells.len(), out.len())
            .map_err(|cause| self.store.file.blame(cause))?;
        out.copy_from_slice(&cells);
        Ok(())
    }
}
