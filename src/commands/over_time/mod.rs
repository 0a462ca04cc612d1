//! What `trend`, `beam` and `laser` share: they measure each iteration of one or several series.
//!
//! Rows come from a sweep or from shards, pass through a [`Collector`], and end in a [`Destination`].

mod beam_line;
mod collect;
mod digest;
mod jobs;
mod merge;
mod picture;
mod report;
mod row;
mod stream;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use series::{Series, Shard, Table};
use store::{Progress, parallel};

use self::collect::{Choice, Collector};
use self::digest::{Digest, Digested};
pub use self::jobs::Measure;
use self::picture::{Canvas, Picture};
pub use self::row::Measured;
use self::row::{Destination, When};
use super::shard::{Origin, ShardArgs};
use crate::appearance::{Appearance, LookArgs, PageArgs};
use crate::arguments::{self, Iterations, Named};
use crate::figure;
use crate::output::Output;
use crate::progress::Meter;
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
        let (jobs, shard) =
            (jobs::list(&all, &prepared)?, self.shards.shard.unwrap_or(Shard::WHOLE));
        let origin = Origin::new(shard, jobs.len());
        let jobs: Vec<_> = shard.select(jobs).collect();
        if self.shards.shard.is_some() && self.table.format() == Format::Json {
            let mut choice = Choice::new(&self.columns);
            jobs::run(&jobs, progress, |position, when, rows| {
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
        jobs::run(&jobs, progress, |_, when, rows| collector.add(self.shown(when), rows))?;
        drop(meter);
        collector.finish()
    }

    /// Writes what one run would have, from the JSON of its shards.
    pub fn merge(&self, files: &[PathBuf]) -> Result<()> {
        let (out, iterations) = (self.create()?, merge::read(files)?);
        let names = iterations.iter().map(|(when, _)| when.series.as_str());
        let mut collector = self.collector(out, names, None);
        iterations
            .into_iter()
            .try_for_each(|(when, rows)| collector.add(self.shown(when), rows))?;
        collector.finish()
    }

    /// For people, the monitors of a beam line are one series.
    fn shown(&self, mut when: When) -> When {
        when.series = when.beam_line.take().filter(|_| self.is_for_people()).unwrap_or(when.series);
        when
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
