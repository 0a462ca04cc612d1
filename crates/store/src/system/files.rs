//! Read-only access to users' files, within a budget of descriptors.
//!
//! A [`DataFile`] is opened when it is read and may be closed again at any time, so any number
//! of them can exist. Opens are timed, which tells a parallel file system from a local disk.

use std::collections::VecDeque;
use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::budget::{RESERVED_DESCRIPTORS, ledger, spare_descriptors};
use crate::{Cause, Error, Result, Stat};

/// How long to wait before looking again for a file that nobody is reading.
const PAUSE: Duration = Duration::from_micros(200);
/// Small arrays that lie in one such stretch of a file are fetched together.
const STRETCH_BYTES: u64 = 256 << 10;
const REMEMBERED_STRETCHES: usize = 128;

/// Has Linux enlarge the table of descriptors now. Once there are threads, each doubling of it
/// stops them all for some 10 ms.
pub(crate) fn reserve_descriptors() {
    let highest = spare_descriptors() + RESERVED_DESCRIPTORS - 1;
    let _ = rustix::io::fcntl_dupfd_cloexec(std::io::stderr(), highest as i32);
}

struct Table {
    /// Least recently used first.
    open: Vec<(u64, Arc<File>)>,
    opening: usize,
}

static TABLE: Mutex<Table> = Mutex::new(Table { open: Vec::new(), opening: 0 });

/// A file that is only ever read, and never locked or mapped.
#[derive(Debug)]
pub struct DataFile {
    path: PathBuf,
    id: u64,
    first: OnceLock<Stat>,
    /// The latest stretches in which small arrays were read, and how many in each.
    stretches: Mutex<VecDeque<(u64, u32)>>,
}

impl DataFile {
    /// Names a file without touching it.
    pub fn new(path: impl Into<PathBuf>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            path: path.into(),
            id: NEXT_ID.fetch_add(1, Relaxed),
            first: OnceLock::new(),
            stretches: Mutex::default(),
        })
    }

    /// Its path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its length when it was first opened.
    pub fn length(&self) -> Result<u64> {
        if self.first.get().is_none() {
            self.descriptor()?;
        }
        Ok(self.first.get().map_or(0, |first| first.length))
    }

    /// Fails unless the file reaches `offset + length`. Call it before allocating for a read.
    pub fn require(&self, offset: u64, length: u64) -> Result<()> {
        let (mut found, needed) = (self.length()?, offset.saturating_add(length));
        if found < needed {
            // A running job may have written more by now.
            found = Stat::of_open(self.descriptor()?).map_or(found, |now| now.length);
        }
        if found < needed { Err(self.blame(Cause::Short { found, needed })) } else { Ok(()) }
    }

    /// Fills `buffer` from `offset` on.
    pub fn read_into(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let (file, needed) = (self.descriptor()?, offset.saturating_add(buffer.len() as u64));
        ledger().count_read(buffer.len());
        file.read_exact_at(buffer, offset).map_err(|error| {
            self.blame(match (error.kind(), Stat::of_open(&file)) {
                (ErrorKind::UnexpectedEof | ErrorKind::InvalidInput, Ok(now)) => {
                    Cause::Short { found: now.length, needed }
                }
                _ => error.into(),
            })
        })
    }

    /// Reads `length` bytes from `offset` on.
    pub fn read(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        self.require(offset, length)?;
        let mut bytes = bytemuck::try_zeroed_vec(length as usize)
            .map_err(|()| self.blame(Cause::out_of_memory()))?;
        self.read_into(offset, &mut bytes)?;
        Ok(bytes)
    }

    /// Announces a small array at `offset`. The second in a stretch suggests that its other
    /// neighbours are wanted too, and has the system cache them all in one request.
    pub(crate) fn expect_small_array(&self, offset: u64) {
        let start = offset - offset % STRETCH_BYTES;
        let mut stretches = self.stretches.lock();
        let Some((_, arrays)) = stretches.iter_mut().find(|(own, _)| *own == start) else {
            stretches.truncate(REMEMBERED_STRETCHES - 1);
            return stretches.push_front((start, 1));
        };
        *arrays = arrays.saturating_add(1);
        if *arrays == 2 {
            drop(stretches);
            // The read that follows reports what fails.
            let _ = self
                .length()
                .and_then(|end| self.read(start, end.saturating_sub(start).min(STRETCH_BYTES)));
        }
    }

    /// Whether its path still leads to the file that was first opened, with nothing written since.
    pub(crate) fn is_current(&self) -> bool {
        self.first_seen().is_none_or(|first| Stat::of(&self.path).is_ok_and(|now| now == first))
    }

    /// What it was when it was first opened.
    pub(super) fn first_seen(&self) -> Option<Stat> {
        self.first.get().copied()
    }

    /// An error about this file.
    pub fn blame(&self, cause: Cause) -> Error {
        cause.at(&self.path)
    }

    /// Tells this value from all others, including those for the same path.
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    /// The open file. It counts against the budget, so hold it briefly, and only one at a time.
    pub(crate) fn descriptor(&self) -> Result<Arc<File>> {
        let evicted = loop {
            let mut table = TABLE.lock();
            if let Some(at) = table.open.iter().rposition(|(id, _)| *id == self.id) {
                let file = Arc::clone(&table.open[at].1);
                table.open[at..].rotate_left(1);
                return Ok(file);
            }
            let full = table.open.len() + table.opening >= ledger().budget.open_files;
            let idle = table.open.iter().position(|(_, file)| Arc::strong_count(file) == 1);
            if !full || idle.is_some() {
                table.opening += 1;
                break idle.filter(|_| full).map(|at| table.open.remove(at));
            }
            drop(table);
            std::thread::sleep(PAUSE);
        };
        // Closing and opening are round trips, so they happen outside the lock.
        drop(evicted);
        let opened = self.open().map(Arc::new);
        let mut table = TABLE.lock();
        table.opening -= 1;
        let file = opened.map_err(|cause| self.blame(cause))?;
        table.open.push((self.id, Arc::clone(&file)));
        Ok(file)
    }

    /// Gives its descriptor back. A later read opens it again.
    pub(crate) fn close(&self) {
        let closing: Vec<_> = TABLE.lock().open.extract_if(.., |(id, _)| *id == self.id).collect();
        // Outside the lock, since closing is a round trip.
        drop(closing);
    }

    fn open(&self) -> Result<File, Cause> {
        let start = Instant::now();
        let (file, now) = open_regular(&self.path)?;
        ledger().count_open(start.elapsed());
        let same = self.first.get_or_init(|| now).identity == now.identity;
        if same { Ok(file) } else { Err(Cause::Replaced) }
    }
}

impl Drop for DataFile {
    fn drop(&mut self) {
        self.close();
    }
}

/// Opens a regular file; a named pipe or a device is refused without waiting for it.
pub(crate) fn open_regular(path: &Path) -> Result<(File, Stat), Cause> {
    let file =
        File::options().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)?;
    let stat = Stat::of_open(&file)?;
    if stat.is_file() { Ok((file, stat)) } else { Err(Cause::Foreign) }
}
