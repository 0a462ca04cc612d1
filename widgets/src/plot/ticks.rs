//! Round values along an axis, and the prefix that keeps their labels short.

use super::axis::{Axis, LINEAR_SHARE, Scale};
use crate::escape;
use crate::number::{number, prefixed, rounded, thousands};

const DIGITS: [f64; 9] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0];

/// A labelled place on an axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    /// From 0 at the axis' start to 1 at its end.
    pub fraction: f64,
    /// The value, in the unit of the title.
    pub text: String,
}

/// The lettering of an axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Ticks {
    /// The name with the ticks' unit and any unusual scale: `z (µm)`, `rho (C/m³, log)`.
    pub title: String,
    /// In ascending order of value.
    pub marks: Vec<Tick>,
    /// The fractions at which a logarithmic axis has ticks without a label.
    pub minor: Vec<f64>,
}

impl Axis {
    /// Round values, about `most` of them or fewer.
    pub fn ticks(&self, most: usize) -> Ticks {
        let (low, high) = (self.start.min(self.end), self.start.max(self.end));
        let most = most.max(2);
        let (power, unit) = self.tick_unit();
        let values = match self.scale {
            _ if !(self.start.is_finite() && self.end.is_finite()) => Vec::new(),
            Scale::Log if high / low >= 4.0 => logarithmic(low, high, most),
            Scale::Symlog => {
                let side = decades(self.reach() * LINEAR_SHARE * 3.0, self.reach(), most / 2);
                let below = side.iter().rev().map(|value| -value);
                below.chain([0.0]).chain(side.iter().copied()).collect()
            }
            _ => multiples(low, high, most, self.counts),
        };
        let slack = (high / 2.0 - low / 2.0) * 1e-9;
        let marks = values
            .into_iter()
            .filter(|value| (low - slack..=high + slack).contains(value))
            .map(|value| Tick {
                fraction: self.fraction(value),
                text: match self.scale {
                    _ if self.counts => format!("{:.0}", value + 0.0),
                    Scale::Linear => number(value / 10f64.powi(power), 13),
                    _ => match value / 10f64.powi(power) {
                        large if large.abs() >= 1e4 * (1.0 - 1e-9) => {
                            format!("{:e}", rounded(large, 4))
                        }
                        value => number(value, 4),
                    },
                },
            })
            .collect();
        let scale = if self.scale == Scale::Linear { "" } else { self.scale.name() };
        let details: Vec<_> = [unit.trim(), scale].into_iter().filter(|s| !s.is_empty()).collect();
        let title = match details.join(", ").as_str() {
            "" => self.label.name.clone(),
            details => format!("{} ({details})", self.label.name),
        };
        let minor = match self.scale {
            Scale::Log if high / low <= 1e9 => within_decades(low, high, &DIGITS),
            _ => Vec::new(),
        };
        let minor = minor.into_iter().map(|value| self.fraction(value)).collect();
        Ticks { title: escape(title.trim_start()).into(), marks, minor }
    }

    /// The power of ten that is taken out of the labels, and the unit which says so.
    fn tick_unit(&self) -> (i32, String) {
        let unit = &self.label.unit;
        if self.counts || self.scale != Scale::Linear {
            let power = if self.counts { 0 } else { thousands(self.reach() / 10.0) };
            return prefixed(unit, power).map_or((0, unit.clone()), |unit| (power, unit));
        }
        let power = thousands(self.reach() / 2.0).max(-306);
        match prefixed(unit, power) {
            Some(unit) if !(1.0..2.0).contains(&self.reach()) => (power, unit),
            _ if (0.01..1e5).contains(&self.reach()) || power == 0 => (0, unit.clone()),
            _ => (power, format!("1e{power} {unit}")),
        }
    }
}

