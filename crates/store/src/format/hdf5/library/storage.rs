//! All that a dataset's creation properties say about where it is stored.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;

use hdf5_sys::h5::herr_t;
use hdf5_sys::h5i::hid_t;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::stdio::dup2_stdout;

use super::Result;
use super::dataset::Dataset;
use super::handle::check;
use crate::hdf5::{Filter, Storage};

unsafe extern "C" {
    fn H5Ddebug(dataset: hid_t) -> herr_t;
}

pub(super) fn describe(dataset: &Dataset, with_addresses: bool) -> Result<Storage> {
    let properties = &dataset.properties;
    let filter = |(filter, optional): (crate::codec::filters::Filter, bool)| Filter {
        id: filter.id,
        // That is libhdf5's name for szip when it is built without it.
        name: if filter.label == "Unknown library filter" { filter.name() } else { filter.label },
        optional,
        parameters: filter.parameters,
    };
    let source = |mapping| properties.source(mapping).map(Into::into);
    Ok(Storage {
        bytes: dataset.stored_bytes(),
        chunk: properties.chunk()?,
        filters: properties.pipeline()?.into_iter().map(filter).collect(),
        external: properties.segments()?,
        sources: (0..properties.mappings()?).map(source).collect::<Result<_>>()?,
        addresses: if with_addresses { addresses(dataset)? } else { Vec::new() },
    })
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
