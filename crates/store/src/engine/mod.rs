//! Reading, decoding and folding an array's pieces on all allowed cores.
//!
//! A [`Dataset`] plans a selection into tasks of about a megabyte, which run in parallel through
//! reused buffers. Only written cells ever reach the caller as data.

mod index;
mod plan;
mod slab;
mod task;
mod windows;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

pub use slab::Slab;
pub use windows::windows;

use self::index::Index;
use self::plan::Plan;
use self::task::Workspace;
use crate::format::{Delegate, Source};
use crate::{
    Cause, Cells, Dtype, Error, Layout, Number, Piece, Progress, Region, Result, Selection, Shape,
    Span, cells, limits, parallel,
};

/// A numeric array that is ready to be read.
pub struct Dataset {
    stored: Dtype,
    shape: Shape,
    layout: Layout,
    index: OnceLock<Index>,
}

/// Written cells that fill a box.
#[derive(Clone, Copy, Debug)]
pub struct Tile<'a> {
    /// The box among the selected cells, counted from the lowest index up.
    pub region: &'a Region,
    /// Its cells, in C order.
    pub cells: Cells<'a>,
}

impl Dataset {
    /// Checks that the pieces fit an array of that type and shape.
    pub fn new(stored: Dtype, shape: Shape, layout: Layout) -> Result<Self, Cause> {
        limits::check("the number of cells", cells(&shape), limits::CELLS)?;
        for piece in &layout.pieces {
            let (region, bytes) =
                (&piece.region, piece.region.cells().saturating_mul(stored.size() as u64));
            let held = match &piece.source {
                Source::Raw(extent) => extent.length,
                Source::Memory(memory, offset) => memory.len().saturating_sub(*offset) as u64,
                _ => u64::MAX,
            };
            if region.rank() != shape.len() || region.cells() > limits::CELLS || held < bytes {
                return Err(Cause::Damaged(format!(
                    "a piece of shape {:?} does not fit its array or its bytes",
                    region.count
                )));
            }
        }
        Ok(Self { stored, shape, layout, index: OnceLock::new() })
    }

    /// One piece as an array of its own, without what reaches past the `shape` of its array.
    pub fn of_piece(
        stored: Dtype,
        shape: Option<&[u64]>,
        piece: &Piece,
        swapped: bool,
    ) -> Result<Self, Cause> {
        let inside = shape
            .filter(|shape| shape.len() == piece.region.rank())
            .and_then(|shape| piece.region.intersect(&Region::whole(shape)));
        let source = match &piece.source {
            Source::Delegated(extent, delegate) => {
                Source::Delegated(extent.clone(), Arc::new(Moved(piece.clone(), delegate.clone())))
            }
            other => other.clone(),
        };
        let pieces =
            vec![Piece { region: Region::whole(&piece.region.count), source, ..piece.clone() }];
        Self::new(
            stored,
            inside.as_ref().unwrap_or(&piece.region).count.clone(),
            Layout { pieces, swapped, disjoint: true, ..Layout::default() },
        )
    }

    /// The type in which cells are handed out.
    pub fn dtype(&self) -> Dtype {
        self.stored.decoded()
    }

    /// The extent along each stored axis.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// The stored chunks or blocks.
    pub fn pieces(&self) -> &[Piece] {
        &self.layout.pieces
    }

    /// See [`Layout::fill`].
    pub fn fill(&self) -> Option<Number> {
        self.layout.fill
    }

    /// The value of every cell, if it is a constant.
    pub fn constant(&self) -> Option<Number> {
        match self.pieces() {
            [Piece { source: Source::Constant(cell), .. }] => self.stored.number(cell),
            _ => None,
        }
    }

    /// How many of the selected cells are written, and about how many bytes it takes to read them.
    pub fn cost(&self, selection: &Selection) -> Result<Cost> {
        Ok(self.plan(selection)?.cost)
    }

