//! Decoding ahead, on all cores, the compressed pieces that the next windows share.
//!
//! A job alternates between that and a stage of windows. So no window waits for a piece that
//! another thread is decoding, and a piece is dropped once all its wanted cells are handed out.

use std::collections::BTreeMap;
use std::iter::Peekable;

use parking_lot::Mutex;

use super::Dataset;
use super::boxes::{Operand, Window};
use super::cache::Pinned;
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

/// Windows whose shared pieces are decoded.
pub(super) struct Stage {
    pub(super) windows: Vec<Region>,
    /// The buffers that one of them may need.
    pub(super) window_bytes: u64,
}

/// The first operand that reads a dataset, and the number of a piece in it.
type Key = (usize, usize);

/// A piece that more than one window needs.
struct Shared<'a> {
    /// The stored box around its wanted cells, and the bytes of that.
    region: Region,
    bytes: u64,
    /// Its wanted cells that no window has had yet.
    left: u64,
    pinned: Option<Pinned<'a>>,
}

/// What a window takes of a piece.
struct Use {
    key: Key,
    cells: u64,
}

pub(super) struct Stages<'a, I: Iterator> {
    operands: &'a [Operand<'a>],
    windows: Peekable<I>,
    shared: BTreeMap<Key, Shared<'a>>,
    /// The pieces that the last stage decoded, and those that it was the last to need.
    latest: Vec<Key>,
    finished: Vec<Key>,
    held_bytes: u64,
    /// Fresh memory costs a page fault for every 4 kB, which is slower than some decoders.
    spare: Mutex<Vec<Buffer>>,
    memory: Option<MemoryPermit>,
}

impl<'a, I: Iterator<Item = Window>> Stages<'a, I> {
    pub(super) fn new(operands: &'a [Operand<'a>], windows: I) -> Self {
        Self {
            operands,
            windows: windows.peekable(),
            shared: BTreeMap::new(),
            latest: Vec::new(),
            finished: Vec::new(),
            held_bytes: 0,
            spare: Mutex::default(),
            memory: None,
        }
    }

    /// Drops what the last stage is done with, and prepares the next.
    pub(super) fn next(&mut self, progress: &Progress) -> Result<Option<Stage>> {
        self.release();
        let (threads, lanes) = (ledger().budget.threads, ledger().lanes());
        let enough = (threads as u64 * BYTES_PER_CORE).max(lanes as u64 * BYTES_PER_LANE);
        let (mut stage, mut missing) =
            (Stage { windows: Vec::new(), window_bytes: 0 }, BTreeMap::new());
        let (mut bytes, mut band) = (0u64, None);
        while let Some(window) = self.windows.peek().filter(|_| stage.windows.len() < MOST_WINDOWS)
        {
            if *band.get_or_insert_with(|| window.band.clone()) != window.band {
                break;
            }
            let (uses, window_bytes) = uses(self.operands, window, &mut self.shared)?;
            let is_new =
                |key: &Key| self.shared[key].pinned.is_none() && !missing.contains_key(key);
            let new: BTreeMap<_, _> = uses
                .iter()
                .map(|own| own.key)
                .filter(is_new)
                .map(|key| (key, self.shared[&key].bytes))
                .collect();
            let total = new.values().copied().fold(bytes, u64::saturating_add);
            let is_full = bytes >= enough && missing.len() >= threads || total > MOST_BYTES;
            if !new.is_empty() && !stage.windows.is_empty() && is_full {
                break;
            }
            bytes = total;
            missing.extend(new);
            uses.iter().for_each(|own| self.count(own));
            stage.window_bytes = stage.window_bytes.max(window_bytes);
            stage.windows.extend(self.windows.next().map(|window| window.region));
        }
        self.latest = missing.into_keys().collect();
        self.held_bytes = self.held_bytes.saturating_add(bytes);
        self.decode(progress)?;
        Ok((!stage.windows.is_empty()).then_some(stage))
    }

    fn count(&mut self, Use { key, cells }: &Use) {
        if let Some(shared) = self.shared.get_mut(key) {
            shared.left = shared.left.saturating_sub(*cells);
            if shared.left == 0 {
                self.finished.push(*key);
            }
        }
    }

    fn release(&mut self) {
        let mut unpin = |shared: &mut Shared<'_>, held_bytes: &mut u64| {
            if let Some(mut pinned) = shared.pinned.take() {
                self.spare.get_mut().extend(pinned.release());
                *held_bytes -= shared.bytes;
            }
        };
        for mut shared in self.finished.drain(..).filter_map(|key| self.shared.remove(&key)) {
            unpin(&mut shared, &mut self.held_bytes);
        }
        // Pieces are needed again in the order of their first use. So where they do not all fit,
        // keeping the oldest saves the most. The pieces of a single stage stay in any case.
        let latest_bytes: u64 = self
            .latest
            .iter()
            .filter_map(|key| self.shared.get(key))
            .map(|shared| shared.bytes)
            .sum();
        let may_stay = ledger().budget.memory.max(latest_bytes);
        for key in self.latest.drain(..) {
            if let Some(shared) = self.shared.get_mut(&key).filter(|_| self.held_bytes > may_stay) {
                unpin(shared, &mut self.held_bytes);
            }
        }
    }

    fn decode(&mut self, progress: &Progress) -> Result<()> {
        let (operands, shared, keys) = (self.operands, &self.shared, &self.latest);
        let dataset = |key: &Key| -> &'a Dataset { operands[key.0].dataset };
        self.spare.get_mut().truncate(keys.len());
        // Only the first reservation waits: later, this job holds memory that others wait for.
        if let Some(earlier) = &mut self.memory {
            earlier.resize(self.held_bytes);
        } else if !keys.is_empty() {
            self.memory = Some(memory::reserve(self.held_bytes));
        }
        let decode = |scratch: &mut Scratch, position: u64| {
            progress.check()?;
            let key = &keys[position as usize];
            let Shared { region, bytes, .. } = &shared[key];
            let spare =
                self.spare.lock().pop().filter(|spare| spare.capacity() as u64 / 2 < *bytes);
            let piece = dataset(key).piece(key.1);
            let pinned =
                dataset(key).pin(key.1, &piece, region.clone(), spare.unwrap_or_default(), scratch);
            pinned.or_else(|error| dataset(key).verified(Err(error)))
        };
        let needed = |key: &Key| {
            dataset(key).piece(key.1).decoding_bytes(dataset(key).stored.size())
                - shared[key].bytes.min(crate::limits::PIECE_BYTES)
        };
        let needs = Needs { bytes: keys.iter().map(needed).max().unwrap_or(0), ..Needs::default() };
        let mut pins = Vec::new();
        parallel::ordered_with(keys.len() as u64, needs, decode, |pinned: Result<_>| {
            pinned.map(|pinned| pins.push(pinned))
        })?;
        for (key, pinned) in self.latest.iter().zip(pins) {
            self.shared.entry(*key).and_modify(|shared| shared.pinned = Some(pinned));
        }
        Ok(())
    }
}

