//! Decoding ahead, on all cores, the compressed pieces that the next windows share.
//!
//! A job alternates between that and a stage of windows. So no window waits for a piece that
//! another thread is decoding, and a piece is dropped after the last stage that needs it.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::Peekable;

use parking_lot::Mutex;

use super::cache::Pinned;
use super::demand::{Demand, SharedPiece};
use crate::cell::Buffer;
use crate::codec::Scratch;
use crate::parallel::{self, Needs};
use crate::system::ledger;
use crate::system::memory::{self, MemoryPermit};
use crate::{Progress, Region, Result};

/// Decoded bytes in a stage for each core, and for each request in flight: enough to keep all busy.
const BYTES_PER_CORE: u64 = 8 << 20;
const BYTES_PER_LANE: u64 = 1 << 20;
/// A stage decodes no more than this, unless one window needs it.
const MOST_BYTES: u64 = 128 << 20;
const MOST_WINDOWS: usize = 1 << 12;

/// Windows that run side by side.
#[derive(Default)]
pub(super) struct Stage<'a> {
    pub(super) windows: Vec<Region>,
    /// The buffers that one of them may need.
    pub(super) window_bytes: u64,
    /// The pieces that no earlier stage left decoded, and their bytes.
    new: BTreeMap<u64, SharedPiece<'a>>,
    new_bytes: u64,
    /// The pieces that no later stage needs.
    finished: BTreeSet<u64>,
}

/// The decoded pieces of a job.
#[derive(Default)]
pub(super) struct Held<'a> {
    pieces: BTreeMap<u64, (Pinned<'a>, u64)>,
    bytes: u64,
    /// Fresh memory costs a page fault for every 4 kB, which is slower than some decoders.
    spare: Mutex<Vec<Buffer>>,
    permit: Option<MemoryPermit>,
}

impl<'a> Held<'a> {
    /// Takes the next windows, until their new pieces are enough to decode side by side.
    pub(super) fn plan(
        &self,
        demands: &mut Peekable<impl Iterator<Item = Result<Demand<'a>>>>,
    ) -> Result<Stage<'a>> {
        let (threads, lanes) = (ledger().budget.threads, ledger().lanes());
        let enough = (threads as u64 * BYTES_PER_CORE).max(lanes as u64 * BYTES_PER_LANE);
        let is_new = |stage: &Stage<'_>, id: &u64| {
            !self.pieces.contains_key(id) && !stage.new.contains_key(id)
        };
        let fits = |stage: &Stage<'_>, demand: &Demand<'_>| {
            let new = demand.shared.iter().filter(|piece| is_new(stage, &piece.id));
            let bytes = new.map(SharedPiece::bytes).fold(0, u64::saturating_add);
            let is_full = stage.new_bytes >= enough && stage.new.len() >= threads
                || stage.new_bytes.saturating_add(bytes) > MOST_BYTES;
            stage.windows.is_empty()
                || stage.windows.len() < MOST_WINDOWS && (bytes == 0 || !is_full)
        };
        let mut stage = Stage::default();
        while let Some(demand) =
            demands.next_if(|demand| demand.as_ref().map_or(true, |demand| fits(&stage, demand)))
        {
            let Demand { window, shared, bytes } = demand?;
            stage.windows.push(window);
            stage.window_bytes = stage.window_bytes.max(bytes);
            for piece in shared {
                stage.finished.extend((piece.left == 0).then_some(piece.id));
                if is_new(&stage, &piece.id) {
                    stage.new_bytes = stage.new_bytes.saturating_add(piece.bytes());
                    stage.new.insert(piece.id, piece);
                }
            }
        }
        Ok(stage)
    }

    /// Decodes the new pieces of a stage.
    pub(super) fn prepare(&mut self, stage: &Stage<'a>, progress: &Progress) -> Result<()> {
        let new: Vec<_> = stage.new.values().collect();
        self.spare.get_mut().truncate(new.len());
        self.bytes = self.bytes.saturating_add(stage.new_bytes);
        match &mut self.permit {
            // Only the first reservation may wait: by now, other jobs may be waiting for this one.
            Some(permit) => permit.resize(self.bytes),
            none => *none = (!new.is_empty()).then(|| memory::reserve(self.bytes)),
        }
        let decode = |scratch: &mut Scratch, position: u64| {
            progress.check()?;
            let shared @ &SharedPiece { id, dataset, number, .. } = new[position as usize];
            let spare = self
                .spare
                .lock()
                .pop()
                .filter(|spare| spare.capacity() as u64 / 2 < shared.bytes());
            let pinned = dataset.pin(
                number,
                &dataset.piece(number),
                shared.region.clone(),
                spare.unwrap_or_default(),
                scratch,
            );
            Ok((id, (pinned.or_else(|error| dataset.verified(Err(error)))?, shared.bytes())))
        };
        let scratch_bytes = |shared: &&SharedPiece<'_>| {
            let piece = shared.dataset.piece(shared.number);
            piece.decoding_bytes(shared.dataset.stored).saturating_sub(shared.bytes())
        };
        let needs =
            Needs { bytes: new.iter().map(scratch_bytes).max().unwrap_or(0), ..Needs::default() };
        parallel::ordered_with(new.len() as u64, needs, decode, |entry: Result<_>| {
            entry.map(|entry| self.pieces.extend([entry]))
        })
    }

    /// Drops the pieces that a stage has finished with, and those for which the budget has no room.
    pub(super) fn release(&mut self, stage: &Stage<'_>) {
        stage.finished.iter().for_each(|id| self.unpin(id));
        // Pieces are needed again in the order of their first use, so keeping the oldest saves the
        // most. What a single stage needs may stay in any case.
        let limit = ledger().budget.memory.max(stage.new_bytes);
        for id in stage.new.keys().rev() {
            if self.bytes > limit {
                self.unpin(id);
            }
        }
    }

    fn unpin(&mut self, id: &u64) {
        if let Some((mut pinned, bytes)) = self.pieces.remove(id) {
            self.spare.get_mut().extend(pinned.release());
            self.bytes -= bytes;
        }
    }
}
