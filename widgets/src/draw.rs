//! Plots in the terminal.

mod ascii;
mod chart;
mod frame;
mod heatmap;
mod legend;
mod outline;
mod pen;
mod view;

pub use ascii::to_ascii;
pub use view::PlotView;
