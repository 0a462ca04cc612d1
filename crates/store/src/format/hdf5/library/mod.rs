//! Everything that calls libhdf5. It runs in a worker, or else under one lock.
//!
//! The library is not thread-safe, which is why nothing here is reachable but through a [`Session`].
#![expect(unsafe_code, reason = "the edge to libhdf5")]

mod attribute;
mod dataset;
mod datatype;
mod describe;
mod driver;
mod handle;
mod object;
mod plugins;
mod reference;
mod shortcut;
mod storage;
mod survey;
mod values;
mod walk;

use std::ffi::CString;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use hdf5_sys::h5::{H5dont_atexit, H5open, H5set_free_list_limits};
use hdf5_sys::h5ac::{H5AC__CURR_CACHE_CONFIG_VERSION, H5AC_cache_config_t};
use hdf5_sys::h5e::{H5E_DEFAULT, H5Eset_auto2};
use hdf5_sys::h5f::{H5F_ACC_RDONLY, H5Fopen};
use hdf5_sys::h5p::{
    H5P_CLS_FILE_ACCESS, H5Pcreate, H5Pget_mdc_config, H5Pset_cache, H5Pset_driver,
    H5Pset_mdc_config,
};
use parking_lot::Mutex;

use self::dataset::Dataset;
use self::handle::{Handle, check};
use self::object::Object;
use self::survey::Surveyor;
use super::pages::Pages;
use super::{Address, Request};
use crate::worker::{self, encode};
use crate::{Cause, Stat};

/// The most metadata to cache. Decoded, it takes over ten times as much memory.
const METADATA_CACHE: usize = 2 << 20;

type Result<T> = std::result::Result<T, Cause>;

/// An open HDF5 file.
pub(crate) struct Session {
    file: Handle,
    length: u64,
    pages: Arc<Mutex<Pages>>,
}

impl Session {
    /// Opens the file at `path`, which `file` already is.
    pub(crate) fn open(path: &Path, file: &File) -> Result<Self> {
        static ACCESS: OnceLock<Result<Handle>> = OnceLock::new();
        let access = ACCESS.get_or_init(start).as_ref().map_err(Cause::clone)?;
        let name = CString::new(path.as_os_str().as_bytes()).map_err(Cause::damaged)?;
        let stat = Stat::of_open(file)?;
        let (length, pages) =
            (stat.length, Arc::new(Mutex::new(Pages::new(file.try_clone()?, stat))));
        driver::offer(pages.clone());
        worker::allow(length, 0);
        // SAFETY: the name is terminated, and the property list lives for ever.
        let file = Handle::new(unsafe { H5Fopen(name.as_ptr(), H5F_ACC_RDONLY, access.id()) });
        Ok(Self { file: file.map_err(|cause| driver::explain(cause, length))?, length, pages })
    }

    pub(crate) fn answer(&self, request: &Request) -> Vec<u8> {
        worker::allow(self.length, 0);
        match request {
            Request::Walk(walk) => encode(&walk::walk(&self.file, &self.pages, walk)),
            Request::Placement(address) => {
                encode(&self.dataset(address).and_then(|dataset| dataset.placement(&self.file)))
            }
            Request::Read(address, selection) => {
                let cells =
                    self.dataset(address).and_then(|dataset| dataset.read(selection, self.length));
                encode(&cells.map(serde_bytes::ByteBuf::from))
            }
            Request::Texts(address, selection) => encode(
                &self.dataset(address).and_then(|dataset| dataset.texts(selection, self.length)),
            ),
            Request::Values(address, selection, raw) => encode(
                &self
                    .dataset(address)
                    .and_then(|dataset| dataset.values(selection, self.length, *raw)),
            ),
            Request::Lookup(path, follow, scope) => encode(
                &Surveyor::new(self, *scope).and_then(|surveyor| surveyor.lookup(path, *follow)),
            ),
            Request::Describe(neighbour, addresses, scope) => {
                encode(&Surveyor::new(self, *scope).and_then(|surveyor| {
                    Ok(surveyor.describe(&self.object(neighbour)?, addresses))
                }))
            }
        }
    }

    fn object(&self, address: &Address) -> Result<Object> {
        match address.key {
            0 => {
                Object::open(&self.file, &CString::new(&address.path[..]).map_err(Cause::damaged)?)
            }
            key => Object::open_at(&self.file, key),
        }
    }

    fn dataset(&self, address: &Address) -> Result<Dataset> {
        Dataset::new(self.object(address)?)
    }
}

/// Starts the library, and returns the properties with which files are opened.
fn start() -> Result<Handle> {
    // SAFETY: `H5open` sets the class identifier that is read after it, and `cache` is a valid
    // structure of the version that it names.
    unsafe {
        H5dont_atexit();
        check(H5open())?;
        check(H5Eset_auto2(H5E_DEFAULT, None, std::ptr::null_mut()))?;
        // By default, all that a closed file leaves for reuse is handed back to the allocator.
        let [all, each] = [8 << 20, 2 << 20];
        check(H5set_free_list_limits(all, each, all, each, all, each))?;
        plugins::register()?;
        let access = Handle::new(H5Pcreate(*H5P_CLS_FILE_ACCESS))?;
        check(H5Pset_driver(access.id(), driver::register()?, std::ptr::null()))?;
        // Opening a dataset would otherwise clear a table for a chunk cache that we never use.
        check(H5Pset_cache(access.id(), 0, 1, 0, 1.0))?;
        let mut cache =
            H5AC_cache_config_t { version: H5AC__CURR_CACHE_CONFIG_VERSION, ..std::mem::zeroed() };
        check(H5Pget_mdc_config(access.id(), &raw mut cache))?;
        (cache.min_size, cache.initial_size, cache.max_size) =
            (METADATA_CACHE / 8, METADATA_CACHE / 8, METADATA_CACHE);
        check(H5Pset_mdc_config(access.id(), &raw mut cache))?;
        Ok(access)
    }
}
