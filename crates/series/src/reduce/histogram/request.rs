//! What a histogram is to count, and the axes that come of it.

use compact_str::CompactString;

use super::bins::Bins;
use crate::{Error, Filter, Result, parse_range};

/// What to count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct HistogramRequest {
    /// One or two.
    pub axes: Vec<AxisRequest>,
    /// What a particle must pass to be counted.
    pub filter: Filter,
    /// An expression that multiplies each particle's weight.
    pub weight: Option<String>,
    /// Whether no [`Density`](super::Density) is wanted, for which a current takes the momenta too.
    pub counts_only: bool,
    /// Reads only about this many macroparticles, from all over the arrays.
    pub sample: Option<u64>,
}

/// One axis of a [`HistogramRequest`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AxisRequest {
    /// An expression over the particles.
    pub quantity: String,
    /// How many bins.
    pub bins: usize,
    /// The ends as typed, such as `1.5um`. One that is missing is the extreme of the particles.
    pub range: [Option<String>; 2],
}

/// One axis of a [`Histogram`](super::Histogram).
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

/// The lowest and the highest value along each axis, if there is any.
pub type Extremes = [Option<(f64, f64)>; 2];

/// The extremes of both together.
pub fn wider(a: Extremes, b: Extremes) -> Extremes {
    [0, 1]
        .map(|axis| a[axis].into_iter().chain(b[axis]).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))))
}

impl HistogramRequest {
    /// Whether an end of an axis is left to the particles.
    pub fn is_open(&self) -> bool {
        self.axes.iter().flat_map(|axis| &axis.range).any(Option::is_none)
    }
}

impl AxisRequest {
    pub(super) fn bins(&self, unit: Option<&str>, extremes: Option<(f64, f64)>) -> Result<Bins> {
        let wrong =
            |reason: String| Error::Request(format!("the range of {}: {reason}", self.quantity));
        let typed = self.range.each_ref().map(|end| end.as_deref().unwrap_or_default()).join(":");
        let (min, max) = extremes.unwrap_or((0.0, 1.0));
        // Particles that all share a value still need a bin around it.
        let margin = |value: f64| if value == 0.0 { 0.5 } else { value.abs() / 2.0 };
        let (low, high) =
            match parse_range(&typed, unit).map_err(|error| wrong(error.to_string()))? {
                [Some(low), Some(high)] => (low, high),
                [Some(low), None] => (low, if max > low { max } else { low + margin(low) }),
                [None, Some(high)] => (if min < high { min } else { high - margin(high) }, high),
                [None, None] if min < max => (min, max),
                [None, None] => (min - margin(min), max + margin(max)),
            };
        if !(low < high && low.is_finite() && high.is_finite()) {
            return Err(wrong(format!(
                "it must rise from one finite value to another, not from {low:e} to {high:e}"
            )));
        }
        Ok(Bins::new(low, high, self.bins))
    }
}
