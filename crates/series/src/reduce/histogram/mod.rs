//! Weighted histograms of particles in one or two quantities, with cuts.

mod beam;
mod bins;
mod count;
mod cut;
mod kept;
mod plan;
mod range;

use compact_str::CompactString;
use store::{Progress, limits};

use self::bins::Bins;
pub use self::cut::Cut;
use self::plan::{Momentum, Plan};
use crate::physics::{Formula, Particles};
use crate::{Error, Result, Species};

/// What to count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct HistogramRequest {
    /// One or two.
    pub axes: Vec<AxisRequest>,
    /// What a particle must pass to be counted.
    pub cuts: Vec<Cut>,
    /// Reads only about this many macroparticles, from all over the arrays.
    pub sample: Option<u64>,
}

/// One axis of a [`HistogramRequest`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AxisRequest {
    /// One of [`Species::quantities`].
    pub quantity: String,
    /// How many bins.
    pub bins: usize,
    /// The ends as typed, such as `1.5um`. One that is missing is the extreme of the particles.
    pub range: [Option<String>; 2],
}

/// A histogram, and the moments of the particles in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    /// As they were asked for.
    pub axes: Vec<HistogramAxis>,
    /// The summed weights; with two axes, the second is the faster.
    pub counts: Vec<f64>,
    /// The macroparticles that were counted.
    pub particles: u64,
    /// The macroparticles that were read, and those that there are.
    pub read: (u64, u64),
    /// The sum of the weights.
    pub weight: f64,
    /// The unit of the weights, if they are no plain counts.
    pub weight_unit: Option<CompactString>,
    /// The total charge in coulombs, if it is known.
    pub charge: Option<f64>,
    /// For a position and its momentum, the normalised rms emittance, in the position's unit.
    pub emittance: Option<(f64, Option<CompactString>)>,
    /// Each assumption and correction, in words.
    pub notes: Vec<String>,
}

/// One axis of a [`Histogram`].
#[derive(Clone, Debug, PartialEq)]
pub struct HistogramAxis {
    /// The quantity.
    pub name: String,
    /// Its unit, if it has one that is known.
    pub unit: Option<CompactString>,
    /// One more than there are bins.
    pub edges: Vec<f64>,
    /// The weighted mean, unless nothing was counted.
    pub mean: Option<f64>,
    /// The weighted rms distance from the mean.
    pub rms: Option<f64>,
}

impl Histogram {
    /// Counts the particles: in two passes if a range must be found first.
    pub fn of(
        species: &Species<'_>,
        request: &HistogramRequest,
        progress: &Progress,
    ) -> Result<Self> {
        let cells =
            request.axes.iter().fold(1u64, |cells, axis| cells.saturating_mul(axis.bins as u64));
        if !(1..=limits::BINS).contains(&cells) || !(1..=2).contains(&request.axes.len()) {
            return Err(Error::Request(format!(
                "a histogram has one or two axes, and 1 to {} bins in all",
                limits::BINS
            )));
        }
        let plan = Plan::new(species, request)?;
        let particles = Particles::open(species, plan.formulas(), request.sample)?;
        let bins = plan.bins(request, &particles, progress)?;
        let (counts, totals) = plan.count(&bins, &particles, progress)?;

        let beam = (totals.beam.weight != 0.0).then_some(totals.beam);
        let axis = |(number, (bins, axis)): (usize, (Bins, &AxisRequest))| HistogramAxis {
            name: axis.quantity.clone(),
            unit: plan.axes[number].unit.clone(),
            edges: bins.edges,
            mean: beam.map(|beam| beam.mean[number]),
            rms: beam.map(|beam| beam.rms(number)),
        };
        let emittance = plan.pair.as_ref().zip(beam).map(|((position, momentum), beam)| {
            let area = if let Momentum::OtherAxis(factor) = momentum {
                beam.emittance() * factor
            } else {
                totals.pair.emittance()
            };
            (area, plan.axes[*position].unit.clone())
        });
        let weight = totals.beam.weight;
        Ok(Self {
            axes: bins.into_iter().zip(&request.axes).enumerate().map(axis).collect(),
            counts,
            particles: totals.particles,
            read: (particles.len(), species.len()),
            weight,
            charge: match (&plan.charge, plan.weight.unit.as_deref()) {
                (charge, Some("C")) => Some(
                    weight
                        .abs()
                        .copysign(charge.as_ref().and_then(Formula::constant).unwrap_or(weight)),
                ),
                (Some(charge), None) if !plan.weight.code_units => {
                    Some(charge.constant().map_or(totals.charge, |charge| charge * weight))
                }
                _ => None,
            },
            weight_unit: plan.weight.unit.clone(),
            emittance,
            notes: species.notes(),
        })
    }
}
