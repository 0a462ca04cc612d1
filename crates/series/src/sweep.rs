//! The one loop over iterations: in parallel, in order, and past those that cannot be read.

use store::{Progress, parallel};

use crate::{Detail, Error, Iteration, Result, Series};

/// Runs `work` on each item in parallel, and hands the results to `sink` in order.
///
/// Each item is a step of `progress`. An error of `sink` ends the sweep and cancels `progress`,
/// so that no thread finishes a large array for a closed pipe.
pub fn sweep<T: Sync, R: Send, E: From<Error>>(
    items: &[T],
    progress: &Progress,
    work: impl Fn(&T) -> R + Sync,
    mut sink: impl FnMut(&T, R) -> Result<(), E>,
) -> Result<(), E> {
    progress.plan_steps(items.len() as u64);
    let step = |job: usize| {
        progress.check()?;
        let result = work(&items[job]);
        progress.step();
        Ok((job, result))
    };
    parallel::ordered(items.len(), step, |outcome: Result<_>| {
        let (job, result) = outcome?;
        // Work that was cancelled halfway must not pass for an unreadable iteration.
        progress.check()?;
        sink(&items[job], result).inspect_err(|_| progress.cancel())
    })
}

/// An iteration that is yet to be opened.
#[derive(Clone, Copy)]
pub struct IterationRef<'a> {
    /// Its series.
    pub series: &'a Series,
    /// Its position in [`Series::entries`]; `None` for what lies outside of all iterations.
    pub position: Option<usize>,
}

impl IterationRef<'_> {
    /// Its number.
    pub fn number(self) -> Option<u64> {
        Some(self.series.entries().get(self.position?)?.number)
    }

    /// Reads its metadata.
    pub fn open(self, detail: Detail) -> Result<Iteration> {
        match self.position {
            Some(position) => self.series.iteration(position, detail),
            None => self.series.outside(detail),
        }
    }
}

/// The share of one among several tasks: every `count`th iteration, from the one at `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The share of a task that works alone.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// `None` unless `index` is below `count`.
    pub fn new(index: usize, count: usize) -> Option<Self> {
        (index < count).then_some(Self { index, count })
    }

    /// Which task this is, counted from 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// How many tasks there are.
    pub fn count(self) -> usize {
        self.count
    }

    /// Its share of a list.
    pub fn select<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        all.into_iter().skip(self.index).step_by(self.count)
    }
}

/// Iterations of one series to go through.
pub struct Sweep<'a> {
    series: &'a Series,
    iterations: Vec<IterationRef<'a>>,
    detail: Detail,
}

impl<'a> Sweep<'a> {
    /// The iterations at these positions, to be opened with [`Detail::PHYSICS`].
    pub fn new(series: &'a Series, positions: impl IntoIterator<Item = usize>) -> Self {
        let iterations =
            positions.into_iter().map(|at| IterationRef { series, position: Some(at) }).collect();
        Self { series, iterations, detail: Detail::PHYSICS }
    }

    /// Every iteration.
    pub fn all(series: &'a Series) -> Self {
        Self::new(series, 0..series.entries().len())
    }

    /// Begins with what lies outside of all iterations.
    pub fn with_outside(mut self) -> Self {
        self.iterations.insert(0, IterationRef { series: self.series, position: None });
        self
    }

    /// Opens the iterations with another detail.
    pub fn detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// Keeps the share of one task. What lies outside of the iterations falls to the first.
    pub fn shard(mut self, shard: Shard) -> Self {
        let outside = self.iterations.iter().take_while(|at| at.position.is_none()).count();
        let numbered = self.iterations.split_off(outside);
        self.iterations.retain(|_| shard.index == 0);
        self.iterations.extend(shard.select(numbered));
        self
    }

    /// The iterations, in order.
    pub fn iterations(&self) -> &[IterationRef<'a>] {
        &self.iterations
    }

    /// A [`sweep`] that opens each iteration for `work`. One that cannot be opened reaches `sink` as its error.
    pub fn run<R: Send, E: From<Error>>(
        &self,
        progress: &Progress,
        work: impl Fn(Iteration) -> Result<R> + Sync,
        mut sink: impl FnMut(IterationRef<'a>, Result<R>) -> Result<(), E>,
    ) -> Result<(), E> {
        let open = |at: &IterationRef<'a>| at.open(self.detail).and_then(&work);
        sweep(&self.iterations, progress, open, |&at, result| sink(at, result))
    }
}

/// What [`Series::last_readable`] found.
pub struct LastReadable<T> {
    /// The position of the iteration.
    pub position: usize,
    /// What the attempt gave there.
    pub value: T,
    /// The numbers of the later iterations, the newest first, each with what is wrong with its file.
    pub skipped: Vec<(u64, Error)>,
}

impl Series {
    /// Steps back from the newest iteration until `attempt` finds no fault with a file.
    ///
    /// The newest files of a running or killed job are often unfinished. If none is readable, the
    /// error is that of the newest.
    pub fn last_readable<T>(
        &self,
        detail: Detail,
        progress: &Progress,
        mut attempt: impl FnMut(Iteration) -> Result<T>,
    ) -> Result<LastReadable<T>> {
        let mut skipped = Vec::new();
        for (position, entry) in self.entries().iter().enumerate().rev() {
            progress.check()?;
            match self.iteration(position, detail).and_then(&mut attempt) {
                Ok(value) => return Ok(LastReadable { position, value, skipped }),
                Err(error) if error.cause().is_some() => skipped.push((entry.number, error)),
                Err(error) => return Err(error),
            }
        }
        let none = || Error::Absent(format!("{} has no iterations", self.pattern().display()));
        Err(skipped.into_iter().next().map_or_else(none, |(_, error)| error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_and_are_counted() {
        let (items, progress, mut seen) = (Vec::from_iter(0..500), Progress::default(), Vec::new());
        let collect = |&item: &u32, square| {
            seen.push((item, square));
            Ok::<_, Error>(())
        };
        sweep(&items, &progress, |item| item * item, collect).unwrap();
        assert_eq!(seen, Vec::from_iter(items.iter().map(|&item| (item, item * item))));
        assert_eq!(progress.steps(), (500, 500));
    }

    #[test]
    fn nothing_reaches_the_sink_after_a_cancel() {
        let (progress, mut seen) = (Progress::default(), 0);
        let cancel = |_: &u8, ()| {
            seen += 1;
            progress.cancel();
            Ok(())
        };
        assert_eq!(sweep(&[0; 100], &progress, |_| (), cancel), Err(Error::Cancelled));
        assert_eq!(seen, 1);
    }
}
