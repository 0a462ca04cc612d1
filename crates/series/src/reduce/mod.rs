//! Folding many cells into a few numbers. Commands, the browser and plots are views of these.

mod moments;
mod stats;

pub use self::stats::Stats;
