//! A dataset: its description, where its chunks lie, and its values for when only libhdf5 will do.

use std::ffi::{CStr, OsStr, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{null, null_mut};

use hdf5_sys::h5::{HADDR_UNDEF, haddr_t, hsize_t};
use hdf5_sys::h5d::{self as h5d, H5D_layout_t};
use hdf5_sys::h5i::hid_t;
use hdf5_sys::h5p::{self as h5p, H5P_DEFAULT};
use hdf5_sys::h5s::{H5S_seloper_t, H5Screate_simple, H5Sselect_hyperslab};
use hdf5_sys::h5z::H5Z_FLAG_OPTIONAL;

use super::Result;
use super::datatype::{Bytes, Datatype};
use super::handle::{Handle, check, name};
use super::object::Object;
use crate::codec::filters::Filter;
use crate::format::hdf5::{Chunk, Placement};
use crate::hdf5::Values;
use crate::{Array, Cause, Region, Selection, Shape, Span, Storage, cells, limits, worker};

pub(super) struct Dataset {
    pub(super) handle: Handle,
    pub(super) datatype: Datatype,
    space: Handle,
    shape: Shape,
}

/// A dataset's creation properties.
pub(super) struct Properties(pub(super) Handle);

impl Dataset {
    pub(super) fn new(Object(handle): Object) -> Result<Self> {
        // SAFETY: the object is open; if it is no dataset, the calls fail.
        let (datatype, space) = unsafe {
            (
                Datatype::new(h5d::H5Dget_type(handle.id()))?,
                Handle::new(h5d::H5Dget_space(handle.id()))?,
            )
        };
        Ok(Self { shape: space.shape()?, handle, datatype, space })
    }

    pub(super) fn describe(self, key: u64, with_storage: bool) -> Result<Array> {
        let storage = if with_storage { Some(Box::new(self.storage()?)) } else { None };
        Ok(Array { dtype: self.datatype.dtype, shape: Some(self.shape), key, storage })
    }

    pub(super) fn properties(&self) -> Result<Properties> {
        // SAFETY: the dataset is open.
        Handle::new(unsafe { h5d::H5Dget_create_plist(self.handle.id()) }).map(Properties)
    }

    pub(super) fn stored_bytes(&self) -> u64 {
        // SAFETY: the dataset is open.
        unsafe { h5d::H5Dget_storage_size(self.handle.id()) }
    }

    fn storage(&self) -> Result<Storage> {
        let properties = self.properties()?;
        let mut storage = Storage { chunk: properties.chunk()?, ..Storage::default() };
        if storage.chunk.is_some() {
            storage.codecs = properties.filters()?.iter().map(Filter::name).collect();
            self.for_each_chunk(&mut |chunk| {
                storage.bytes =
                    storage.bytes.saturating_add(chunk.bytes.map_or(0, |(_, length)| length));
                storage.pieces += 1;
            })?;
        } else {
            storage.bytes = self.stored_bytes();
            storage.pieces = u64::from(storage.bytes > 0);
        }
        Ok(storage)
    }

    /// Where the cells lie. `home` is the file that the dataset was reached from.
    pub(super) fn placement(&self, home: &Handle) -> Result<Placement> {
        let properties = self.properties()?;
        let file = self.handle.file_name()?;
        let linked = Object::identity(&self.handle)?.0 != Object::identity(home)?.0;
        let filters = properties.filters()?;
        let mut placement = Placement {
            delegated: self.datatype.bytes == Bytes::Converted
                || filters.iter().any(Filter::needs_library),
            swapped: self.datatype.bytes == Bytes::Swapped,
            filters,
            ..Placement::default()
        };
        if let Some(chunk) = properties.chunk()? {
            placement.delegated |= properties.leaves_edges_unfiltered()?;
            placement.chunk = chunk;
            self.for_each_chunk(&mut |chunk| placement.chunks.push(chunk))?;
        } else if self.stored_bytes() > 0 || properties.has_sources(&self.handle)? {
            // SAFETY: the dataset is open.
            let offset = unsafe { h5d::H5Dget_offset(self.handle.id()) };
            let bytes = (offset != HADDR_UNDEF && !placement.delegated)
                .then(|| (offset, self.stored_bytes()));
            placement.chunk = self.shape.clone();
            placement.chunks.push(Chunk {
                start: Region::whole(&self.shape).start,
                bytes,
                skipped: 0,
            });
        }
        placement.elsewhere = linked.then_some(file);
        Ok(placement)
    }

    fn for_each_chunk(&self, visit: &mut dyn FnMut(Chunk)) -> Result<()> {
        type Visitor<'a> = (usize, &'a mut dyn FnMut(Chunk));
        unsafe extern "C" fn call(
            start: *const hsize_t,
            skipped: c_uint,
            offset: haddr_t,
            length: hsize_t,
            visitor: *mut c_void,
        ) -> c_int {
            // SAFETY: the library passes our pointer to the visitor, and an index for each axis.
            let (start, visit) = unsafe {
                let (rank, visit) = &mut *visitor.cast::<Visitor<'_>>();
                (std::slice::from_raw_parts(start, *rank), visit)
            };
            visit(Chunk { start: start.into(), bytes: Some((offset, length)), skipped });
            worker::progress();
            0
        }
        let mut visitor: Visitor<'_> = (self.shape.len(), visit);
        // SAFETY: the callback gets the pointer that it expects, and does not keep it.
        check(unsafe {
            h5d::H5Dchunk_iter(self.handle.id(), H5P_DEFAULT, Some(call), (&raw mut visitor).cast())
        })
        .map(drop)
    }

    /// Selects cells in the file, raises the worker's limits for them, and returns their dataspace in memory.
    fn select(&self, selection: &Selection, file_length: u64) -> Result<Handle> {
        if !selection.fits(&self.shape) {
            return Err(Cause::Replaced);
        }
        let chunk = self.properties()?.chunk()?.map_or(1 << 22, |chunk| cells(&chunk));
        let bytes = selection.cells().max(chunk).saturating_mul(self.datatype.size.max(8) as u64);
        worker::allow(file_length, bytes.min(limits::PIECE_BYTES));
        let along = |of: fn(&Span) -> u64| selection.spans.iter().map(of).collect::<Shape>();
        let (start, step, count) =
            (along(|span| span.start), along(|span| span.step), selection.counts());
        // SAFETY: each list has an entry for each axis.
        unsafe {
            if !count.is_empty() {
                check(H5Sselect_hyperslab(
                    self.space.id(),
                    H5S_seloper_t::H5S_SELECT_SET,
                    start.as_ptr(),
                    step.as_ptr(),
                    count.as_ptr(),
                    null(),
                ))?;
            }
            Handle::new(H5Screate_simple(count.len() as c_int, count.as_ptr(), null()))
        }
    }

    /// # Safety
    /// `buffer` has room for the cells of `memory` in `datatype`.
    unsafe fn read_into(&self, datatype: hid_t, memory: &Handle, buffer: *mut c_void) -> c_int {
        // SAFETY: the caller promises the room.
        unsafe {
            h5d::H5Dread(
                self.handle.id(),
                datatype,
                memory.id(),
                self.space.id(),
                H5P_DEFAULT,
                buffer,
            )
        }
    }

    pub(super) fn read(&self, selection: &Selection, file_length: u64) -> Result<Vec<u8>> {
        let memory = self.select(selection, file_length)?;
        if !self.datatype.dtype.is_numeric() {
            return Err(Cause::Replaced);
        }
        let mut cells = vec![0; selection.cells() as usize * self.datatype.dtype.size()];
        // SAFETY: cells of the memory type have the size of `dtype`.
        check(unsafe {
            self.read_into(self.datatype.memory(), &memory, cells.as_mut_ptr().cast())
        })?;
        Ok(cells)
    }

    pub(super) fn texts(&self, selection: &Selection, file_length: u64) -> Result<Vec<String>> {
        let memory = self.select(selection, file_length)?;
        // SAFETY: `texts` passes room for that many values.
        self.datatype.texts(&self.handle, &memory, |datatype, buffer| unsafe {
            self.read_into(datatype, &memory, buffer)
        })
    }

    pub(super) fn values(
        &self,
        selection: &Selection,
        file_length: u64,
        raw: bool,
    ) -> Result<Values> {
        self.properties()?.has_sources(&self.handle)?;
        let memory = self.select(selection, file_length)?;
        // SAFETY: `values` passes room for that many.
        self.datatype.values(&self.handle, &memory, raw, |datatype, buffer| unsafe {
            self.read_into(datatype, &memory, buffer)
        })
    }
}

