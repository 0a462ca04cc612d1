//! Identifiers that close themselves, and errors in libhdf5's own words.

use std::ffi::{CStr, c_char, c_uint, c_void};

use hdf5_sys::h5::herr_t;
use hdf5_sys::h5e::{H5E_DEFAULT, H5E_direction_t, H5E_error2_t, H5Ewalk2};
use hdf5_sys::h5f::H5Fget_name;
use hdf5_sys::h5i::{H5Idec_ref, hid_t};
use hdf5_sys::h5s::{H5S_class_t, H5Sget_simple_extent_dims, H5Sget_simple_extent_type};

use super::{Result, driver};
use crate::{Cause, Shape, limits};

/// An open file, object, attribute, type, dataspace or property list.
#[derive(Debug)]
pub(super) struct Handle(hid_t);

impl Handle {
    /// Takes over what a call returned.
    pub(super) fn new(id: hid_t) -> Result<Self> {
        check(id).map(Self)
    }

    pub(super) fn id(&self) -> hid_t {
        self.0
    }

    /// The name of the file that an object is in.
    pub(super) fn file_name(&self) -> Result<Vec<u8>> {
        // SAFETY: the buffer has the size that is passed.
        name(|buffer, size| unsafe { H5Fget_name(self.0, buffer, size) })
    }

    /// The shape of a dataspace; one that is null has no cells.
    pub(super) fn shape(&self) -> Result<Shape> {
        let mut extents = [0; limits::RANK as usize];
        // SAFETY: no dataspace has more axes than `extents` has room for.
        let rank = check(unsafe {
            H5Sget_simple_extent_dims(self.0, extents.as_mut_ptr(), std::ptr::null_mut())
        })?;
        // SAFETY: the identifier is open.
        let null =
            rank == 0 && unsafe { H5Sget_simple_extent_type(self.0) } == H5S_class_t::H5S_NULL;
        Ok(extents.iter().copied().take(if null { 1 } else { rank as usize }).collect())
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: we hold one reference to the identifier.
        unsafe { H5Idec_ref(self.0) };
    }
}

/// Turns a negative result into the error that the library has just recorded.
pub(super) fn check<T: Default + PartialOrd>(code: T) -> Result<T> {
    if code < T::default() { Err(last_error()) } else { Ok(code) }
}

#[cold]
fn last_error() -> Cause {
    unsafe extern "C" fn innermost(
        depth: c_uint,
        error: *const H5E_error2_t,
        text: *mut c_void,
    ) -> herr_t {
        if depth == 0 {
            // SAFETY: the library passes a valid entry, and our pointer to the string below.
            unsafe { *text.cast::<String>() = string((*error).desc) };
        }
        0
    }
    let mut text = String::from("libhdf5 gives no reason");
    // SAFETY: the callback gets the pointer that it expects, and does not keep it.
    unsafe {
        H5Ewalk2(
            H5E_DEFAULT,
            H5E_direction_t::H5E_WALK_UPWARD,
            Some(innermost),
            (&raw mut text).cast(),
        )
    };
    driver::take_failure().unwrap_or_else(|| driver::blame(text))
}

/// Copies a C string; null gives an empty one.
///
/// # Safety
/// `text` is null or terminated.
pub(super) unsafe fn string(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller promises the terminator.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Calls a function that copies a name into a buffer of a given size and returns its full length.
pub(super) fn name(get: impl Fn(*mut c_char, usize) -> isize) -> Result<Vec<u8>> {
    let length = check(get(std::ptr::null_mut(), 0))? as usize;
    if length == 0 {
        return Ok(Vec::new());
    }
    let mut name = vec![0; length + 1];
    check(get(name.as_mut_ptr().cast(), name.len()))?;
    name.truncate(length);
    Ok(name)
}
