//! `opmd stats`: exact statistics from a full scan, on one node or in shards.

mod line;
mod measure;
mod report;
mod subject;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use series::{Shard, Sweep};
use store::parallel;

use self::line::Line;
use self::measure::Measure;
use self::report::Report;
use self::subject::{Subject, Words};
use super::shard::{self, Origin, ShardArgs};
use super::sweep::{self, Visit};
use crate::arguments::{self, Iterations, RegionArgs};
use crate::json;
use crate::output::Output;
use crate::status::Reported;

/// Scan components or expressions for their extremes, mean, deviation, NaNs and unwritten cells
#[derive(Args)]
#[command(after_help = "Examples:
  opmd stats assets/demo E
  opmd stats assets/demo E/z -i last --at x=0,y=0 --si
  opmd stats assets/demo 'abs(rho)/q_e in cm^-3'
  opmd stats assets/demo --shard 0/2 --json")]
#[command(mut_arg("merge", |merge| merge.conflicts_with_all(["si", "RegionArgs"])))]
pub struct Stats {
    /// The series, then paths, globs or expressions, such as E/x, 'rho*' or 'abs(E)' [default: . and everything]
    #[arg(value_name = "SERIES [PATTERN]")]
    words: Vec<PathBuf>,

    #[command(flatten)]
    iterations: Iterations,

    #[command(flatten)]
    region: RegionArgs,

    /// Give SI values, instead of the stored ones
    #[arg(long)]
    si: bool,

    #[command(flatten)]
    shards: ShardArgs,

    /// Give a row for each iteration, instead of trends
    #[arg(long)]
    each: bool,

    /// Print a line of JSON for each component in each iteration
    #[arg(long)]
    json: bool,
}

impl Stats {
    pub fn run(self) -> Result<()> {
        let (mut out, mut report, mut text) =
            (Output::stdout()?, Report::new(self.each), Vec::new());
        let mut sink = |line: Line| {
            if !self.json {
                report.add(line);
                return Ok(());
            }
            text.clear();
            json::push_line(&mut text, &line);
            // One write for each line, so that tasks which share a pipe do not mix theirs.
            out.write_all(&text)?;
            if self.shards.shard.is_some() {
                out.flush()?;
            }
            anyhow::Ok(())
        };
        let outcome =
            if self.shards.merge { merge(&self.words, sink) } else { self.scan(&mut sink) };
        report.write(&mut out)?;
        out.finish().and(outcome)
    }

    fn scan(&self, mut sink: impl FnMut(Line) -> Result<()>) -> Result<()> {
        let (names, words) = arguments::split(&self.words, 0);
        let (series, words, place) =
            (arguments::open(&names)?, Words::new(words), &self.region.place());
        let (positions, shard) = (self.iterations.or_all(&series)?, self.shards.shard);
        let origin = shard.map(|shard| Origin::new(shard, positions.len()));
        let sweep =
            Sweep::new(&series, positions).with_outside().shard(shard.unwrap_or(Shard::WHOLE));
        let scan = |visit: &mut Visit<'_>| {
            let (iteration, progress) = (visit.iteration, visit.progress);
            let (items, subjects) = words.choose(iteration, place);
            visit.report_broken(&items);
            let measure = Measure { iteration, place, si: self.si, progress };
            let lines = parallel::map(&subjects, |subject| measure.line(subject));
            let attempt = |(subject, line): (&Subject<'_>, _)| visit.attempt(subject.name(), line);
            Vec::from_iter(subjects.iter().zip(lines).map(attempt))
        };
        let (mut printed, mut refused) = (false, false);
        sweep::run(&sweep, scan, |lines| {
            printed |= lines.iter().any(Option::is_some);
            refused |= lines.iter().any(Option::is_none);
            lines.into_iter().flatten().try_for_each(|line| sink(Line { shard: origin, ..line }))
        })?;
        ensure!(printed || !refused, Reported);
        // What one shard lacks, another may have.
        if shard.is_none() {
            words.require_matched()?;
        }
        Ok(())
    }
}

/// Hands over the lines of all shards in the order of one run.
fn merge(files: &[PathBuf], mut sink: impl FnMut(Line) -> Result<()>) -> Result<()> {
    let mut lines: Vec<Line> = shard::read(files, "opmd stats --json")?;
    shard::report_missing(lines.iter().filter_map(|line| line.shard))?;
    lines.sort_by_key(|line| line.iteration);
    let mut seen = HashSet::new();
    if let Some(twice) = lines.iter().find(|line| !seen.insert((line.iteration, &line.path))) {
        bail!(
            "{} of iteration {} is there twice; name each shard once, and only those of one run",
            twice.path,
            twice.iteration.unwrap_or(0)
        );
    }
    lines.into_iter().try_for_each(|line| sink(Line { shard: None, ..line }))
}
