//! Cutting a selection into tasks: each is a box of cells from one piece, or a few small pieces
//! that lie side by side in their file.

use super::Dataset;
use crate::format::Source;
use crate::region::Runs;
use crate::system::extent::{HIGH_LATENCY_GAP, Request, SMALL_PIECE};
use crate::{Dtype, Error, Piece, Region, Result, Selection};

/// Bytes in a task: one request to Lustre, and within a core's cache.
const RAW_TASK: u64 = 1 << 20;
/// What it costs to start reading at a new place, in bytes that could be read instead.
const SEEK: u64 = 16 << 10;
/// The requests of a task follow each other, so runs that lie far apart need many small tasks.
const REQUESTS_PER_TASK: u64 = 8;
/// Larger for compressed data, whose inner blocks would otherwise be decoded twice.
const ENCODED_TASK: u64 = 8 << 20;
/// Each of a task's pieces counts as at least this many bytes, for its description and its result.
const PIECE_OVERHEAD: u64 = 1 << 10;

/// What reading a selection involves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// The selected cells that are written.
    pub written: u64,
    /// The bytes that must be read or decoded for them, roughly.
    pub bytes: u64,
}

pub(super) struct Plan {
    /// The selection, ascending.
    pub(super) selection: Selection,
    pub(super) cost: Cost,
    /// The buffers that the largest task needs.
    pub(super) memory: u64,
    /// Whether some piece can only be decoded whole.
    pub(super) indivisible: bool,
    /// Whether every piece is decoded already, so that the tasks only copy.
    pub(super) cached: bool,
    pub(super) shares: Vec<Share>,
}

/// The cells that one piece contributes. It is small, since there can be millions.
pub(super) struct Share {
    pub(super) piece: usize,
    /// The stored box, if later pieces overwrite the rest of this one.
    pub(super) part: Option<Box<Region>>,
    task_cells: u64,
    /// The number of tasks up to the end of this share. Shares of one task have the same.
    end: u64,
}

impl Plan {
    pub(super) fn tasks(&self) -> u64 {
        self.shares.last().map_or(0, |share| share.end)
    }

    /// The shares of a task, and how many tasks the first of them has from this one on.
    pub(super) fn task(&self, task: u64) -> (&[Share], u64) {
        let later = &self.shares[self.shares.partition_point(|share| share.end <= task)..];
        let end = later[0].end;
        (&later[..later.partition_point(|share| share.end == end)], end - task)
    }

    /// The box among the selected cells that a share gives to one of its last `left` tasks.
    pub(super) fn tile(&self, share: &Share, piece: &Piece, left: u64) -> Option<Region> {
        let region = self.selection.project(share.region(piece))?;
        if share.task_cells >= region.cells() {
            return Some(region);
        }
        let tiles = region.tiles(share.task_cells);
        Some(tiles.get(tiles.count() - left))
    }
}

impl Share {
    /// Its stored box.
    pub(super) fn region<'a>(&'a self, piece: &'a Piece) -> &'a Region {
        self.part.as_deref().unwrap_or(&piece.region)
    }
}

impl Dataset {
    /// How many of the selected cells are written, and about how many bytes it takes to read them.
    pub fn cost(&self, selection: &Selection) -> Result<Cost> {
        Ok(self.plan(selection)?.cost)
    }

    pub(super) fn plan(&self, selection: &Selection) -> Result<Plan> {
        if !selection.fits(&self.shape) {
            let shape = &self.shape;
            return Err(Error::Request(format!("the region lies outside the shape {shape:?}")));
        }
        let bounds = selection.bounds();
        let numbers = self.touching(&bounds)?;
        let plan = Plan {
            selection: selection.ascending(),
            cost: Cost::default(),
            memory: 0,
            indivisible: false,
            cached: true,
            shares: Vec::with_capacity(numbers.len()),
        };
        let mut planner = Planner { plan, stored: self.stored, open: None };
        for number in numbers {
            let piece = self.piece(number);
            // The pieces of a grid were not there to check when the array was opened.
            if let (Some(_), Some(extent)) = (&self.layout.grid, piece.extent()) {
                piece
                    .check(self.stored, self.shape.len())
                    .map_err(|cause| extent.file.blame(cause))?;
            }
            // What a job has decoded ahead needs no request and no decoder.
            let is_cached = piece.indivisible()
                && piece
                    .region
                    .intersect(&bounds)
                    .is_some_and(|wanted| self.cache.find(number, &wanted).is_some());
            for part in self.visible(number, &piece) {
                planner.add(number, &piece, part, is_cached);
            }
        }
        Ok(planner.plan)
    }
}

