//! The peak and the moments of a laser's intensity.

use std::f64::consts::PI;
use std::ops::Range;

use store::{Progress, Span};

use super::carrier::{self, BandPass, MainPulse};
use super::lines::{Line, Lines, Point};
use crate::Result;
use crate::reduce::PairMoments;

/// A laser is at least this coherent along each transverse axis. A Gaussian has 1 at its focus,
/// and this much where it is 14 times as wide.
const LEAST_COHERENCE: f64 = 0.07;

/// What is measured of the squared modulus of an envelope.
#[derive(Clone, Default)]
pub(super) struct Pulse {
    /// Its largest value.
    pub(super) peak: f64,
    /// Over the two transverse coordinates. The weight is its sum times the cells' area.
    pub(super) across: PairMoments,
    /// Over the indices along the beam, as both quantities.
    pub(super) along: PairMoments,
    /// Its sum over the transverse plane, for each of its cells along the beam.
    profile: Vec<f64>,
    /// Whether the fields hold other pulses too.
    pub(super) has_others: bool,
}

/// What a look at a mesh finds.
pub(super) enum Search<T> {
    Found(T),
    NotFinite,
    Nothing,
}

impl<T> Search<T> {
    pub(super) fn map<U>(self, map: impl FnOnce(T) -> U) -> Search<U> {
        match self {
            Self::Found(found) => Search::Found(map(found)),
            Self::NotFinite => Search::NotFinite,
            Self::Nothing => Search::Nothing,
        }
    }
}

impl Pulse {
    /// Of a mesh that is an envelope already.
    pub(super) fn of_envelope(lines: &Lines, progress: &Progress) -> Result<Search<Self>> {
        let pulse = Self::measure(lines, 0..lines.len(), 0..lines.len(), |_, _| (), progress)?;
        Ok(match pulse.along.weight {
            0.0 => Search::Nothing,
            weight if weight.is_finite() => Search::Found(pulse),
            _ => Search::NotFinite,
        })
    }

    /// Looks for a laser in resolved fields, and gives its wave number in radians per cell too.
    pub(super) fn search(lines: &Lines, progress: &Progress) -> Result<Search<(Self, f64)>> {
        let sums = transverse_sums(lines, progress)?;
        if !sums.iter().flatten().all(|value| value.is_finite()) {
            return Ok(Search::NotFinite);
        }
        let Some(MainPulse { wave_number, cells, coherent, has_others }) =
            carrier::main_pulse(sums)
        else {
            return Ok(Search::Nothing);
        };
        let margin = carrier::margin(wave_number);
        let read = cells.start.saturating_sub(margin)..(cells.end + margin).min(lines.len());
        let band = BandPass::new(read.len(), wave_number);
        let filter = |line: &mut Line, scratch: &mut Line| band.apply(line, scratch);
        let pulse = Self { has_others, ..Self::measure(lines, read, cells, filter, progress)? };
        // For a Gaussian at its focus, |∫E|² is ∫|E|² times √(8π) σ for each transverse axis.
        let width = |axis| (8.0 * PI).sqrt() * pulse.across.rms(axis);
        let area: f64 = (0..lines.transverse_axes()).map(width).product();
        let coherence = coherent / (pulse.along.weight * area);
        let least = LEAST_COHERENCE.powi(lines.transverse_axes() as i32);
        Ok(if coherence >= least { Search::Found((pulse, wave_number)) } else { Search::Nothing })
    }

    /// Of some cells along the beam, which lie among those that are `read` and filtered.
    fn measure(
        lines: &Lines,
        read: Range<usize>,
        cells: Range<usize>,
        filter: impl Fn(&mut Line, &mut Line) + Sync,
        progress: &Progress,
    ) -> Result<Self> {
        let visit = |own: &mut Self, Point { place, area }, components: &[Line]| {
            own.profile.resize(cells.len(), 0.0);
            let mut total = 0.0;
            for (sum, at) in own.profile.iter_mut().zip(cells.start - read.start..) {
                let intensity: f64 = components.iter().map(|line| line[at].norm_sqr()).sum();
                own.peak = own.peak.max(intensity);
                *sum += intensity * area;
                total += intensity * area;
            }
            own.across = own.across.merge(PairMoments::of(&[total], &[place[0]], &[place[1]]));
        };
        let mut pulse = Self { profile: vec![0.0; cells.len()], ..Self::default() };
        let stretch = Span::range(read.start as u64..read.end as u64);
        lines.fold(stretch, progress, filter, visit, |part: Self| {
            pulse.peak = pulse.peak.max(part.peak);
            pulse.across = pulse.across.merge(part.across);
            pulse.profile.iter_mut().zip(part.profile).for_each(|(all, own)| *all += own);
        })?;
        let indices: Vec<_> = cells.map(|at| at as f64).collect();
        pulse.along = PairMoments::of(&pulse.profile, &indices, &indices);
        Ok(pulse)
    }

    /// Whether an end of the box cuts off more than its foot.
    pub(super) fn is_cut_off(&self) -> bool {
        let highest = self.profile.iter().copied().fold(0.0, f64::max);
        self.profile.first().into_iter().chain(self.profile.last()).any(|&end| end > 0.02 * highest)
    }
}

/// Each component, integrated over the transverse plane.
fn transverse_sums(lines: &Lines, progress: &Progress) -> Result<Vec<Line>> {
    let add = |sums: &mut Vec<Line>, components: &[Line], weight: f64| {
        sums.resize_with(components.len(), || vec![0.0.into(); lines.len()]);
        for (sum, line) in sums.iter_mut().zip(components) {
            sum.iter_mut().zip(line).for_each(|(sum, value)| *sum += value * weight);
        }
    };
    let mut sums = Vec::new();
    lines.fold(
        Span::range(0..lines.len() as u64),
        progress,
        |_, _| (),
        |own: &mut Vec<Line>, point, components| add(own, components, point.area),
        |part| add(&mut sums, &part, 1.0),
    )?;
    Ok(sums)
}
