//! What `trend`, `beam` and `laser` share: they measure each iteration of one or several series.
//!
//! Rows come from a sweep or from shards, pass through a [`Collector`], and end in a [`Destination`].

mod beam_line;
mod collect;
mod digest;
mod merge;
mod picture;
mod report;
mod row;
mod stream;

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use series::{Detail, Error, Iteration, IterationRef, Series, Shard, Table};
use store::{Progress, parallel};

use self::beam_line::BeamLines;
use self::collect::{Choice, Collector};
use self::digest::{Digest, Digested};
use self::picture::{Canvas, Picture};
pub use self::row::Measured;
use self::row::{Destination, When};
use super::shard::{Origin, ShardArgs};
use super::sweep::tell_failure;
use crate::appearance::{Appearance, LookArgs, PageArgs};
use crate::arguments::{self, Iterations, Named};
use crate::figure;
use crate::output::Output;
use crate::progress::Meter;
use crate::status::{self, Reported};
use crate::table::{Format, TableArgs};

/// The flags of a command with a row for each iteration.
#[derive(Args)]
#[command(mut_arg("output", |output| output.help("Write a table, or a .png or .svg over time")))]
pub struct OverTime {
    #[command(flatten)]
    iterations: Iterations,

    /// Keep only these columns
    #[arg(long, value_name = "A,B")]
    columns: Vec<String>,

    #[command(flatten)]
    table: TableArgs,

    #[command(flatten)]
    pub shards: ShardArgs,

    #[command(flatten)]
    look: LookArgs,

    #[command(flatten)]
    page: PageArgs,

    #[command(flatten)]
    appearance: Appearance,

    #[arg(skip)]
    digest: Option<Digest>,
}

/// What gives the rows of an iteration. It fails with an [absent](series::Error::is_absent) error if that lacks what they are of.
pub trait Measure: Fn(&Iteration, &Progress) -> series::Result<Table> + Send + Sync {}

impl<M: Fn(&Iteration, &Progress) -> series::Result<Table> + Send + Sync> Measure for M {}

/// One iteration to measure.
struct Job<'a, M> {
    /// Its place among those of all shards.
    position: usize,
    named: &'a Named,
    iteration: IterationRef<'a>,
    measure: &'a M,
}

impl OverTime {
    /// Has text and pictures show the rows through `digest`.
    pub fn with_digest(self, digest: Digest) -> Self {
        Self { digest: Some(digest), ..self }
    }

    /// Measures the chosen iterations of each series, with what `prepare` gives for it.
    pub fn run<M: Measure>(
        &self,
        names: &[PathBuf],
        prepare: impl Fn(&Series, &Progress) -> series::Result<M> + Sync,
    ) -> Result<()> {
        let (mut out, all, meter) = (self.create()?, arguments::open_all(names)?, Meter::start());
        let progress = meter.progress();
        let prepared = parallel::map(&all, |Named { series, .. }| {
            Ok((self.iterations.or_all(series)?, prepare(series, progress)?))
        });
        let lines = BeamLines::of(&all);
        let (jobs, shard) =
            (jobs(&all, &prepared, &lines)?, self.shards.shard.unwrap_or(Shard::WHOLE));
        let origin = Origin::new(shard, jobs.len());
        let jobs: Vec<_> = shard.select(jobs).collect();
        if self.shards.shard.is_some() && self.table.format() == Format::Json {
            let mut choice = Choice::new(&self.columns);
            measure_all(&jobs, all.len() > 1, progress, |position, when, rows| {
                let rows = match rows {
                    Ok(rows) => Ok(choice.apply(rows)?),
                    lack => lack,
                };
                // One write for each line, so that tasks which share a pipe do not mix theirs.
                merge::lines(origin, position, when, rows).try_for_each(|line| {
                    out.write_all(&line)?;
                    Ok(out.flush()?)
                })
            })?;
            return out.finish();
        }
        let names = all.iter().map(|named| named.name.as_str());
        let mut collector = self.collector(out, names, all.first().map(|named| &named.series));
        measure_all(&jobs, all.len() > 1, progress, |_, when, rows| {
            let joined = lines.joined_name(&when.series).filter(|_| self.is_for_people());
            collector.add(When { series: joined.unwrap_or(when.series), ..when }, rows)
        })?;
        drop(meter);
        collector.finish()
    }

    /// Writes what one run would have, from the JSON of its shards.
    pub fn merge(&self, files: &[PathBuf]) -> Result<()> {
        let (out, iterations) = (self.create()?, merge::read(files)?);
        let names = iterations.iter().map(|(when, _)| when.series.as_str());
        let mut collector = self.collector(out, names, None);
        iterations.into_iter().try_for_each(|(when, rows)| collector.add(when, rows))?;
        collector.finish()
    }

    fn is_for_people(&self) -> bool {
        self.picture().is_some() || self.table.format() == Format::Text
    }

    fn picture(&self) -> Option<figure::Format> {
        let named = self.table.output.as_deref().filter(|_| self.table.chosen().is_none());
        figure::Format::of(named?).ok()
    }