struct Planner {
    plan: Plan,
    stored: Dtype,
    /// The request and the decoded bytes of the last task, if more pieces may join it.
    open: Option<(Request, u64)>,
}

impl Planner {
    fn add(&mut self, number: usize, piece: &Piece, part: Region, is_cached: bool) {
        let Some(region) = self.plan.selection.project(&part) else {
            return;
        };
        let (bytes, task_bytes) = self.bytes(piece, &region);
        let task_cells = region.cells().div_ceil(bytes.div_ceil(task_bytes));
        let is_decoded_already =
            piece.indivisible() && self.plan.shares.last().is_some_and(|last| last.piece == number);
        let tasks = match is_decoded_already || self.join_request(piece, bytes, is_cached) {
            true => 0,
            false if task_cells == region.cells() => 1,
            false => region.tiles(task_cells).count(),
        };
        let plan = &mut self.plan;
        let memory = match piece.source {
            _ if is_cached => region.cells() * self.stored.size() as u64,
            _ if piece.indivisible() => piece.decoding_bytes(self.stored),
            Source::Encoded(..) => 2 * bytes.min(task_bytes),
            _ => bytes.min(task_bytes),
        };
        plan.memory = plan.memory.max(memory).max(self.open.as_ref().map_or(0, |open| open.1));
        plan.cached &= is_cached;
        plan.indivisible |= piece.indivisible();
        plan.cost.written += region.cells();
        if !is_decoded_already {
            plan.cost.bytes = plan.cost.bytes.saturating_add(bytes);
        }
        let part = (part != piece.region).then(|| Box::new(part));
        plan.shares.push(Share { piece: number, part, task_cells, end: plan.tasks() + tasks });
    }

    /// About how many bytes must be read or decoded for a box of a piece, and how many make a task.
    fn bytes(&self, piece: &Piece, region: &Region) -> (u64, u64) {
        let runs =
            Runs::new(&piece.region, &self.plan.selection.narrow(region), self.stored.size());
        let span = runs.span().end - runs.span().start;
        let wanted = region.cells() * self.stored.size() as u64;
        let with_gaps =
            |gaps: u64, each| span.min(wanted.saturating_add(gaps.saturating_mul(each)));
        match &piece.source {
            Source::Raw(_) if (span - wanted) / runs.count() > HIGH_LATENCY_GAP => {
                let bytes = with_gaps(runs.count() - 1, SEEK);
                (bytes, (bytes.div_ceil(runs.count()) * REQUESTS_PER_TASK).min(RAW_TASK))
            }
            Source::Raw(_) => (with_gaps(runs.count() - 1, SEEK), RAW_TASK),
            Source::Memory(..) | Source::Constant(_) => (wanted, RAW_TASK),
            _ if piece.indivisible() => {
                (piece.region.cells() * self.stored.size() as u64, u64::MAX)
            }
            Source::Encoded(..) => (with_gaps(runs.count(), RAW_TASK), ENCODED_TASK),
            Source::Delegated(..) => (wanted, ENCODED_TASK),
        }
    }

    /// Adds a piece to the last task if it can, or else notes that it starts one.
    fn join_request(&mut self, piece: &Piece, bytes: u64, is_cached: bool) -> bool {
        let bytes = bytes.max(PIECE_OVERHEAD);
        let small = piece
            .own_bytes()
            .filter(|extent| !is_cached && extent.length <= SMALL_PIECE && bytes <= RAW_TASK);
        if let (Some(extent), Some((request, total))) = (small, &mut self.open)
            && *total + bytes <= RAW_TASK
            && request.include(extent)
        {
            *total += bytes;
            return true;
        }
        self.open = small.map(|extent| (Request::new(extent), bytes));
        false
    }
}
