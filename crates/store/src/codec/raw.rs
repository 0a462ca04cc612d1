//! Reading stored bytes, with one request for the runs or the pieces that lie close together.

use std::ops::Range;

use super::Scratch;
use crate::region::Runs;
use crate::{DataFile, Extent, Result, high_latency};

/// A gap that is cheaper to read than to skip: a system call, or one of many round trips in flight.
const LOW_LATENCY_GAP: u64 = 4 << 10;
pub(crate) const HIGH_LATENCY_GAP: u64 = 32 << 10;
const REQUEST_BYTES: u64 = 2 << 20;
/// A piece of up to so many stored bytes is read whole, together with its neighbours.
pub(crate) const SMALL_PIECE: u64 = 64 << 10;

fn cheap_gap() -> u64 {
    if high_latency() { HIGH_LATENCY_GAP } else { LOW_LATENCY_GAP }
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

    /// Where some bytes of a file lie in the answer, if they do.
    pub(super) fn find(&self, file: &DataFile, offset: u64, length: u64) -> Option<Range<usize>> {
        let start = offset.checked_sub(self.range.start)?;
        (file.id() == self.file && offset.checked_add(length)? <= self.range.end)
            .then(|| start as usize..(start + length) as usize)
    }
}

/// Fetches neighbouring extents in one request, for the reads that follow with this `scratch`.
///
/// If it fails, each of those reads finds out for itself whether it is at fault.
pub(crate) fn preload<'a>(
    mut extents: impl Iterator<Item = &'a Extent>,
    scratch: &mut Scratch,
) -> bool {
    let Some(first) = extents.next() else {
        return false;
    };
    let request = extents.fold(Request::new(first), |request, extent| request.hull(extent));
    let Range { start, end } = request.range;
    let bytes = scratch.preloaded.reset((end - start) as usize);
    let is_read = bytes.is_ok_and(|bytes| first.file.read_into(start, bytes).is_ok());
    scratch.request = is_read.then_some(request);
    is_read
}

/// Fills `out` with the runs, whose offsets count from `base`.
pub(crate) fn read(
    file: &DataFile,
    base: u64,
    runs: &Runs,
    mut out: &mut [u8],
    scratch: &mut Scratch,
) -> Result<()> {
    if let Some(bytes) = scratch.preloaded(file, base, runs.span().end) {
        runs.gather(bytes, out);
        return Ok(());
    }
    file.require(base, runs.span().end)?;
    let (gap, length) = (cheap_gap(), runs.length());
    let mut offsets = runs.offsets().peekable();
    while let Some(first) = offsets.next() {
        let others = offsets.clone();
        let (mut end, mut count) = (first + length as u64, 1);
        while let Some(next) =
            offsets.next_if(|&next| next - end <= gap && next - first < REQUEST_BYTES)
        {
            (end, count) = (next + length as u64, count + 1);
        }
        let (filled, rest) = out.split_at_mut(count * length);
        if count == 1 {
            file.read_into(base + first, filled)?;
        } else {
            let window =
                scratch.stored.reset((end - first) as usize).map_err(|cause| file.blame(cause))?;
            file.read_into(base + first, window)?;
            for (run, offset) in
                filled.chunks_exact_mut(length).zip(std::iter::once(first).chain(others))
            {
                run.copy_from_slice(&window[(offset - first) as usize..][..length]);
            }
        }
        out = rest;
    }
    Ok(())
}
