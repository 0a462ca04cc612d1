//! An open dataset: its description, and its values for when only libhdf5 will do.

use std::ffi::{c_int, c_void};

use hdf5_sys::h5d::{self as h5d, H5D_layout_t};
use hdf5_sys::h5i::hid_t;
use hdf5_sys::h5p::H5P_DEFAULT;
use hdf5_sys::h5z::H5Zfilter_avail;
use smallvec::smallvec;

use super::Result;
use super::chunks::Index;
use super::datatype::Datatype;
use super::handle::{Handle, check};
use super::object::Object;
use super::properties::Properties;
use super::selection::{Hyperslab, Selected};
use crate::codec::filters::Filter;
use crate::format::hdf5::placement::Grid;
use crate::hdf5::Values;
use crate::{Array, Cause, Selection, Shape, Span, Storage, cells, limits, worker};

pub(super) struct Dataset {
    pub(super) handle: Handle,
    pub(super) datatype: Datatype,
    pub(super) properties: Properties,
    pub(super) shape: Shape,
    space: Handle,
}

impl Dataset {
    pub(super) fn new(Object(handle): Object) -> Result<Self> {
        // SAFETY: the object is open; if it is no dataset, the calls fail.
        let (datatype, space, properties) = unsafe {
            (
                Datatype::new(h5d::H5Dget_type(handle.id()))?,
                Handle::new(h5d::H5Dget_space(handle.id()))?,
                Properties(Handle::new(h5d::H5Dget_create_plist(handle.id()))?),
            )
        };
        Ok(Self { shape: space.shape()?, handle, datatype, properties, space })
    }

    pub(super) fn describe(self, key: u64, with_storage: bool) -> Result<Array> {
        let storage = if with_storage { Some(Box::new(self.storage()?)) } else { None };
        Ok(Array { dtype: self.datatype.dtype, shape: Some(self.shape), key, storage })
    }

    pub(super) fn is_virtual(&self) -> bool {
        self.properties.layout() == H5D_layout_t::H5D_VIRTUAL
    }

    pub(super) fn stored_bytes(&self) -> u64 {
        // SAFETY: the dataset is open.
        unsafe { h5d::H5Dget_storage_size(self.handle.id()) }
    }

