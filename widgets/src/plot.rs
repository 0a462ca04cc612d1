//! What a plot shows, apart from where it is drawn: the terminal and picture files share this.

mod axis;
mod chart;
mod heatmap;
mod layer;
mod look;
mod outline;
mod sample;
mod shader;
mod ticks;

pub use axis::{Axis, Label, Scale};
pub use chart::{Chart, Curve};
pub use heatmap::Heatmap;
pub use look::{Limits, Look};
pub(crate) use outline::{Segment, frame};
pub use sample::{Grid, Sample, State};
pub use shader::{Shade, Shader};
pub use ticks::{Tick, Ticks};

use crate::Rgb;

/// Data with its axes.
#[derive(Clone, Debug)]
pub enum Plot {
    /// Values over two axes, as colours.
    Heatmap(Heatmap),
    /// Values over one axis, as curves or bars.
    Chart(Chart),
}

impl Plot {
    /// The range of the values that `look` leaves unsaturated, unless it locks another.
    pub fn limits(&self, look: &Look) -> Limits {
        match self {
            Self::Heatmap(heatmap) => heatmap.limits(look),
            Self::Chart(chart) => chart.limits(),
        }
    }

    /// The range of all values.
    pub fn extremes(&self) -> Limits {
        self.limits(&Look { clip: Some(0.0), ..Look::default() })
    }

    /// The scale that `look` asks for, or else the plot's own.
    pub fn scale(&self, look: &Look) -> Scale {
        look.scale.unwrap_or(match self {
            Self::Heatmap(heatmap) => heatmap.scale,
            Self::Chart(chart) => chart.scale,
        })
    }

    /// The axis from left to right.
    pub fn x(&self) -> &Axis {
        match self {
            Self::Heatmap(heatmap) => &heatmap.x,
            Self::Chart(chart) => &chart.x,
        }
    }

    /// What the values are.
    pub fn value(&self) -> &Label {
        match self {
            Self::Heatmap(heatmap) => &heatmap.value,
            Self::Chart(chart) => &chart.value,
        }
    }

    /// The names of its curves or layers, each with its colour.
    pub fn legend(&self) -> Vec<(&str, Rgb)> {
        let entries: Vec<_> = match self {
            Self::Heatmap(heatmap) => {
                heatmap.layers.iter().map(|layer| (layer.name.as_str(), layer.ink)).collect()
            }
            Self::Chart(chart) => {
                chart.curves.iter().map(|curve| curve.name.as_str()).zip(chart.inks()).collect()
            }
        };
        entries.into_iter().filter(|(name, _)| !name.is_empty()).collect()
    }
}

impl Look {
    /// The look that gives all of `plots` one range, on the scale of the last.
    pub fn shared<'a>(&self, plots: impl IntoIterator<Item = &'a Plot>) -> Self {
        let (limits, scale) = plots.into_iter().fold((None, self.scale), |(all, _), plot| {
            (Some(plot.limits(self).union(all.unwrap_or(Limits::NONE))), Some(plot.scale(self)))
        });
        Self { lock: self.lock.or(limits), scale, ..*self }
    }
}
