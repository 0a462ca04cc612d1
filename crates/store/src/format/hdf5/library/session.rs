//! Answering requests about one open file.

use std::cell::OnceCell;
use std::ffi::CString;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use hdf5_sys::h5d::H5Dopen2;
use hdf5_sys::h5p::{H5P_CLS_DATASET_ACCESS, H5Pcreate, H5Pset_efile_prefix};
use parking_lot::Mutex;
use serde_bytes::ByteBuf;

use super::dataset::Dataset;
use super::handle::{Handle, check};
use super::mapping::Mapping;
use super::object::Object;
use super::shortcut::Shortcut;
use super::survey::Surveyor;
use super::{Result, driver, external, file, placement, sources, walk};
use crate::format::hdf5::pages::Pages;
use crate::format::hdf5::request::{Address, Request};
use crate::format::hdf5::superblock::Superblock;
use crate::worker::{self, HeldFile, encode};
use crate::{Cause, Selection, Stat};

/// The length of the oldest and largest superblock.
const SUPERBLOCK_BYTES: u64 = 96;

/// An open HDF5 file.
struct Session {
    /// The dataset of the last request, since a large one is read in many.
    last: Option<Open>,
    file: Handle,
    length: u64,
    /// Its bytes, if its headers can be read without libhdf5.
    pages: Option<Arc<Mutex<Pages>>>,
}

impl worker::Request for Request {
    fn answer(&self, held: &mut HeldFile) -> Result<Vec<u8>> {
        file::silence();
        Ok(held.session(Session::open)?.answer(self))
    }
}

/// A dataset, with what has been found out about it.
struct Open {
    address: Address,
    dataset: Dataset,
    mappings: OnceCell<Result<Vec<Mapping>>>,
    sources: OnceCell<Result<()>>,
}

impl Open {
    fn read(&self, selection: &Selection, file_length: u64) -> Result<Vec<u8>> {
        if !self.dataset.is_virtual() {
            return self.checked()?.read(selection, file_length);
        }
        let mappings = self.mappings.get_or_init(|| Mapping::all(&self.dataset));
        sources::read(
            &self.dataset,
            mappings.as_ref().map_err(Cause::clone)?,
            selection,
            file_length,
        )
    }

    /// The dataset, if libhdf5 will not have to make up cells that should lie elsewhere.
    fn checked(&self) -> Result<&Dataset> {
        let check = || match sources::are_elsewhere(&self.dataset)? {
            true => sources::written(&self.dataset).map(drop),
            false => Ok(()),
        };
        self.sources.get_or_init(check).clone().map(|()| &self.dataset)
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
            Request::Walk(walk, is_slow) => {
                encode(&walk::walk(&self.file, shortcut, walk, *is_slow))
            }
            Request::Placement(address) => {
                self.about(address, |open, file| placement::placement(&open.dataset, file))
            }
            Request::Chunks(address, places) => {
                self.about(address, |open, _| placement::chunks(&open.dataset, places.as_ref()))
            }
            Request::Read(address, selection) => {
                self.about(address, |open, _| open.read(selection, length).map(ByteBuf::from))
            }
            Request::Texts(address, selection) => {
                self.about(address, |open, _| open.checked()?.texts(selection, length))
            }
            Request::Values(address, selection, raw) => {
                self.about(address, |open, _| open.checked()?.values(selection, length, *raw))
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
        answer: impl FnOnce(&Open, &Handle) -> Result<T>,
    ) -> Vec<u8> {
        let last = self.last.take().filter(|last| last.address == *address);
        let open = last.map_or_else(|| self.dataset(address), Ok);
        encode(&open.and_then(|open| answer(self.last.insert(open), &self.file)))
    }

    fn object(&self, address: &Address) -> Result<Object> {
        match address.key {
            0 => Object::open(&self.file, &path(address)?),
            key => Object::open_at(&self.file, key),
        }
    }

    fn dataset(&self, address: &Address) -> Result<Open> {
        let mut dataset = Dataset::new(self.object(address)?)?;
        if external::is_beside(&dataset)? {
            drop(dataset);
            // SAFETY: the library is started, and both strings are terminated.
            dataset = Dataset::new(Object(unsafe {
                let access = Handle::new(H5Pcreate(*H5P_CLS_DATASET_ACCESS))?;
                check(H5Pset_efile_prefix(access.id(), c"${ORIGIN}".as_ptr()))?;
                Handle::new(H5Dopen2(self.file.id(), path(address)?.as_ptr(), access.id()))?
            }))?;
        }
        Ok(Open {
            address: address.clone(),
            dataset,
            mappings: OnceCell::new(),
            sources: OnceCell::new(),
        })
    }
}

fn path(address: &Address) -> Result<CString> {
    CString::new(&address.path[..]).map_err(Cause::damaged)
}
