//! The viewer's choices, and the axis of values that follows from them.

use super::{Axis, Label, Sample, Scale};
use crate::Colormap;

/// A logarithmic axis ends this far below its top, where rounding noise would take over.
const LOG_DEPTH: f64 = 1e-6;

/// The range of some values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    /// The least magnitude other than zero, where a logarithmic axis starts.
    pub faintest: f64,
}

impl Limits {
    /// The range of no values.
    pub const NONE: Self =
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY, faintest: f64::INFINITY };

    /// The range from `min` to `max`.
    pub fn between(min: f64, max: f64) -> Self {
        let magnitudes = [min.abs(), max.abs()].into_iter();
        let faintest = magnitudes.filter(|&magnitude| magnitude > 0.0);
        Self { min, max, faintest: faintest.fold(f64::INFINITY, f64::min) }
    }

    /// The range that holds both.
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            faintest: self.faintest.min(other.faintest),
        }
    }

    pub(super) fn of(samples: impl Iterator<Item = Sample>) -> Self {
        let spans = samples.filter_map(Sample::span);
        spans.fold(Self::NONE, |all, (min, max)| all.union(Self::between(min, max)))
    }

    /// Whether both signs matter. Ripples across zero are not worth half of a colour map.
    pub(super) fn signed(self) -> bool {
        self.max.min(-self.min) > 0.1 * self.max.max(-self.min)
    }

    /// An axis of some length that holds the range.
    pub(super) fn axis(self, label: &Label, scale: Scale) -> Axis {
        let Self { min, max, faintest } = self;
        let reach = min.abs().max(max.abs());
        let mut label = label.clone();
        if scale == Scale::Log && min < 0.0 {
            label.name = format!("|{}|", label.name);
        }
        let (start, end) = match scale {
            Scale::Log if !reach.is_normal() => (0.1, 1.0),
            Scale::Log if faintest >= reach => (reach / 10.0, reach),
            Scale::Log => (faintest.max(reach * LOG_DEPTH), reach),
            _ if min < max => (min, max),
            _ if reach.is_normal() => (min.min(0.0), max.max(0.0)),
            _ => (0.0, 1.0),
        };
        Axis { scale, ..Axis::new(label, start, end) }
    }
}

impl Axis {
    /// Whether `values` reach below its start, and above its end. A logarithmic axis always ends
    /// short of zero, so that does not count.
    pub(super) fn overshoot(&self, values: Limits) -> [bool; 2] {
        match self.scale {
            Scale::Log => [false, values.max.max(-values.min) > self.end],
            _ => [values.min < self.start, values.max > self.end],
        }
    }
}

/// How values are turned into colours or heights. What it leaves open, the plot chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    /// The spread of values.
    pub scale: Option<Scale>,
    /// The share of a heatmap's values at each end that may saturate, such as 0.01. Without one,
    /// only a spike does.
    pub clip: Option<f64>,
    /// A range to use whatever the values are.
    pub lock: Option<Limits>,
    /// A colour map in place of the theme's.
    pub colormap: Option<Colormap>,
}
