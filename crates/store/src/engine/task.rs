//! Running one task: from a piece's stored bytes to cells in this machine's own representation.

use std::cell::Cell;

use bp::from_x87;

use super::Dataset;
use super::plan::Plan;
use crate::cell::Buffer;
use crate::codec::{Scratch, Wanted, raw};
use crate::format::Source;
use crate::region::Runs;
use crate::{Dtype, Error, Progress, Region, Result};

/// A thread's buffers. Small ones outlive a read, since the next is likely to need the same.
pub(super) struct Workspace {
    pub(super) cells: Buffer,
    pub(super) scratch: Scratch,
}

thread_local!(static KEPT: Cell<Buffer> = Cell::default());

impl Default for Workspace {
    fn default() -> Self {
        Self { cells: KEPT.take(), scratch: Scratch::default() }
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        if self.cells.capacity() <= 2 << 20 {
            KEPT.set(std::mem::take(&mut self.cells));
        }
    }
}

impl Dataset {
    /// Reads a task into `cells`, and returns its box among the selected cells.
    pub(super) fn read_task(
        &self,
        plan: &Plan,
        task: u64,
        progress: &Progress,
        cells: &mut Buffer,
        scratch: &mut Scratch,
    ) -> Result<Region> {
        let (piece, region) = plan.task(task, self.pieces()).ok_or(Error::Cancelled)?;
        let cell_size = self.stored.size();
        let selection = plan.selection.narrow(&region);
        let runs = Runs::new(&piece.region, &selection, cell_size);
        let out = cells.reset(region.cells() as usize * cell_size).map_err(|cause| match piece
            .extent()
        {
            Some(extent) => extent.file.blame(cause),
            None => Error::Request(cause.to_string()),
        })?;
        match &piece.source {
            Source::Raw(extent) => raw::read(&extent.file, extent.offset, &runs, out, scratch)?,
            Source::Encoded(stored, codec) => {
                let size = piece.region.cells() * cell_size as u64;
                codec.read(&Wanted { stored, size, runs: &runs }, out, scratch)?;
            }
            Source::Memory(bytes, offset) => runs.gather(&bytes[*offset..], out),
            Source::Constant(cell) => repeat(cell, out),
            Source::Delegated(_, delegate) => delegate.read(piece, &selection, out)?,
        }
        if self.layout.swapped {
            self.stored.swap_bytes(out);
        }
        if self.stored != self.dtype() {
            narrow_long_doubles(cells);
        } else if self.stored == Dtype::Bool {
            cells.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        progress.advance(cells.len() as u64);
        Ok(region)
    }
}

fn repeat(cell: &[u8], out: &mut [u8]) {
    out[..cell.len()].copy_from_slice(cell);
    let mut filled = cell.len();
    while filled < out.len() {
        let more = filled.min(out.len() - filled);
        out.copy_within(..more, filled);
        filled += more;
    }
}

fn narrow_long_doubles(cells: &mut Buffer) {
    let words: &mut [u64] = bytemuck::cast_slice_mut(cells);
    for at in 0..words.len() / 2 {
        words[at] =
            from_x87(u128::from(words[2 * at + 1]) << 64 | u128::from(words[2 * at])).to_bits();
    }
    cells.truncate(cells.len() / 2);
}
