//! Weighted histograms of particles in one or two quantities, with cuts.

mod bins;
mod count;
mod density;
mod request;

use compact_str::CompactString;
use store::Progress;

use self::bins::Bins;
use self::count::{Counter, Totals};
pub use self::density::Density;
use self::density::Measured;
pub use self::request::{AxisRequest, Extremes, HistogramAxis, HistogramRequest, wider};
use crate::{Result, Scope};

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
    /// The total charge, if it is known.
    pub charge: Option<f64>,
    /// Its unit: C, or in a run of fewer than three dimensions C/m or C/m².
    pub charge_unit: Option<CompactString>,
    /// For a position and its momentum, the normalised rms emittance, in the position's unit.
    pub emittance: Option<(f64, Option<CompactString>)>,
    /// The position whose emittance that is: x, y or z.
    pub plane: Option<&'static str>,
    /// Each assumption and correction, in words.
    pub notes: Vec<String>,
    totals: Totals,
    measured: Option<Measured>,
}

impl HistogramRequest {
    /// The extremes of a species' particles, as far as they widen those `so_far`.
    pub fn extremes(
        &self,
        species: &Scope<'_>,
        so_far: Extremes,
        progress: &Progress,
    ) -> Result<Extremes> {
        Counter::new(species, self)?.extremes(so_far, progress)
    }
}

impl Histogram {
    /// Counts the particles of a scope's species: in two passes if a range must be found first.
    pub fn of(
        species: &Scope<'_>,
        request: &HistogramRequest,
        progress: &Progress,
    ) -> Result<Self> {
        let none = [None; 2];
        let extremes =
            if request.is_open() { request.extremes(species, none, progress)? } else { none };
        Self::within(species, request, extremes, progress)
    }

    /// Like [`Histogram::of`], with the extremes given, so that several can share their bins.
    pub fn within(
        species: &Scope<'_>,
        request: &HistogramRequest,
        extremes: Extremes,
        progress: &Progress,
    ) -> Result<Self> {
        let counter = Counter::new(species, request)?;
        let units: Vec<_> = counter.axes().iter().map(|axis| axis.unit()).collect();
        let bins = (request.axes.iter().zip(&units).zip(extremes))
            .map(|((axis, unit), extremes)| axis.bins(unit.as_deref(), extremes))
            .collect::<Result<Vec<_>>>()?;
        let counted = counter.count(&bins, progress)?;
        let axis = |((bins, axis), unit): ((Bins, &AxisRequest), _)| HistogramAxis {
            name: axis.quantity.clone(),
            unit,
            edges: bins.edges,
            mean: None,
            rms: None,
        };
        let mut histogram = Self {
            axes: bins.into_iter().zip(&request.axes).zip(units).map(axis).collect(),
            counts: counted.weights,
            particles: 0,
            read: (counted.read, species.particle_count()),
            weight: 0.0,
            weight_unit: counter.weight().unit(),
            charge: None,
            charge_unit: counter.charge_unit(),
            emittance: None,
            plane: counter.plane(),
            notes: species.notes(),
            totals: counted.totals,
            measured: counted.measured.filter(|_| !request.counts_only),
        };
        histogram.summarise();
        Ok(histogram)
    }

    /// Adds the particles of another with the same bins.
    pub fn add(&mut self, other: Self) {
        self.counts.iter_mut().zip(other.counts).for_each(|(own, more)| *own += more);
        self.measured = self.measured.take().zip(other.measured).map(|(own, more)| own.and(more));
        self.read = (self.read.0 + other.read.0, self.read.1 + other.read.1);
        self.totals = self.totals.merge(other.totals);
        let new: Vec<_> =
            other.notes.into_iter().filter(|note| !self.notes.contains(note)).collect();
        self.notes.extend(new);
        self.summarise();
    }

    /// The charge or the current in each bin, over the bin's size, if they have a known charge.
    pub fn density(&self) -> Option<Density> {
        // Of neutral particles it would show nothing.
        let measured =
            self.measured.as_ref().filter(|_| self.charge != Some(0.0) || self.particles == 0)?;
        Some(measured.density(&self.axes))
    }

    fn summarise(&mut self) {
        let Totals { particles, beam, pair, charge } = self.totals;
        (self.particles, self.weight, self.charge) = (particles, beam.weight, charge);
        for (number, axis) in self.axes.iter_mut().enumerate().filter(|_| beam.weight != 0.0) {
            (axis.mean, axis.rms) = (Some(beam.mean[number]), Some(beam.rms(number)));
        }
        let position = self.axes.iter().find(|axis| self.plane == count::position(&axis.name));
        self.emittance = position
            .filter(|_| self.plane.is_some() && pair.weight != 0.0)
            .map(|axis| (pair.emittance(), axis.unit.clone()));
    }
}
