//! `opmd hist`: a weighted spectrum or phase space of one species.

mod line;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use series::{
    AxisRequest, Filter, Histogram, HistogramRequest, Iteration, Scope, Series, Sweep, Time,
};
use store::Progress;

use self::line::Line;
use crate::appearance::{Appearance, LookArgs, PageArgs};
use crate::arguments::{self, FilterArgs, Iterations};
use crate::commands::inline;
use crate::figure::Format;
use crate::output::Output;
use crate::progress::Meter;
use crate::status::{self, Reported};
use crate::view::{self, Export, HistogramPlot, Hold, Subject};
use crate::{json, text};

/// Count the particles of a species by one or two quantities, with their weights
///
/// A quantity is x, y, z, r, ux, uy, uz, xp, yp, gamma, energy (kinetic, in eV), a component such as
/// momentum/z, or an expression such as 'z - c*t'. All are in SI, for one real particle.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd hist assets/demo beam energy
  opmd hist assets/demo beam z uz -o phase-space.png
  opmd hist assets/demo beam x ux --where 'energy>20MeV'
  opmd hist assets/demo beam 'z - c*t' --where 'uz>140' --select-at last -i first
  opmd hist assets/demo beam z uz --bins 50 --range : --range 0:200 -i all --json")]
pub struct Hist {
    /// The series, the species, and one or two quantities
    #[arg(value_name = "SERIES SPECIES X [Y]", required = true)]
    words: Vec<PathBuf>,

    #[command(flatten)]
    iterations: Iterations,

    /// Bins along each axis; give it twice for different numbers [default: 100]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    bins: Vec<usize>,

    /// The ends of an axis, once for each, such as 0:200MeV [default: those of the particles]
    #[arg(long, value_name = "LO:HI", allow_hyphen_values = true, value_parser = ends)]
    range: Vec<[Option<String>; 2]>,

    #[command(flatten)]
    filter: FilterArgs,

    /// Draw the chosen particles over all of the species
    #[arg(long, conflicts_with_all = ["json", "sum"])]
    over_all: bool,

    /// Multiply each particle's weight by this expression
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    weight: Option<String>,

    /// Add the chosen iterations, by default all, into one histogram, as of scraped particles
    #[arg(long)]
    sum: bool,

    /// Print a line of JSON for each iteration
    #[arg(long)]
    json: bool,

    /// Write a .png, a .svg, or a .gif over the chosen iterations
    #[arg(short, long, value_name = "FILE", conflicts_with = "json")]
    output: Option<PathBuf>,

    #[command(flatten)]
    look: LookArgs,

    #[command(flatten)]
    page: PageArgs,

    #[command(flatten)]
    appearance: Appearance,
}

fn ends(text: &str) -> Result<[Option<String>; 2]> {
    let Some((low, high)) = text.split_once(':') else {
        bail!("expected LO:HI, of which either may be left out")
    };
    Ok([low, high].map(|end| Some(end.trim().to_owned()).filter(|end| !end.is_empty())))
}

