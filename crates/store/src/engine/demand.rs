//! Which compressed pieces the windows of a job share, and which window is the last to need each.
//!
//! Blosc's pieces are not shared: each window decodes the inner blocks that it touches. Decoding
//! them ahead took five times the memory, and was no faster.

use std::collections::BTreeMap;

use super::Dataset;
use super::boxes::Window;
use super::operand::Operand;
use crate::{Piece, Region, Result};

/// What one window needs.
pub(super) struct Demand<'a> {
    pub(super) window: Region,
    pub(super) shared: Vec<SharedPiece<'a>>,
    /// Its buffers, with those for decoding a piece that it has to itself.
    pub(super) bytes: u64,
}

/// A box of a piece that more than one window needs.
#[derive(Clone)]
pub(super) struct SharedPiece<'a> {
    /// Tells it from all others in the job.
    pub(super) id: u64,
    pub(super) dataset: &'a Dataset,
    pub(super) number: usize,
    pub(super) region: Region,
    /// The cells of the job that still need it after this window.
    pub(super) left: u64,
}

impl SharedPiece<'_> {
    pub(super) fn bytes(&self) -> u64 {
        self.region.cells() * self.dataset.stored.size() as u64
    }
}

/// Goes through the windows of a job in their order.
pub(super) struct Demands<'a> {
    operands: &'a [Operand<'a>],
    /// The pieces that an earlier window needed and a later one will, by the first operand that
    /// reads their dataset and their number in it.
    unfinished: BTreeMap<(usize, usize), SharedPiece<'a>>,
    next_id: u64,
}

impl<'a> Demands<'a> {
    pub(super) fn new(operands: &'a [Operand<'a>]) -> Self {
        Self { operands, unfinished: BTreeMap::new(), next_id: 0 }
    }

    /// What the next window needs.
    pub(super) fn of(&mut self, window: Window) -> Result<Demand<'a>> {
        let (mut shared, mut decoder_bytes) = (Vec::new(), 0);
        let mut bytes = window.region.cells().saturating_mul(size_of::<f64>() as u64);
        for operand in self.operands {
            let (dataset, selection) = (operand.dataset, operand.narrow(&window.region));
            bytes = bytes.saturating_add(selection.cells().saturating_mul(operand.cell_size()));
            if !operand.indivisible {
                continue;
            }
            for number in dataset.touching(&selection.bounds())? {
                let piece = dataset.piece(number);
                let taken = operand.cells_needing(number, &piece, &window.region);
                if taken == 0 || !piece.indivisible() {
                    continue;
                }
                match self.take(dataset, number, &piece, taken, &window.band) {
                    Some(piece) => shared.push(piece),
                    None => decoder_bytes = decoder_bytes.max(piece.decoding_bytes(dataset.stored)),
                }
            }
        }
        Ok(Demand { window: window.region, shared, bytes: bytes.saturating_add(decoder_bytes) })
    }

    /// Notes that `taken` cells of a window need a piece. `None` if no others in the band do.
    fn take(
        &mut self,
        dataset: &'a Dataset,
        number: usize,
        piece: &Piece,
        taken: u64,
        band: &Region,
    ) -> Option<SharedPiece<'a>> {
        let key = (self.operands.iter().position(|operand| operand.reads(dataset))?, number);
        let mut shared = self.unfinished.remove(&key).or_else(|| {
            let readers = self.operands.iter().filter(|operand| operand.reads(dataset));
            let left =
                readers.clone().map(|reader| reader.cells_needing(number, piece, band)).sum();
            let boxes = readers.filter_map(|reader| reader.stored_box(piece, band));
            let region = boxes.reduce(|all, more| all.hull(&more)).filter(|_| left > taken)?;
            self.next_id += 1;
            Some(SharedPiece { id: self.next_id, dataset, number, region, left })
        })?;
        shared.left = shared.left.saturating_sub(taken);
        if shared.left > 0 {
            self.unfinished.insert(key, shared.clone());
        }
        Some(shared)
    }
}
