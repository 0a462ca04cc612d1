//! Fetching scattered parts of a file at once, for a reader that will want them one after another.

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
    ///
    /// The threads take no lanes: they only wait, and all lanes may be waiting for the caller.
    pub(crate) fn prefetch(&self, ranges: impl Iterator<Item = Range<u64>>) {
        if !ledger().high_latency() {
            return;
        }
        let split = |range: Range<u64>| {
            let end = range.end;
            range
                .step_by(REQUEST_BYTES as usize)
                .map(move |start| (start, REQUEST_BYTES.min(end - start)))
        };
        let requests: Vec<_> = ranges.flat_map(split).collect();
        // What fails here fails again for the reader, which reports it.
        let (2.., Ok(file)) = (requests.len(), self.descriptor()) else {
            return;
        };
        let (threads, requests) =
            (THREADS.min(ledger().lanes()).min(requests.len()), Mutex::new(requests));
        let fetch = || {
            while let Some((offset, length)) = { requests.lock().pop() } {
                let _ = file.read_at(&mut vec![0; length as usize], offset);
            }
        };
        thread::scope(|scope| {
            for _ in 0..threads {
                let _ = thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, fetch);
            }
        });
    }
}
