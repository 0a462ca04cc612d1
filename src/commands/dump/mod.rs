//! `opmd dump`: the values of one component.

mod npy;
mod rows;

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use series::{Detail, Item, Iteration};
use store::{Dataset, Progress, Region, Selection, Slab, windows};

use self::rows::Rows;
use crate::arguments::{self, Iterations, RegionArgs};
use crate::output::Output;
use crate::progress::Meter;
use crate::{status, text};

/// Cells that are in memory at a time.
const WINDOW: u64 = 1 << 20;

/// Print the values of a component
#[derive(Args)]
#[command(after_help = "Examples:
  opmd dump assets/demo E/z --at x=0,y=0
  opmd dump assets/demo E/z -i 2000 --slice :,0,0:8 --format csv
  opmd dump assets/demo rho --si -o rho.npy")]
pub struct Dump {
    /// The series, then the component's path, such as E/x
    #[arg(value_name = "SERIES PATH", required = true)]
    words: Vec<PathBuf>,

    #[command(flatten)]
    iterations: Iterations,

    #[command(flatten)]
    region: RegionArgs,

    /// Give SI values as float64, instead of the stored ones
    #[arg(long)]
    si: bool,

    /// How to write the values [default: by the ending of -o, else text]
    #[arg(long)]
    format: Option<Format>,

    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
    Npy,
}

impl Dump {
    pub fn run(self) -> Result<()> {
        let (names, paths) = arguments::split(&self.words, 1);
        let [path] = &paths[..] else { bail!("dump takes one path, not {}", paths.join(" and ")) };
        let series = arguments::open(&names)?;
        let position = match self.iterations.or_last(&series)?[..] {
            [] => None,
            [only] => Some(only),
            _ => bail!("dump takes one iteration; choose it with -i"),
        };
        let iteration = arguments::holder(&series, position, path, Detail::PHYSICS)?;
        let ending = if self.format() == Format::Npy { "npy" } else { "csv" };
        let mut out = Output::create(self.output.as_deref(), ending)?;
        if self.format() == Format::Npy && out.is_terminal() {
            bail!("npy is binary; redirect it, or name a file with -o");
        }
        let iteration = self.region.view(&iteration);
        if !iteration.contains(path) && iteration.at_angle(0.0).contains(path) {
            bail!("{path} is not stored, but follows from r and t; add --theta 0");
        }
        let item = iteration.find(path)?;
        if self.region.theta.is_some() && !iteration.component(item)?.is_mode_sum() {
            bail!("{} has no azimuthal modes over r and z; leave out --theta", item.path);
        }
        if iteration.component(item)?.dtype.is_numeric() {
            self.numbers(&iteration, item, &mut out)?;
        } else {
            self.texts(&iteration, item, &mut out)?;
        }
        out.finish()
    }

    fn format(&self) -> Format {
        let by_ending =
            || Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        self.format.or(self.json.then_some(Format::Json)).or_else(by_ending).unwrap_or(Format::Text)
    }

    fn numbers(&self, iteration: &Iteration, item: &Item, out: &mut Output) -> Result<()> {
        let component = iteration.component(item)?;
        if self.si && component.scale.code_units {
            bail!("{} is in code units, so it has no SI values; leave out --si", item.path);
        }
        let (dataset, selection) = self.region.open(iteration, item)?;
        let factor = self.si.then(|| component.scale.factor());
        let values = Values { dataset: &dataset, selection: &selection, factor };
        let unwritten = if self.format() == Format::Npy {
            npy::write_header(out, values.dtype(), &selection.shape())?;
            values.for_each(|_, block| npy::write_cells(out, block))?
        } else {
            let rows = Rows::new(self.format(), &selection);
            rows.begin(out, || self.title(iteration, item, &values))?;
            let unwritten =
                values.for_each(|first, block| rows.write_numbers(out, first, block))?;
            rows.end(out)?;
            unwritten
        };
        if unwritten > 0 {
            let stand_in = match self.format() {
                Format::Text => "--",
                Format::Csv => "empty fields",
                Format::Json => "null",
                Format::Npy if values.dtype().is_float() || values.dtype().is_complex() => "NaN",
                Format::Npy => "0",
            };
            status::note(format_args!(
                "{unwritten} of {} cells of {} were never written, and are given as {stand_in}",
                selection.cells(),
                item.path
            ));
        }
        Ok(())
    }