/// The shared pieces that a window needs, which it adds to `shared`, and its buffers.
fn uses(
    operands: &[Operand<'_>],
    window: &Window,
    shared: &mut BTreeMap<Key, Shared<'_>>,
) -> Result<(Vec<Use>, u64)> {
    let (mut uses, mut decoder_bytes) = (Vec::new(), 0);
    let mut cell_bytes = window.region.cells().saturating_mul(size_of::<f64>() as u64);
    for operand in operands {
        let (dataset, selection) = (operand.dataset, operand.narrow(&window.region));
        cell_bytes =
            cell_bytes.saturating_add(selection.cells().saturating_mul(operand.cell_size()));
        if !operand.indivisible {
            continue;
        }
        let is_same = |other: &Operand<'_>| std::ptr::eq(other.dataset, dataset);
        let first = operands.iter().position(is_same).unwrap_or_default();
        let readers: Vec<_> = operands
            .iter()
            .filter(|other| is_same(other))
            .map(|reader| (reader, reader.narrow(&window.band)))
            .collect();
        for number in dataset.touching(&selection.bounds())? {
            let (key, piece) = ((first, number), dataset.piece(number));
            if !piece.indivisible() {
                continue;
            }
            let parts = dataset.visible(number, &piece);
            let taken = |reader: &Operand<'_>, region: &Region| -> u64 {
                let needed = parts.iter().filter_map(|part| reader.needing(part));
                needed
                    .filter_map(|needed| needed.intersect(region))
                    .map(|needed| needed.cells())
                    .sum()
            };
            let cells = taken(operand, &window.region);
            if cells > 0 && !shared.contains_key(&key) {
                let left = readers.iter().map(|(reader, _)| taken(reader, &window.band)).sum();
                let boxes = readers
                    .iter()
                    .filter_map(|(_, wanted)| wanted.bounds().intersect(&piece.region));
                match boxes.reduce(|a, b| a.hull(&b)).filter(|_| left > cells) {
                    Some(region) => {
                        let bytes = region.cells() * operand.cell_size();
                        shared.insert(key, Shared { region, bytes, left, pinned: None });
                    }
                    None => {
                        decoder_bytes =
                            decoder_bytes.max(piece.decoding_bytes(dataset.stored.size()))
                    }
                }
            }
            uses.extend((cells > 0 && shared.contains_key(&key)).then_some(Use { key, cells }));
        }
    }
    Ok((uses, cell_bytes.saturating_add(decoder_bytes)))
}
