//! The iterations of all series as one sweep, in which one that fails costs only itself.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use series::{Detail, Error, Iteration, IterationRef, Table};
use store::Progress;

use super::beam_line::BeamLines;
use super::row::{self, When};
use crate::arguments::Named;
use crate::commands::sweep::tell_failure;
use crate::status::{self, Reported};

/// What gives the rows of a series' iterations.
pub trait Measure: Send + Sync {
    /// Its error [is absent](Error::is_absent) if the iteration lacks what the rows are of.
    fn rows(&self, iteration: &Iteration, progress: &Progress) -> series::Result<Table>;

    /// How much of an iteration it needs.
    fn detail(&self) -> Detail {
        Detail::PHYSICS
    }
}

impl<F: Fn(&Iteration, &Progress) -> series::Result<Table> + Send + Sync> Measure for F {
    fn rows(&self, iteration: &Iteration, progress: &Progress) -> series::Result<Table> {
        self(iteration, progress)
    }
}

/// One iteration to measure.
pub struct Job<'a, M> {
    /// Its place among those of all shards.
    position: usize,
    name: &'a str,
    /// The name of the beam line that its series is a monitor of.
    beam_line: Option<String>,
    iteration: IterationRef<'a>,
    measure: &'a M,
}

/// The iterations of the series that could be prepared. A file without any counts as one.
pub fn list<'a, M>(
    all: &'a [Named],
    prepared: &'a [series::Result<(Vec<usize>, M)>],
) -> Result<Vec<Job<'a, M>>> {
    let (mut jobs, lines) = (Vec::new(), BeamLines::of(all));
    for (Named { name, series }, prepared) in all.iter().zip(prepared) {
        match prepared {
            Ok((positions, measure)) => {
                let outside = positions.is_empty().then_some(None);
                for position in positions.iter().copied().map(Some).chain(outside) {
                    let (iteration, beam_line) =
                        (IterationRef { series, position }, lines.joined_name(name));
                    jobs.push(Job { position: 0, name, beam_line, iteration, measure });
                }
                series.lost().for_each(status::problem);
            }
            Err(error) if all.len() == 1 || is_bad_syntax(error) => bail!(error.clone()),
            Err(error) => tell_failure(name, error.clone()),
        }
    }
    ensure!(!jobs.is_empty(), Reported);
    // The monitors of a beam line count the same steps, so their iterations are in the order of s.
    let places: HashMap<_, _> = all.iter().map(|named| named.name.as_str()).zip(0..).collect();
    jobs.sort_by_cached_key(|job| match lines.first(job.name) {
        Some(first) => (places[first], job.iteration.number()),
        None => (places[job.name], None),
    });
    jobs.iter_mut().zip(0..).for_each(|(job, position)| job.position = position);
    Ok(jobs)
}

/// Hands over each iteration's position and its rows, or what it lacks.
pub fn run<M: Measure>(
    jobs: &[Job<'_, M>],
    progress: &Progress,
    mut sink: impl FnMut(usize, When, series::Result<Table>) -> Result<()>,
) -> Result<()> {
    let measure = |job: &Job<'_, M>| {
        let iteration = job.iteration.open(job.measure.detail())?;
        let when = When { beam_line: job.beam_line.clone(), ..When::of(job.name, &iteration) };
        match job.measure.rows(&iteration, progress) {
            Ok(rows) if rows.rows == 0 => Ok((when, Ok(row::nulls(&rows)))),
            Err(error) if !error.is_absent() => Err(error),
            rows => Ok((when, rows)),
        }
    };
    let several = jobs.iter().any(|job| job.name != jobs[0].name);
    let place = |job: &Job<'_, M>| row::place(job.name, job.iteration.number(), several);
    // What was asked may make sense in only some iterations, as a slice of a growing mesh does.
    let mut refusals: Vec<(&str, String, Error, usize)> = Vec::new();
    let (mut measured, mut unreadable) = (false, false);
    let mut refuse = |name, place, error| match refusals.last_mut() {
        Some((own, .., more)) if *own == name => *more += 1,
        _ => refusals.push((name, place, error, 0)),
    };
    series::sweep(jobs, progress, measure, |job, outcome| {
        match outcome {
            Ok((when, rows)) => {
                measured |= rows.is_ok();
                sink(job.position, when, rows)?;
            }
            Err(error) if is_bad_syntax(&error) => bail!(error),
            Err(error) if error.cause().is_none() => refuse(job.name, place(job), error),
            Err(error) => {
                unreadable = true;
                status::problem(format_args!("{}: {error}", place(job)));
            }
        }
        Ok(())
    })?;
    for (_, place, error, more) in refusals {
        match more {
            _ if !measured => bail!(error),
            0 => status::problem(format_args!("{place}: {error}")),
            _ => status::problem(format_args!("{place} and {more} more: {error}")),
        }
    }
    ensure!(measured || !unreadable, Reported);
    Ok(())
}

/// Whether every other iteration would only repeat it.
fn is_bad_syntax(error: &Error) -> bool {
    matches!(error, Error::Mistake(mistake) if series::check_syntax(&mistake.text).is_err())
}
