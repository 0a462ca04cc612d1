//! The rows as a picture: curves over time, curves along one iteration's line, or waterfalls.

use std::collections::HashSet;
use std::io::Write;

use anyhow::{Result, ensure};
use series::{Column, Table};
use widgets::{Axis, Label, Plot, Sample};

use super::row::{Destination, Measured, When};
use crate::appearance::Appearance;
use crate::commands::inline;
use crate::figure::{Figure, Format, Page};
use crate::output::Output;
use crate::text;
use crate::view::{self, Style, Trace, Waterfall};

/// How many waterfalls fit into one picture.
const WATERFALLS: usize = 16;
/// How many columns a title names.
const TITLE_NAMES: usize = 3;

/// What a picture is drawn on.
pub enum Canvas<'a> {
    Terminal(&'a Appearance),
    /// With the name of the run, for the caption.
    File(Format, Page, String),
}

pub struct Picture<'a> {
    canvas: Canvas<'a>,
    style: Style,
    out: Output,
    /// Every iteration that is one row, and of lines the first of each series.
    iterations: Vec<Measured>,
    /// By series and column. A series gets them with its second line.
    waterfalls: Vec<(String, String, Waterfall)>,
}

impl<'a> Picture<'a> {
    pub fn new(canvas: Canvas<'a>, style: Style, out: Output) -> Self {
        Self { canvas, style, out, iterations: Vec::new(), waterfalls: Vec::new() }
    }

    fn push_line(&mut self, Measured { when, rows }: &Measured) -> Result<()> {
        let (time, now) = clock(when, when.time.is_some());
        let Some(axis) = line_axis(rows) else { return Ok(()) };
        for column in value_columns(rows) {
            let is_own = |(series, name, _): &(String, String, _)| {
                *series == when.series && *name == column.name
            };
            let at = self.waterfalls.iter().position(is_own).unwrap_or_else(|| {
                let waterfall = Waterfall::new(time.clone(), label(column));
                self.waterfalls.push((when.series.clone(), column.name.clone(), waterfall));
                self.waterfalls.len() - 1
            });
            self.waterfalls[at]
                .2
                .push_samples(now, axis.clone(), rows.rows, |row| sample(column, row));
        }
        ensure!(
            self.waterfalls.len() <= WATERFALLS,
            "one picture holds up to {WATERFALLS} waterfalls; name fewer series, or use --columns"
        );
        Ok(())
    }

    fn plots(&self, name: impl Fn(&str) -> String) -> Vec<Plot> {
        let drawn = |series: &str| self.waterfalls.iter().any(|(own, ..)| own == series);
        let others: Vec<_> =
            self.iterations.iter().filter(|own| !drawn(&own.when.series)).collect();
        let mut plots = charts(&others, &name);
        for (series, column, waterfall) in &self.waterfalls {
            let mut plot = waterfall.plot();
            if let Plot::Heatmap(heatmap) = &mut plot {
                heatmap.value.name = format!("{} {column}", name(series)).trim().into();
            }
            plots.push(plot);
        }
        plots
    }
}

impl Destination for Picture<'_> {
    fn add(&mut self, measured: Measured) -> Result<()> {
        let series = &measured.when.series;
        let is_later_line =
            |first: &mut Measured| first.rows.along.is_some() && first.when.series == *series;
        let Some(first) = self.iterations.pop_if(is_later_line) else {
            self.iterations.push(measured);
            return Ok(());
        };
        if self.waterfalls.last().is_none_or(|(own, ..)| own != series) {
            self.push_line(&first)?;
        }
        self.iterations.push(first);
        self.push_line(&measured)
    }

    fn finish(mut self: Box<Self>, notes: &[String]) -> Result<()> {
        let mut series: Vec<_> =
            self.iterations.iter().map(|own| own.when.series.as_str()).collect();
        series.dedup();
        let short = if series.len() > 1 { series::short_names(&series) } else { Vec::new() };
        let name =
            |own: &str| Some(short.get(series.iter().position(|name| *name == own)?)?.clone());
        let plots = self.plots(|own| name(own).unwrap_or_default());
        ensure!(!plots.is_empty(), "there is no number to draw");
        let look = self.style.look_of(plots[0].value())?;
        let first = self.iterations.first().into_iter().flat_map(|own| value_columns(&own.rows));
        let names: Vec<_> = first.map(|column| column.name.as_str()).collect();
        let more = (names.len() > TITLE_NAMES).then_some("…");
        let shown = text::join(names.into_iter().take(TITLE_NAMES).chain(more), ", ");
        match self.canvas {
            Canvas::File(format, page, run) => {
                let (title, caption) = match short.len() {
                    0 if run.is_empty() => (shown, String::new()),
                    0 => (format!("{run}: {shown}"), String::new()),
                    several => (shown, format!("{several} series")),
                };
                let figure = Figure { title, caption, facts: notes.to_vec(), plots };
                figure.write(&look, &page, format, &mut self.out)?;
            }
            Canvas::Terminal(appearance) => {
                for plot in &plots {
                    writeln!(self.out, "{}", text::escape(&plot.value().name))?;
                    inline::print(plot, &look, appearance, &mut self.out)?;
                }
                notes.iter().try_for_each(|note| writeln!(self.out, "{}", text::escape(note)))?;
            }
        }
        self.out.finish()
    }
}

