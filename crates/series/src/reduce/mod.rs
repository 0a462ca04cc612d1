//! Folding many cells into a few numbers. Commands, the browser and plots are views of these.

mod check;
mod diff;
mod histogram;
mod moments;
mod pair;
mod picture;
mod stats;
mod summed;
mod usage;

pub use self::check::{Finding, Group, Severity, Verdict, check};
pub use self::diff::{Difference, Largest, Mismatch, Side, Tolerance, diff};
pub use self::histogram::{
    AxisRequest, Density, Extremes, Histogram, HistogramAxis, HistogramRequest, wider,
};
pub(crate) use self::pair::PairMoments;
pub use self::picture::{Bin, Picture, PictureRequest};
pub use self::stats::Stats;
pub use self::summed::summed_range;
pub use self::usage::{Size, Usage};
