//! What a plot shows, apart from where it is drawn: the terminal and picture files share this.

mod axis;
mod chart;
mod heatmap;
mod look;
mod sample;
mod ticks;

pub use axis::{Axis, Label, Scale};
pub use chart::{Chart, Curve};
pub use heatmap::{Heatmap, Shade, Shader};
pub use look::{Limits, Look};
pub use sample::{Grid, Sample, State};
pub use ticks::{Tick, Ticks};

/// Data with its axes.
#[derive(Clone, Debug)]
pub enum Plot {
    /// Values over two axes, as colours.
    Heatmap(Heatmap),
    /// Values over one axis, as curves or bars.
    Chart(Chart),
}

impl Plot {
    /// The range of the values, leaving out the share `clip` of a heatmap's at each end.
    pub fn limits(&self, clip: f64) -> Limits {
        match self {
            Self::Heatmap(heatmap) => heatmap.limits(clip),
            Self::Chart(chart) => chart.limits(),
        }
    }

    /// What the values are.
    pub fn value(&self) -> &Label {
        match self {
            Self::Heatmap(heatmap) => &heatmap.value,
            Self::Chart(chart) => &chart.value,
        }
    }
}
