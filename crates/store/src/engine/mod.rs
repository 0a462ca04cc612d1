//! Reading, decoding and folding an array's pieces on all allowed cores.
//!
//! A [`Dataset`] plans a selection into tasks of about a megabyte, which run in parallel through
//! reused buffers. Only written cells ever reach the caller as data. A job on several arrays goes
//! through [`Windows`], which sees to it that each compressed piece is decoded once.

mod block;
mod boxes;
mod cache;
mod demand;
mod index;
mod operand;
mod pieces;
mod plan;
mod scatter;
mod slab;
mod stages;
mod task;
mod windows;

use std::sync::OnceLock;

use parking_lot::Mutex;
use smallvec::SmallVec;

pub use self::boxes::Order;
pub use self::plan::Cost;
pub use self::slab::Slab;
pub use self::windows::Windows;

use self::cache::Cache;
use self::index::Index;
use self::plan::Plan;
use self::task::Workspace;
use crate::format::Source;
use crate::parallel::{self, Needs};
use crate::system::memory;
use crate::{
    Cause, Cells, Dtype, Error, Layout, Number, Piece, Progress, Region, Result, Selection, Shape,
    cells, limits,
};

/// A numeric array that is ready to be read.
pub struct Dataset {
    stored: Dtype,
    shape: Shape,
    layout: Layout,
    index: OnceLock<Index>,
    cache: Cache,
    /// Disjoint boxes outside of which cells count as unwritten.
    mask: Option<(Vec<Region>, Index)>,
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
        layout.pieces.iter().try_for_each(|piece| piece.check(stored, shape.len()))?;
        Ok(Self {
            stored,
            shape,
            layout,
            index: OnceLock::new(),
            cache: Cache::default(),
            mask: None,
        })
    }

    /// The same array, with all outside of some disjoint boxes unwritten.
    pub fn restrict(self, boxes: Vec<Region>) -> Self {
        let index = Index::new(&boxes);
        Self { mask: Some((boxes, index)), ..self }
    }

    /// The type in which cells are handed out.
    pub fn dtype(&self) -> Dtype {
        self.stored.decoded()
    }

    /// The extent along each stored axis.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// See [`Layout::fill`].
    pub fn fill(&self) -> Option<Number> {
        self.layout.fill
    }

    /// The value of every cell, if it is a constant.
    pub fn constant(&self) -> Option<Number> {
        match &self.layout.pieces[..] {
            [Piece { source: Source::Constant(cell), .. }] if self.mask.is_none() => {
                self.stored.number(cell)
            }
            _ => None,
        }
    }

    /// How many of the selected cells are written, and about how many bytes it takes to read them.
    pub fn cost(&self, selection: &Selection) -> Result<Cost> {
        Ok(self.plan(selection)?.cost)
    }

    /// Keeps about `bytes` of the compressed pieces that were read last, and at least one, so that
    /// reading them again decodes nothing. With 0, as at first, it keeps none.
    pub fn keep_decoded(&self, bytes: u64) {
        self.cache.set_limit(bytes);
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
        let plan = self.plan(selection)?;
        progress.plan(plan.cost.written * self.dtype().size() as u64);
        self.run(&plan, progress, |tile| parallel::compute(|| map(tile)), sink)
    }

    /// Reads a selection into memory. Go through a large one by [`Windows`].
    pub fn read(&self, selection: &Selection, progress: &Progress) -> Result<Slab> {
        let mut slab = Slab::default();
        self.read_into(selection, progress, &mut slab)?;
        Ok(slab)
    }

    /// Like [`Dataset::read`], into the memory of a slab that is done with.
    pub fn read_into(
        &self,
        selection: &Selection,
        progress: &Progress,
        slab: &mut Slab,
    ) -> Result<()> {
        let plan = self.plan(selection)?;
        let complete = plan.cost.written == selection.cells();
        slab.reset(self.dtype(), selection.counts(), complete).map_err(Cause::at_no_file)?;
        if let ([share], 1, true) = (&plan.shares[..], plan.tasks(), complete) {
            progress.check()?;
            let (_memory, piece) = (memory::reserve(plan.memory), self.piece(share.piece));
            let outcome = self.read_cells(
                share.piece,
                &piece,
                &plan.selection,
                slab.buffer(),
                &mut Default::default(),
            );
            self.verified(outcome)?;
            progress.advance(slab.cells().bytes().len() as u64);
        } else {
            let slab = Mutex::new(&mut *slab);
            self.run(&plan, progress, |tile| slab.lock().place(tile), drop)?;
        }
        for (axis, _) in selection.spans.iter().enumerate().filter(|(_, span)| span.reversed) {
            slab.flip(axis);
        }
        Ok(())
    }

    fn run<R: Send>(
        &self,
        plan: &Plan,
        progress: &Progress,
        map: impl Fn(Tile<'_>) -> R + Sync,
        mut sink: impl FnMut(R),
    ) -> Result<()> {
        let work = |space: &mut Workspace, task| {
            progress.check()?;
            let (mut results, mut bytes) = (SmallVec::<[R; 1]>::new(), 0);
            self.read_task(plan, task, space, |tile| {
                bytes += tile.cells.bytes().len() as u64;
                results.push(map(tile));
            })?;
            progress.advance(bytes);
            Ok(results)
        };
        let needs = Needs { bytes: plan.memory, ..Needs::default() };
        self.verified(parallel::ordered_with(plan.tasks(), needs, work, |results: Result<_>| {
            results.map(|results| results.into_iter().for_each(&mut sink))
        }))
    }

    /// The outcome of a read, unless the file was written anew: then neither its cells nor its
    /// faults are this array's.
    fn verified<T>(&self, outcome: Result<T>) -> Result<T> {
        match (&self.layout.origin, &outcome) {
            (None, _) | (_, Err(Error::Cancelled)) => outcome,
            (Some(origin), _) => origin.verify(&self.layout).and(outcome),
        }
    }
}

#[cfg(test)]
mod tests;
