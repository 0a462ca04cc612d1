//! The peak of a bunch's line charge, over a window that suits the number of its particles.

use store::Progress;

use super::moments::{Moments, Variable};
use super::particles::Particles;
use super::passes::Bins;
use crate::Result;

const BINS: usize = 2048;
/// With its middle half in fewer bins than this, a bunch is counted again without its far tails.
const RESOLVED: usize = 32;
const MOST_PASSES: usize = 3;
/// The window is this many rms lengths, over the cube root of the number of particles. It keeps
/// the rise of the peak by noise and its fall by smoothing of one size.
const WINDOW: f64 = 6.0;
/// The distance between the quartiles of a Gaussian, in rms lengths.
const QUARTILES: f64 = 1.349;

/// The largest charge per unit of `axis`, without its sign.
pub(super) fn peak_density(
    particles: &Particles<'_>,
    axis: Variable,
    mut ends: [f64; 2],
    moments: &Moments,
    progress: &Progress,
) -> Result<f64> {
    if moments.mean(axis).is_nan() {
        return Ok(f64::NAN);
    }
    let mut passes = 0;
    loop {
        let bins = Bins::new(ends, BINS);
        let charges = particles.line_charge(axis, bins, progress)?;
        let running =
            charges.iter().scan(0.0, |sum, charge| Some(*sum + charge).inspect(|new| *sum = *new));
        let running: Vec<f64> = [0.0].into_iter().chain(running).collect();
        let [low, high] =
            [0.25, 0.75].map(|share| running.partition_point(|&sum| sum < share * running[BINS]));
        passes += 1;
        if high - low < RESOLVED && passes < MOST_PASSES && running[BINS] > 0.0 {
            let reach = 4.0 * (high - low + 2) as f64 * bins.width;
            ends = [bins.center(low) - reach, bins.center(high) + reach];
            continue;
        }
        let rms = (high - low) as f64 / QUARTILES;
        let window =
            ((WINDOW * rms / moments.effective_particles().cbrt()).round() as usize).clamp(1, BINS);
        let sums = running.iter().zip(&running[window..]).map(|(before, after)| after - before);
        return Ok(sums.fold(0.0, f64::max) / (window as f64 * bins.width));
    }
}
