//! Finding iterations by their time, which only their files tell. Bisection opens few of those.

use std::ops::Range;

use super::container::Detail;
use super::literal::parse_value;
use super::series::Series;
use crate::{Error, Result};

/// Times that differ by no more than this share are the same: many codes store them as `float32`.
const ROUNDING: f64 = 2e-7;

/// A time in `s`, or a path length in `m`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Moment {
    value: f64,
    unit: &'static str,
}

impl Moment {
    /// Reads `1.2ps` or `4.2m` in any letter case, since no run lasts megaseconds.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let unit = ["s", "m"].into_iter().find(|unit| text.ends_with(unit))?;
        Some(Self { value: parse_value(&text, Some(unit)).ok()?, unit })
    }

    /// Reads the ends of a range. One may be empty, or go without a unit and take the other's.
    pub(super) fn parse_range(low: &str, high: &str) -> Option<(Self, Self)> {
        let (written, Self { unit, .. }) =
            [high, low].into_iter().find_map(|end| Some((end, Self::parse(end)?)))?;
        let suffix = &written[written.trim_end_matches(char::is_alphabetic).len()..];
        let end = |text: &str, open| match text {
            "" => Some(Self { value: open, unit }),
            _ => Self::parse(text)
                .or_else(|| Self::parse(&format!("{}{suffix}", text.parse::<f64>().ok()?)))
                .filter(|end| end.unit == unit),
        };
        end(low, f64::MIN).zip(end(high, f64::MAX))
    }
}

/// The times of a series, which rise with its iterations.
#[derive(Clone, Copy)]
pub(super) struct Timeline<'a> {
    series: &'a Series,
}

impl<'a> Timeline<'a> {
    pub(super) fn new(series: &'a Series) -> Self {
        Self { series }
    }

    /// The position of the iteration that is nearest in time. Beyond the ends, that is no further
    /// than half of the last step.
    pub(super) fn nearest(&self, Moment { value, unit }: Moment) -> Result<usize> {
        let (after, all) = (self.count_below(value, unit)?, self.series.entries().len());
        let earlier = |end: usize| self.first_readable((0..end).rev(), unit);
        let later = |start: usize| self.first_readable(start..all, unit);
        let ((position, time), neighbour) = match (earlier(after)?, later(after)?) {
            (Some(a), Some(b)) => return Ok(if value - a.1 <= b.1 - value { a.0 } else { b.0 }),
            (Some(last), None) => (last, earlier(last.0)?),
            (None, Some(first)) => (first, later(first.0 + 1)?),
            (None, None) => return Err(self.none_there(unit)),
        };
        // A lone iteration answers to its time as a listing rounds it.
        let reach = neighbour.map_or(time * 1e-2, |(_, other)| (time - other) / 2.0).abs();
        if (value - time).abs() <= reach.max(time.abs() * ROUNDING) {
            Ok(position)
        } else {
            Err(self.none_there(unit))
        }
    }

    /// The positions from one time to another, both included.
    pub(super) fn between(&self, from: Moment, to: Moment) -> Result<Range<usize>> {
        let start = self.count_below(from.value - from.value.abs() * ROUNDING, from.unit)?;
        let end = self.count_below((to.value + to.value.abs() * ROUNDING).next_up(), to.unit)?;
        if start < end { Ok(start..end) } else { Err(self.none_there(from.unit)) }
    }

    /// How many iterations there are up to the last one that is known to lie before `time`.
    fn count_below(&self, time: f64, unit: &str) -> Result<usize> {
        let (mut low, mut high) = (0, self.series.entries().len());
        while low < high {
            let middle = low.midpoint(high);
            match self.first_readable(middle..high, unit)? {
                Some((position, own)) if own < time => low = position + 1,
                _ => high = middle,
            }
        }
        Ok(low)
    }

    /// The first of some positions whose time can be read, and that time.
    fn first_readable(
        &self,
        mut positions: impl Iterator<Item = usize>,
        unit: &str,
    ) -> Result<Option<(usize, f64)>> {
        let time = |at| Some((at, self.series.iteration(at, Detail::OUTLINE).ok()?.time?));
        match positions.find_map(time) {
            Some((_, time)) if time.unit != Some(unit) => Err(Error::Absent(format!(
                "the iterations of this series are timed in {}, not in {unit}",
                time.unit.unwrap_or("code units")
            ))),
            found => Ok(found.map(|(position, time)| (position, time.value))),
        }
    }

    fn none_there(&self, unit: &str) -> Error {
        let all = 0..self.series.entries().len();
        let ends = (self.first_readable(all.clone(), unit), self.first_readable(all.rev(), unit));
        Error::Absent(match ends {
            (Ok(Some((_, first))), Ok(Some((_, last)))) => {
                format!("no iteration lies there; they run from {first:.4e} to {last:.4e} {unit}")
            }
            _ => "no iteration of this series has a time that can be read".into(),
        })
    }
}
