//! The calls into C-Blosc2, which also reads the chunks of Blosc 1.
#![expect(unsafe_code, reason = "the edge to C-Blosc2")]

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{NonNull, null_mut};
use std::sync::Once;

use blosc2_sys as sys;

use crate::Cause;

// In the library, but not in the bindings.
unsafe extern "C" {
    fn b2nd_from_schunk(schunk: *mut sys::blosc2_schunk, array: *mut *mut c_void) -> c_int;
    fn b2nd_to_cbuffer(array: *const c_void, buffer: *mut c_void, size: i64) -> c_int;
    fn b2nd_free(array: *mut c_void) -> c_int;
}

fn init() {
    static INIT: Once = Once::new();
    // SAFETY: it has no preconditions, and `Once` keeps it from racing with other calls.
    INIT.call_once(|| unsafe { sys::blosc2_init() });
}

fn checked(code: c_int) -> Result<usize, Cause> {
    usize::try_from(code)
        .map_err(|_| Cause::Damaged(format!("blosc: cannot decode it (error {code})")))
}

fn clamped(length: usize) -> i32 {
    i32::try_from(length).unwrap_or(i32::MAX)
}

/// The state of a decoder that uses only the calling thread.
struct Context(Option<NonNull<sys::blosc2_context>>);

impl Context {
    fn new() -> Self {
        init();
        let parameters = sys::blosc2_dparams {
            nthreads: 1,
            schunk: null_mut(),
            postfilter: None,
            postparams: null_mut(),
        };
        // SAFETY: these are the library's own defaults.
        Self(NonNull::new(unsafe { sys::blosc2_create_dctx(parameters) }))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Some(context) = self.0 {
            // SAFETY: it came from `blosc2_create_dctx` and is freed once.
            unsafe { sys::blosc2_free_ctx(context.as_ptr()) };
        }
    }
}

/// Decodes a chunk into the start of `out`, and returns the length of the result.
pub(super) fn decode_chunk(chunk: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
    // Not kept between chunks: a context remembers the dictionary of an earlier one.
    let context = Context::new();
    let context = context.0.ok_or_else(crate::files::out_of_memory)?;
    // SAFETY: the context is this thread's own, and Blosc stays within the two lengths it is given.
    checked(unsafe {
        sys::blosc2_decompress_ctx(
            context.as_ptr(),
            chunk.as_ptr().cast(),
            clamped(chunk.len()),
            out.as_mut_ptr().cast(),
            clamped(out.len()),
        )
    })
}

/// Decodes a frame, which is what HDF5's Blosc2 filter stores: one chunk, plain or N-dimensional.
pub(super) fn decode_frame(frame: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
    const N_DIMENSIONAL: &CStr = c"b2nd";
    init();
    // SAFETY: with `copy` false the frame is only read, and is neither freed nor kept past `schunk`.
    let schunk = unsafe {
        sys::blosc2_schunk_from_buffer(frame.as_ptr().cast_mut(), frame.len() as i64, false)
    };
    // SAFETY: a non-null result is a valid super-chunk, of which we are the only owner.
    let Some(header) = (unsafe { schunk.as_ref() }) else {
        return Err(Cause::damaged("blosc2: not a frame"));
    };
    let mut layers = header.metalayers.iter().take(header.nmetalayers.into());
    // SAFETY: the first `nmetalayers` entries are valid and have terminated names.
    let shaped = layers.any(|&layer| unsafe { CStr::from_ptr((*layer).name) } == N_DIMENSIONAL);
    let mut array = null_mut();
    // SAFETY: both decoders stay within the length of `out`. The array takes over the super-chunk,
    // so exactly one of them is freed, and neither is used after that.
    unsafe {
        sys::blosc2_schunk_avoid_cframe_free(schunk, true);
        if shaped && b2nd_from_schunk(schunk, &raw mut array) >= 0 {
            let code = b2nd_to_cbuffer(array, out.as_mut_ptr().cast(), out.len() as i64);
            b2nd_free(array);
            return checked(code).map(|_| out.len());
        }
        let code = if shaped {
            -1
        } else {
            sys::blosc2_schunk_decompress_chunk(
                schunk,
                0,
                out.as_mut_ptr().cast(),
                clamped(out.len()),
            )
        };
        sys::blosc2_schunk_free(schunk);
        checked(code)
    }
}
