//! The limits that a worker puts on itself.
//!
//! Its deadline counts processor time, so a library that spins is stopped and one that waits for
//! a slow file system is not.
#![expect(unsafe_code, reason = "timers and allocator settings have no safe binding")]

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use rustix::process::{
    Resource, Rlimit, Signal, getrlimit, set_parent_process_death_signal, setrlimit,
};

/// Processor seconds that may pass without any progress.
const PATIENCE_SECONDS: u64 = 3;
/// What a worker decodes in a second, at the very least.
const BYTES_PER_SECOND: u64 = 8 << 20;
/// A quarter of it is address space that the allocator reserves.
const BASE_MEMORY: u64 = 256 << 20;
/// Decoded metadata is many times larger than stored metadata.
const MEMORY_PER_FILE_BYTE: u64 = 16;
const MOST_METADATA_MEMORY: u64 = 4 << 30;

static GUARDED: AtomicBool = AtomicBool::new(false);

/// Keeps glibc from reserving 64 MB of address space for each thread, if that is limited.
pub(super) fn spare_address_space() {
    #[cfg(target_env = "gnu")]
    if getrlimit(Resource::As).current.is_some() {
        // SAFETY: it only tunes the allocator.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}

/// Makes glibc return the pieces of a large array, of which each thread would keep its own.
pub(super) fn return_large_blocks() {
    #[cfg(target_env = "gnu")]
    // SAFETY: both only tune the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 12 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 20 << 20);
    }
}

/// Makes this process a worker.
pub(super) fn enter() {
    GUARDED.store(true, Relaxed);
    // If these fail, the worker still ends when its socket closes.
    let _ = set_parent_process_death_signal(Some(Signal::KILL));
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    // libhdf5 allocates and frees half a megabyte for each file; keep the pages.
    #[cfg(target_env = "gnu")]
    // SAFETY: both only tune the allocator, and no other thread exists.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
    }
}

/// Sets the limits for a request that decodes `bytes` of a file that is `file_length` long.
pub(crate) fn allow(file_length: u64, bytes: u64) {
    if GUARDED.load(Relaxed) {
        let metadata = file_length.saturating_mul(MEMORY_PER_FILE_BYTE).min(MOST_METADATA_MEMORY);
        let memory = (BASE_MEMORY + metadata).saturating_add(bytes.saturating_mul(4));
        let maximum = getrlimit(Resource::Data).maximum;
        let _ = setrlimit(
            Resource::Data,
            Rlimit { current: Some(memory.min(maximum.unwrap_or(u64::MAX))), maximum },
        );
        arm(PATIENCE_SECONDS + bytes / BYTES_PER_SECOND);
    }
}

/// Notes that one more object or chunk is done, which moves the deadline now and then.
pub(crate) fn progress() {
    static STEPS: AtomicU32 = AtomicU32::new(0);
    if GUARDED.load(Relaxed) && STEPS.fetch_add(1, Relaxed).is_multiple_of(256) {
        arm(PATIENCE_SECONDS);
    }
}

fn arm(seconds: u64) {
    let time = |seconds: u64| libc::timeval { tv_sec: seconds as libc::time_t, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: time(0), it_value: time(seconds) };
    // SAFETY: `timer` is valid and the old value may be null. The signal's default ends the process.
    unsafe { libc::setitimer(libc::ITIMER_VIRTUAL, &raw const timer, std::ptr::null_mut()) };
}
