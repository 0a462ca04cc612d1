//! The calls into C-Blosc2, which also reads the chunks of Blosc 1.
#![expect(unsafe_code, reason = "the edge to C-Blosc2")]

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;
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

/// A frame of chunks, which borrows its bytes.
pub(super) struct Frame<'a>(NonNull<sys::blosc2_schunk>, PhantomData<&'a [u8]>);

impl<'a> Frame<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Option<Self> {
        init();
        // SAFETY: with `copy` false the bytes are only read, and the second call keeps them from being freed.
        unsafe {
            let frame = NonNull::new(sys::blosc2_schunk_from_buffer(
                bytes.as_ptr().cast_mut(),
                bytes.len() as i64,
                false,
            ))?;
            sys::blosc2_schunk_avoid_cframe_free(frame.as_ptr(), true);
            Some(Self(frame, PhantomData))
        }
    }

    fn header(&self) -> &sys::blosc2_schunk {
        // SAFETY: it is valid until it is dropped, and nobody else has it.
        unsafe { self.0.as_ref() }
    }

    pub(super) fn chunks(&self) -> i64 {
        self.header().nchunks
    }

    pub(super) fn cell_size(&self) -> usize {
        self.header().typesize.max(1) as usize
    }

    pub(super) fn metalayer(&self, name: &CStr) -> Option<&[u8]> {
        let layers = self.header().metalayers.iter().take(self.header().nmetalayers.into());
        // SAFETY: those entries are valid, with a terminated name and content of the stated length.
        unsafe {
            let layer = layers
                .filter_map(|layer| layer.as_ref())
                .find(|layer| CStr::from_ptr(layer.name) == name)?;
            (!layer.content.is_null()).then(|| {
                std::slice::from_raw_parts(layer.content, layer.content_len.max(0) as usize)
            })
        }
    }

    /// Decodes the first chunk into the start of `out`, and returns the length of the result.
    pub(super) fn decode(&self, out: &mut [u8]) -> Result<usize, Cause> {
        // SAFETY: Blosc stays within the length that it is given.
        checked(unsafe {
            sys::blosc2_schunk_decompress_chunk(
                self.0.as_ptr(),
                0,
                out.as_mut_ptr().cast(),
                clamped(out.len()),
            )
        })
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        // SAFETY: it came from `open`, and is freed once.
        unsafe { sys::blosc2_schunk_free(self.0.as_ptr()) };
    }
}
