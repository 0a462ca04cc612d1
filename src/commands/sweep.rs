//! A sweep on the command line: with a progress bar, and a message for each part that fails.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use series::{Item, Iteration, Role, Sweep};
use store::Progress;

use crate::arguments::Named;
use crate::progress::Meter;
use crate::status::{self, Reported};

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
    /// Keeps the error of what is at one path as a problem.
    pub fn attempt<T>(&mut self, path: &str, outcome: series::Result<T>) -> Option<T> {
        let place = self.iteration.number.map(|number| format!(" in iteration {number}"));
        let describe = |error: series::Error| match error.cause() {
            Some(_) => format!("{error} ({path}{})", place.unwrap_or_default()),
            None => error.to_string(),
        };
        outcome.map_err(|error| self.problems.push(describe(error))).ok()
    }

    /// Keeps the items that cannot be read as problems.
    pub fn report_broken(&mut self, items: &[&Item]) {
        for item in items.iter().filter(|item| matches!(item.role, Role::Broken(_))) {
            self.attempt(&item.path, self.iteration.component(item));
        }
    }
}

/// Runs `work` on each iteration and hands the results to `sink`. It fails if none was readable.
pub fn run<R: Send>(
    sweep: &Sweep<'_>,
    work: impl Fn(&mut Visit<'_>) -> R + Sync,
    mut sink: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let meter = Meter::start();
    let progress = meter.progress();
    let visit = |iteration: Iteration| {
        let mut visit = Visit { iteration: &iteration, progress, problems: Vec::new() };
        let result = work(&mut visit);
        Ok((result, visit.problems, iteration.number.is_some() || iteration.items.len() > 1))
    };
    let (mut told, mut read) = (HashSet::new(), false);
    sweep.run(progress, visit, |_, outcome| {
        let problems = match outcome {
            Ok((result, problems, substantial)) => {
                read |= substantial;
                sink(result)?;
                problems
            }
            Err(error) => vec![error.to_string()],
        };
        let new = problems.into_iter().filter(|problem| told.insert(problem.clone()));
        new.for_each(status::problem);
        anyhow::Ok(())
    })?;
    ensure!(read || told.is_empty(), Reported);
    Ok(())
}

/// Runs `work` on one series after the other. Among several, one that fails costs only itself.
pub fn each_series<'a>(
    all: &'a [Named],
    mut work: impl FnMut(&'a Named) -> Result<()>,
) -> Result<()> {
    let mut done = false;
    for named in all {
        match work(named) {
            Ok(()) => done = true,
            Err(error) if all.len() == 1 => return Err(error),
            Err(error) if error.is::<Reported>() => status::set_incomplete(),
            Err(error) => tell_failure(&named.name, error.downcast()?),
        }
    }
    ensure!(done, Reported);
    Ok(())
}

/// Says why one of several series is left out. That it lacks what was asked for is no fault.
pub fn tell_failure(name: &str, error: series::Error) {
    match error {
        _ if error.is_absent() => status::note(format_args!("{name}: {error}")),
        _ if error.cause().is_some() => status::problem(error),
        _ => status::problem(format_args!("{name}: {error}")),
    }
}