/// A curve for each series and column: over time, or along the line if an iteration is one.
fn charts(iterations: &[&Measured], name: impl Fn(&str) -> String) -> Vec<Plot> {
    let times_compare = iterations.iter().all(|Measured { when, .. }| {
        when.time.is_some() && when.time_unit == iterations[0].when.time_unit
    });
    let (mut traces, mut across) = (Vec::new(), Label::default());
    for run in iterations.chunk_by(|a, b| a.when.series == b.when.series) {
        let mut own: Vec<Trace> = Vec::new();
        for Measured { when, rows } in run {
            let (along, (time, now)) = (coordinate(rows), clock(when, times_compare));
            across = along.map_or(time, label);
            for column in value_columns(rows) {
                let place =
                    |row| along.map_or(Some(now), |along| Some(along.number(row)?.to_f64()));
                let points =
                    (0..rows.rows).filter_map(|row| Some((place(row)?, sample(column, row))));
                match own.iter_mut().find(|trace| trace.value == label(column)) {
                    Some(trace) => trace.points.extend(points),
                    None => own.push(Trace {
                        series: name(&when.series),
                        value: label(column),
                        points: points.collect(),
                    }),
                }
            }
        }
        traces.extend(own);
    }
    // A series without values stays in a chart that others fill, so that all keep their colours.
    let has_values =
        |trace: &&Trace| trace.points.iter().any(|&(_, sample)| sample != Sample::default());
    let filled: HashSet<_> =
        traces.iter().filter(has_values).map(|trace| trace.value.name.clone()).collect();
    traces.retain(|trace| filled.contains(&trace.value.name));
    view::trend_charts(&across, &traces)
}

/// What an iteration is placed by, and its place.
fn clock(when: &When, by_time: bool) -> (Label, f64) {
    match (when.time.filter(|_| by_time), when.time_unit.as_deref()) {
        (Some(time), Some("m")) => (Label::new("s", "m"), time.0),
        (Some(time), unit) => (Label::new("t", unit.unwrap_or_default()), time.0),
        (None, _) => (Label::new("iteration", ""), when.iteration.unwrap_or(0) as f64),
    }
}

fn coordinate(rows: &Table) -> Option<&Column> {
    rows.columns.get(rows.along?)
}

fn value_columns(rows: &Table) -> impl Iterator<Item = &Column> {
    let numbered = rows.columns.iter().enumerate();
    numbered.filter(|&(at, _)| rows.along != Some(at)).map(|(_, column)| column)
}

/// From the outer edge of a line's first sample to that of its last. Uneven samples go by index.
fn line_axis(rows: &Table) -> Option<Axis> {
    let along = coordinate(rows)?;
    let (first, last) = (along.number(0)?.to_f64(), along.number(rows.rows - 1)?.to_f64());
    let half = if rows.rows > 1 { (last - first) / (rows.rows - 1) as f64 / 2.0 } else { 0.5 };
    let is_even = (0..rows.rows)
        .filter_map(|row| Some((row as f64, along.number(row)?.to_f64())))
        .all(|(row, own)| (own - first - 2.0 * half * row).abs() <= half.abs());
    Some(match is_even {
        true => Axis::new(label(along), first - half, last + half),
        false => Axis::counting(format!("index along {}", along.name), 0, rows.rows as u64 - 1),
    })
}

fn label(column: &Column) -> Label {
    Label::new(&column.name, column.unit.as_deref().unwrap_or_default())
}

fn sample(column: &Column, row: usize) -> Sample {
    column.number(row).map(|number| Sample::of(number.to_f64())).unwrap_or_default()
}
