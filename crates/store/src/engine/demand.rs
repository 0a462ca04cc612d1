//! Which compressed pieces the windows of a job share, and which window is the last to need each.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::Dataset;
use super::boxes::Window;
use super::operand::Operand;
use crate::{Piece, Region, Result};

/// The first operand that reads a dataset, and the number of a piece in it.
pub(super) type Key = (usize, usize);

/// What one window needs.
pub(super) struct Demand<'a> {
    pub(super) window: Region,
    pub(super) shared: Vec<SharedPiece<'a>>,
    /// Its buffers, with those for decoding a piece that it has to itself.
    pub(super) bytes: u64,
}

/// A piece that more than one window needs.
#[derive(Clone)]
pub(super) struct SharedPiece<'a> {
    pub(super) key: Key,
    pub(super) dataset: &'a Dataset,
    /// The stored box around its wanted cells.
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
    /// The pieces that an earlier window needed and a later one will.
    unfinished: BTreeMap<Key, SharedPiece<'a>>,
}

impl<'a> Demands<'a> {
    pub(super) fn new(operands: &'a [Operand<'a>]) -> Self {
        Self { operands, unfinished: BTreeMap::new() }
    }

    /// What the next window needs.
    pub(super) fn of(&mut self, Window { region, band }: Window) -> Result<Demand<'a>> {
        let (mut shared, mut decoder_bytes) = (Vec::new(), 0);
        for operand in self.operands.iter().filter(|operand| operand.indivisible) {
            let dataset = operand.dataset;
            let first = self.operands.iter().take_while(|other| !other.reads(dataset)).count();
            for number in dataset.touching(&operand.narrow(&region).bounds())? {
                let (key, piece) = ((first, number), dataset.piece(number));
                let cells = if piece.indivisible() {
                    operand.cells_needing(number, &piece, &region)
                } else {
                    0
                };
                let mut entry = match self.unfinished.entry(key) {
                    _ if cells == 0 => continue,
                    Entry::Occupied(entry) => entry,
                    Entry::Vacant(entry) => match wanted(self.operands, key, &piece, &band) {
                        Some(wanted) if wanted.left > cells => entry.insert_entry(wanted),
                        _ => {
                            decoder_bytes = decoder_bytes.max(piece.decoding_bytes(dataset.stored));
                            continue;
                        }
                    },
                };
                entry.get_mut().left = entry.get().left.saturating_sub(cells);
                shared.push(if entry.get().left == 0 {
                    entry.remove()
                } else {
                    entry.get().clone()
                });
            }
        }
        let slabs = self
            .operands
            .iter()
            .map(|operand| operand.narrow(&region).cells().saturating_mul(operand.cell_size()));
        let results = region.cells().saturating_mul(size_of::<f64>() as u64);
        let bytes = slabs.chain([results, decoder_bytes]).fold(0, u64::saturating_add);
        Ok(Demand { window: region, shared, bytes })
    }
}

/// What a band of the job wants of a piece, through all operands that read its dataset.
fn wanted<'a>(
    operands: &[Operand<'a>],
    key: Key,
    piece: &Piece,
    band: &Region,
) -> Option<SharedPiece<'a>> {
    let dataset = operands[key.0].dataset;
    let readers = operands.iter().filter(|operand| operand.reads(dataset));
    let left = readers.clone().map(|reader| reader.cells_needing(key.1, piece, band)).sum();
    let boxes = readers.filter_map(|reader| reader.narrow(band).bounds().intersect(&piece.region));
    Some(SharedPiece { key, dataset, region: boxes.reduce(|a, b| a.hull(&b))?, left })
}
