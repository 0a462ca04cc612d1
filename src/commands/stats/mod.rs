//! `opmd stats`: exact statistics from a full scan, on one node or in shards.

mod line;
mod report;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use series::{Item, Iteration, Shard, Sweep};
use store::{Progress, parallel};

use self::line::Line;
use self::report::Report;
use super::shard::{self, Origin, ShardArgs};
use super::sweep::{self, Visit};
use crate::arguments::{Components, Iterations, RegionArgs};
use crate::json;
use crate::output::Output;
use crate::status::Reported;

/// Scan components for their extremes, mean, deviation, NaNs and unwritten cells
#[derive(Args)]
#[command(after_help = "Examples:
  opmd stats assets/demo E
  opmd stats assets/demo E/z -i last --at x=0,y=0 --si
  opmd stats assets/demo --shard 0/2 --json")]
#[command(mut_arg("merge", |merge| merge.conflicts_with_all(["si", "RegionArgs"])))]
pub struct Stats {
    #[command(flatten)]
    components: Components,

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
        let outcome = if self.shards.merge {
            merge(&self.components.words, sink)
        } else {
            self.scan(&mut sink)
        };
        report.write(&mut out)?;
        out.finish().and(outcome)
    }

    fn scan(&self, mut sink: impl FnMut(Line) -> Result<()>) -> Result<()> {
        let (series, patterns) = self.components.open()?;
        let positions = self.iterations.or_all(&series)?;
        let origin = self.shards.shard.map(|shard| Origin::new(shard, positions.len()));
        let sweep = Sweep::new(&series, positions)
            .with_outside()
            .shard(self.shards.shard.unwrap_or(Shard::WHOLE));
        let scan = |visit: &mut Visit<'_>| {
            let (iteration, progress) = (&*self.region.view(visit.iteration), visit.progress);
            let mut items = patterns.choose(iteration);
            visit.report_broken(&items);
            items.retain(|item| {
                item.component.as_ref().is_some_and(|component| component.dtype.is_numeric())
            });
            let lines = parallel::map(&items, |item| self.measure(iteration, item, progress));
            let refused = lines.iter().any(Result::is_err);
            (
                items
                    .iter()
                    .zip(lines)
                    .filter_map(|(item, line)| visit.attempt(item, line))
                    .collect::<Vec<_>>(),
                refused,
            )
        };
        let (mut printed, mut refusals) = (false, false);
        sweep::run(&sweep, scan, |(lines, refused)| {
            printed |= !lines.is_empty();
            refusals |= refused;
            lines.into_iter().try_for_each(|line| sink(Line { shard: origin, ..line }))
        })?;
        if refusals && !printed {
            bail!(Reported);
        }
        // What one shard lacks, another may have.
        if self.shards.shard.is_none() {
            patterns.require_matched()?;
        }
        Ok(())
    }

    fn measure(
        &self,
        iteration: &Iteration,
        item: &Item,
        progress: &Progress,
    ) -> series::Result<Line> {
        let component = iteration.component(item)?;
        let stats = if component.shape.is_none() && self.region.block.is_none() {
            let blocks = iteration.blocks(item)?;
            let selections = blocks
                .iter()
                .map(|block| self.region.select(item, block.shape()))
                .collect::<series::Result<Vec<_>>>()?;
            series::Stats::of_parts(blocks.iter().zip(&selections), progress)?
        } else {
            let (dataset, selection) = self.region.open(iteration, item)?;
            series::Stats::of(&dataset, &selection, progress)?
        };
        Ok(Line::new(iteration, item, component, stats, self.si, self.region.block.is_none()))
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
