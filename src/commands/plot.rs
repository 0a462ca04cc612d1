//! `opmd plot`: a line or plane of a component, in the terminal or as a picture.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use series::{Detail, Role, Scope, Series};
use widgets::Look;

use crate::appearance::{Appearance, LookArgs, PageArgs, PartArg};
use crate::arguments::{self, Iterations, RegionArgs};
use crate::figure::{Format, Page};
use crate::output::Output;
use crate::progress::Meter;
use crate::view::{self, Cut, Export, Field, ReadBudget, Reader, Reading, Scene, Subject};
use crate::{status, text};

/// Draw a line or plane of a component, in the terminal or as PNG, SVG or GIF
///
/// Without a region, 3-D data is cut on axis and thetaMode is summed at angle 0.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd plot assets/demo E/z
  opmd plot assets/demo E/z --at x=0,y=0 -o on-axis.svg
  opmd plot assets/demo rho -i all -o wake.gif")]
pub struct Plot {
    /// The series, then the path of a component, a vector mesh or a species, such as E/x
    #[arg(value_name = "SERIES PATH", required = true)]
    words: Vec<PathBuf>,

    #[command(flatten)]
    iterations: Iterations,

    #[command(flatten)]
    region: RegionArgs,

    #[command(flatten)]
    part: PartArg,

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
        let (names, paths) = arguments::split(&self.words, 1);
        let [path] = &paths[..] else { bail!("plot takes one path, not {}", paths.join(" and ")) };
        let series = arguments::open(&names)?;
        let positions = self.iterations.or_last(&series)?;
        let subject = self.subject(&series, &positions, path)?;
        let look = self.look.look();
        if let Some(file) = &self.output {
            return save(&series, &positions, &subject, look, &self.page.page(), file);
        }
        let mut out = Output::stdout()?;
        let meter = Meter::new(positions.len());
        for position in places(&positions) {
            let read = || {
                let reader = subject.reader(&series, position)?;
                Ok::<_, series::Error>((
                    subject
                        .scene(&reader, ReadBudget::whole(ReadBudget::CELLS, meter.progress()))?,
                    reader.moment(),
                ))
            };
            match read() {
                Ok((scene, moment)) => self.print(&scene, &moment, &look, &mut out)?,
                Err(error) if positions.len() > 1 => status::problem(error),
                Err(error) => bail!(error),
            }
            meter.step();
        }
        out.finish()
    }

    /// Resolves the path and the region in the last iteration where that can be done.
    fn subject(&self, series: &Series, positions: &[usize], path: &str) -> series::Result<Subject> {
        let resolve = |position| {
            let reading = Reading::of(&self.region, self.part.part);
            let reader = Reader::new(
                arguments::holder(series, position, path, Detail::PHYSICS)?,
                reading.theta,
            );
            let item = reader.iteration.find(path)?;
            if item.role == Role::Species
                && let Some(quantities) = view::usual_quantities(
                    &Scope::new(&reader.iteration).species(&item.path)?.names(),
                )
            {
                return Ok(Subject::histogram(&item.path, &quantities, [Subject::BINS; 2], &[]));
            }
            let field = Field::open(&reader, path, reading)?;
            let selection =
                self.region.select(&reader.iteration.items[field.components[0]], &field.shape)?;
            if selection.shape().is_empty() && !field.shape.is_empty() {
                return Err(series::Error::Request(
                    "that region is one cell; opmd dump gives its value".into(),
                ));
            }
            Ok(Subject::Field {
                cut: Cut::of(&self.region, &reader.iteration, &field)?,
                path: field.path,
                reading,
            })
        };
        let mut attempts = places(positions).into_iter().rev().map(resolve);
        let newest = attempts.next().unwrap_or(Err(series::Error::Cancelled));
        newest.or_else(|error| attempts.find_map(Result::ok).ok_or(error))
    }

    fn print(&self, scene: &Scene, moment: &str, look: &Look, out: &mut Output) -> Result<()> {
        let heading = text::join(
            [&scene.title, moment, &scene.place].into_iter().filter(|part| !part.is_empty()),
            ", ",
        );
        writeln!(out, "{}", text::escape(&heading))?;
        view::print(&scene.plot, look, &self.appearance, out)?;
        Ok(writeln!(out, "{}", text::escape(&scene.facts.join("  ")))?)
    }
}

/// The iterations, or else what lies outside of all.
fn places(positions: &[usize]) -> Vec<Option<usize>> {
    if positions.is_empty() { vec![None] } else { positions.iter().copied().map(Some).collect() }
}

/// Writes the picture that `-o` asks for.
pub fn save(
    series: &Series,
    positions: &[usize],
    subject: &Subject,
    look: Look,
    page: &Page,
    file: &Path,
) -> Result<()> {
    let format = Format::of(file)?;
    let mut out = Output::create(Some(file), format.ending())?;
    let meter = Meter::new(1);
    let export = Export { series, positions, subject, look, page, progress: meter.progress() };
    export.write(format, &mut out)?.into_iter().for_each(status::problem);
    out.finish()
}
