//! Running one task: from a piece's stored bytes to cells in this machine's own representation.

use std::cell::Cell;
use std::sync::Arc;

use bp::from_x87;
use smallvec::SmallVec;

use super::cache::{Decoded, Pinned};
use super::plan::Plan;
use super::{Dataset, Tile};
use crate::cell::Buffer;
use crate::codec::{Scratch, Wanted, raw};
use crate::format::Source;
use crate::region::Runs;
use crate::system::extent::SMALL_PIECE;
use crate::{
    Cause, Cells, Dtype, Piece, Region, Result, Selection, high_latency, limits, parallel,
};

/// A thread's buffers. Small ones outlive a read, since the next is likely to need the same.
pub(super) struct Workspace {
    cells: Buffer,
    scratch: Scratch,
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
    /// Reads a task, and hands over its tiles.
    pub(super) fn read_task(
        &self,
        plan: &Plan,
        task: u64,
        Workspace { cells, scratch }: &mut Workspace,
        mut visit: impl FnMut(Tile<'_>),
    ) -> Result<()> {
        let (shares, left) = plan.task(task);
        let pieces: SmallVec<[_; 1]> = shares.iter().map(|share| self.piece(share.piece)).collect();
        let is_merged = shares.iter().any(|share| share.piece != shares[0].piece);
        let is_in_memory = is_merged
            && scratch.preloaded.load(pieces.iter().filter_map(|piece| piece.own_bytes()));
        let mut read = || {
            let mut _overwritten = None;
            for (share, piece) in shares.iter().zip(&pieces) {
                // What later pieces leave of this one may be several boxes.
                if share.part.is_some()
                    && piece.indivisible()
                    && let Some(wanted) = piece.region.intersect(&plan.selection.bounds())
                {
                    _overwritten =
                        Some(self.pin(share.piece, piece, wanted, Buffer::default(), scratch)?);
                }
                if let Some(region) = plan.tile(share, piece, left) {
                    self.read_cells(
                        share.piece,
                        piece,
                        &plan.selection.narrow(&region),
                        cells,
                        scratch,
                    )?;
                    visit(Tile { region: &region, cells: Cells::new(self.dtype(), cells) });
                }
            }
            Ok(())
        };
        // One turn on a core serves all the small pieces.
        if is_in_memory { parallel::compute(read) } else { read() }
    }

    /// Reads an ascending selection that lies inside one piece.
    pub(super) fn read_cells(
        &self,
        number: usize,
        piece: &Piece,
        selection: &Selection,
        cells: &mut Buffer,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let cell_size = self.stored.size();
        let out = cells.reset(selection.cells() as usize * cell_size).map_err(Cause::at_no_file)?;
        let is_kept = piece.indivisible() && self.cache.keeps();
        let _pinned = is_kept
            .then(|| self.pin(number, piece, selection.bounds(), Buffer::default(), scratch))
            .transpose()?;
        match piece.indivisible().then(|| self.cache.find(number, &selection.bounds())).flatten() {
            Some(decoded) => {
                Runs::new(&decoded.region, selection, cell_size).gather(&decoded.bytes, out)
            }
            None => self.read_stored(piece, selection, out, scratch)?,
        }
        if self.layout.swapped {
            self.stored.swap_bytes(out);
        }
        if self.stored != self.dtype() {
            narrow_long_doubles(cells);
        } else if self.stored == Dtype::Bool {
            cells.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        Ok(())
    }

    /// Has a box of a piece in the cache. Unless it is there already, it is decoded into `bytes`.
    pub(super) fn pin(
        &self,
        number: usize,
        piece: &Piece,
        wanted: Region,
        mut bytes: Buffer,
        scratch: &mut Scratch,
    ) -> Result<Pinned<'_>> {
        let _claim = self.cache.claim(number);
        if let Some(decoded) = self.cache.find(number, &wanted) {
            return Ok(self.cache.pin(number, decoded));
        }
        let region = if self.cache.keeps() { self.inside(&piece.region) } else { wanted };
        let size = region.cells() * self.stored.size() as u64;
        if let Some(extent) = piece.extent() {
            limits::check("the decoded size of a piece", size, limits::PIECE_BYTES)
                .map_err(|cause| extent.file.blame(cause))?;
        }
        let out = bytes.reset(size as usize).map_err(Cause::at_no_file)?;
        self.read_stored(piece, &Selection::of(&region), out, scratch)?;
        Ok(self.cache.pin(number, Arc::new(Decoded { region, bytes })))
    }

    /// Fills `out` with cells as they are stored.
    fn read_stored(
        &self,
        piece: &Piece,
        selection: &Selection,
        out: &mut [u8],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let runs = Runs::new(&piece.region, selection, self.stored.size());
        if let Some(extent) = piece.own_bytes()
            && self.layout.pieces.len() == 1
            && extent.length <= SMALL_PIECE
            && high_latency()
        {
            extent.file.expect_small_array(extent.offset);
        }
        match &piece.source {
            Source::Raw(extent) => raw::read(&extent.file, extent.offset, &runs, out, scratch)?,
            Source::Encoded(stored, codec) => {
                let size = piece.region.cells() * self.stored.size() as u64;
                codec.read(&Wanted { stored, size, runs: &runs }, out, scratch)?;
            }
            Source::Memory(bytes, offset) => runs.gather(&bytes[*offset..], out),
            Source::Constant(cell) => repeat(cell, out),
            Source::Delegated(_, delegate) => delegate.read(piece, selection, out)?,
        }
        Ok(())
    }

    /// A piece's box without what reaches past the edge of the array.
    fn inside(&self, region: &Region) -> Region {
        region.intersect(&Region::whole(&self.shape)).unwrap_or_else(|| region.clone())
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
