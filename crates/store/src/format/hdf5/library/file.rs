//! Starting libhdf5, and opening files with it.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

use hdf5_sys::h5::{H5dont_atexit, H5open, H5set_free_list_limits};
use hdf5_sys::h5ac::{H5AC__CURR_CACHE_CONFIG_VERSION, H5AC_cache_config_t};
use hdf5_sys::h5e::{H5E_DEFAULT, H5Eset_auto2};
use hdf5_sys::h5f::{H5F_ACC_RDONLY, H5Fopen};
use hdf5_sys::h5p::{
    H5P_CLS_FILE_ACCESS, H5Pcreate, H5Pget_mdc_config, H5Pset_cache, H5Pset_driver,
    H5Pset_mdc_config,
};

use super::handle::{Handle, check};
use super::{Result, driver, plugins};
use crate::Cause;

// The driver mirrors private structures, the plugins are registered through a private function,
// and the chunk index works around a fault. Read all three against any other release.
const _: () =
    assert!(matches!(hdf5_sys::HDF5_VERSION, hdf5_sys::Version { major: 2, minor: 3, micro: 0 }));

/// The most metadata to cache. Decoded, it takes over ten times as much memory.
const METADATA_CACHE: usize = 2 << 20;

pub(super) fn open(path: &Path) -> Result<Handle> {
    static ACCESS: LazyLock<Result<Handle>> = LazyLock::new(start);
    let access = ACCESS.as_ref().map_err(Cause::clone)?;
    let name = CString::new(path.as_os_str().as_bytes()).map_err(Cause::damaged)?;
    // SAFETY: the name is terminated, and the property list lives for ever.
    Handle::new(unsafe { H5Fopen(name.as_ptr(), H5F_ACC_RDONLY, access.id()) }).map_err(explain)
}

/// Keeps the library from printing its errors. It comes before any other call, and holds for one thread.
pub(super) fn silence() {
    // SAFETY: neither takes a pointer that it follows.
    unsafe {
        H5dont_atexit();
        H5Eset_auto2(H5E_DEFAULT, None, std::ptr::null_mut());
    }
}

/// Puts the commonest reason why a file does not open in our own words.
fn explain(cause: Cause) -> Cause {
    let (Cause::Damaged(text) | Cause::Unfinished(text)) = &cause else {
        return cause;
    };
    let number = |name: &str| text.split_once(name)?.1.split(',').next()?.parse::<u64>().ok();
    match [" eof = ", "base_addr = ", "stored_eof = "].map(number) {
        [Some(end), Some(base), Some(needed)] => Cause::Short { found: base + end, needed },
        _ => cause,
    }
}

/// Starts the library, and returns the properties with which files are opened.
fn start() -> Result<Handle> {
    // SAFETY: `H5open` sets the class identifier that is read after it, and `cache` is a valid
    // structure of the version that it names.
    unsafe {
        check(H5open())?;
        // By default, all that a closed file leaves for reuse is handed back to the allocator.
        let [all, each] = [8 << 20, 2 << 20];
        check(H5set_free_list_limits(all, each, all, each, all, each))?;
        plugins::register()?;
        let access = Handle::new(H5Pcreate(*H5P_CLS_FILE_ACCESS))?;
        check(H5Pset_driver(access.id(), check(driver::register())?, std::ptr::null()))?;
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
