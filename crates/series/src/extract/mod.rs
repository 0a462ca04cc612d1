//! Writing a part of a series as openPMD 1.1 in HDF5.
//!
//! An extract is written from the model, so other readers get the producer's corrections without
//! knowing them. A `plan` lists the groups and arrays of one iteration from its metadata alone, and
//! a `file` writes them.

mod attributes;
mod estimate;
mod field_map;
mod file;
mod mesh;
mod node;
mod particles;
mod plan;
mod sample;
mod species;

use store::{Progress, parallel};

pub use self::estimate::{Estimate, LeftOut};
pub use self::file::{ExtractFile, Origin};
pub use self::node::Options as ExtractOptions;
pub use self::plan::Plan as ExtractPlan;
use crate::{Detail, Error, Iteration, IterationRef, Patterns, Result, Series};

const DETAIL: Detail = Detail { attributes: true, ..Detail::PHYSICS };
/// Iterations that are opened together, which hides a slow file system's latency.
const OPENED_AT_ONCE: usize = 16;

/// What to take of a series.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extract {
    /// The positions of the iterations.
    pub positions: Vec<usize>,
    /// Paths and globs; none take everything.
    pub patterns: Vec<String>,
    /// What to take of each mesh and species, and how to store it.
    pub options: ExtractOptions,
}

impl Extract {
    /// Plans each iteration, and fails if the request suits none. It reads no values.
    pub fn estimate(&self, series: &Series, progress: &Progress) -> Result<Estimate> {
        let patterns = Patterns::new(self.patterns.clone());
        let mut positions: Vec<_> = self.positions.iter().copied().map(Some).collect();
        positions.extend((series.entries().is_empty() && series.is_openpmd()).then_some(None));
        let measure = |&position: &Option<usize>| {
            Estimate::of(&ExtractPlan::new(open(series, position)?, &patterns, &self.options)?)
        };
        let mut total = Estimate::default();
        crate::sweep(&positions, progress, measure, |&position, outcome| {
            total.add(IterationRef { series, position }, outcome)
        })?;
        total.require_success(&patterns, &self.options)?;
        Ok(total)
    }

    /// Hands `write` the plan of each iteration that `estimate` found something in, with its number.
    ///
    /// No other iteration is worked on meanwhile, so `write` has all cores and all memory.
    pub fn for_each<E: From<Error>>(
        &self,
        series: &Series,
        estimate: &Estimate,
        progress: &Progress,
        mut write: impl FnMut(u64, Result<ExtractPlan<'_>>) -> Result<(), E>,
    ) -> Result<(), E> {
        let patterns = Patterns::new(self.patterns.clone());
        let plan = |&(position, _): &_| {
            ExtractPlan::new(open(series, position)?, &patterns, &self.options)
        };
        progress.plan_steps(estimate.iterations.len() as u64);
        for batch in estimate.iterations.chunks(OPENED_AT_ONCE) {
            for (&(_, number), plan) in batch.iter().zip(parallel::map(batch, plan)) {
                progress.check()?;
                write(number, plan)?;
                progress.step();
            }
        }
        Ok(())
    }
}

fn open(series: &Series, position: Option<usize>) -> Result<Iteration> {
    match position {
        Some(position) => series.iteration(position, DETAIL),
        None => series.outside(DETAIL).map(field_map::as_iteration),
    }
}
