//! A second run, which keeps to the time of the first.

use std::sync::Arc;

use series::{Detail, Result, Series, Time};
use store::Progress;

use super::page::Page;
use super::run::OpenSeries;
use super::snapshot::Snapshot;
use crate::browser::loader::{Activity, Job, Same, Slot};

pub struct SecondRun {
    pub run: OpenSeries,
    /// Whether it is subtracted from the first, or else shown beside it.
    pub is_subtracted: bool,
    nearest: Slot<FindNearest>,
}

impl SecondRun {
    pub fn new(series: Arc<Series>, name: String) -> Self {
        Self { run: OpenSeries::new(series, name), is_subtracted: false, nearest: Slot::default() }
    }

    /// Opens the iteration that goes with the page of the first run.
    pub fn keep_to(&mut self, first: Option<&Arc<Page>>) {
        self.run.catch_up();
        let before = self.nearest.job().map(|job| job.number);
        self.nearest.want(first.map(|page| {
            let iteration = &page.main().iteration;
            let snapshot = Same(self.run.snapshot.clone());
            FindNearest { snapshot, number: iteration.number, time: iteration.time }
        }));
        match self.nearest.output() {
            Some(number) => drop(self.run.open(**number)),
            // While only its own series has changed, the iteration is likely to stay.
            None if before == self.nearest.job().map(|job| job.number) => self.run.page.receive(),
            None => self.run.page.suspend(),
        }
    }

    pub fn activity(&self) -> Activity {
        self.nearest.activity().max(self.run.page.activity())
    }
}

/// Finds the iteration nearest in time or, where times cannot be compared, in number.
#[derive(Clone, PartialEq)]
struct FindNearest {
    snapshot: Same<Snapshot>,
    number: Option<u64>,
    time: Option<Time>,
}

impl Job for FindNearest {
    type Output = Option<u64>;

    fn run(&self, progress: &Progress, _: &dyn Fn(Option<u64>)) -> Result<Option<u64>> {
        // How much later an iteration is.
        let lead = |number: u64| {
            progress.check().ok()?;
            let (own, wanted) =
                (self.snapshot.open(number, Detail::PHYSICS).ok()?.time?, self.time?);
            (own.unit == wanted.unit).then_some(own.value - wanted.value)
        };
        let (numbers, wanted) =
            (Vec::from_iter(self.snapshot.numbers()), self.number.unwrap_or(u64::MAX));
        let by_number = numbers.iter().copied().min_by_key(|number| number.abs_diff(wanted));
        if by_number.and_then(lead) == Some(0.0) {
            return Ok(by_number);
        }
        // What cannot be read is most likely the newest.
        let later = numbers.partition_point(|&number| lead(number).is_some_and(|lead| lead < 0.0));
        let around = numbers[later.saturating_sub(1)..].iter().take(2);
        let around = around.filter_map(|&number| Some((number, lead(number)?.abs())));
        Ok(around.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(number, _)| number).or(by_number))
    }
}
