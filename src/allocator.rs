//! mimalloc for small blocks, and the C library's allocator for large ones.
//!
//! Listings make millions of small blocks, which threads hand to each other; glibc would queue
//! them at its locks, and take up to 1.4 times as long. But mimalloc keeps large blocks for each
//! thread, which doubles the memory of `stats` on a slow file system.
#![expect(unsafe_code, reason = "the edge to two allocators in C")]

use std::alloc::{GlobalAlloc, Layout, System};

use libmimalloc_sys::{mi_option_arena_reserve, mi_option_set};
use mimalloc::MiMalloc;

const SMALL_BYTES: usize = 1 << 10;
const RESERVE_KIB: libc::c_long = 32 << 10;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

// SAFETY: the section holds such functions. Rust's runtime allocates before `main`, and after these.
#[unsafe(link_section = ".init_array")]
#[used]
static AT_START: extern "C" fn() = reserve_little;

/// Makes mimalloc take address space in small steps, since limits on memory count all of it.
extern "C" fn reserve_little() {
    // SAFETY: it only tunes the allocator, and no other thread exists.
    unsafe { mi_option_set(mi_option_arena_reserve, RESERVE_KIB) };
}

struct BySize;

fn owner(size: usize) -> &'static dyn GlobalAlloc {
    if size <= SMALL_BYTES { &MiMalloc } else { &System }
}

/// Large buffers report a failed allocation as an error. For any other, Rust aborts, and this turns
/// that into a message and the usual status.
fn checked(block: *mut u8) -> *mut u8 {
    extern "C" fn leave(_: libc::c_int) {
        const MESSAGE: &str = "opmd: out of memory; is `ulimit -v` set?\n";
        // SAFETY: both calls are allowed in a signal handler, and the message has that length.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(2);
        }
    }
    if block.is_null() {
        // SAFETY: the handler has the signature that `signal` expects.
        unsafe { libc::signal(libc::SIGABRT, leave as *const () as libc::sighandler_t) };
    }
    block
}

// SAFETY: a block's size decides its allocator, and callers return it with the size it was given.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the contract is the caller's.
        checked(unsafe { owner(layout.size()).alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the contract is the caller's.
        checked(unsafe { owner(layout.size()).alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the contract is the caller's.
        unsafe { owner(layout.size()).dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for `block` and for `size` at this alignment. The copy stays
        // within both blocks, which are distinct.
        unsafe {
            if (layout.size() <= SMALL_BYTES) == (size <= SMALL_BYTES) {
                return checked(owner(size).realloc(block, layout, size));
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
