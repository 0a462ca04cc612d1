//! Going through iterations for trouble: those that cannot be opened, and the first NaN.

use std::cell::Cell;
use std::time::{Duration, Instant};

use series::{Detail, Error, Item, Iteration, Result, Series, Stats};
use store::{Progress, Selection, parallel};
use widgets::Mark;

use super::Target;
use crate::browser::loader::{Job, Same};

/// Lets a job publish a few times a second, and no more.
pub struct Pace(Cell<Instant>);

impl Pace {
    const PAUSE: Duration = Duration::from_millis(120);

    pub fn new() -> Self {
        Self(Cell::new(Instant::now()))
    }

    pub fn due(&self) -> bool {
        let due = self.0.get().elapsed() >= Self::PAUSE;
        if due {
            self.0.set(Instant::now());
        }
        due
    }
}

/// The item at `path` and all below it that hold numbers.
pub fn arrays<'a>(iteration: &'a Iteration, path: &str) -> Vec<&'a Item> {
    let top = iteration.items.iter().find(|item| item.path == path).into_iter();
    let items = top.flat_map(|top| [top].into_iter().chain(iteration.below(top)));
    items
        .filter(|item| {
            item.component
                .as_ref()
                .is_some_and(|component| component.dtype.is_numeric() && component.shape.is_some())
        })
        .collect()
}

/// The statistics of a whole array, in SI.
pub fn stats(iteration: &Iteration, item: &Item, progress: &Progress) -> Result<Stats> {
    let dataset = iteration.dataset(item)?;
    Ok(Stats::of(&dataset, &Selection::all(dataset.shape()), progress)?
        .scaled(iteration.component(item)?.scale.factor()))
}

/// In a file of many iterations that is still open, only the last one can be unfinished.
pub fn is_unfinished(series: &Series, position: usize, iteration: &Iteration) -> bool {
    iteration.unfinished && (series.files().len() > 1 || position + 1 == series.entries().len())
}

/// Opens some iterations, one at a time, to see which of them deserve a mark.
#[derive(Clone, PartialEq)]
pub struct Survey {
    pub series: Same<Series>,
    pub positions: Vec<usize>,
}

impl Job for Survey {
    /// By iteration number.
    type Output = Vec<(u64, Option<Mark>)>;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Self::Output)) -> Result<Self::Output> {
        let mut marks = Vec::new();
        for &position in &self.positions {
            progress.check()?;
            let iteration = self.series.iteration(position, Detail::OUTLINE);
            let mark = iteration.map_or(Some(Mark::Unreadable), |iteration| {
                is_unfinished(&self.series, position, &iteration).then_some(Mark::Unfinished)
            });
            marks.push((self.series.entries()[position].number, mark));
            if mark.is_some() || marks.len() == 1 {
                publish(marks.clone());
            }
        }
        Ok(marks)
    }
}

/// Looks for the earliest NaN at or below a path.
#[derive(Clone, PartialEq)]
pub struct FindNan {
    pub series: Same<Series>,
    pub path: String,
}

#[derive(Clone, Default)]
pub struct Hunt {
    /// The iterations that have been searched.
    pub searched: usize,
    /// The iterations and arrays that could not be.
    pub unreadable: u64,
    pub found: Option<Target>,
}

impl Job for FindNan {
    type Output = Hunt;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Hunt)) -> Result<Hunt> {
        let (mut hunt, pace) = (Hunt::default(), Pace::new());
        let outcome = parallel::ordered(
            self.series.entries().len().max(1),
            |position| self.search(position, progress),
            |(found, unreadable)| {
                progress.check()?;
                hunt = Hunt {
                    searched: hunt.searched + 1,
                    unreadable: hunt.unreadable + unreadable,
                    found,
                };
                if hunt.found.is_some() {
                    // Later iterations that are being read no longer matter.
                    progress.cancel();
                } else if pace.due() {
                    publish(hunt.clone());
                }
                progress.check()
            },
        );
        outcome
            .or_else(|error: Error| hunt.found.is_some().then_some(()).ok_or(error))
            .map(|()| hunt)
    }
}

impl FindNan {
    fn search(&self, position: usize, progress: &Progress) -> (Option<Target>, u64) {
        let iteration = match self.series.entries() {
            [] => self.series.outside(Detail::PHYSICS),
            _ => self.series.iteration(position, Detail::PHYSICS),
        };
        let Ok(iteration) = iteration else {
            return (None, 1);
        };
        let mut unreadable = 0;
        for item in arrays(&iteration, &self.path) {
            match stats(&iteration, item, progress) {
                Ok(Stats { first_nan: index @ Some(_), .. }) => {
                    return (
                        Some(Target {
                            number: iteration.number,
                            path: Some(item.path.clone()),
                            index,
                        }),
                        unreadable,
                    );
                }
                Ok(_) => {}
                Err(Error::Cancelled) => break,
                Err(_) => unreadable += 1,
            }
        }
        (None, unreadable)
    }
}
