//! `opmd plot`: a line or plane of a field, in the terminal or as a picture.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;
use series::{Error, Role, Series, sweep};

use crate::appearance::{Appearance, LookArgs, PageArgs, PartArg};
use crate::arguments::{self, Iterations, RegionArgs};
use crate::commands::inline;
use crate::figure::Format;
use crate::output::Output;
use crate::progress::Meter;
use crate::status::{self, Notes};
use crate::view::{self, Export, FieldPlot, HistogramPlot, ReadBudget, Reader, Reading, Subject};

/// Draw a line or plane of a mesh or an expression, in the terminal or as PNG, SVG or GIF
///
/// Without a region, 3-D data is cut through the axis, thetaMode is summed at angle 0, and each
/// place is drawn from the finest refinement level that has data.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd plot assets/demo E/z
  opmd plot assets/demo E/z --at x=0,y=0 -o on-axis.svg
  opmd plot assets/demo 'E/x - c*B/y' --limits -500:500GV/m
  opmd plot assets/demo rho --over laser --over beam -o wake.png
  opmd plot assets/demo rho -i all -o wake.gif")]
pub struct Plot {
    /// The series, then a component such as E/x, a vector mesh, an expression or a species
    #[arg(value_name = "SERIES WHAT", required = true)]
    words: Vec<PathBuf>,

    #[command(flatten)]
    iterations: Iterations,

    #[command(flatten)]
    region: RegionArgs,

    #[command(flatten)]
    part: PartArg,

    /// One refinement level alone, from 0 for the coarsest
    #[arg(long, value_name = "N")]
    level: Option<u32>,

    /// Lay a mesh, an expression, a species or `laser` (its envelope) over it; give it once for each
    #[arg(long, value_name = "WHAT")]
    over: Vec<String>,

    /// Draw the difference from another run, at the iteration with the same number
    #[arg(long, value_name = "SERIES")]
    minus: Option<PathBuf>,

    /// Write a .png, a .svg, or a .gif over the chosen iterations
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    look: LookArgs,

    #[command(flatten)]
    page: PageArgs,

    #[command(flatten)]
    appearance: Appearance,
}

impl Plot {
    pub fn run(self) -> Result<()> {
        let (names, words) = arguments::split(&self.words, 1);
        let [what] = &words[..] else {
            bail!(
                "plot takes one path or expression, not {}; quote an expression, or use --over",
                words.join(" and ")
            )
        };
        let series = arguments::open(&names)?;
        let less = self.minus.clone().map(|name| arguments::open(&[name])).transpose()?;
        let positions = self.iterations.or_last_readable(&series)?;
        let subject = self.subject(&series, &positions, what)?;
        let meter = Meter::start();
        let export = Export {
            series: &series,
            less: less.as_ref(),
            positions: &positions,
            subject: &subject,
            style: &self.look.style(),
            page: &self.page.page(),
            progress: meter.progress(),
        };
        match &self.output {
            Some(file) => save(&export, file),
            None => print(&export, &self.appearance),
        }
    }

    /// The subject, from the last iteration that has it.
    fn subject(&self, series: &Series, positions: &[usize], what: &str) -> Result<Subject> {
        let place = self.region.place();
        let reading = Reading { level: self.level, ..Reading::of(&place, self.part.part) };
        let resolve = |position| {
            let reader = Reader::holding(series, position, what)?;
            let iteration = &reader.iteration;
            Ok::<_, Error>(
                match iteration.contains(what).then(|| iteration.find(what)).transpose()? {
                    Some(species) if species.role == Role::Species => {
                        let quantities = view::usual_quantities(iteration, species);
                        let bins = HistogramPlot::usual_bins(
                            iteration.particle_count(species).unwrap_or(0),
                        );
                        Subject::Histogram(HistogramPlot::new(
                            &species.path,
                            &quantities,
                            [bins; 2],
                        ))
                    }
                    _ => {
                        Subject::Field(FieldPlot::at(iteration, what, reading, &place, &self.over)?)
                    }
                },
            )
        };
        let mut attempts = places(positions).into_iter().rev().map(resolve);
        let newest = attempts.next().unwrap_or(Err(Error::Cancelled));
        let subject = newest.or_else(|error| attempts.find_map(Result::ok).ok_or(error))?;
        let is_plain =
            self.over.is_empty() && self.level.is_none() && place == series::Place::default();
        ensure!(
            is_plain || matches!(subject, Subject::Field(_)),
            "{what} is a species, which has no cells to choose or to lay anything over; see opmd hist"
        );
        Ok(subject)
    }
}

/// The iterations, or else what lies outside of all.
fn places(positions: &[usize]) -> Vec<Option<usize>> {
    if positions.is_empty() { vec![None] } else { positions.iter().copied().map(Some).collect() }
}

/// Draws each iteration in the terminal.
pub fn print(export: &Export<'_>, appearance: &Appearance) -> Result<()> {
    let (mut out, mut notes) = (Output::stdout()?, Notes::default());
    let read =
        |&position: &Option<usize>| export.scene(position, export.subject, ReadBudget::CELLS);
    sweep(&places(export.positions), export.progress, read, |_, outcome| match outcome {
        Ok((scene, moment)) => {
            notes.add(|| moment.clone(), &scene.notes);
            inline::print_scene(&scene, &moment, export.style, appearance, &mut out)
        }
        Err(error) if export.positions.len() > 1 => {
            status::problem(error);
            Ok(())
        }
        Err(error) => Err(error.into()),
    })?;
    out.finish()?;
    notes.lines().into_iter().for_each(status::note);
    Ok(())
}

/// Writes the picture that `-o` asks for.
pub fn save(export: &Export<'_>, file: &Path) -> Result<()> {
    let format = Format::of(file)?;
    let mut out = Output::create(Some(file), format.ending())?;
    export.write(format, &mut out)?.into_iter().for_each(status::problem);
    out.finish()
}
