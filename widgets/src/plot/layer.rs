//! A second quantity over a heatmap, in one colour that is the more opaque the larger it is.

use super::{Grid, Sample, Scale};
use crate::Rgb;

/// They stand out from greys, and from each other with every kind of colour vision.
const INKS: [Rgb; 4] = [[255, 96, 16], [0, 176, 255], [255, 224, 0], [0, 224, 144]];
/// Fainter than this, a layer would only soil the colours beneath.
const FAINTEST: f64 = 0.06;
/// The opacity of a single particle.
const PARTICLE: f64 = 0.45;

#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub name: String,
    pub ink: Rgb,
    /// Over the same axes as the heatmap.
    pub(super) grid: Grid,
    peak: f64,
    scale: Scale,
}

impl Layer {
    pub(super) fn new(number: usize, name: String, grid: Grid, scale: Scale) -> Self {
        let peak =
            grid.samples().iter().filter_map(|sample| sample.magnitude()).fold(0.0, f64::max);
        Self { name, ink: INKS[number % INKS.len()], grid, peak, scale }
    }

    /// How much of what lies beneath a sample hides, if it shows at all.
    pub(super) fn opacity(&self, sample: Sample) -> Option<f64> {
        let share = sample.magnitude()? / self.peak;
        match self.scale {
            Scale::Linear => (share > FAINTEST).then(|| (share - FAINTEST) / (1.0 - FAINTEST)),
            _ => (share > 0.0).then(|| PARTICLE + (1.0 - PARTICLE) * share.sqrt()),
        }
    }
}