    /// The index of its chunks, if it has any.
    pub(super) fn index(&self) -> Result<Option<Index<'_>>> {
        let Some(chunk) = self.properties.chunk()? else {
            return Ok(None);
        };
        if chunk.len() != self.shape.len() || chunk.contains(&0) {
            return Err(Cause::damaged("its chunks do not fit its shape"));
        }
        Ok(Some(Index {
            dataset: &self.handle,
            space: &self.space,
            grid: Grid::new(&self.shape, chunk),
        }))
    }

    fn storage(&self) -> Result<Storage> {
        let Some(index) = self.index()? else {
            let bytes = self.stored_bytes();
            return Ok(Storage { bytes, pieces: u64::from(bytes > 0), ..Storage::default() });
        };
        let codecs = self.properties.filters()?.iter().map(Filter::name).collect();
        let mut storage = Storage { codecs, ..Storage::default() };
        index.for_each(|chunk| {
            storage.bytes = storage.bytes.saturating_add(chunk.length);
            storage.pieces += 1;
        })?;
        Ok(Storage { chunk: Some(index.grid.chunk), ..storage })
    }

    /// Raises the worker's limits for reading so many cells.
    pub(super) fn allow(&self, selection: &Selection, file_length: u64) -> Result<()> {
        let chunk = self.properties.chunk()?.map_or(1 << 22, |chunk| cells(&chunk));
        let bytes = selection.cells().max(chunk).saturating_mul(self.datatype.size.max(8) as u64);
        worker::allow(file_length, bytes.min(limits::PIECE_BYTES));
        Ok(())
    }

    /// Prepares to read cells, and returns them as they lie in the dataset and in memory.
    pub(super) fn select(
        &self,
        selection: &Selection,
        file_length: u64,
    ) -> Result<(Selected, Selected)> {
        if !selection.fits(&self.shape) {
            return Err(Cause::Replaced);
        }
        self.allow(selection, file_length)?;
        let along = |of: fn(&Span) -> u64| selection.spans.iter().map(of).collect::<Shape>();
        let hyperslab = Hyperslab {
            start: along(|span| span.start),
            stride: along(|span| span.step),
            count: selection.counts(),
            block: smallvec![1; self.shape.len()],
        };
        Ok((Selected::new(&self.shape, &hyperslab)?, Selected::whole(&hyperslab.count)?))
    }

    /// # Safety
    /// `buffer` has room for the dataspace of `memory` in `datatype`.
    unsafe fn read_into(
        &self,
        datatype: hid_t,
        stored: &Selected,
        memory: &Selected,
        buffer: *mut c_void,
    ) -> c_int {
        let (dataset, stored, memory) = (self.handle.id(), stored.0.id(), memory.0.id());
        // SAFETY: the caller promises the room.
        unsafe { h5d::H5Dread(dataset, datatype, memory, stored, H5P_DEFAULT, buffer) }
    }

    /// Names the filter that there is no plugin for, if that is why a read has failed.
    fn explain(&self, cause: Cause) -> Cause {
        // SAFETY: any number may be asked for.
        let is_missing = |filter: &Filter| unsafe { H5Zfilter_avail(filter.id as c_int) } <= 0;
        let filters = self.properties.filters().unwrap_or_default();
        filters.into_iter().find(is_missing).map_or(cause, |filter| filter.missing())
    }

    /// Room for the selected numbers, in the type that [`Datatype::memory`] gives.
    pub(super) fn room_for(&self, selection: &Selection) -> Result<Vec<u8>> {
        match self.datatype.dtype.size() {
            0 => Err(Cause::Replaced),
            size => Ok(vec![0; selection.cells() as usize * size]),
        }
    }

    /// # Safety
    /// `out` has room for the dataspace of `memory` in `datatype`.
    pub(super) unsafe fn read_numbers(
        &self,
        datatype: hid_t,
        stored: &Selected,
        memory: &Selected,
        out: &mut [u8],
    ) -> Result<()> {
        // SAFETY: the caller promises the room.
        let outcome =
            check(unsafe { self.read_into(datatype, stored, memory, out.as_mut_ptr().cast()) });
        outcome.map(drop).map_err(|cause| self.explain(cause))
    }

    pub(super) fn read(&self, selection: &Selection, file_length: u64) -> Result<Vec<u8>> {
        let (stored, memory) = self.select(selection, file_length)?;
        let mut cells = self.room_for(selection)?;
        // SAFETY: there is room for the selection in that type.
        unsafe { self.read_numbers(self.datatype.memory(), &stored, &memory, &mut cells) }?;
        Ok(cells)
    }

    pub(super) fn texts(&self, selection: &Selection, file_length: u64) -> Result<Vec<String>> {
        let (stored, memory) = self.select(selection, file_length)?;
        // SAFETY: `texts` passes room for that many values.
        let read = |datatype, buffer| unsafe { self.read_into(datatype, &stored, &memory, buffer) };
        self.datatype.texts(&self.handle, &memory.0, read).map_err(|cause| self.explain(cause))
    }

    pub(super) fn values(
        &self,
        selection: &Selection,
        file_length: u64,
        raw: bool,
    ) -> Result<Values> {
        let (stored, memory) = self.select(selection, file_length)?;
        // SAFETY: `values` passes room for that many.
        let read = |datatype, buffer| unsafe { self.read_into(datatype, &stored, &memory, buffer) };
        self.datatype
            .values(&self.handle, &memory.0, raw, read)
            .map_err(|cause| self.explain(cause))
    }
}