/// Multiples of 1, 2 or 5 times a power of ten that cover `low` to `high`.
fn multiples(low: f64, high: f64, most: usize, whole: bool) -> Vec<f64> {
    let least = (high / most as f64 - low / most as f64).max(if whole { 1.0 } else { 0.0 });
    if !least.is_normal() {
        return vec![low];
    }
    let decade = 10f64.powf(least.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * decade);
    let step = steps.into_iter().find(|&step| step >= least);
    let step = step.unwrap_or(10.0 * decade);
    let first = (low / step).floor();
    let mut values: Vec<_> = (0..most + 2).map(|n| (first + n as f64) * step).collect();
    values.dedup();
    values
}

/// The most round values from `low` to `high` that are still few enough.
fn logarithmic(low: f64, high: f64, most: usize) -> Vec<f64> {
    let finer = [&[1.0, 2.0, 5.0][..], &[1.0, 3.0]].into_iter().filter(|_| high / low < 1e4);
    let mut finer = finer.map(|digits| within_decades(low, high, digits));
    finer.find(|values| values.len() <= most).unwrap_or_else(|| decades(low, high, most))
}

/// Each of `digits` times each power of ten, from `low` to `high`.
fn within_decades(low: f64, high: f64, digits: &[f64]) -> Vec<f64> {
    let powers = decades(low / 10.0, high, usize::MAX).into_iter();
    let values = powers.flat_map(|power| digits.iter().map(move |digit| digit * power));
    values.filter(|value| (low..=high).contains(value)).collect()
}

/// Powers of ten from `high` down to `low`, in ascending order.
fn decades(low: f64, high: f64, most: usize) -> Vec<f64> {
    let first = low.max(f64::MIN_POSITIVE).log10().ceil() as i32;
    let last = high.clamp(f64::MIN_POSITIVE, f64::MAX).log10().floor() as i32;
    let stride = (first.abs_diff(last) as usize + 1).div_ceil(most.max(1));
    let powers = (first..=last).rev().step_by(stride);
    let mut values: Vec<_> = powers.map(|power| 10f64.powi(power)).collect();
    values.reverse();
    values
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Label;

    fn lettering(unit: &str, start: f64, end: f64, scale: Scale) -> String {
        let axis = Axis::new(Label::new("q", unit), start, end);
        let ticks = Axis { scale, ..axis }.ticks(5);
        let texts: Vec<_> = ticks.marks.iter().map(|tick| &*tick.text).collect();
        format!("{}: {}", ticks.title, texts.join(" "))
    }

    #[test]
    fn ticks_are_round_and_short() {
        use Scale::*;
        let cases = [
            ("m", 4e-4, 4.32e-4, Linear, "q (µm): 400 410 420 430"),
            ("V/m", -1.3e12, 1.3e12, Linear, "q (GV/m): -1000 0 1000"),
            ("m", 1.0, 0.0, Linear, "q (m): 0 0.2 0.4 0.6 0.8 1"),
            ("1/m³", 0.0, 7e24, Linear, "q (1e24 1/m³): 0 2 4 6"),
            ("", 0.5, 2e6, Log, "q (log): 1 100 1e4 1e6"),
            ("C", 0.8, 25.0, Log, "q (C, log): 1 2 5 10 20"),
            ("C/MeV", 5e-14, 2e-9, Log, "q (pC/MeV, log): 0.1 1 10 100 1000"),
            ("T", -20.0, 20.0, Symlog, "q (T, symlog): -10 -0.1 0 0.1 10"),
            ("m", f64::NAN, 1.0, Linear, "q (m): "),
        ];
        for (unit, start, end, scale, expected) in cases {
            assert_eq!(lettering(unit, start, end, scale), expected);
        }
    }

    proptest! {
        #[test]
        fn any_axis_has_few_ticks_and_all_on_it(
            ends in [prop::num::f64::ANY, prop::num::f64::ANY],
            scale in prop::sample::select(&Scale::ALL[..]),
            most in 0..20usize,
        ) {
            let axis = Axis { scale, ..Axis::new(Label::new("q", "m"), ends[0], ends[1]) };
            let marks = axis.ticks(most).marks;
            prop_assert!(marks.len() <= most + 4);
            prop_assert!(marks.iter().all(|tick| (0.0..=1.0).contains(&tick.fraction)));
        }
    }
}
