//! How libhdf5 gets its bytes: from a file that is already open, in pages, and without locks.
//!
//! Sharing the program's descriptor saves the round trips of a second open, and makes sure that
//! metadata and data come from the same file. A driver that cannot lock also makes libhdf5 ignore
//! the "open for writing" mark that a running or killed writer leaves in newer files.

use std::ffi::{CStr, OsStr, c_char, c_int, c_uint, c_ulong, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use hdf5_sys::h5::{haddr_t, herr_t};
use hdf5_sys::h5fd::H5FDregister;
use hdf5_sys::h5i::hid_t;
use parking_lot::Mutex;

use crate::format::hdf5::pages::Pages;
use crate::format::hdf5::superblock::Superblock;
use crate::{Cause, DataFile, Stat};

/// The kind of read that is for cells.
const RAW_DATA: c_int = 3;

/// The file that the next open is for; others, such as the targets of links, are opened by name.
static OFFERED: Mutex<Option<Source>> = Mutex::new(None);
static OPENS: AtomicU64 = AtomicU64::new(0);
/// Whether the offered file shows signs of a writer.
static UNFINISHED: AtomicBool = AtomicBool::new(false);
/// Why the last read or filter failed, which libhdf5 would bury under its own messages.
static FAILURE: Mutex<Option<Cause>> = Mutex::new(None);
/// While it is set, cells are not read; their offset and length are noted here instead.
static INTERCEPTED: Mutex<Option<Option<(u64, u64)>>> = Mutex::new(None);

/// A file to read from.
pub(super) struct Source {
    pub(super) pages: Arc<Mutex<Pages>>,
    pub(super) identity: (u64, u64),
    pub(super) superblock: Superblock,
}

impl Source {
    /// It holds no descriptor, since a virtual dataset keeps thousands of files open.
    fn named(path: &Path) -> Option<Self> {
        let identity = Stat::of(path).ok()?.identity;
        let mut pages = Pages::of(&DataFile::new(path)).ok()?;
        let superblock = Superblock::read(&mut pages);
        Some(Self { pages: Arc::new(Mutex::new(pages)), identity, superblock })
    }
}

/// `H5FD_t` of HDF5 2, which the bindings describe as it was in 1.8. libhdf5 fills it in.
#[repr(C)]
#[derive(Default)]
struct Public([u64; 10]);

#[repr(C)]
struct Open {
    public: Public,
    source: Source,
    length: u64,
    /// The end of the address space, which libhdf5 sets and reads back.
    end: haddr_t,
}

/// `H5FD_class_t`, version 1. The arrays stand for members that stay null.
#[repr(C)]
struct Class {
    version: c_uint,
    value: c_int,
    name: *const c_char,
    maxaddr: haddr_t,
    close_degree: c_int,
    terminate_to_dxpl_free: [usize; 11],
    open: unsafe extern "C" fn(*const c_char, c_uint, hid_t, haddr_t) -> *mut Open,
    close: unsafe extern "C" fn(*mut Open) -> herr_t,
    cmp: extern "C" fn(&Open, &Open) -> c_int,
    query: extern "C" fn(*const Open, &mut c_ulong) -> herr_t,
    get_type_map_to_free: [usize; 3],
    get_eoa: extern "C" fn(&Open, c_int) -> haddr_t,
    set_eoa: extern "C" fn(&mut Open, c_int, haddr_t) -> herr_t,
    get_eof: extern "C" fn(&Open, c_int) -> haddr_t,
    get_handle: usize,
    read: unsafe extern "C" fn(&mut Open, c_int, hid_t, haddr_t, usize, *mut c_void) -> herr_t,
    write: extern "C" fn(&mut Open, c_int, hid_t, haddr_t, usize, *const c_void) -> herr_t,
    read_vector_to_ctl: [usize; 10],
    free_list_map: [c_int; 7],
}

/// Registers the driver, and returns its identifier.
pub(super) fn register() -> hid_t {
    const FIRST_PRIVATE_DRIVER: c_int = 256;
    const CLOSE_WEAK: c_int = 1;
    let class = Class {
        version: 1,
        value: FIRST_PRIVATE_DRIVER,
        name: c"opmd".as_ptr(),
        maxaddr: i64::MAX as haddr_t,
        close_degree: CLOSE_WEAK,
        terminate_to_dxpl_free: [0; _],
        open,
        close,
        cmp,
        query,
        get_type_map_to_free: [0; _],
        get_eoa,
        set_eoa,
        get_eof,
        get_handle: 0,
        read,
        write,
        read_vector_to_ctl: [0; _],
        free_list_map: [0; _],
    };
    // SAFETY: `Class` has the layout of H5FDdevelop.h, and the library copies it.
    unsafe { H5FDregister((&raw const class).cast()) }
}

/// Makes a file the one that the next open gets.
pub(super) fn offer(file: Source) {
    UNFINISHED.store(file.superblock.is_open || file.superblock.has_grown, Relaxed);
    *OFFERED.lock() = Some(file);
}

/// The outcome of a call, and how often it opened a file, as it does at each external link.
pub(super) fn count_opens<T>(call: impl FnOnce() -> T) -> (T, u64) {
    let before = OPENS.load(Relaxed);
    (call(), OPENS.load(Relaxed) - before)
}

/// Records why a callback is about to fail.
pub(super) fn fail(cause: Cause) {
    *FAILURE.lock() = Some(cause);
}

pub(super) fn take_failure() -> Option<Cause> {
    FAILURE.lock().take()
}

/// The cause for something that libhdf5 cannot make sense of.
pub(super) fn blame(what: String) -> Cause {
    if UNFINISHED.load(Relaxed) { Cause::Unfinished(what) } else { Cause::Damaged(what) }
}

/// The outcome of a call, and the offset and length of the cells that it was kept from reading.
pub(super) fn intercept_read<T>(call: impl FnOnce() -> T) -> (T, Option<(u64, u64)>) {
    *INTERCEPTED.lock() = Some(None);
    (call(), INTERCEPTED.lock().take().flatten())
}

unsafe extern "C" fn open(
    name: *const c_char,
    _flags: c_uint,
    _access: hid_t,
    _maxaddr: haddr_t,
) -> *mut Open {
    // SAFETY: libhdf5 passes a terminated name.
    let path = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(name) }.to_bytes()));
    let Some(source) = OFFERED.lock().take().or_else(|| Source::named(path)) else {
        return null_mut();
    };
    OPENS.fetch_add(1, Relaxed);
    let length = source.pages.lock().length;
    Box::into_raw(Box::new(Open { public: Public::default(), source, length, end: 0 }))
}

