//! Ranges of bytes in files, and fetching those that lie close together with one request.

use std::ops::Range;
use std::sync::Arc;

use super::{DataFile, high_latency};
use crate::Result;
use crate::cell::Buffer;

/// A gap that is cheaper to read than to skip: a system call, or a round trip of 1 ms at 1 GB/s
/// with eight in flight, as Lustre allows for each storage target.
const LOW_LATENCY_GAP: u64 = 4 << 10;
pub(crate) const HIGH_LATENCY_GAP: u64 = 128 << 10;
pub(crate) const REQUEST_BYTES: u64 = 2 << 20;
/// A piece of up to so many stored bytes is read whole, together with its neighbours.
pub(crate) const SMALL_PIECE: u64 = 64 << 10;

pub(crate) fn cheap_gap() -> u64 {
    if high_latency() { HIGH_LATENCY_GAP } else { LOW_LATENCY_GAP }
}

/// A range of bytes in a file.
#[derive(Clone, Debug)]
pub struct Extent {
    /// The file.
    pub file: Arc<DataFile>,
    /// Where the bytes start.
    pub offset: u64,
    /// How many there are.
    pub length: u64,
}

impl Extent {
    /// Fails unless the file holds all of it.
    pub fn require(&self) -> Result<()> {
        self.file.require(self.offset, self.length)
    }
}

/// A range of a file that one request fetches.
pub(crate) struct Request {
    file: u64,
    range: Range<u64>,
}

impl Request {
    pub(crate) fn new(extent: &Extent) -> Self {
        Self {
            file: extent.file.id(),
            range: extent.offset..extent.offset.saturating_add(extent.length),
        }
    }

    /// Grows to include an extent, if that is cheaper than a request of its own.
    pub(crate) fn include(&mut self, extent: &Extent) -> bool {
        let Self { file, range } = self.hull(extent);
        let (old, new) = (self.range.end - self.range.start, range.end - range.start);
        let is_cheaper =
            file == self.file && new <= REQUEST_BYTES.min(old + extent.length + cheap_gap());
        if is_cheaper {
            self.range = range;
        }
        is_cheaper
    }

    fn hull(&self, extent: &Extent) -> Self {
        let Self { file, range } = Self::new(extent);
        Self { file, range: self.range.start.min(range.start)..self.range.end.max(range.end) }
    }
}

/// The answer to a [`Request`], which serves the reads of its extents.
#[derive(Default)]
pub(crate) struct Preloaded {
    request: Option<Request>,
    bytes: Buffer,
}

impl Preloaded {
    /// Fetches neighbouring extents of a file. If that fails, each read finds out for itself why.
    pub(crate) fn load<'a>(&mut self, mut extents: impl Iterator<Item = &'a Extent>) -> bool {
        self.request = extents.next().and_then(|first| {
            let request = extents.fold(Request::new(first), |request, extent| request.hull(extent));
            let Range { start, end } = request.range;
            first.file.read_into(start, self.bytes.reset((end - start) as usize).ok()?).ok()?;
            Some(request)
        });
        self.request.is_some()
    }

    /// Some bytes of a file, if they are here.
    pub(crate) fn get(&self, file: &DataFile, offset: u64, length: u64) -> Option<&[u8]> {
        let request = self.request.as_ref().filter(|request| request.file == file.id())?;
        self.bytes.get(offset.checked_sub(request.range.start)? as usize..)?.get(..length as usize)
    }
}
