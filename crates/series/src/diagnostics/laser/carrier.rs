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

/// A spectrum or an intensity is empty where it stays below this share of its peak.
const VALLEY: f64 = 0.02;
/// The main peak ends where the spectrum falls below this share of its height.
const FOOT: f64 = 0.05;
/// The filter's response has died down after this many wavelengths.
const MARGIN: f64 = 6.0;
/// A pulse ends where its intensity falls below this share of the peak.
const PULSE_FOOT: f64 = 1e-3;
/// Pulses with less than this share of the strongest one's energy go unmentioned.
const WEAK_PULSE: f64 = 0.05;

/// The pulse that is measured, among those along the beam.
pub(super) struct MainPulse {
    /// In radians per cell.
    pub(super) wave_number: f64,
    pub(super) cells: Range<usize>,
    /// The intensity of the filtered sums, added up over those cells.
    pub(super) coherent: f64,
    /// Whether there are others worth telling of.
    pub(super) has_others: bool,
}

/// The wave number of the main peak if there is one, and whether a broad valley lies before it.
fn main_peak(sums: &[Line]) -> Option<(f64, bool)> {
    let (cells, power) = (sums.first()?.len(), power_spectrum(sums));
    // Fewer than two periods in the box are no wave.
    let summits = (4 * power.len() / cells..power.len() - 1)
        .filter(|&at| power[at] > power[at - 1] && power[at] >= power[at + 1]);
    // What is left of a wake has long waves, so the weight of a peak grows with its wave number.
    let weight = |at: usize| at as f64 * power[at];
    let summit = summits.max_by(|&a, &b| weight(a).total_cmp(&weight(b)))?;
    let total = |bins: Range<usize>| power[bins].iter().sum::<f64>();
    let valley = |tenth: usize| {
        let bins = summit * tenth / 10..(summit * (tenth + 2)).div_ceil(10);
        total(bins.clone()) < VALLEY * power[summit] * bins.len() as f64
    };
    let dominates =
        2.0 * total(summit / 2..power.len().min(2 * summit)) > total(summit / 2..power.len());
    let is_low = |at: &usize| power[*at] < FOOT * power[summit];
    let peak = (summit / 4..summit).rev().find(is_low).unwrap_or(summit / 4)
        ..(summit..power.len()).find(is_low).unwrap_or(power.len());
    let centroid = peak.clone().map(weight).sum::<f64>() / total(peak);
    dominates.then(|| (PI * centroid / power.len() as f64, (1..6).any(valley)))
}

/// From 0 to π per cell, at least four times finer than the box resolves.
fn power_spectrum(sums: &[Line]) -> Vec<f64> {
    let length = (4 * sums[0].len()).next_power_of_two();
    let (fft, mut power) = (FftPlanner::new().plan_fft_forward(length), vec![0.0; length / 2]);
    for sum in sums {
        let level = quantile(sum.iter().map(|value| value.re).collect(), 0.5);
        let mut line: Line = sum.iter().map(|value| value - level).collect();
        line.resize(length, Complex64::ZERO);
        fft.process(&mut line);
        power.iter_mut().zip(&line).for_each(|(power, value)| *power += value.norm_sqr());
    }
    power
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let rank = (values.len() as f64 * share) as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

fn mean(values: &[Complex64]) -> Complex64 {
    values.iter().sum::<Complex64>() / values.len() as f64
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
    /// The cells in a wavelength.
    period: usize,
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
            positive * ramp(0.25, 0.55, ratio) * ramp(2.0, 1.6, ratio)
        };
        let mut planner = FftPlanner::new();
        Self {
            forward: planner.plan_fft_forward(padded),
            inverse: planner.plan_fft_inverse(padded),
            period: ((TAU / wave_number).round() as usize).min(length),
            gain: (0..padded).map(gain).collect(),
        }
    }

    pub(super) fn apply(&self, line: &mut Line, scratch: &mut Line) {
        let length = line.len();
        let needed =
            self.forward.get_inplace_scratch_len().max(self.inverse.get_inplace_scratch_len());
        scratch.resize(needed, Complex64::ZERO);
        // A step from the slow part of the field to the padding would ring.
        let (first, last) = (mean(&line[..self.period]), mean(&line[length - self.period..]));
        let added = self.gain.len() - length;
        line.extend((0..added).map(|step| last + (first - last) * (step as f64 / added as f64)));
        self.forward.process_with_scratch(line, scratch);
        line.iter_mut().zip(&self.gain).for_each(|(value, gain)| *value *= gain);
        self.inverse.process_with_scratch(line, scratch);
        line.truncate(length);
    }
}

/// The foremost of the strong pulses. An antenna sends one just as strong backwards.
pub(super) fn main_pulse(mut sums: Vec<Line>) -> Option<MainPulse> {
    let ((wave_number, has_valley), length) = (main_peak(&sums)?, sums[0].len());
    let (filter, mut intensity) = (BandPass::new(length, wave_number), vec![0.0; length]);
    for sum in &mut sums {
        filter.apply(sum, &mut Line::new());
        intensity.iter_mut().zip(sum).for_each(|(total, value)| *total += value.norm_sqr());
    }
    let highest = intensity.iter().copied().fold(0.0, f64::max);
    // Noise has peaks too, but it fills both the spectrum below them and the box.
    if !has_valley && quantile(intensity.clone(), 0.25) > VALLEY * highest {
        return None;
    }
    let (mut pulses, mut start) = (Vec::new(), 0);
    for run in intensity.split(|&own| own < PULSE_FOOT * highest) {
        pulses.push((start..start + run.len(), run.iter().sum::<f64>()));
        start += run.len() + 1;
    }
    let strongest = pulses.iter().map(|(_, energy)| *energy).fold(0.0, f64::max);
    pulses.retain(|(_, energy)| *energy > WEAK_PULSE * strongest);
    let has_others = pulses.len() > 1;
    let (cells, coherent) = pulses.into_iter().rfind(|(_, energy)| 2.0 * energy >= strongest)?;
    Some(MainPulse { wave_number, cells, coherent, has_others })
}