unsafe extern "C" fn close(file: *mut Open) -> herr_t {
    // SAFETY: it came from `open`, and libhdf5 closes it once.
    drop(unsafe { Box::from_raw(file) });
    0
}

extern "C" fn cmp(a: &Open, b: &Open) -> c_int {
    a.source.identity.cmp(&b.source.identity) as c_int
}

extern "C" fn query(_: *const Open, features: &mut c_ulong) -> herr_t {
    const DATA_SIEVE: c_ulong = 0x8;
    *features = DATA_SIEVE;
    0
}

/// A single writer (SWMR) updates the end only when it closes the file.
extern "C" fn get_eoa(file: &Open, _kind: c_int) -> haddr_t {
    if file.source.superblock.is_swmr { file.end.max(file.length) } else { file.end }
}

extern "C" fn set_eoa(file: &mut Open, _kind: c_int, end: haddr_t) -> herr_t {
    file.end = end;
    0
}

/// A single writer may have claimed space that it has not yet written to.
extern "C" fn get_eof(file: &Open, _kind: c_int) -> haddr_t {
    if file.source.superblock.is_swmr { i64::MAX as haddr_t } else { file.length }
}

extern "C" fn write(
    _: &mut Open,
    _kind: c_int,
    _transfer: hid_t,
    _: haddr_t,
    _: usize,
    _: *const c_void,
) -> herr_t {
    -1
}

unsafe extern "C" fn read(
    file: &mut Open,
    kind: c_int,
    _transfer: hid_t,
    offset: haddr_t,
    size: usize,
    buffer: *mut c_void,
) -> herr_t {
    if kind == RAW_DATA {
        let needed = offset.saturating_add(size as u64);
        if let Some(read) = &mut *INTERCEPTED.lock() {
            *read = Some((offset, size as u64));
            return 0;
        } else if needed > file.length {
            fail(Cause::Short { found: file.length, needed });
            return -1;
        }
    }
    // SAFETY: libhdf5 passes `size` writable bytes, which are initialised before they are lent.
    let out = unsafe {
        buffer.write_bytes(0, size);
        std::slice::from_raw_parts_mut(buffer.cast::<u8>(), size)
    };
    file.source.pages.lock().read(offset, out).map_err(fail).map_or(-1, |()| 0)
}
