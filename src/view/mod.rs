//! Reductions as plots. The browser, `plot` and `hist` all show the [`Scene`] of a [`Subject`].

mod cut;
mod export;
mod field;
mod histogram;
mod inline;
mod picture;
pub mod recipe;
mod trend;
mod waterfall;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use series::{Detail, HistogramRequest, Item, Iteration, Result, Series};
use store::{Dataset, Progress};
use widgets::Plot;

pub use self::cut::{Cut, Section};
pub use self::export::{Export, run_name};
pub use self::field::{Field, PARTS, Reading};
pub use self::histogram::{plot as histogram_plot, summary as histogram_summary, usual_quantities};
pub use self::inline::print;
pub use self::trend::{Trace, chart as trend_chart, charts as trend_charts};
pub use self::waterfall::Waterfall;
use crate::{arguments, text};

/// Enough for the components of a vector and one more.
const KEPT_DATASETS: usize = 4;

/// What to show, whichever iteration it is of.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// A line or plane of an array, or of the magnitude of a vector.
    Field { path: String, reading: Reading, cut: Cut },
    /// Particles by one or two quantities. `filter` is the request's cuts as they were typed.
    Histogram { species: String, request: HistogramRequest, filter: Vec<String> },
}

/// How finely to look, and at what cost.
#[derive(Clone, Copy)]
pub struct ReadBudget<'a> {
    /// The most samples across and up.
    pub size: [usize; 2],
    /// About how many bytes may be read.
    pub budget: u64,
    pub progress: &'a Progress,
    /// Is given unfinished scenes.
    pub publish: Option<&'a dyn Fn(Scene)>,
}

impl<'a> ReadBudget<'a> {
    /// More than most terminals show in half blocks.
    pub const CELLS: [usize; 2] = [320, 160];
    /// About as many as a picture has pixels.
    pub const PIXELS: [usize; 2] = [1024, 640];

    /// Reads all of the data.
    pub fn whole(size: [usize; 2], progress: &'a Progress) -> Self {
        Self { size, budget: u64::MAX, progress, publish: None }
    }
}

/// A plot, and what has to be said beside it.
#[derive(Clone, Debug)]
pub struct Scene {
    pub title: String,
    /// Where it was cut, or which particles it counts.
    pub place: String,
    pub plot: Plot,
    /// Its extremes and the like, most important first.
    pub facts: Vec<String>,
    /// The share of the data that it was made from.
    pub share: f64,
}

impl Subject {
    pub fn path(&self) -> &str {
        match self {
            Self::Field { path, .. } | Self::Histogram { species: path, .. } => path,
        }
    }

    /// Opens the iteration at `position` for it, or what lies outside of all.
    pub fn reader(&self, series: &Series, position: Option<usize>) -> Result<Reader> {
        let theta = match self {
            Self::Field { reading, .. } => reading.theta,
            Self::Histogram { .. } => None,
        };
        Ok(Reader::new(arguments::holder(series, position, self.path(), Detail::PHYSICS)?, theta))
    }

    pub fn scene(&self, reader: &Reader, effort: ReadBudget<'_>) -> Result<Scene> {
        match self {
            Self::Field { path, reading, cut } => {
                picture::scene(reader, &Field::open(reader, path, *reading)?, cut, effort)
            }
            Self::Histogram { species, request, filter } => {
                histogram::scene(reader, species, request, filter, effort)
            }
        }
    }
}

/// An iteration that remembers where the pieces of its latest arrays lie.
pub struct Reader {
    pub iteration: Iteration,
    /// By path, the newest first.
    datasets: Mutex<Vec<(String, Arc<Dataset>)>>,
}

impl Reader {
    /// With an angle, thetaMode meshes are summed into the plane there.
    pub fn new(iteration: Iteration, theta: Option<f64>) -> Self {
        let mut grids =
            iteration.items.iter().filter_map(|item| item.component.as_ref()?.grid.as_ref());
        let theta = theta.filter(|_| grids.any(|grid| grid.modes.is_some()));
        let iteration = theta.map(|theta| iteration.at_angle(theta)).unwrap_or(iteration);
        Self { iteration, datasets: Mutex::default() }
    }

    pub fn dataset(&self, item: &Item) -> Result<Arc<Dataset>> {
        if let Some((_, known)) = self.kept().iter().find(|(path, _)| *path == item.path) {
            return Ok(known.clone());
        }
        let dataset = Arc::new(self.iteration.dataset(item)?);
        let mut kept = self.kept();
        kept.insert(0, (item.path.clone(), dataset.clone()));
        kept.truncate(KEPT_DATASETS);
        Ok(dataset)
    }

    /// Its number and time: `iteration 100, t = 1.5 ps`.
    pub fn moment(&self) -> String {
        let number = self.iteration.number.map(|number| format!("iteration {number}"));
        let time =
            self.iteration.time.map(|time| format!("{} = {}", time.symbol, text::time(time)));
        text::join(number.into_iter().chain(time), ", ")
    }

    fn kept(&self) -> MutexGuard<'_, Vec<(String, Arc<Dataset>)>> {
        self.datasets.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
