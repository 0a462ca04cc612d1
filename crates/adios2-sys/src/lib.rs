//! The part of ADIOS2's C API that reads an array, loaded at run time.
//!
//! opmd reads BP itself, and needs the site's library only for operators that it does not link,
//! such as SZ, MGARD and PNG. The library can crash or hang on bad input, and prints its errors to
//! standard error: call it only in a process that may be lost.
//!
//! ```no_run
//! let library = adios2_sys::Library::load()?;
//! let mut bytes = vec![0; 30 * 40];
//! // SAFETY: the variable `image` has elements of one byte.
//! unsafe { library.read("picture.bp".as_ref(), "image", 1, &mut bytes)? };
//! # Ok::<(), adios2_sys::Error>(())
//! ```

#![allow(unsafe_code, reason = "this crate is the edge to a C library")]

mod ffi;

use std::ffi::{CString, OsString, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The environment variable that names the library's file.
pub const LIBRARY_VARIABLE: &str = "OPMD_ADIOS2_LIBRARY";

/// The minor versions to look for. From 2.10 on, each has a soname of its own.
const MINOR_VERSIONS: std::ops::RangeInclusive<u32> = 10..=15;

/// Why the library could not help.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// [`LIBRARY_VARIABLE`] is not set, and the loader's path has no library.
    #[error("no libadios2_c is on the loader's path")]
    NotFound,
    /// The file that [`LIBRARY_VARIABLE`] names is missing, or is not the library.
    #[error("{LIBRARY_VARIABLE} names no usable libadios2_c: {0}")]
    Unusable(String),
    /// A function of the library failed.
    #[error("{0} failed")]
    Call(&'static str),
    /// The buffer does not fit the variable.
    #[error("the variable has {elements} elements, which do not make {bytes} bytes")]
    Size {
        /// What the library would deliver.
        elements: usize,
        /// The length of the buffer.
        bytes: usize,
    },
}

/// A loaded `libadios2_c`. It is never unloaded: its C++ statics do not survive that.
pub struct Library {
    api: ffi::Api,
    name: OsString,
}

impl Library {
    /// Loads the file that [`LIBRARY_VARIABLE`] names, or else the newest on the loader's path.
    pub fn load() -> Result<Self, Error> {
        if let Some(path) = std::env::var_os(LIBRARY_VARIABLE).filter(|path| !path.is_empty()) {
            return Self::open(path).map_err(|error| {
                let cause = std::error::Error::source(&error).unwrap_or(&error);
                Error::Unusable(cause.to_string())
            });
        }
        let versions = MINOR_VERSIONS.rev().map(|minor| format!(".2.{minor}"));
        versions
            .chain([".2".to_owned(), String::new()])
            .find_map(|version| Self::open(format!("libadios2_c.so{version}").into()).ok())
            .ok_or(Error::NotFound)
    }

    fn open(name: OsString) -> Result<Self, libloading::Error> {
        // SAFETY: the name is ADIOS2's or the user's word for it, so its initialisers are
        // trusted and its functions have the signatures of ADIOS2's headers.
        let api = unsafe { ffi::Api::load(&name)? };
        Ok(Self { api, name })
    }

    /// The path or soname by which it was loaded.
    pub fn name(&self) -> &Path {
        self.name.as_ref()
    }

    /// Reads the whole first step of a global array in a BP3 file.
    ///
    /// # Safety
    ///
    /// The variable's elements must be numbers of `element_size` bytes. The C API cannot confirm
    /// that for every type, and writes to the buffer without knowing its length.
    pub unsafe fn read(
        &self,
        file: &Path,
        variable: &str,
        element_size: usize,
        buffer: &mut [u8],
    ) -> Result<(), Error> {
        let api = &self.api;
        let file = CString::new(file.as_os_str().as_bytes()).or(Err(Error::Call("adios2_open")))?;
        let variable = CString::new(variable).or(Err(Error::Call("adios2_inquire_variable")))?;
        // SAFETY: each handle is checked before use and belongs to `adios`, which outlives it.
        // The strings end in NUL. The buffer holds the selection, given the caller's promise.
        unsafe {
            let adios = Owned::new("adios2_init_serial", (api.init_serial)(), api.finalize)?;
            let io = handle("adios2_declare_io", (api.declare_io)(adios.handle, c"opmd".as_ptr()))?;
            status("adios2_set_engine", (api.set_engine)(io, c"BP3".as_ptr()))?;
            let engine = (api.open)(io, file.as_ptr(), ffi::MODE_READ);
            let engine = Owned::new("adios2_open", engine, api.close)?;
            let variable = (api.inquire_variable)(io, variable.as_ptr());
            let variable = handle("adios2_inquire_variable", variable)?;
            let mut elements = 0;
            status("adios2_selection_size", (api.selection_size)(&raw mut elements, variable))?;
            let bytes = buffer.len();
            if elements.checked_mul(element_size) != Some(bytes) {
                return Err(Error::Size { elements, bytes });
            }
            let data = buffer.as_mut_ptr().cast();
            status("adios2_get", (api.get)(engine.handle, variable, data, ffi::MODE_SYNC))
        }
    }
}

/// A handle that is released when it goes out of scope.
struct Owned<T> {
    handle: *mut T,
    release: unsafe extern "C" fn(*mut T) -> c_int,
}

impl<T> Owned<T> {
    fn new(
        function: &'static str,
        pointer: *mut T,
        release: unsafe extern "C" fn(*mut T) -> c_int,
    ) -> Result<Self, Error> {
        handle(function, pointer).map(|handle| Self { handle, release })
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and `release` is the function that ends its kind.
        unsafe { (self.release)(self.handle) };
    }
}

fn handle<T>(function: &'static str, pointer: *mut T) -> Result<*mut T, Error> {
    if pointer.is_null() { Err(Error::Call(function)) } else { Ok(pointer) }
}

fn status(function: &'static str, code: c_int) -> Result<(), Error> {
    if code == 0 { Ok(()) } else { Err(Error::Call(function)) }
}