impl Properties {
    fn layout(&self) -> H5D_layout_t {
        // SAFETY: the list is open.
        unsafe { h5p::H5Pget_layout(self.0.id()) }
    }

    pub(super) fn chunk(&self) -> Result<Option<Shape>> {
        if self.layout() != H5D_layout_t::H5D_CHUNKED {
            return Ok(None);
        }
        let mut extents = [0; limits::RANK as usize];
        // SAFETY: the buffer has the length that is passed.
        let rank = check(unsafe {
            h5p::H5Pget_chunk(self.0.id(), extents.len() as c_int, extents.as_mut_ptr())
        })?;
        Ok(Some(extents.iter().copied().take(rank as usize).collect()))
    }

    fn leaves_edges_unfiltered(&self) -> Result<bool> {
        let mut options = 0;
        // SAFETY: the pointer is valid.
        check(unsafe { h5p::H5Pget_chunk_opts(self.0.id(), &raw mut options) })?;
        Ok(options & h5d::H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS != 0)
    }

    fn filters(&self) -> Result<Vec<Filter>> {
        Ok(self.pipeline()?.into_iter().map(|(filter, _)| filter).collect())
    }

    /// Each filter, and whether it is optional.
    pub(super) fn pipeline(&self) -> Result<Vec<(Filter, bool)>> {
        let filter = |position: c_int| {
            let (mut parameters, mut label) = (vec![0; 32], [0u8; 256]);
            let (mut count, mut flags) = (parameters.len(), 0);
            // SAFETY: both buffers have the lengths that are passed.
            let id = check(unsafe {
                h5p::H5Pget_filter2(
                    self.0.id(),
                    position as c_uint,
                    &raw mut flags,
                    &raw mut count,
                    parameters.as_mut_ptr(),
                    label.len(),
                    label.as_mut_ptr().cast(),
                    null_mut(),
                )
            })?;
            parameters.truncate(count);
            let label = CStr::from_bytes_until_nul(&label)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let filter = Filter { id: id as u32, label, parameters };
            Ok((filter, flags & H5Z_FLAG_OPTIONAL != 0))
        };
        // SAFETY: the list is open.
        (0..check(unsafe { h5p::H5Pget_nfilters(self.0.id()) })?).map(filter).collect()
    }