    fn create(&self) -> Result<Output> {
        match self.picture() {
            Some(figure::Format::Gif) => {
                bail!("all iterations are in one picture; write a .png or .svg")
            }
            Some(format) => Output::create(self.table.output.as_deref(), format.ending()),
            None => self.table.create(),
        }
    }

    fn collector<'a, 'n>(
        &'a self,
        out: Output,
        names: impl Iterator<Item = &'n str>,
        first: Option<&Series>,
    ) -> Collector<'a> {
        let names: HashSet<_> = names.collect();
        let longest_name = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let run = first.map(crate::view::run_name).unwrap_or_default();
        Collector::new(
            Choice::new(&self.columns),
            names.len() > 1,
            move |rows: &Table| -> Box<dyn Destination + 'a> {
                let is_waterfall = rows.along.is_some() && rows.columns.len() == 2;
                let on_screen = self.table.chosen().is_none() && self.table.output.is_none();
                let canvas = match self.picture() {
                    Some(format) => Some(Canvas::File(format, self.page.page(), run)),
                    None => {
                        (is_waterfall && on_screen).then_some(Canvas::Terminal(&self.appearance))
                    }
                };
                let inner: Box<dyn Destination> = match (canvas, self.table.format()) {
                    (Some(canvas), _) => Box::new(Picture::new(canvas, self.look.style(), out)),
                    (None, Format::Text) => Box::new(report::Report::new(out)),
                    (None, format) => Box::new(stream::Stream::new(format, out, longest_name)),
                };
                let chosen = !self.columns.is_empty();
                match self.digest.filter(|_| self.is_for_people()) {
                    Some(digest) => {
                        Box::new(Digested { digest, chosen, iterations: Vec::new(), inner })
                    }
                    None => inner,
                }
            },
        )
    }
}

/// The iterations of the series that could be prepared. A file without any counts as one.
fn jobs<'a, M>(
    all: &'a [Named],
    prepared: &'a [series::Result<(Vec<usize>, M)>],
    lines: &BeamLines<'_>,
) -> Result<Vec<Job<'a, M>>> {
    let mut jobs = Vec::new();
    for (named, prepared) in all.iter().zip(prepared) {
        match prepared {
            Ok((positions, measure)) => {
                let outside = positions.is_empty().then_some(None);
                for position in positions.iter().copied().map(Some).chain(outside) {
                    let iteration = IterationRef { series: &named.series, position };
                    jobs.push(Job { position: jobs.len(), named, iteration, measure });
                }
                named.series.lost().for_each(status::problem);
            }
            Err(error) if all.len() == 1 => bail!(error.clone()),
            Err(error) => tell_failure(&named.name, error.clone()),
        }
    }
    ensure!(!jobs.is_empty(), Reported);
    // The monitors of a beam line count the same steps, so their iterations are in the order of s.
    let places: HashMap<_, _> = all.iter().map(|named| named.name.as_str()).zip(0..).collect();
    jobs.sort_by_cached_key(|job| match lines.first(&job.named.name) {
        Some(first) => (places[first], job.iteration.number()),
        None => (places[job.named.name.as_str()], None),
    });
    jobs.iter_mut().zip(0..).for_each(|(job, position)| job.position = position);
    Ok(jobs)
}

/// Hands over each iteration's rows, or what it lacks. One that fails costs only itself.
fn measure_all<M: Measure>(
    jobs: &[Job<'_, M>],
    several: bool,
    progress: &Progress,
    mut sink: impl FnMut(usize, When, Result<Table, Error>) -> Result<()>,
) -> Result<()> {
    let measure = |job: &Job<'_, M>| {
        let iteration = job.iteration.open(Detail::PHYSICS)?;
        let when = When::of(&job.named.name, &iteration);
        match (job.measure)(&iteration, progress) {
            Ok(rows) if rows.rows == 0 => Ok((when, Ok(row::nulls(&rows)))),
            Ok(rows) => Ok((when, Ok(rows))),
            Err(error) if error.is_absent() => Ok((when, Err(error))),
            Err(error) => Err(error),
        }
    };
    let (mut told, mut measured) = (HashSet::new(), false);
    series::sweep(jobs, progress, measure, |job, outcome| match outcome {
        Ok((when, rows)) => {
            measured |= rows.is_ok();
            sink(job.position, when, rows)
        }
        // A mistake in what was asked would only be repeated by every other iteration.
        Err(error) if error.cause().is_none() && !several && !measured => bail!(error),
        Err(error) => {
            let place = job.iteration.number().map(|number| format!("iteration {number}: "));
            let place = if several { Some(format!("{}: ", job.named.name)) } else { place };
            if told.insert((error.to_string(), place.clone())) {
                status::problem(format_args!("{}{error}", place.unwrap_or_default()));
            }
            Ok(())
        }
    })?;
    ensure!(measured || told.is_empty(), Reported);
    Ok(())
}
