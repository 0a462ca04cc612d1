//! `opmd hist`: a weighted spectrum or phase space of one species.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde::Serialize;
use series::{AxisRequest, Filter, Histogram, HistogramRequest, Scope, Sweep};

use super::sweep::{self, Visit};
use crate::appearance::{Appearance, LookArgs, PageArgs};
use crate::arguments::{self, Iterations};
use crate::json::{self, Float};
use crate::output::Output;
use crate::progress::Meter;
use crate::status::{self, Reported};
use crate::view::{self, Export, HistogramPlot, Subject};

/// Count the particles of a species by one or two quantities, with their weights
///
/// A quantity is a component such as momentum/z, or x, y, z (position plus offset), ux, uy, uz,
/// gamma or energy (kinetic, in eV). All are in SI, for one real particle.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd hist assets/demo beam energy
  opmd hist assets/demo beam z uz -o phase-space.png
  opmd hist assets/demo beam x ux --where 'energy>20MeV'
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

    /// Count only particles that pass, such as 'uz>50' or '-2um<x<2um'; all must hold
    #[arg(long = "where", value_name = "CUT", allow_hyphen_values = true)]
    cuts: Vec<String>,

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
        let request = self.request(quantities)?;
        let series = arguments::open(&names)?;
        let positions = self.iterations.or_last_readable(&series)?;
        ensure!(
            !positions.is_empty(),
            "{} has no iterations, and so no species",
            series.pattern().display()
        );
        let plot = HistogramPlot { species: species.clone(), request: request.clone(), held: None };
        if let Some(file) = &self.output {
            let meter = Meter::start();
            let export = Export {
                series: &series,
                less: None,
                positions: &positions,
                subject: &Subject::Histogram(plot),
                style: &self.look.style(),
                page: &self.page.page(),
                progress: meter.progress(),
            };
            return super::plot::save(&export, file);
        }
        let count = |visit: &mut Visit<'_>| {
            let species = Scope::new(visit.iteration).species(species)?;
            let histogram = Histogram::of(&species, &request, visit.progress);
            Ok(histogram
                .map_err(|error| visit.problems.push(error.to_string()))
                .ok()
                .map(|histogram| (visit.iteration.number, histogram)))
        };
        let (mut out, mut printed, mut absent) = (Output::stdout()?, false, None);
        let sweep = Sweep::new(&series, positions);
        sweep::run(&sweep, count, |counted| {
            match counted {
                Ok(Some((iteration, histogram))) => {
                    let gap = std::mem::replace(&mut printed, true) && !self.json;
                    out.write_all(if gap { b"\n" } else { b"" })?;
                    self.print(&plot, iteration, &histogram, &mut out)?;
                }
                Ok(None) => {}
                // Species come and go, so that is a fault only if no iteration has it.
                Err(error @ series::Error::Absent(_)) => absent = Some(error),
                Err(error) => status::problem(error),
            }
            Ok(())
        })?;
        match absent {
            _ if printed => out.finish(),
            Some(error) if sweep.iterations().len() < series.entries().len() => {
                bail!("{error} (opmd info says which iterations have which species)")
            }
            Some(error) => bail!(error),
            None => bail!(Reported),
        }
    }

    fn print(
        &self,
        plot: &HistogramPlot,
        iteration: Option<u64>,
        histogram: &Histogram,
        out: &mut Output,
    ) -> Result<()> {
        if self.json {
            let mut line = Vec::new();
            json::push_line(&mut line, &Line::new(iteration, histogram));
            return Ok(out.write_all(&line)?);
        }
        let mut scene = plot.scene_of(histogram);
        scene.facts.extend(scene.notes.iter().map(|note| format!("note: {note}")));
        let moment = format!("iteration {}", iteration.unwrap_or(0));
        view::print_scene(&scene, &moment, &self.look.style(), &self.appearance, out)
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
            filter: Filter {
                cuts: self.cuts.iter().map(|cut| cut.parse()).collect::<Result<_, _>>()?,
                ..Filter::default()
            },
            weight: None,
            sample: None,
        })
    }
}

#[derive(Serialize)]
struct Line<'a> {
    iteration: Option<u64>,
    axes: Vec<Axis<'a>>,
    counts: Counts<'a>,
    particles: u64,
    weight: Float,
    weight_unit: Option<&'a str>,
    charge: Option<Float>,
    emittance: Option<Float>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct Axis<'a> {
    name: &'a str,
    unit: Option<&'a str>,
    edges: &'a [f64],
    mean: Option<Float>,
    rms: Option<Float>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Counts<'a> {
    Spectrum(&'a [f64]),
    PhaseSpace(Vec<&'a [f64]>),
}

impl<'a> Line<'a> {
    fn new(iteration: Option<u64>, histogram: &'a Histogram) -> Self {
        let axis = |axis: &'a series::HistogramAxis| Axis {
            name: &axis.name,
            unit: axis.unit.as_deref(),
            edges: &axis.edges,
            mean: axis.mean.map(Float),
            rms: axis.rms.map(Float),
        };
        Self {
            iteration,
            axes: histogram.axes.iter().map(axis).collect(),
            counts: match &histogram.axes[..] {
                [_, inner] => {
                    Counts::PhaseSpace(histogram.counts.chunks(inner.edges.len() - 1).collect())
                }
                _ => Counts::Spectrum(&histogram.counts),
            },
            particles: histogram.particles,
            weight: Float(histogram.weight),
            weight_unit: histogram.weight_unit.as_deref(),
            charge: histogram.charge.map(Float),
            emittance: histogram.emittance.as_ref().map(|&(area, _)| Float(area)),
            notes: &histogram.notes,
        }
    }
}