    fn title(&self, iteration: &Iteration, item: &Item, values: &Values<'_>) -> String {
        let Some(component) = &item.component else {
            return String::new();
        };
        let unit = if self.si {
            component.scale.unit.as_deref().unwrap_or_default().into()
        } else {
            text::unit(&component.scale)
        };
        let axes = component
            .grid
            .iter()
            .flat_map(|grid| &grid.axes)
            .filter(|_| self.region.block.is_none());
        let places = axes.zip(&values.selection.spans).filter(|(_, span)| span.dropped);
        let places = places.map(|(axis, span)| {
            format!(
                "{} = {}",
                axis.label,
                text::quantity(axis.coordinate(span.start), axis.unit.as_deref())
            )
        });
        let number =
            iteration.number.map(|number| format!("iteration {number}")).unwrap_or_default();
        let facts = [
            item.path.clone(),
            number,
            values.dtype().name().into(),
            text::shape(&values.selection.shape()),
            unit,
        ];
        text::join(
            facts
                .into_iter()
                .filter(|fact| !fact.is_empty())
                .chain(places)
                .chain(component.notes.iter().cloned()),
            ", ",
        )
    }

    fn texts(&self, iteration: &Iteration, item: &Item, out: &mut Output) -> Result<()> {
        let shape = iteration.component(item)?.shape.clone().unwrap_or_default();
        let selection = self.region.select(item, &shape)?;
        if self.format() == Format::Npy {
            bail!("{} holds no numbers; use --format text, csv or json", item.path);
        }
        let (rows, mut first) = (Rows::new(self.format(), &selection), 0);
        rows.begin(out, || format!("{}, {}", item.path, text::shape(&selection.shape())))?;
        for window in windows(&[], &selection, WINDOW / 16) {
            let texts = iteration.texts(item, &selection.narrow(&window))?;
            // The store gives them from the lowest index up.
            let ascending = |position: usize| {
                let (index, spans) =
                    (Region::whole(&window.count).index_at(position as u64), &selection.spans);
                (0..index.len()).fold(0, |flat, axis| {
                    flat * window.count[axis]
                        + if spans[axis].reversed {
                            window.count[axis] - 1 - index[axis]
                        } else {
                            index[axis]
                        }
                })
            };
            rows.write_texts(
                out,
                first,
                (0..texts.len()).filter_map(|position| texts.get(ascending(position) as usize)),
            )?;
            first += window.cells();
        }
        rows.end(out)
    }
}

/// The cells to dump.
struct Values<'a> {
    dataset: &'a Dataset,
    selection: &'a Selection,
    /// What makes them SI, if that was asked for.
    factor: Option<f64>,
}

impl Values<'_> {
    fn dtype(&self) -> store::Dtype {
        if self.factor.is_some() { self.dataset.dtype().widened() } else { self.dataset.dtype() }
    }

    /// Hands over window after window, each with the position of its first cell, and counts the unwritten.
    fn for_each(&self, mut write: impl FnMut(u64, &Slab) -> Result<()>) -> Result<u64> {
        let meter = Meter::new(1);
        let progress: &Progress = meter.progress();
        progress
            .plan(self.dataset.cost(self.selection)?.written * self.dataset.dtype().size() as u64);
        let (mut block, mut first, mut unwritten) = (Slab::default(), 0, 0);
        for window in windows(&[self.dataset], self.selection, WINDOW) {
            self.dataset.read_into(&self.selection.narrow(&window), progress, &mut block)?;
            match self.factor {
                Some(factor) => write(first, &block.scaled(factor)?)?,
                None => write(first, &block)?,
            }
            first += window.cells();
            unwritten += block.unwritten();
        }
        Ok(unwritten)
    }
}
