//! Folding many cells into a few numbers. Commands, the browser and plots are views of these.

mod histogram;
mod moments;
mod stats;

pub use self::histogram::{AxisRequest, Cut, Histogram, HistogramAxis, HistogramRequest};
pub use self::stats::Stats;
