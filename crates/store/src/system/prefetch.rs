//! Fetching scattered parts of a file at once, for a reader that will want them one after another.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::thread;

use parking_lot::Mutex;

use super::DataFile;
use super::budget::ledger;

const THREADS: usize = 16;
const REQUEST_BYTES: u64 = 256 << 10;

impl DataFile {
    /// Brings `ranges` into the system's cache, if the file system is slow. Else it leaves them unused.
    pub(crate) fn prefetch(&self, ranges: impl Iterator<Item = Range<u64>>) {
        if ledger().high_latency() {
            // The ranges may take reads to work out, so the descriptor is not held meanwhile.
            let ranges: Vec<_> = ranges.collect();
            let _ = self.descriptor().map(|file| prefetch(&file, &ranges));
        }
    }
}

/// Brings `ranges` into the system's cache. What fails here fails again for the reader, which reports it.
///
/// The threads take no lanes: they only wait, and all lanes may be waiting for the caller.
pub(crate) fn prefetch(file: &File, ranges: &[Range<u64>]) {
    let split = |&Range { start, end }: &Range<u64>| {
        (start..end)
            .step_by(REQUEST_BYTES as usize)
            .map(move |at| (at, REQUEST_BYTES.min(end - at)))
    };
    let requests: Vec<_> = ranges.iter().flat_map(split).collect();
    let threads = THREADS.min(ledger().budget.most_threads).min(requests.len());
    let requests = Mutex::new(requests);
    let fetch = || {
        while let Some((offset, length)) = { requests.lock().pop() } {
            let _ = file.read_at(&mut vec![0; length as usize], offset);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            let _ = thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, fetch);
        }
        fetch();
    });
}
