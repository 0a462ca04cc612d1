//! Answering requests about one open file.

use std::ffi::CString;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use hdf5_sys::h5d::H5Dopen2;
use hdf5_sys::h5p::{H5P_CLS_DATASET_ACCESS, H5Pcreate, H5Pset_efile_prefix};
use parking_lot::Mutex;

use super::dataset::Dataset;
use super::handle::{Handle, check};
use super::object::Object;
use super::shortcut::Shortcut;
use super::survey::Surveyor;
use super::{Result, driver, file, placement, sources, walk};
use crate::format::hdf5::pages::Pages;
use crate::format::hdf5::request::{Address, Request};
use crate::format::hdf5::superblock::Superblock;
use crate::worker::{self, HeldFile, encode};
use crate::{Cause, Stat};

/// The length of the oldest and largest superblock.
const SUPERBLOCK_BYTES: u64 = 96;

/// An open HDF5 file.
struct Session {
    /// The dataset of the last request, since a large one is read in many.
    last: Option<(Address, Dataset)>,
    file: Handle,
    length: u64,
    /// Its bytes, if its headers can be read without libhdf5.
    pages: Option<Arc<Mutex<Pages>>>,
}

impl worker::Request for Request {
    fn answer(&self, file: &mut HeldFile) -> Result<Vec<u8>> {
        Ok(file.session(Session::open)?.answer(self))
    }
}

impl Session {
    /// Opens the file at `path`, which `file` already is.
    fn open(path: &Path, file: &File) -> Result<Self> {
        let Stat { identity, length, .. } = Stat::of_open(file)?;
        let mut pages = Pages::of_open(file.try_clone()?, length);
        let superblock = Superblock::read(&mut pages);
        let pages = Arc::new(Mutex::new(pages));
        driver::offer(driver::Source { pages: pages.clone(), identity, superblock });
        worker::allow(length, 0);
        let file = file::open(path).map_err(|cause| match length {
            ..SUPERBLOCK_BYTES => Cause::Short { found: length, needed: SUPERBLOCK_BYTES },
            _ => cause,
        })?;
        Ok(Self { last: None, file, length, pages: superblock.is_usual.then_some(pages) })
    }

    fn answer(&mut self, request: &Request) -> Vec<u8> {
        let length = self.length;
        worker::allow(length, 0);
        driver::take_failure();
        let shortcut = self.pages.clone().map(Shortcut::new);
        if matches!(request, Request::Walk(..) | Request::Lookup(..) | Request::Describe(..)) {
            // libhdf5 refuses to open a dataset in a second way.
            self.last = None;
        }
        match request {
            Request::Walk(walk) => encode(&walk::walk(&self.file, shortcut, walk)),
            Request::Placement(address) => self.about(address, placement::placement),
            Request::Chunks(address, places) => {
                self.about(address, |dataset, _| placement::chunks(dataset, places.as_ref()))
            }
            Request::Read(address, selection) => self.about(address, |dataset, _| {
                dataset.read(selection, length).map(serde_bytes::ByteBuf::from)
            }),
            Request::Texts(address, selection) => {
                self.about(address, |dataset, _| dataset.texts(selection, length))
            }
            Request::Values(address, selection, raw) => {
                self.about(address, |dataset, _| dataset.values(selection, length, *raw))
            }
            Request::Lookup(path, follow, scope) => {
                let surveyor = Surveyor::new(&self.file, length, shortcut, *scope);
                encode(&surveyor.and_then(|surveyor| surveyor.lookup(path, *follow)))
            }
            Request::Describe(neighbour, addresses, scope) => {
                let surveyor = Surveyor::new(&self.file, length, shortcut, *scope);
                encode(
                    &surveyor.and_then(|own| Ok(own.describe(&self.object(neighbour)?, addresses))),
                )
            }
        }
    }

    fn about<T: serde::Serialize>(
        &mut self,
        address: &Address,
        answer: impl FnOnce(&Dataset, &Handle) -> Result<T>,
    ) -> Vec<u8> {
        let last = self.last.take().filter(|(own, _)| own == address);
        let dataset = last.map_or_else(|| self.dataset(address), |(_, dataset)| Ok(dataset));
        encode(&dataset.and_then(|dataset| {
            answer(&self.last.insert((address.clone(), dataset)).1, &self.file)
        }))
    }

    fn object(&self, address: &Address) -> Result<Object> {
        match address.key {
            0 => Object::open(&self.file, &path(address)?),
            key => Object::open_at(&self.file, key),
        }
    }

    /// A dataset whose cells, if they lie elsewhere, are all there.
    fn dataset(&self, address: &Address) -> Result<Dataset> {
        let mut dataset = Dataset::new(self.object(address)?)?;
        if sources::has_segments_beside(&dataset)? {
            drop(dataset);
            // SAFETY: the library is started, and both strings are terminated.
            dataset = Dataset::new(Object(unsafe {
                let access = Handle::new(H5Pcreate(*H5P_CLS_DATASET_ACCESS))?;
                check(H5Pset_efile_prefix(access.id(), c"${ORIGIN}".as_ptr()))?;
                Handle::new(H5Dopen2(self.file.id(), path(address)?.as_ptr(), access.id()))?
            }))?;
        }
        if sources::are_elsewhere(&dataset)? {
            sources::written(&dataset)?;
        }
        Ok(dataset)
    }
}

fn path(address: &Address) -> Result<CString> {
    CString::new(&address.path[..]).map_err(Cause::damaged)
}
