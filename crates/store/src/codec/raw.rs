//! Reading runs of uncompressed bytes, with one request for those that lie close together.

use super::Scratch;
use crate::region::Runs;
use crate::system::extent::{REQUEST_BYTES, cheap_gap};
use crate::{DataFile, Result};

/// Fills `out` with the runs, whose offsets count from `base`.
pub(crate) fn read(
    file: &DataFile,
    base: u64,
    runs: &Runs,
    mut out: &mut [u8],
    scratch: &mut Scratch,
) -> Result<()> {
    if let Some(bytes) = scratch.preloaded.get(file, base, runs.span().end) {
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
