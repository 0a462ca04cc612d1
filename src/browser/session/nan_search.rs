//! Looking for the earliest NaN at or below a path.

use series::{Error, Item, Iteration, Result, Role, Scope, Series, Stats, Sweep};
use store::{Dataset, Format, Progress, Region, Selection, Shape};

use crate::browser::loader::{Job, Same, Throttle};
use crate::browser::report::{Row, Target, Tone};
use crate::text;

#[derive(Clone, PartialEq)]
pub struct FindNan {
    pub series: Same<Series>,
    /// Empty for everything.
    pub path: String,
    pub is_expression: bool,
}

#[derive(Clone, Default)]
pub struct Search {
    path: String,
    /// The iterations that have been searched.
    pub searched: usize,
    /// The iterations and items that could not be.
    unreadable: u64,
    pub found: Option<Found>,
}

#[derive(Clone)]
pub struct Found {
    pub target: Target,
    /// Whether the array is one of azimuthal modes.
    pub has_modes: bool,
    is_null: bool,
}

impl Job for FindNan {
    type Output = Search;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Search)) -> Result<Search> {
        let (mut search, throttle) =
            (Search { path: self.path.clone(), ..Search::default() }, Throttle::new());
        let look = |iteration| self.look_in(&iteration, progress);
        let outcome =
            Sweep::all(&self.series).with_outside().run(progress, look, |which, outcome| {
                let (found, unreadable) = outcome.unwrap_or((None, 1));
                search.searched += usize::from(which.position.is_some());
                (search.found, search.unreadable) = (found, search.unreadable + unreadable);
                throttle.when_due(|| publish(search.clone()));
                // Later iterations no longer matter.
                if search.found.is_some() { Err(Error::Cancelled) } else { Ok(()) }
            });
        if search.found.is_some() { Ok(search) } else { outcome.map(|()| search) }
    }
}

impl FindNan {
    /// What it finds, and how many items before that cannot be read.
    fn look_in(&self, iteration: &Iteration, progress: &Progress) -> Result<(Option<Found>, u64)> {
        if self.is_expression {
            return self.look_at_expression(iteration, progress).map(|found| (found, 0));
        }
        let top = iteration.items.iter().find(|item| item.path == self.path);
        let items = match top {
            _ if self.path.is_empty() => &iteration.items[..],
            Some(top) => &iteration.items[top.id..=top.id + iteration.below(top).len()],
            None => &[],
        };
        let mut unreadable = 0;
        for item in items {
            match first_nan(iteration, item, progress) {
                Ok(None) => unreadable += u64::from(matches!(item.role, Role::Broken(_))),
                Ok(found) => return Ok((found, unreadable)),
                Err(_) => unreadable += progress.check().map(|()| 1)?,
            }
        }
        Ok((None, unreadable))
    }

    fn look_at_expression(
        &self,
        iteration: &Iteration,
        progress: &Progress,
    ) -> Result<Option<Found>> {
        let scope = Scope::new(iteration);
        let quantity = match scope.bind(&self.path) {
            Err(error) if error.is_absent() => return Ok(None),
            outcome => outcome?,
        };
        Ok(Stats::of_quantity(&scope, &quantity, progress)?.first_nan.map(|index| {
            let target =
                Target { number: iteration.number, index: Some(index), ..Target::path(&self.path) };
            Found { target, has_modes: false, is_null: false }
        }))
    }
}

fn first_nan(iteration: &Iteration, item: &Item, progress: &Progress) -> Result<Option<Found>> {
    let holds_floats = |own: &&series::Component| own.dtype.is_float() || own.dtype.is_complex();
    let Some(component) = item.component.as_ref().filter(holds_floats) else { return Ok(None) };
    let is_local = component.shape.is_none();
    let datasets = if is_local { iteration.blocks(item)? } else { vec![iteration.dataset(item)?] };
    for (number, dataset) in datasets.iter().enumerate() {
        let stats = Stats::of(dataset, &Selection::all(dataset.shape()), progress)?;
        let is_null =
            stats.first_nan.is_none() && iteration.format == Format::Json && stats.unwritten > 0;
        let index = if is_null { first_null(dataset, progress)? } else { stats.first_nan };
        if index.is_some() {
            let (path, block) = (Some(item.path.clone()), is_local.then_some(number));
            let has_modes = component.grid.as_ref().is_some_and(|grid| grid.modes.is_some());
            let target = Target { number: iteration.number, path, block, index };
            return Ok(Some(Found { target, has_modes, is_null }));
        }
    }
    Ok(None)
}

/// JSON has no NaN: openPMD-api writes `null` for it, as for a cell that was never written.
fn first_null(dataset: &Dataset, progress: &Progress) -> Result<Option<Shape>> {
    let slab = dataset.read(&Selection::all(dataset.shape()), progress)?;
    let position = slab.written().and_then(|written| written.iter().position(|written| !written));
    Ok(position.map(|position| Region::whole(dataset.shape()).index_at(position as u64)))
}

impl Search {
    pub fn verdict(&self) -> Row {
        let scope = if self.path.is_empty() { "the series" } else { &self.path };
        let parts = text::counted(self.unreadable, "part");
        let Some(Found { target, is_null, .. }) = &self.found else {
            return match self.unreadable {
                0 => Row::new(&format!("no NaN in {scope}"), Tone::Heading),
                _ => Row::new(
                    &format!("{parts} could not be read; the rest of {scope} has no NaN"),
                    Tone::Warning,
                ),
            };
        };
        let place = [
            target.number.map(|number| format!("iteration {number}")),
            target.path.clone(),
            target.block.map(|block| format!("block {block}")),
        ];
        let mut words = format!(
            "first {}: {} at {}",
            if *is_null { "null (NaN, Inf or unwritten)" } else { "NaN" },
            text::join(place.into_iter().flatten(), ", "),
            text::index(target.index.as_deref().unwrap_or_default()),
        );
        words.extend(
            (self.unreadable > 0).then(|| format!("; {parts} before it could not be read")),
        );
        Row::new(&words, Tone::Warning)
    }
}