impl Hist {
    pub fn run(self) -> Result<()> {
        let (names, words) = arguments::split(&self.words, 2);
        let Some((species, quantities @ ([_] | [_, _]))) = words.split_first() else {
            bail!(
                "hist takes a series, a species and one or two quantities, as in: opmd hist . electrons z uz"
            );
        };
        let series = arguments::open(&names)?;
        let positions = match self.sum {
            true => self.iterations.or_all(&series)?,
            false => self.iterations.or_last_readable(&series)?,
        };
        ensure!(
            !positions.is_empty(),
            "{} has no iterations, and so no species",
            series.pattern().display()
        );
        let meter = Meter::start();
        let progress = meter.progress();
        let plot = self.plot(&series, species, quantities, progress)?;
        let particles = Particles { series: &series, positions: &positions, species, progress };
        if self.sum {
            return self.show_sum(&plot, &particles);
        }
        if self.output.is_some() || self.over_all {
            let export = Export {
                series: &series,
                less: None,
                positions: &positions,
                subject: &Subject::Histogram(plot),
                style: &self.look.style(),
                page: &self.page.page(),
                progress,
            };
            return match &self.output {
                Some(file) => super::plot::save(&export, file),
                None => super::plot::print(&export, &self.appearance),
            };
        }
        let count = |scope: &Scope<'_>| {
            let Iteration { number, time, .. } = *scope.iteration();
            Ok((number, time, Histogram::of(scope, &plot.request, progress)?))
        };
        let (mut out, mut printed) = (Output::stdout()?, false);
        particles.each(true, count, |(iteration, time, histogram)| {
            let gap = std::mem::replace(&mut printed, true) && !self.json;
            out.write_all(if gap { b"\n" } else { b"" })?;
            let moment = format!("iteration {}", iteration.unwrap_or(0));
            self.print(&plot, (iteration, time), &moment, &histogram, &mut out)
        })?;
        out.finish()
    }

    fn plot(
        &self,
        series: &Series,
        species: &str,
        quantities: &[String],
        progress: &Progress,
    ) -> Result<HistogramPlot> {
        let (mut request, mut held) = (self.request(quantities)?, None);
        let filter = self.filter.resolve(series, &[species], progress)?;
        if self.over_all {
            let at =
                self.filter.select_at.as_ref().map(|pick| pick.positions(series)).transpose()?;
            let iteration = at.and_then(|at| Some(series.entries()[*at.first()?].number));
            let cuts = self.filter.cuts.iter().map(|cut| cut.parse()).collect::<Result<_, _>>()?;
            held = Some(Hold { filter, cuts, iteration });
        } else {
            request.filter = filter;
        }
        Ok(HistogramPlot { species: species.into(), request, held })
    }

    fn show_sum(&self, plot: &HistogramPlot, particles: &Particles<'_>) -> Result<()> {
        let (request, progress) = (&plot.request, particles.progress);
        let (mut extremes, mut total, mut added) = ([None; 2], None::<Histogram>, 0);
        if request.is_open() {
            particles.each(
                false,
                |scope| request.extremes(scope, [None; 2], progress),
                |more| {
                    extremes = series::wider(extremes, more);
                    Ok(())
                },
            )?;
        }
        particles.each(
            true,
            |scope| Histogram::within(scope, request, extremes, progress),
            |more| {
                match &mut total {
                    Some(total) => total.add(more),
                    None => total = Some(more),
                }
                added += 1;
                Ok(())
            },
        )?;
        let (total, moment) =
            (total.ok_or(Reported)?, format!("sum of {}", text::counted(added, "iteration")));
        let Some(file) = &self.output else {
            let mut out = Output::stdout()?;
            self.print(plot, (None, None), &moment, &total, &mut out)?;
            return out.finish();
        };
        let (format, scene) = (Format::of(file)?, plot.scene_of(&total));
        let look = self.look.style().look_of(scene.plot.value())?;
        let mut out = Output::create(Some(file), format.ending())?;
        let figure = scene.into_figure(&view::run_name(particles.series), &moment);
        figure.write(&look, &self.page.page(), format, &mut out)?;
        out.finish()
    }

    fn print(
        &self,
        plot: &HistogramPlot,
        (iteration, time): (Option<u64>, Option<Time>),
        moment: &str,
        histogram: &Histogram,
        out: &mut Output,
    ) -> Result<()> {
        if self.json {
            let mut line = Vec::new();
            json::push_line(&mut line, &Line::new(iteration, time, histogram));
            return Ok(out.write_all(&line)?);
        }
        let mut scene = plot.scene_of(histogram);
        scene.facts.extend(scene.notes.iter().map(|note| format!("note: {note}")));
        inline::print_scene(&scene, moment, &self.look.style(), &self.appearance, out)
    }

    fn request(&self, quantities: &[String]) -> Result<HistogramRequest> {
        ensure!(
            self.range.len().max(self.bins.len()) <= quantities.len(),
            "give --range and --bins at most once for each quantity"
        );
        let axis = |(number, quantity): (usize, &String)| AxisRequest {
            quantity: quantity.clone(),
            bins: self
                .bins
                .get(number)
                .or(self.bins.first())
                .copied()
                .unwrap_or(HistogramPlot::BINS),
            range: self.range.get(number).cloned().unwrap_or_default(),
        };
        Ok(HistogramRequest {
            axes: quantities.iter().enumerate().map(axis).collect(),
            filter: Filter::default(),
            weight: self.weight.clone(),
            counts_only: self.json,
            sample: None,
        })
    }
}

/// One species over some iterations.
struct Particles<'a> {
    series: &'a Series,
    positions: &'a [usize],
    species: &'a str,
    progress: &'a Progress,
}

impl Particles<'_> {
    /// Works on each iteration that has the species. One that fails costs only itself, and is
    /// reported if this pass is to `tell`.
    fn each<R: Send>(
        &self,
        tell: bool,
        work: impl Fn(&Scope<'_>) -> series::Result<R> + Sync,
        mut sink: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let (mut done, mut absent, mut told) = (false, None, HashSet::new());
        let work = |iteration: Iteration| work(&Scope::new(&iteration).species(self.species)?);
        Sweep::new(self.series, self.positions.iter().copied()).run(
            self.progress,
            work,
            |_, outcome| {
                match outcome {
                    Ok(result) => {
                        done = true;
                        sink(result)?;
                    }
                    // Species come and go, so that is a fault only if no iteration has it.
                    Err(error @ series::Error::Absent(_)) => absent = Some(error),
                    Err(error) if self.positions.len() == 1 => bail!(error),
                    Err(error) if tell && told.insert(error.to_string()) => status::problem(error),
                    Err(_) => {}
                }
                Ok(())
            },
        )?;
        match absent {
            _ if done || !tell => Ok(()),
            Some(error) if self.positions.len() < self.series.entries().len() => {
                bail!("{error} (opmd info says which iterations have which species)")
            }
            Some(error) => bail!(error),
            None => bail!(Reported),
        }
    }
}
