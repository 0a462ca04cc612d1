//! `opmd dump`: the values of a component, of an expression, or of a species' particles.

mod array;
mod grid;
mod request;
mod scatter;
mod strings;
mod table;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use series::{Error, Iteration, Series, Sweep};
use store::Progress;

use self::array::Array;
use self::request::{Bound, Request};
use self::table::Rows;
use crate::arguments::{self, FilterArgs, Iterations, RegionArgs};
use crate::progress::Meter;
use crate::status::{self, Notes};
use crate::table::{Chunk, Format, Sink, TableArgs, Writer};

/// Iterations with no more values than this are read side by side, and wait in memory for their turn.
const FEW_VALUES: u64 = 1 << 15;

/// Print the values of a component or an expression, or the particles of a species
#[derive(Args)]
#[command(after_help = "Examples:
  opmd dump assets/demo E/z --at x=0,y=0 --coordinates
  opmd dump assets/demo E/z -i 2000 --slice :,0,0:8 --format csv
  opmd dump assets/demo 'rho/q_e in cm^-3' -o density.npy
  opmd dump assets/demo beam z uz energy w --where 'energy>20MeV' -i all -o beam.parquet")]
pub struct Dump {
    /// The series, then a path such as E/x, an expression, or a species and its quantities
    #[arg(value_name = "SERIES WHAT [QUANTITY]", required = true)]
    words: Vec<PathBuf>,

    #[command(flatten)]
    iterations: Iterations,

    #[command(flatten)]
    region: RegionArgs,

    #[command(flatten)]
    filter: FilterArgs,

    /// Give a component's SI values as float64, instead of the stored ones
    #[arg(long)]
    si: bool,

    /// Give a row for each cell: its coordinates, then its value
    #[arg(long)]
    coordinates: bool,

    #[command(flatten)]
    table: TableArgs,
}

/// How the values are laid out.
enum Layout {
    Array(Array),
    Table(Rows),
}

impl Layout {
    /// Writes one iteration, and returns what to say about it.
    fn emit(&self, bound: &Bound<'_>, progress: &Progress, sink: Sink<'_>) -> Result<Vec<String>> {
        match self {
            Self::Array(array) => array.emit(bound, progress, sink),
            Self::Table(rows) => rows.emit(bound, progress, sink),
        }
    }
}

impl Dump {
    pub fn run(self) -> Result<()> {
        let (names, words) = arguments::split(&self.words, 1);
        let (series, meter) = (arguments::open(&names)?, Meter::start());
        let (positions, progress) = (self.iterations.or_last(&series)?, meter.progress());
        let (out, format) = (self.table.create()?, self.table.format());
        let filter = self.filter.resolve(&series, &words[..1], progress)?;
        let request = Request { words, place: self.region.place(), filter, si: self.si };

        let model = request.model(&series, &positions)?;
        let several = positions.len() > 1 && model.number.is_some();
        if let Some(item) = request.strings(&model) {
            ensure!(!several, "{} holds no numbers; choose one iteration with -i", item.path);
            return strings::write(&model, item, &request.place, format, out);
        }
        let bound = request.bind(&model)?;
        let is_table = bound.is_particle_table
            || self.coordinates
            || format == Format::Parquet
            || format == Format::Csv && several;
        let (layout, mut writer) = if is_table {
            let (rows, writer) = Rows::begin(&bound, format, several, out)?;
            (Layout::Table(rows), writer)
        } else {
            let (array, writer) =
                Array::begin(&bound, format, several.then_some(positions.len()), out)?;
            (Layout::Array(array), writer)
        };
        if several {
            write_each(&series, positions, &request, &layout, &mut writer, progress)?;
        } else {
            let scattered = match (&layout, &mut writer) {
                (Layout::Array(array), Writer::Bytes(out))
                    if format == Format::Npy && out.is_file() =>
                {
                    array.scatter(&bound, progress, out)?
                }
                _ => None,
            };
            let in_order = || layout.emit(&bound, progress, &mut |chunk| writer.write(chunk));
            let notes = scattered.map_or_else(in_order, Ok)?;
            notes.into_iter().for_each(status::note);
        }
        writer.finish()
    }
}

/// An iteration on its way from the thread that opened it to the output.
enum Opened {
    Read(Vec<Chunk>, Vec<String>),
    Large(Box<Iteration>),
}

/// Writes several iterations. One that cannot be read costs only itself.
fn write_each(
    series: &Series,
    positions: Vec<usize>,
    request: &Request,
    layout: &Layout,
    writer: &mut Writer,
    progress: &Progress,
) -> Result<()> {
    let read_if_small = |iteration: Iteration| -> Result<Opened> {
        let (bound, mut chunks) = (request.bind(&iteration)?, Vec::new());
        if bound.values() > FEW_VALUES {
            drop(bound);
            return Ok(Opened::Large(iteration.into()));
        }
        let notes = layout.emit(&bound, progress, &mut |chunk| {
            chunks.push(chunk);
            Ok(())
        })?;
        Ok(Opened::Read(chunks, notes))
    };
    let mut notes = Notes::default();
    let sweep = Sweep::new(series, positions);
    sweep.run(
        progress,
        |iteration| Ok(read_if_small(iteration)),
        |at, opened| {
            let (number, mut written) = (at.number().unwrap_or(0), 0);
            let mut write = |chunk: Chunk| {
                written += chunk.bytes() as u64;
                writer.write(chunk)
            };
            let outcome = match opened.map_err(Into::into).flatten() {
                Ok(Opened::Read(chunks, notes)) => {
                    chunks.into_iter().try_for_each(&mut write).map(|()| notes)
                }
                Ok(Opened::Large(iteration)) => {
                    let bound = request.bind(&iteration)?;
                    layout.emit(&bound, progress, &mut write)
                }
                Err(error) => Err(error),
            };
            let failure = match outcome {
                Ok(own) => {
                    notes.add(|| format!("iteration {number}"), &own);
                    return anyhow::Ok(());
                }
                Err(error) => error.downcast::<Error>()?,
            };
            match (failure.is_absent(), layout) {
                (true, Layout::Table(_)) => {}
                (true, Layout::Array(_)) => status::note(failure),
                (false, _) => status::problem(format_args!("iteration {number}: {failure}")),
            }
            match layout {
                Layout::Array(array) => array.make_up(written, &mut |chunk| writer.write(chunk)),
                Layout::Table(_) => Ok(()),
            }
        },
    )?;
    notes.lines().into_iter().for_each(status::note);
    Ok(())
}
