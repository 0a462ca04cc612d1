//! The C library's allocator, except that a small block moves when it grows.
//!
//! glibc's `realloc` skips the thread's cache and locks the arena that the block came from. Threads
//! that hand results to each other soon hold each other's blocks, and would queue for that lock.
#![expect(unsafe_code, reason = "the edge to the C library's allocator")]

use std::alloc::{GlobalAlloc, Layout, System};

/// The largest block that glibc caches for each thread.
const CACHED_BYTES: usize = 1024;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

struct Allocator;

// SAFETY: every block comes from `System` and returns to it with the same layout.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the contract is the caller's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the contract is the caller's.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the contract is the caller's.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for `block` and for `size` at this alignment. The copy stays
        // within both blocks, which are distinct.
        unsafe {
            if layout.size() > CACHED_BYTES {
                return System.realloc(block, layout, size);
            }
            let moved = System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                System.dealloc(block, layout);
            }
            moved
        }
    }
}
