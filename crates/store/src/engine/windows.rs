//! Going through several arrays side by side, a small window at a time.
//!
//! The cells are cut into [boxes](super::boxes) that follow the stored pieces, and each box into
//! windows. A compressed piece that several windows need is decoded once, in a
//! [stage](super::stages) before the first of them, and dropped after the last.

use super::boxes::{Boxes, Order};
use super::demand::Demands;
use super::operand::Operand;
use super::stages::Held;
use super::{Dataset, Slab};
use crate::parallel::{self, Needs};
use crate::{Error, Progress, Region, Result, Selection};

/// The windows of a job. They depend only on the files, so sums come out the same on any machine.
pub struct Windows<'a> {
    operands: Vec<Operand<'a>>,
    boxes: Boxes,
}

impl Dataset {
    /// Hands a selection to `sink` in C order, in windows of at most `cells` cells.
    pub fn read_rows<E: From<Error>>(
        &self,
        selection: &Selection,
        cells: u64,
        progress: &Progress,
        mut sink: impl FnMut(&Region, &Slab) -> Result<(), E>,
    ) -> Result<(), E> {
        let operands = [(self, selection.clone())];
        let windows = Windows::new(&selection.counts(), &operands, Order::Rows, &[], cells)?;
        let read = |(): &mut (), window: &Region| {
            Ok((window.clone(), self.read(&selection.narrow(window), progress)?))
        };
        windows.run(progress, read, |(window, slab)| sink(&window, &slab))
    }
}

impl<'a> Windows<'a> {
    /// Cuts a box of `counts` cells into windows of at most `cells` cells, or as few more as it
    /// takes to cut none of the axes in `whole`.
    ///
    /// Each operand has the rank of `counts`. Along an axis where its count is another, every
    /// window needs all of it.
    pub fn new(
        counts: &[u64],
        operands: &[(&'a Dataset, Selection)],
        order: Order,
        whole: &[usize],
        cells: u64,
    ) -> Result<Self> {
        let operand = |(dataset, selection): &(&'a Dataset, Selection)| {
            Operand::new(dataset, selection, counts)
        };
        let operands = operands.iter().map(operand).collect::<Result<Vec<_>>>()?;
        Ok(Self { boxes: Boxes::new(counts, &operands, order, whole, cells)?, operands })
    }

    /// Whether the budget of [`Order::Scattered`] leaves out nothing that is written.
    pub fn is_whole(&self) -> bool {
        self.boxes.share() == 1.0
    }

    /// Runs `work` on each window in parallel, and hands the results to `sink` in a fixed order.
    ///
    /// `work` reads what it needs with [`Selection::narrow`] and [`Dataset::read_into`], and wraps
    /// the rest in [`parallel::compute`]. Its `S` is for buffers, which a thread may use again.
    pub fn run<S: Default, R: Send, E: From<Error>>(
        &self,
        progress: &Progress,
        work: impl Fn(&mut S, &Region) -> Result<R> + Sync,
        mut sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let bytes: f64 = self.operands.iter().map(Operand::decoded_bytes).sum();
        progress.plan((bytes * self.boxes.share()) as u64);
        let (mut needed, mut held) = (Demands::new(&self.operands), Held::default());
        let mut demands = self.boxes.windows().map(|window| needed.of(window)).peekable();
        while demands.peek().is_some() {
            let stage = held.plan(&mut demands)?;
            held.prepare(&stage, progress)?;
            let work = |state: &mut S, position: u64| {
                progress.check()?;
                work(state, &stage.windows[position as usize])
            };
            let needs = Needs { bytes: stage.window_bytes, ..Needs::default() };
            parallel::ordered_with(stage.windows.len() as u64, needs, work, |result| {
                sink(result?)
            })?;
            held.release(&stage);
        }
        Ok(())
    }
}
