//! Lending our codecs to libhdf5, for the datasets that only it can read.

use std::ffi::{c_int, c_uint, c_void};

use hdf5_sys::h5::{H5allocate_memory, H5free_memory, herr_t};
use hdf5_sys::h5z::{H5Z_CLASS_T_VERS, H5Z_class2_t, H5Z_func_t, H5Zregister};

use super::handle::check;
use super::{Result, driver};
use crate::cell::Buffer;
use crate::codec::filters::{Filter, PLUGINS};
use crate::limits;

// The bindings give this one a pointer where it takes a mask.
unsafe extern "C" {
    fn H5PLset_loading_state(mask: c_uint) -> herr_t;
}

pub(super) fn register() -> Result<()> {
    let functions: [H5Z_func_t; PLUGINS.len()] =
        [Some(undo::<0>), Some(undo::<1>), Some(undo::<2>), Some(undo::<3>)];
    // SAFETY: it only sets a mask. A site's plugins would bring their own libhdf5 into the process.
    check(unsafe { H5PLset_loading_state(0) })?;
    for (id, filter) in PLUGINS.into_iter().zip(functions) {
        let class = H5Z_class2_t {
            version: H5Z_CLASS_T_VERS as c_int,
            id: id as c_int,
            decoder_present: 1,
            filter,
            ..Default::default()
        };
        // SAFETY: the library copies the class.
        check(unsafe { H5Zregister((&raw const class).cast()) })?;
    }
    Ok(())
}

/// Replaces libhdf5's buffer by its decoded content, and returns its length or 0 on failure.
unsafe extern "C" fn undo<const PLUGIN: usize>(
    _flags: c_uint,
    _: usize,
    _: *const c_uint,
    length: usize,
    capacity: *mut usize,
    buffer: *mut *mut c_void,
) -> usize {
    // SAFETY: the buffer holds `length` bytes.
    let input = unsafe { std::slice::from_raw_parts((*buffer).cast::<u8>(), length) };
    let filter = Filter { id: PLUGINS[PLUGIN], label: String::new(), parameters: Vec::new() };
    let decoded = match decode(&filter, input) {
        Ok(decoded) => decoded,
        Err(cause) => {
            driver::fail(cause);
            return 0;
        }
    };
    // SAFETY: the new buffer comes from the allocator that libhdf5 frees it with, and is large enough.
    unsafe {
        let replacement = H5allocate_memory(decoded.len(), 0);
        if replacement.is_null() {
            return 0;
        }
        replacement.cast::<u8>().copy_from_nonoverlapping(decoded.as_ptr(), decoded.len());
        H5free_memory(buffer.replace(replacement));
        *capacity = decoded.len();
    }
    decoded.len()
}

/// A filter is not told the size of a chunk, so this tries larger ones until it fits.
fn decode(filter: &Filter, input: &[u8]) -> Result<Buffer> {
    let (mut out, mut room) = (Buffer::default(), 4 * input.len() + 4096);
    loop {
        match filter.undo(input, out.reset(room)?) {
            Ok(length) => {
                out.truncate(length);
                return Ok(out);
            }
            Err(cause) if room as u64 >= limits::PIECE_BYTES => return Err(cause),
            Err(_) => room *= 4,
        }
    }
}
