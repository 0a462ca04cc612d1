//! All that a dataset's creation properties say about where it is stored.

use std::ffi::{CStr, c_uint};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;

use hdf5_sys::h5::herr_t;
use hdf5_sys::h5i::hid_t;
use hdf5_sys::h5p;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::stdio::dup2_stdout;

use super::Result;
use super::dataset::{Dataset, Properties};
use super::handle::{check, name};
use crate::hdf5::{Filter, Segment, Storage};

unsafe extern "C" {
    fn H5Ddebug(dataset: hid_t) -> herr_t;
}

pub(super) fn describe(dataset: &Dataset, with_addresses: bool) -> Result<Storage> {
    let properties = dataset.properties()?;
    let filter = |(filter, optional): (crate::codec::filters::Filter, bool)| Filter {
        id: filter.id,
        // That is libhdf5's name for szip when it is built without it.
        name: if filter.label == "Unknown library filter" { filter.name() } else { filter.label },
        optional,
        parameters: filter.parameters,
    };
    let source = |mapping| {
        // SAFETY: the buffer has the size that is passed.
        let dataset = name(|buffer, size| unsafe {
            h5p::H5Pget_virtual_dsetname(properties.0.id(), mapping, buffer, size)
        });
        Ok((properties.source_file(mapping)?, dataset?))
    };
    Ok(Storage {
        bytes: dataset.stored_bytes(),
        chunk: properties.chunk()?,
        filters: properties.pipeline()?.into_iter().map(filter).collect(),
        external: external(&properties)?,
        sources: (0..properties.mappings()?).map(source).collect::<Result<_>>()?,
        addresses: if with_addresses { addresses(dataset)? } else { Vec::new() },
    })
}

fn external(Properties(list): &Properties) -> Result<Vec<Segment>> {
    let segment = |position| {
        let (mut file, mut offset, mut length) = ([0u8; 4096], 0, 0);
        // SAFETY: the buffer is longer than the size that is passed, and the pointers are valid.
        check(unsafe {
            h5p::H5Pget_external(
                list.id(),
                position,
                file.len() - 1,
                file.as_mut_ptr().cast(),
                &raw mut offset,
                &raw mut length,
            )
        })?;
        Ok(Segment {
            file: CStr::from_bytes_until_nul(&file).unwrap_or_default().to_bytes().into(),
            offset: offset as u64,
            length,
        })
    };
    // SAFETY: the list is open.
    let count = check(unsafe { h5p::H5Pget_external_count(list.id()) })?;
    (0..count as c_uint).map(segment).collect()
}

/// libhdf5 tells the address of a chunk index only by printing it, so this catches its output.
fn addresses(dataset: &Dataset) -> Result<Vec<u8>> {
    let stdout = io::stdout().lock();
    let usual = stdout.as_fd().try_clone_to_owned()?;
    let mut caught =
        File::from(memfd_create("addresses", MemfdFlags::CLOEXEC).map_err(io::Error::from)?);
    dup2_stdout(&caught).map_err(io::Error::from)?;
    // SAFETY: the dataset is open, and null stands for all streams.
    let outcome = unsafe {
        let outcome = check(H5Ddebug(dataset.handle.id()));
        libc::fflush(std::ptr::null_mut());
        outcome
    };
    dup2_stdout(usual).map_err(io::Error::from)?;
    let mut text = Vec::new();
    caught.rewind()?;
    caught.read_to_end(&mut text)?;
    outcome.map(|_| text)
}