    /// Maps the written cells of a selection, tile by tile in parallel, and hands the results to
    /// `sink`. Tiles and their order depend only on the file, so sums come out the same each time.
    pub fn map<R: Send>(
        &self,
        selection: &Selection,
        progress: &Progress,
        map: impl Fn(Tile<'_>) -> R + Sync,
        sink: impl FnMut(R),
    ) -> Result<()> {
        self.try_map(selection, progress, |tile| Ok(map(tile)), sink)
    }

    /// Like [`Dataset::map`], with a function that can fail.
    pub fn try_map<R: Send>(
        &self,
        selection: &Selection,
        progress: &Progress,
        map: impl Fn(Tile<'_>) -> Result<R> + Sync,
        sink: impl FnMut(R),
    ) -> Result<()> {
        let plan = self.plan(selection)?;
        progress.plan(plan.cost.written * self.dtype().size() as u64);
        self.run(&plan, progress, map, sink)
    }

    /// Like [`Dataset::map`], in an order that spreads the early tiles evenly over the selection,
    /// and only as many of them as take about `budget` bytes to read.
    pub fn sample<R: Send>(
        &self,
        selection: &Selection,
        budget: u64,
        progress: &Progress,
        map: impl Fn(Tile<'_>) -> R + Sync,
        sink: impl FnMut(R),
    ) -> Result<()> {
        let mut plan = self.plan(selection)?;
        let share = plan.scatter(budget);
        progress.plan(((plan.cost.written * self.dtype().size() as u64) as f64 * share) as u64);
        self.run(&plan, progress, |tile| Ok(map(tile)), sink)
    }

    /// Folds the written cells of a selection into one accumulator for each busy thread.
    pub fn fold<A: Send>(
        &self,
        selection: &Selection,
        progress: &Progress,
        init: impl Fn() -> A + Sync,
        fold: impl Fn(&mut A, Tile<'_>) + Sync,
    ) -> Result<Vec<A>> {
        let idle = Mutex::new(Vec::new());
        let step = |tile: Tile<'_>| {
            let taken = idle.lock().pop();
            let mut accumulator = taken.unwrap_or_else(&init);
            fold(&mut accumulator, tile);
            idle.lock().push(accumulator);
        };
        self.map(selection, progress, step, drop)?;
        Ok(idle.into_inner())
    }

    /// Reads a selection into memory. Go through a large one by [`windows`].
    pub fn read(&self, selection: &Selection, progress: &Progress) -> Result<Slab> {
        let mut block = Slab::default();
        self.read_into(selection, progress, &mut block)?;
        Ok(block)
    }

    /// Like [`Dataset::read`], into the memory of a block that is done with.
    pub fn read_into(
        &self,
        selection: &Selection,
        progress: &Progress,
        block: &mut Slab,
    ) -> Result<()> {
        let plan = self.plan(selection)?;
        let complete = plan.cost.written == selection.cells();
        block
            .reset(self.dtype(), selection.counts(), complete)
            .map_err(|cause| Error::Request(cause.to_string()))?;
        if complete && plan.tasks() == 1 {
            progress.check()?;
            self.read_task(&plan, 0, progress, block.buffer(), &mut Default::default())?;
        } else {
            let block = Mutex::new(&mut *block);
            let place = |tile: Tile<'_>| {
                block.lock().place(tile);
                Ok(())
            };
            self.run(&plan, progress, place, drop)?;
        }
        for (axis, _) in selection.spans.iter().enumerate().filter(|(_, span)| span.reversed) {
            block.flip(axis);
        }
        Ok(())
    }

    fn run<R: Send>(
        &self,
        plan: &Plan,
        progress: &Progress,
        map: impl Fn(Tile<'_>) -> Result<R> + Sync,
        mut sink: impl FnMut(R),
    ) -> Result<()> {
        let work = |space: &mut Workspace, task| {
            progress.check()?;
            let region =
                self.read_task(plan, task, progress, &mut space.cells, &mut space.scratch)?;
            map(Tile { region: &region, cells: Cells::new(self.dtype(), &space.cells) })
        };
        parallel::ordered_with(plan.tasks(), plan.lanes(), work, |result: Result<R>| {
            result.map(&mut sink)
        })
    }

    /// Whether some piece can only be decoded whole.
    pub fn has_indivisible_pieces(&self) -> bool {
        self.pieces().iter().any(Piece::indivisible)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self.pieces().iter().map(|piece| &piece.region)))
    }
}

/// Reads a piece that has been moved to the origin, from where it really is.
struct Moved(Piece, Arc<dyn Delegate>);

impl Delegate for Moved {
    fn read(&self, _: &Piece, selection: &Selection, out: &mut [u8]) -> Result<()> {
        let spans = selection.spans.iter().zip(&self.0.region.start);
        self.1.read(
            &self.0,
            &spans.map(|(span, origin)| Span { start: span.start + origin, ..*span }).collect(),
            out,
        )
    }
}

/// What reading a selection involves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// The selected cells that are written.
    pub written: u64,
    /// The bytes that must be read or decoded for them, roughly.
    pub bytes: u64,
}

#[cfg(test)]
mod tests;
