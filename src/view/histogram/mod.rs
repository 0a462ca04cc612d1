//! Particles by one or two quantities: a spectrum as bars, a phase space as a heatmap.

mod drawing;
mod plot;
mod ranges;

pub use self::plot::{HistogramPlot, Hold, usual_quantities};
pub(super) use self::ranges::steady_ranges;
