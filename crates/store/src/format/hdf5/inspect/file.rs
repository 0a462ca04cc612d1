//! Asking a worker about a file.

use std::path::Path;
use std::sync::Arc;

use super::{Address, Dataset, Lookup, Object, Scope, Values};
use crate::format::hdf5::request::Request;
use crate::format::hdf5::store::Hdf5;
use crate::format::recognise;
use crate::{Array, Cause, DataFile, Error, Progress, Region, Result, Selection};

/// About how many bytes of a dataset are read at a time.
const WINDOW_BYTES: u64 = 4 << 20;

/// An open HDF5 file.
#[derive(Clone)]
pub struct File(Arc<Hdf5>);

impl File {
    /// Opens a file. What is wrong with its content shows in the first [`File::lookup`].
    pub fn open(path: &Path) -> Result<Self> {
        Hdf5::open(DataFile::new(path)).map(|store| Self(Arc::new(store)))
    }

    /// The name that it was opened by.
    pub fn path(&self) -> &Path {
        self.0.client.file.path()
    }

    /// What lies at an absolute path. A link at its end is resolved only if `follow` says so.
    pub fn lookup(&self, path: &[u8], follow: bool, scope: Scope) -> Result<Lookup> {
        self.0
            .client
            .ask(Request::Lookup(path.to_owned(), follow, scope))
            .map_err(|error| recognise(self.path()).err().unwrap_or(error))
    }

    /// Describes the objects at `addresses` in the file that `neighbour` is in.
    pub fn describe(
        &self,
        neighbour: &Address,
        addresses: &[u64],
        scope: Scope,
    ) -> Vec<Result<Object, Cause>> {
        let request = Request::Describe(neighbour.clone(), addresses.to_owned(), scope);
        self.0.client.ask(request).unwrap_or_else(|error| match addresses {
            [_] => vec![Err(error.cause().cloned().unwrap_or_else(|| Cause::damaged(error)))],
            // An object that brings the worker down shall not take the others with it.
            _ => addresses
                .iter()
                .flat_map(|&address| self.describe(neighbour, &[address], scope))
                .collect(),
        })
    }

    /// Hands all cells of a dataset to `sink`, in order, with the fill value for unwritten ones.
    pub fn read<E: From<Error>>(
        &self,
        address: &Address,
        dataset: &Dataset,
        raw: bool,
        mut sink: impl FnMut(&Values) -> Result<(), E>,
    ) -> Result<(), E> {
        let shape = &dataset.space.shape;
        let Some(datatype) = dataset.datatype.as_ref().filter(|_| dataset.space.cells() > 0) else {
            return Ok(());
        };
        if let Some(values) = &dataset.values {
            return sink(values);
        }
        let (all, cells) =
            (Selection::all(shape), (WINDOW_BYTES / datatype.size.max(1) as u64).max(1));
        let delegate =
            |selection| self.0.client.ask(Request::Values(address.clone(), selection, raw));
        let Some(dtype) = dataset.dtype.filter(|_| !raw) else {
            let tiles = Region::whole(shape).tiles(cells);
            return (0..tiles.count())
                .try_for_each(|tile| sink(&delegate(all.narrow(&tiles.get(tile)))?));
        };
        let array = Array { dtype, shape: Some(shape.clone()), key: address.key, storage: None };
        let layout = self.0.layout_at(address.clone(), &array)?;
        let numbers = crate::Dataset::new(dtype, shape.clone(), layout)
            .map_err(|cause| cause.at(self.path()))?;
        numbers.read_rows(&all, cells, &Progress::default(), |window, slab| {
            // The engine keeps unwritten cells apart, where libhdf5 fills them in.
            match slab.written() {
                Some(_) => sink(&delegate(all.narrow(window))?),
                None => sink(&Values::new(datatype.clone(), slab.cells().bytes().to_owned())),
            }
        })
    }
}
