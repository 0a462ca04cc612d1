//! What to show, whichever iteration it is of.

use series::{Detail, Iteration, Result, Series};

use super::field::FieldPlot;
use super::histogram::HistogramPlot;
use super::reader::Reader;
use super::scene::{ReadBudget, Scene};

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Field(FieldPlot),
    Histogram(HistogramPlot),
}

impl Subject {
    /// The path or expression of the field, or the species.
    pub fn path(&self) -> &str {
        match self {
            Self::Field(field) => &field.expression,
            Self::Histogram(histogram) => &histogram.species,
        }
    }

    pub fn scene(&self, reader: &Reader, budget: ReadBudget<'_>) -> Result<Scene> {
        self.scene_less(reader, None, budget)
    }

    /// The scene of its values in one run less those in another, if there is one.
    pub fn scene_less(
        &self,
        reader: &Reader,
        other: Option<&Reader>,
        budget: ReadBudget<'_>,
    ) -> Result<Scene> {
        let mut scene = match self {
            Self::Field(field) => field.scene(reader, other, budget),
            Self::Histogram(histogram) => histogram.scene(reader, other, budget),
        }?;
        if other.is_some() {
            scene.title = format!("difference of {}", scene.title);
        }
        Ok(scene)
    }
}

impl Reader {
    /// The iteration at `position`, unless only what lies outside of all has `path`.
    pub fn holding(series: &Series, position: Option<usize>, path: &str) -> Result<Self> {
        crate::arguments::holder(series, position, path, Detail::PHYSICS).map(Self::for_one_plot)
    }

    /// The iteration of another run that has the same number.
    pub fn counterpart(iteration: &Iteration, other: &Series, path: &str) -> Result<Self> {
        let position = match (iteration.number, other.entries()) {
            (None, _) => None,
            (_, [_]) => Some(0),
            (Some(number), entries) => {
                let found = entries.binary_search_by_key(&number, |entry| entry.number);
                let absent = |_| format!("{} has no iteration {number}", other.pattern().display());
                Some(found.map_err(absent).map_err(series::Error::Absent)?)
            }
        };
        // It is read in the windows of the first run, which need not follow its own chunks.
        Self::holding(other, position, path).map(|reader| Self::new(reader.iteration))
    }
}
