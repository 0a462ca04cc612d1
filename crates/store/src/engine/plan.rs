//! Cutting a selection into tasks: each is a box of cells from one piece.

use super::{Cost, Dataset};
use crate::format::Source;
use crate::region::Runs;
use crate::{Error, Piece, Region, Result, Selection, parallel};

/// Bytes in a task: one request to Lustre, and within a core's cache.
const RAW_TASK: u64 = 1 << 20;
/// What it costs to start reading at a new place, in bytes that could be read instead.
const SEEK: u64 = 16 << 10;
/// Larger for compressed data, whose inner blocks would otherwise be decoded twice.
const ENCODED_TASK: u64 = 8 << 20;
/// The bytes that all tasks in flight may take, when there are more of them than cores.
const BYTES_IN_FLIGHT: u64 = 32 << 20;

pub(super) struct Plan {
    /// The selection, ascending.
    pub(super) selection: Selection,
    pub(super) cost: Cost,
    shares: Vec<Share>,
    largest_task: u64,
    /// Task `n` is tile `n * stride` of all, counted round, and there are at most `most`.
    stride: u64,
    most: u64,
}

/// The cells that one piece contributes, cut into tasks. It is small, since there can be millions.
struct Share {
    piece: usize,
    /// The stored box, if later pieces overwrite the rest of this one.
    part: Option<Box<Region>>,
    task_cells: u64,
    /// The number of tasks up to the end of this share.
    end: u64,
}

impl Plan {
    pub(super) fn tasks(&self) -> u64 {
        self.tiles().min(self.most)
    }

    fn tiles(&self) -> u64 {
        self.shares.last().map_or(0, |share| share.end)
    }

    /// Reorders the tasks so that any number of the first are spread evenly, keeps those that fit
    /// into `budget` bytes, and gives their share.
    pub(super) fn scatter(&mut self, budget: u64) -> f64 {
        let (tiles, share) = (self.tiles(), (budget as f64 / self.cost.bytes as f64).min(1.0));
        // Steps of the golden ratio never leave a wide gap, and coprime ones miss no tile.
        let golden = (tiles as f64 / std::f64::consts::GOLDEN_RATIO) as u64;
        self.stride = (golden..tiles).find(|&stride| coprime(stride, tiles)).unwrap_or(1);
        self.most = (tiles as f64 * share).ceil().max(1.0) as u64;
        share
    }

    /// A task's piece, and its box among the selected cells.
    pub(super) fn task<'a>(&self, task: u64, pieces: &'a [Piece]) -> Option<(&'a Piece, Region)> {
        let task =
            (u128::from(task) * u128::from(self.stride)).checked_rem(self.tiles().into())? as u64;
        let share = self.shares.get(self.shares.partition_point(|share| share.end <= task))?;
        let piece = &pieces[share.piece];
        let tiles = self
            .selection
            .project(share.part.as_deref().unwrap_or(&piece.region))?
            .tiles(share.task_cells);
        Some((piece, tiles.get(task - (share.end - tiles.count()))))
    }

    /// How many tasks may run at once.
    pub(super) fn lanes(&self) -> usize {
        ((BYTES_IN_FLIGHT / self.largest_task.max(1)) as usize).max(parallel::threads())
    }

    fn add(&mut self, number: usize, piece: &Piece, part: Region, cell_size: usize) {
        let Some(region) = &self.selection.project(&part) else {
            return;
        };
        let runs = Runs::new(&piece.region, &self.selection.narrow(region), cell_size);
        let (span, wanted) =
            (runs.span().end - runs.span().start, region.cells() * cell_size as u64);
        let (bytes, task) = match &piece.source {
            Source::Raw(_) => {
                (span.min(wanted.saturating_add((runs.count() - 1).saturating_mul(SEEK))), RAW_TASK)
            }
            Source::Memory(..) | Source::Constant(_) => (wanted, RAW_TASK),
            _ if piece.indivisible() => (piece.region.cells() * cell_size as u64, u64::MAX),
            Source::Encoded(..) => (
                span.min(wanted.saturating_add(runs.count().saturating_mul(RAW_TASK))),
                ENCODED_TASK,
            ),
            Source::Delegated(..) => (wanted, ENCODED_TASK),
        };
        let task_cells = region.cells().div_ceil(bytes.div_ceil(task));
        self.largest_task = self.largest_task.max(bytes.min(task));
        self.cost.written += region.cells();
        self.cost.bytes = self.cost.bytes.saturating_add(bytes);
        self.shares.push(Share {
            piece: number,
            part: (part != piece.region).then(|| Box::new(part)),
            task_cells,
            end: self.tasks() + region.tiles(task_cells).count(),
        });
    }
}

fn coprime(a: u64, b: u64) -> bool {
    if b == 0 { a == 1 } else { coprime(b, a % b) }
}

impl Piece {
    /// Whether any part of it costs as much as all of it.
    pub(super) fn indivisible(&self) -> bool {
        match &self.source {
            Source::Encoded(_, codec) => !codec.divisible(),
            // What a library reads from bytes of their own is compressed.
            Source::Delegated(extent, _) => extent.is_some(),
            _ => false,
        }
    }
}

impl Dataset {
    pub(super) fn plan(&self, selection: &Selection) -> Result<Plan> {
        if !selection.fits(&self.shape) {
            return Err(Error::Request(format!(
                "the region lies outside the shape {:?}",
                self.shape
            )));
        }
        let mut plan = Plan {
            selection: selection.ascending(),
            cost: Cost::default(),
            shares: Vec::new(),
            largest_task: 0,
            stride: 1,
            most: u64::MAX,
        };
        for number in self.touching(&selection.bounds()) {
            let piece = &self.pieces()[number];
            for visible in self.visible(number) {
                plan.add(number, piece, visible, self.stored.size());
            }
        }
        Ok(plan)
    }

    /// Disjoint boxes that cover what is written of a stored box.
    pub fn written(&self, region: &Region) -> Vec<Region> {
        let visible = self.touching(region).into_iter().flat_map(|piece| self.visible(piece));
        visible.filter_map(|visible| visible.intersect(region)).collect()
    }

    /// The pieces that overlap a stored box, in the order of writing.
    pub(super) fn touching(&self, region: &Region) -> Vec<usize> {
        let everything = self.pieces().len() == 1 || region.count == self.shape;
        let mut pieces =
            if everything { (0..self.pieces().len()).collect() } else { self.index().near(region) };
        pieces.retain(|&piece| self.pieces()[piece].region.overlaps(region));
        pieces.sort_unstable();
        pieces
    }

    /// The parts of a piece that no later piece overwrites.
    fn visible(&self, piece: usize) -> Vec<Region> {
        let region = &self.pieces()[piece].region;
        let mut parts = vec![region.clone()];
        if !self.layout.disjoint {
            for later in self.touching(region).into_iter().rev().take_while(|&other| other > piece)
            {
                parts = parts
                    .iter()
                    .flat_map(|part| part.subtract(&self.pieces()[later].region))
                    .collect();
            }
        }
        parts
    }
}
