//! Values over one axis: curves, envelopes of many values, and the bars of a histogram.

use super::sample::sources;
use super::{Axis, Label, Limits, Look, Sample, Scale, State};
use crate::{Colormap, Rgb};

/// Colours of curves that show on black and on white.
const INKS: [Rgb; 7] = [
    [31, 119, 200],
    [232, 112, 16],
    [40, 156, 72],
    [214, 48, 56],
    [152, 104, 208],
    [16, 176, 192],
    [160, 120, 64],
];

/// Values that agree to this share of their size are drawn as one, not as a steep curve.
const ROUNDING: f64 = 1e-7;

/// Samples along an axis.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Its name in the legend, which a single curve does without.
    pub name: String,
    /// Places on the axis, in order, and what is there.
    pub points: Vec<(f64, Sample)>,
}

/// Curves that share their axes.
#[derive(Clone, Debug)]
pub struct Chart {
    /// From left to right.
    pub x: Axis,
    /// What the heights stand for.
    pub value: Label,
    /// In the order of drawing.
    pub curves: Vec<Curve>,
    /// Whether the points are bins of equal width that fill the axis.
    pub bars: bool,
    /// The spread of heights that suits the values, unless a [`Look`] asks for another.
    pub scale: Scale,
}

impl Chart {
    /// Curves on a linear scale.
    pub fn new(x: Axis, value: Label, curves: Vec<Curve>) -> Self {
        Self { x, value, curves, bars: false, scale: Scale::Linear }
    }

    /// One curve through samples that are evenly spread over `x`.
    pub fn even(x: Axis, value: Label, samples: impl ExactSizeIterator<Item = Sample>) -> Self {
        let step = (x.end - x.start) / samples.len() as f64;
        let places = (0u32..).map(|index| x.start + (f64::from(index) + 0.5) * step);
        let curve = Curve { name: String::new(), points: places.zip(samples).collect() };
        Self::new(x, value, vec![curve])
    }

    /// The colour of each curve. Many curves are a scan, so they get a ramp in their order.
    pub fn inks(&self) -> impl Iterator<Item = Rgb> {
        let count = self.curves.len();
        (0..count).map(move |number| match count <= INKS.len() {
            true => INKS[number],
            false => Colormap::Viridis.rgb(0.15 + 0.75 * number as f64 / (count - 1) as f64),
        })
    }

    pub(super) fn limits(&self) -> Limits {
        let points = self.curves.iter().flat_map(|curve| &curve.points);
        Limits::of(points.map(|&(_, sample)| sample))
    }

    /// The axis of heights, with a little room around the values. Bars stand on zero.
    pub fn y(&self, look: &Look) -> Axis {
        let mut limits = look.lock.unwrap_or_else(|| self.limits());
        if look.lock.is_none() && limits.max - limits.min < ROUNDING * limits.max.abs() {
            limits.min = limits.max;
        }
        if self.bars {
            limits = limits.union(Limits::between(0.0, 0.0));
            limits.faintest /= 2.0;
        }
        let mut y = limits.axis(&self.value, look.scale.unwrap_or(self.scale));
        let room = (y.end / 30.0 - y.start / 30.0).min(f64::MAX - y.reach());
        if y.scale == Scale::Linear {
            y.end += room;
            y.start -= if y.start == 0.0 { 0.0 } else { room };
        }
        y
    }

    /// What falls into each of `count` columns, as fractions of `y`. A column between two points
    /// of a curve is empty.
    pub fn columns(&self, curve: &Curve, y: &Axis, count: usize) -> Vec<Sample> {
        self.gather(curve, count).into_iter().map(|sample| heights(sample, y)).collect()
    }

    /// For each of `count` columns, whether the curve leaves `y` there at the bottom and at the top.
    pub fn saturated(&self, curve: &Curve, y: &Axis, count: usize) -> Vec<[bool; 2]> {
        let overshoot = |sample| y.overshoot(Limits::of([sample].into_iter()));
        self.gather(curve, count).into_iter().map(overshoot).collect()
    }

    fn gather(&self, curve: &Curve, count: usize) -> Vec<Sample> {
        let mut columns = vec![Sample::default(); count];
        if self.bars {
            for (index, column) in columns.iter_mut().enumerate() {
                let bins = &curve.points[sources(index, count, curve.points.len())];
                *column = bins.iter().fold(*column, |all, bin| all.merge(bin.1));
            }
        } else if let Some(last) = count.checked_sub(1) {
            for &(place, sample) in &curve.points {
                let column = &mut columns[last.min((self.x.fraction(place) * count as f64) as _)];
                *column = column.merge(sample);
            }
        }
        columns
    }

    /// The strokes that draw `columns` as a curve, each from one (column, fraction) to another:
    /// every column's span, and a link to the one before unless something is lacking between them.
    pub fn strokes(columns: &[Sample]) -> Vec<[(usize, f64); 2]> {
        let mut strokes = Vec::new();
        let mut before: Option<(usize, f64, f64)> = None;
        for (column, sample) in columns.iter().enumerate() {
            let Some((low, high)) = sample.span() else {
                before = before.filter(|_| sample.state == State::Empty);
                continue;
            };
            if let Some((from, below, above)) = before {
                let leave = f64::midpoint(low, high).clamp(below, above);
                strokes.push([(from, leave), (column, leave.clamp(low, high))]);
            }
            strokes.push([(column, low), (column, high)]);
            before = Some((column, low, high));
        }
        strokes
    }
}

fn heights(sample: Sample, y: &Axis) -> Sample {
    let Some((min, max)) = sample.span() else {
        return sample;
    };
    let [a, b] = [min, max].map(|value| y.fraction(value));
    let through_zero = y.scale == Scale::Log && min < 0.0 && max > 0.0;
    Sample { min: if through_zero { 0.0 } else { a.min(b) }, max: a.max(b), state: sample.state }
}
