//! Read-ahead over one metadata file.
//!
//! On a parallel file system each request is a round trip. The parsers ask for the few bytes they
//! need; this turns a run of such requests into ever larger reads, and a hop into one small read.

use std::collections::VecDeque;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::error::Blame;
use crate::{Cause, Part, Result, Source};

/// A file up to this size is read in one request.
const SMALL_FILE: u64 = 1 << 20;
pub const MIN_READ: u64 = 64 << 10;
const MAX_READ_AHEAD: u64 = 2 << 20;
/// The largest record: one rank's share of a step, or one variable's entry.
const MAX_RECORD: u64 = 1 << 30;
const MIN_BUDGET: u64 = 4 << 20;
/// The largest step that is kept whole. Of a larger one, a part would be of no use to a scan.
const MAX_STEP: u64 = 32 << 20;

/// A range of a file, shared with the cache.
#[derive(Clone)]
pub struct Bytes {
    buffer: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

#[derive(Clone, Default)]
struct Window {
    start: u64,
    buffer: Arc<Vec<u8>>,
}

impl Window {
    fn len(&self) -> u64 {
        self.buffer.len() as u64
    }

    fn holds(&self, range: &Range<u64>) -> bool {
        self.start <= range.start && range.end - self.start <= self.len()
    }

    /// Where a range that it holds lies in its buffer.
    fn place(&self, range: &Range<u64>) -> Range<usize> {
        (range.start - self.start) as usize..(range.end - self.start) as usize
    }
}

/// Reads on in one window for as long as it can, which spares other threads the cache's lock.
pub struct Scan<'a> {
    file: &'a Windowed,
    window: Window,
}

impl Scan<'_> {
    pub fn read(&mut self, start: u64, len: u64) -> Result<&[u8]> {
        let range = start..start.saturating_add(len);
        if !self.window.holds(&range) {
            self.window = self.file.window(&range)?;
        }
        Ok(&self.window.buffer[self.window.place(&range)])
    }
}

/// A file, and the parts of it that were read last.
pub struct Windowed {
    source: Arc<dyn Source>,
    pub part: Part,
    size: OnceLock<u64>,
    budget: u64,
    /// The newest first.
    windows: Mutex<VecDeque<Window>>,
}

impl Windowed {
    pub fn new(source: &Arc<dyn Source>, part: Part) -> Self {
        Self {
            source: Arc::clone(source),
            part,
            size: OnceLock::new(),
            budget: MIN_BUDGET,
            windows: Mutex::default(),
        }
    }

    /// Makes room for a step of `len` bytes, so that going through its variables reads it once.
    pub fn reserve(&mut self, len: u64) {
        self.budget = MIN_BUDGET + if len <= MAX_STEP { len } else { 0 };
    }

    /// The size when it was first asked for: what a running writer adds later is not seen.
    pub fn size(&self) -> Result<u64> {
        if let Some(&size) = self.size.get() {
            return Ok(size);
        }
        let size = self.source.size(self.part).blame(self.part)?;
        Ok(*self.size.get_or_init(|| size))
    }

    pub fn read(&self, start: u64, len: u64) -> Result<Bytes> {
        let range = start..start.saturating_add(len);
        let window = self.window(&range)?;
        Ok(Bytes { range: window.place(&range), buffer: window.buffer })
    }

    /// Announces reads. Long ones are left out, since their time does not go into waiting.
    pub fn prefetch(&self, ranges: impl Iterator<Item = Range<u64>>) {
        let short = ranges.filter(|range| range.end.saturating_sub(range.start) <= MAX_READ_AHEAD);
        let as_read =
            |range: Range<u64>| range.start..range.end.max(range.start.saturating_add(MIN_READ));
        self.source.prefetch(self.part, &mut short.map(as_read));
    }

    pub fn scan(&self) -> Scan<'_> {
        Scan { file: self, window: Window::default() }
    }

    fn window(&self, range: &Range<u64>) -> Result<Window> {
        let ahead = {
            let windows = self.windows();
            if let Some(window) = windows.iter().find(|window| window.holds(range)) {
                return Ok(window.clone());
            }
            let continues = |last: &&Window| {
                (last.start..last.start + last.len() + MIN_READ).contains(&range.start)
            };
            let last = windows.front().filter(continues);
            last.map_or(0, |last| (2 * last.len()).min(MAX_READ_AHEAD))
        };
        self.fetch(range, ahead.max(MIN_READ))
    }

    fn fetch(&self, range: &Range<u64>, ahead: u64) -> Result<Window> {
        let (size, needed) = (self.size()?, range.end);
        if needed > size {
            return Err(Cause::Short { size, needed }).blame(self.part);
        }
        if range.end - range.start > MAX_RECORD {
            return Err(Cause::Unsupported("a metadata record over 1 GiB")).blame(self.part);
        }
        let Range { start, end } = match size {
            ..=SMALL_FILE => 0..size,
            _ => range.start..range.start.saturating_add(ahead).clamp(needed, size),
        };
        let mut buffer = vec![0; (end - start) as usize];
        let read = self.source.read(self.part, start, &mut buffer);
        read.blame(self.part)?;
        let window = Window { start, buffer: Arc::new(buffer) };
        self.keep(window.clone());
        Ok(window)
    }

    fn keep(&self, window: Window) {
        let mut windows = self.windows();
        let mut total = window.len();
        let fits = |window: &&Window| {
            total += window.len();
            total <= self.budget
        };
        // The one before always stays, since a large record is read after its head.
        let kept = windows.iter().take_while(fits).count().max(1);
        windows.truncate(kept);
        windows.push_front(window);
    }

    fn windows(&self) -> MutexGuard<'_, VecDeque<Window>> {
        self.windows.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::io;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use proptest::prelude::*;

    use super::*;

    const SIZE: u64 = 20 << 20;

    /// A file whose bytes follow from their offsets.
    #[derive(Default)]
    struct Counted {
        requests: AtomicU64,
    }

    fn byte_at(offset: u64) -> u8 {
        (offset % 251) as u8
    }

    impl Source for Counted {
        fn size(&self, _: Part) -> io::Result<u64> {
            Ok(SIZE)
        }

        fn read(&self, _: Part, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
            assert!(offset + buffer.len() as u64 <= SIZE);
            self.requests.fetch_add(1, Relaxed);
            let period: Vec<u8> = (offset..offset + 251).map(byte_at).collect();
            for chunk in buffer.chunks_mut(period.len()) {
                chunk.copy_from_slice(&period[..chunk.len()]);
            }
            Ok(())
        }
    }

    #[test]
    fn a_scan_takes_few_requests_and_bounded_memory() {
        let counted = Arc::new(Counted::default());
        let file = Windowed::new(&(counted.clone() as _), Part::Metadata);
        for start in (0..SIZE).step_by(1024) {
            file.read(start, 1024).unwrap();
        }
        assert!(counted.requests.load(Relaxed) < 20);
        assert!(file.windows().iter().map(Window::len).sum::<u64>() <= MIN_BUDGET);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 32,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_range_gives_its_bytes(ranges in prop::collection::vec((0..SIZE, 0..200_000u64), 1..20)) {
            let file = Windowed::new(&(Arc::new(Counted::default()) as _), Part::Metadata);
            for (start, len) in ranges {
                match file.read(start, len) {
                    Ok(bytes) => {
                        prop_assert_eq!(bytes.len() as u64, len);
                        prop_assert!(bytes.iter().zip(start..).step_by(97).all(|(&b, at)| b == byte_at(at)));
                    }
                    Err(_) => prop_assert!(start + len > SIZE),
                }
            }
        }
    }
}
