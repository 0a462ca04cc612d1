//! Which compressed pieces the windows of a job share, and which window is the last to need each.

use std::collections::BTreeMap;

use super::Dataset;
use super::boxes::Window;
use super::operand::Operand;
use crate::{Piece, Region, Result, cells};

/// How much of a divisible piece is decoded at a time. Blosc's inner blocks have up to about a
/// megabyte, and one that a window cuts would be decoded for the next window again.
const PART_BYTES: u64 = 8 << 20;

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
            if !operand.indivisible && !operand.shares_parts {
                continue;
            }
            for number in dataset.touching(&selection.bounds())? {
                let piece = dataset.piece(number);
                let may_share =
                    piece.indivisible() || operand.shares_parts && piece.is_compressed();
                if may_share
                    && !self.take(operand, number, &piece, &window, &mut shared)
                    && piece.indivisible()
                {
                    decoder_bytes = decoder_bytes.max(piece.decoding_bytes(dataset.stored));
                }
            }
        }
        Ok(Demand { window: window.region, shared, bytes: bytes.saturating_add(decoder_bytes) })
    }

    /// Counts what a window takes of a piece. Returns `false` if it has the piece to itself.
    fn take(
        &mut self,
        operand: &Operand<'a>,
        number: usize,
        piece: &Piece,
        Window { region, band }: &Window,
        shared: &mut Vec<SharedPiece<'a>>,
    ) -> bool {
        let (dataset, taken) = (operand.dataset, operand.cells_needing(number, piece, region));
        let Some(own) = operand.stored_box(piece, region).filter(|_| taken > 0) else {
            return true;
        };
        let key = (self.operands.iter().take_while(|other| !other.reads(dataset)).count(), number);
        let mut current = match self.unfinished.remove(&key) {
            Some(current) if current.region.contains(&own) => current,
            earlier => {
                let readers = self.operands.iter().filter(|other| other.reads(dataset));
                let left = match &earlier {
                    Some(earlier) => earlier.left,
                    None => readers
                        .clone()
                        .map(|reader| reader.cells_needing(number, piece, band))
                        .sum(),
                };
                shared.extend(earlier.map(|earlier| SharedPiece { left: 0, ..earlier }));
                if left <= taken {
                    return false;
                }
                let boxes = readers.filter_map(|reader| reader.stored_box(piece, band));
                let wanted = boxes.fold(own.clone(), |all, more| all.hull(&more));
                let region = match piece.indivisible() {
                    true => wanted,
                    false => part(&own, wanted, PART_BYTES / operand.cell_size()),
                };
                self.next_id += 1;
                SharedPiece { id: self.next_id, dataset, number, region, left }
            }
        };
        current.left = current.left.saturating_sub(taken);
        if current.left > 0 {
            self.unfinished.insert(key, current.clone());
        }
        shared.push(current);
        true
    }
}

/// A box in `wanted` that has `first` and what follows it in C order, up to about `most` cells.
fn part(first: &Region, mut wanted: Region, most: u64) -> Region {
    for axis in 0..wanted.rank() {
        let (own, layers) = (first.range(axis), most / cells(&wanted.count[axis + 1..]));
        let end = wanted.range(axis).end.min(own.start + layers).max(own.end);
        wanted = wanted.with_range(axis, own.start..end);
        if wanted.count[axis] > 1 || layers > 0 {
            break;
        }
    }
    wanted
}
