//! Lending our codecs to libhdf5 for the datasets that only it can read, and letting it load others.

use std::ffi::{c_int, c_uint, c_void};

use hdf5_sys::h5::{H5allocate_memory, H5free_memory, herr_t};
use hdf5_sys::h5z::{H5Z_class2_t, H5Z_func_t};

use super::handle::check;
use super::{Result, driver};
use crate::cell::Buffer;
use crate::codec::filters::{Filter, LENT};
use crate::limits;

const FILTER_PLUGINS: c_uint = 1;

/// `H5Z_class3_t`, to which the bindings do not give the layout of C.
#[repr(C)]
struct Class {
    /// The members that it shares with the version before.
    shared: H5Z_class2_t,
    features: u64,
}

unsafe extern "C" {
    // The bindings give this one a pointer where it takes a mask.
    fn H5PLset_loading_state(mask: c_uint) -> herr_t;
    // The public `H5Zregister` refuses szip's number, even in a build that lacks it.
    fn H5Z_register(class: *const Class) -> herr_t;
}

pub(super) fn register() -> Result<()> {
    let is_asked_for = std::env::var_os("HDF5_PLUGIN_PATH").is_some_and(|path| !path.is_empty());
    // SAFETY: it only sets a mask.
    check(unsafe { H5PLset_loading_state(if is_asked_for { FILTER_PLUGINS } else { 0 }) })?;
    // A filter's function is not told which filter it is.
    let functions: [unsafe extern "C" fn(_, _, _, _, _, _) -> _; LENT.len()] = [
        undo::<0>, undo::<1>, undo::<2>, undo::<3>, undo::<4>, undo::<5>, undo::<6>, undo::<7>,
        undo::<8>,
    ];
    for (id, function) in LENT.into_iter().zip(functions) {
        let filter: H5Z_func_t = Some(function);
        let shared = H5Z_class2_t {
            version: 3,
            id: id as c_int,
            decoder_present: 1,
            filter,
            ..Default::default()
        };
        let class = Class { shared, features: 0 };
        // SAFETY: the library is started, and copies the class.
        check(unsafe { H5Z_register(&raw const class) })?;
    }
    Ok(())
}

/// Replaces libhdf5's buffer by its decoded content, and returns its length or 0 on failure.
unsafe extern "C" fn undo<const FILTER: usize>(
    _flags: c_uint,
    count: usize,
    parameters: *const c_uint,
    length: usize,
    capacity: *mut usize,
    buffer: *mut *mut c_void,
) -> usize {
    // SAFETY: the buffer holds `length` bytes.
    let input = unsafe { std::slice::from_raw_parts((*buffer).cast::<u8>(), length) };
    // SAFETY: there are `count` parameters.
    let parameters = (0..count).map(|at| unsafe { *parameters.add(at) }).collect();
    let filter = Filter { id: LENT[FILTER], label: String::new(), parameters };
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