    /// How many sources the dataset has, if it is virtual.
    pub(super) fn mappings(&self) -> Result<usize> {
        let mut count = 0;
        if self.layout() == H5D_layout_t::H5D_VIRTUAL {
            // SAFETY: the pointer is valid.
            check(unsafe { h5p::H5Pget_virtual_count(self.0.id(), &raw mut count) })?;
        }
        Ok(count)
    }

    pub(super) fn source_file(&self, mapping: usize) -> Result<Vec<u8>> {
        // SAFETY: the buffer has the size that is passed.
        name(|buffer, size| unsafe {
            h5p::H5Pget_virtual_filename(self.0.id(), mapping, buffer, size)
        })
    }

    /// Whether the dataset is virtual. A missing source is an error, as libhdf5 would make up its cells.
    fn has_sources(&self, dataset: &Handle) -> Result<bool> {
        let count = self.mappings()?;
        for mapping in 0..count {
            let (source, own_file) = (self.source_file(mapping)?, dataset.file_name()?);
            let own_file = Path::new(OsStr::from_bytes(&own_file));
            let path = Path::new(OsStr::from_bytes(&source));
            // The places where libhdf5 looks; `.` is this file, and `%` starts a pattern.
            let places = [
                path.to_owned(),
                own_file.with_file_name(path),
                own_file.with_file_name(path.file_name().unwrap_or_default()),
            ];
            if !source.contains(&b'%') && !places.iter().any(|place| crate::Stat::of(place).is_ok())
            {
                return Err(Cause::Io(format!(
                    "{}, a source of a virtual dataset, is missing",
                    path.display()
                )));
            }
        }
        Ok(count > 0)
    }
}
