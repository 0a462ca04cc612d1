//! Running the tasks of one selection, into a function or into memory.

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::plan::Plan;
use super::task::Workspace;
use super::{Dataset, Slab, Tile};
use crate::parallel::{self, Needs};
use crate::system::memory;
use crate::{Cause, Progress, Result, Selection};

const QUICK_CELLS: u64 = 1 << 20;

impl Dataset {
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

    /// Reads a selection into memory. Go through a large one by [`Windows`](super::Windows).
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
        // Starting a thread takes longer than a small copy.
        let is_quick = plan.cached && plan.cost.written <= QUICK_CELLS;
        let needs =
            Needs { bytes: plan.memory, most_threads: if is_quick { 1 } else { usize::MAX } };
        self.verified(parallel::ordered_with(plan.tasks(), needs, work, |results: Result<_>| {
            results.map(|results| results.into_iter().for_each(&mut sink))
        }))
    }
}
