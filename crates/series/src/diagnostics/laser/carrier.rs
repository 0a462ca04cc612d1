//! Finding a laser in resolved fields, and filtering out all else.
//!
//! A wake and a beam's own field point along the radius, so they cancel in a sum over the
//! transverse plane, while a laser adds up. That sum says at which wave number, and where along the
//! beam, the laser is.

use std::f64::consts::{PI, TAU};
use std::ops::Range;
use std::sync::Arc;

use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

use super::lines::Line;

/// A laser's peak stands this far above the median of the spectrum; that of noise about 10 times.
const CONTRAST: f64 = 30.0;
/// The main peak ends where the spectrum falls below this share of its height.
const FOOT: f64 = 0.05;
/// The filter's response has died down after this many wavelengths.
const MARGIN: f64 = 6.0;
/// A pulse ends where its intensity falls below this share of the peak.
const PULSE_FOOT: f64 = 1e-3;
/// Pulses with less than this share of the strongest one's energy go unmentioned.
const WEAK_PULSE: f64 = 0.05;

/// The wave number of the main peak, in radians per cell, if the sums have one like a laser's.
pub(super) fn wave_number(sums: &[Line]) -> Option<f64> {
    let length = (4 * sums.first()?.len()).next_power_of_two();
    let (fft, mut power) = (FftPlanner::new().plan_fft_forward(length), vec![0.0; length / 2]);
    for sum in sums {
        let mut line = sum.clone();
        line.resize(length, Complex64::ZERO);
        fft.process(&mut line);
        power.iter_mut().zip(&line).for_each(|(power, value)| *power += value.norm_sqr());
    }
    let mut sorted = power.clone();
    let median = *sorted.select_nth_unstable_by(power.len() / 2, f64::total_cmp).1;
    // What is left of a beam's field peaks at 0, so the weight of a peak grows with its wave number.
    let is_summit = |&at: &usize| power[at] > power[at - 1] && power[at] >= power[at + 1];
    let weight = |at: &usize| *at as f64 * power[*at];
    let summit =
        (1..power.len() - 1).filter(is_summit).max_by(|a, b| weight(a).total_cmp(&weight(b)))?;
    let is_low = |at: &usize| power[*at] < FOOT * power[summit];
    let peak = (0..summit).rev().find(is_low)?..(summit..power.len()).find(is_low)?;
    let total = |bins: Range<usize>| power[bins].iter().sum::<f64>();
    let band = summit / 2..(2 * summit).min(power.len());
    let stands_out = power[summit] > CONTRAST * median
        && 2.0 * total(band.clone()) > total(band.start..power.len());
    let centroid = peak.clone().map(|at| weight(&at)).sum::<f64>() / total(peak);
    let wave_number = TAU * centroid / length as f64;
    // Fewer periods in the box than that are no wave.
    (stands_out && wave_number * sums[0].len() as f64 >= 2.0 * TAU).then_some(wave_number)
}

/// The cells around a stretch that its filtered values depend on.
pub(super) fn margin(wave_number: f64) -> usize {
    (MARGIN * TAU / wave_number).ceil() as usize
}

/// The analytic signal of the part of a line that oscillates at about one wave number.
pub(super) struct BandPass {
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
    gain: Vec<f64>,
}

impl BandPass {
    /// For lines of `length` cells. They are padded, so that one end does not leak into the other.
    pub(super) fn new(length: usize, wave_number: f64) -> Self {
        let least = length + margin(wave_number);
        let fast = [4, 5, 6, 7].map(|factor| factor * least.div_ceil(factor).next_power_of_two());
        let padded = fast.into_iter().min().unwrap_or(least);
        let ramp = |from: f64, to: f64, at: f64| {
            (PI / 2.0 * ((at - from) / (to - from)).clamp(0.0, 1.0)).sin().powi(2)
        };
        let gain = |bin: usize| {
            let ratio = TAU * bin as f64 / padded as f64 / wave_number;
            let positive = if 2 * bin < padded { 2.0 / padded as f64 } else { 0.0 };
            positive * ramp(0.25, 0.55, ratio) * ramp(2.4, 1.7, ratio)
        };
        let mut planner = FftPlanner::new();
        Self {
            forward: planner.plan_fft_forward(padded),
            inverse: planner.plan_fft_inverse(padded),
            gain: (0..padded).map(gain).collect(),
        }
    }

    pub(super) fn apply(&self, line: &mut Line, scratch: &mut Line) {
        let length = line.len();
        let needed =
            self.forward.get_inplace_scratch_len().max(self.inverse.get_inplace_scratch_len());
        scratch.resize(needed, Complex64::ZERO);
        line.resize(self.gain.len(), Complex64::ZERO);
        self.forward.process_with_scratch(line, scratch);
        line.iter_mut().zip(&self.gain).for_each(|(value, gain)| *value *= gain);
        self.inverse.process_with_scratch(line, scratch);
        line.truncate(length);
    }
}

/// The pulse that is measured, among those along the beam.
pub(super) struct MainPulse {
    pub(super) cells: Range<usize>,
    /// The intensity of the filtered sums, added up over those cells.
    pub(super) coherent: f64,
    /// Whether there are others worth telling of.
    pub(super) has_others: bool,
}

/// The foremost of the strong pulses. An antenna sends one just as strong backwards.
pub(super) fn main_pulse(mut sums: Vec<Line>, wave_number: f64) -> Option<MainPulse> {
    let length = sums.first()?.len();
    let (filter, mut intensity) = (BandPass::new(length, wave_number), vec![0.0; length]);
    for sum in &mut sums {
        filter.apply(sum, &mut Line::new());
        intensity.iter_mut().zip(sum).for_each(|(total, value)| *total += value.norm_sqr());
    }
    let foot = PULSE_FOOT * intensity.iter().copied().fold(0.0, f64::max);
    let (mut pulses, mut start) = (Vec::new(), 0);
    for run in intensity.split(|&own| own < foot) {
        pulses.push((start..start + run.len(), run.iter().sum::<f64>()));
        start += run.len() + 1;
    }
    let strongest = pulses.iter().map(|(_, energy)| *energy).fold(0.0, f64::max);
    pulses.retain(|(_, energy)| *energy > WEAK_PULSE * strongest);
    let has_others = pulses.len() > 1;
    let (cells, coherent) = pulses.into_iter().rfind(|(_, energy)| 2.0 * energy >= strongest)?;
    Some(MainPulse { cells, coherent, has_others })
}
