//! The calls into C-Blosc2, which also reads the chunks of Blosc 1.
#![expect(unsafe_code, reason = "the edge to C-Blosc2")]

use std::ffi::{CStr, c_int};
use std::ptr::{NonNull, null_mut};
use std::sync::Once;

use blosc2_sys as sys;

use crate::Cause;

fn init() {
    static INIT: Once = Once::new();
    // SAFETY: it has no preconditions, and `Once` keeps it from racing with other calls.
    INIT.call_once(|| unsafe { sys::blosc2_init() });
}

pub(crate) fn version() -> String {
    // SAFETY: it returns a terminated string that lives for ever.
    unsafe { CStr::from_ptr(sys::blosc2_get_version_string()) }.to_string_lossy().into_owned()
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
    let context = context.0.ok_or_else(Cause::out_of_memory)?;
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
