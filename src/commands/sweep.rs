//! Going through many iterations in parallel, in order, past those that cannot be read.

use std::collections::HashSet;

use anyhow::{Result, bail};
use series::{Detail, Item, Iteration, Role, Series};
use store::{Progress, parallel};

use crate::progress::Meter;
use crate::status::{self, Reported};

/// The iterations that a command works on.
pub struct Sweep<'a> {
    /// The series.
    pub series: &'a Series,
    /// The positions of the iterations.
    pub positions: Vec<usize>,
    /// Whether what lies outside of all iterations comes first.
    pub outside: bool,
    /// How much of each to read.
    pub detail: Detail,
}

/// What the work on one iteration has at hand.
pub struct Visit<'a> {
    /// The iteration.
    pub iteration: &'a Iteration,
    /// What reads report to.
    pub progress: &'a Progress,
    /// The parts that failed, which are told in order and only once each.
    pub problems: Vec<String>,
}

impl Visit<'_> {
    /// Keeps the error of one item as a problem.
    pub fn attempt<T>(&mut self, item: &Item, outcome: series::Result<T>) -> Option<T> {
        let place = self.iteration.number.map(|number| format!(" in iteration {number}"));
        let describe = |error: series::Error| match error {
            series::Error::File { .. } => {
                format!("{error} ({}{})", item.path, place.unwrap_or_default())
            }
            _ => error.to_string(),
        };
        outcome.map_err(|error| self.problems.push(describe(error))).ok()
    }

    /// Keeps the items that cannot be read as problems.
    pub fn report_broken(&mut self, items: &[&Item]) {
        for item in items.iter().filter(|item| matches!(item.role, Role::Broken(_))) {
            self.attempt(item, self.iteration.component(item));
        }
    }
}

impl Sweep<'_> {
    /// Runs `work` on each iteration and hands the results to `sink`. It fails if none was readable.
    pub fn run<R: Send>(
        &self,
        work: impl Fn(&mut Visit<'_>) -> R + Sync,
        mut sink: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let places: Vec<_> = self
            .outside
            .then_some(None)
            .into_iter()
            .chain(self.positions.iter().copied().map(Some))
            .collect();
        let meter = Meter::new(self.positions.len());
        let visit = |job: usize| {
            let iteration = match places[job] {
                Some(position) => {
                    self.series.iteration(position, self.detail).inspect_err(|_| meter.step())?
                }
                None => self.series.outside(self.detail)?,
            };
            let mut visit =
                Visit { iteration: &iteration, progress: meter.progress(), problems: Vec::new() };
            let result = work(&mut visit);
            iteration.number.inspect(|_| meter.step());
            Ok((result, visit.problems, iteration.number.is_some() || iteration.items.len() > 1))
        };
        let (mut told, mut read) = (HashSet::new(), false);
        parallel::ordered(places.len(), visit, |outcome: series::Result<_>| {
            let problems = match outcome {
                Ok((result, problems, substantial)) => {
                    read |= substantial;
                    // Helpers that are deep in a large array should not finish it for a closed pipe.
                    sink(result).inspect_err(|_| meter.progress().cancel())?;
                    problems
                }
                Err(error) => vec![error.to_string()],
            };
            problems
                .into_iter()
                .filter(|problem| told.insert(problem.clone()))
                .for_each(status::problem);
            anyhow::Ok(())
        })?;
        if !read && !told.is_empty() {
            bail!(Reported);
        }
        Ok(())
    }
}
