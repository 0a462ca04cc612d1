//! A plot with its words, and what it may cost to make one.

use store::{Progress, Region};
use widgets::Plot;

/// A plot, and what has to be said beside it.
#[derive(Clone, Debug)]
pub struct Scene {
    pub title: String,
    /// Where it was cut, or which particles it counts.
    pub place: String,
    pub plot: Plot,
    /// Its extremes and the like, most important first.
    pub facts: Vec<String>,
    /// What was assumed or corrected on the way.
    pub notes: Vec<String>,
    /// For each finer level of a mesh, the box of the coarsest cells around it.
    pub patches: Vec<Region>,
    /// The share of the data that it was made from.
    pub share: f64,
}

/// How finely to look, and at what cost.
#[derive(Clone, Copy)]
pub struct ReadBudget<'a> {
    /// The most samples across and up.
    pub size: [usize; 2],
    /// About how many bytes may be read of each array.
    pub budget: u64,
    pub progress: &'a Progress,
    /// Is given unfinished scenes.
    pub publish: Option<&'a dyn Fn(Scene)>,
}

impl<'a> ReadBudget<'a> {
    /// More than most terminals show in half blocks.
    pub const CELLS: [usize; 2] = [320, 160];
    /// About as many as a terminal with graphics has pixels.
    pub const PIXELS: [usize; 2] = [1024, 640];

    /// Reads all of the data.
    pub fn whole(size: [usize; 2], progress: &'a Progress) -> Self {
        Self { size, budget: u64::MAX, progress, publish: None }
    }

    /// The same, for a part of a scene that is not worth showing alone.
    pub(super) fn quiet(self) -> Self {
        Self { publish: None, ..self }
    }
}
