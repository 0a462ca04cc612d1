//! A dataset's creation properties.

use std::ffi::{CStr, c_int, c_uint};
use std::ptr::null_mut;

use hdf5_sys::h5d::{H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS, H5D_layout_t};
use hdf5_sys::h5p;
use hdf5_sys::h5z::H5Z_FLAG_OPTIONAL;

use super::Result;
use super::datatype::{Bytes, Datatype};
use super::handle::{Handle, check, name};
use crate::codec::filters::Filter;
use crate::hdf5::Segment;
use crate::{Shape, limits};

pub(super) struct Properties(pub(super) Handle);

impl Properties {
    pub(super) fn layout(&self) -> H5D_layout_t {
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

    pub(super) fn leaves_edges_unfiltered(&self) -> Result<bool> {
        let mut options = 0;
        // SAFETY: the pointer is valid.
        check(unsafe { h5p::H5Pget_chunk_opts(self.0.id(), &raw mut options) })?;
        Ok(options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS != 0)
    }

    pub(super) fn filters(&self) -> Result<Vec<Filter>> {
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

    /// The names of a source's file and dataset.
    pub(super) fn source(&self, mapping: usize) -> Result<[Vec<u8>; 2]> {
        // SAFETY: each buffer has the size that is passed.
        let [file, dataset] = [h5p::H5Pget_virtual_filename, h5p::H5Pget_virtual_dsetname]
            .map(|get| name(|buffer, size| unsafe { get(self.0.id(), mapping, buffer, size) }));
        Ok([file?, dataset?])
    }

    /// The parts of plain files that hold the dataset, if its storage is external.
    pub(super) fn segments(&self) -> Result<Vec<Segment>> {
        let segment = |position| {
            let (mut file, mut offset, mut length) = ([0u8; 4096], 0, 0);
            // SAFETY: the buffer is longer than the size that is passed, and the pointers are valid.
            check(unsafe {
                h5p::H5Pget_external(
                    self.0.id(),
                    position,
                    file.len() - 1,
                    file.as_mut_ptr().cast(),
                    &raw mut offset,
                    &raw mut length,
                )
            })?;
            let file = CStr::from_bytes_until_nul(&file).unwrap_or_default().to_bytes().into();
            Ok(Segment { file, offset: offset as u64, length })
        };
        // SAFETY: the list is open.
        let count = check(unsafe { h5p::H5Pget_external_count(self.0.id()) })?;
        (0..count as c_uint).map(segment).collect()
    }

    /// The fill value of numbers in this machine's byte order, or nothing if there is none.
    pub(super) fn fill(&self, datatype: &Datatype) -> Vec<u8> {
        let mut cell = [0u64; 4];
        // SAFETY: no numeric type is larger than the buffer.
        let known = datatype.dtype.is_numeric()
            && unsafe {
                h5p::H5Pget_fill_value(self.0.id(), datatype.memory(), cell.as_mut_ptr().cast())
            } >= 0;
        let mut fill =
            bytemuck::bytes_of(&cell)[..if known { datatype.dtype.size() } else { 0 }].to_vec();
        if datatype.bytes == Bytes::Swapped {
            datatype.dtype.swap_bytes(&mut fill);
        }
        fill
    }
}
