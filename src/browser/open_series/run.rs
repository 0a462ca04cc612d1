//! One run: its iteration on screen, the marks of the others, and the particles that are held.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use series::{Cut, Detail, Iteration, Result, Series, Watched};
use store::Progress;
use widgets::Mark;

use super::hold::Hold;
use super::page::{Page, ReadPage};
use super::snapshot::{Poller, Snapshot};
use crate::browser::loader::{Activity, Job, Same, Slot, Uncompared};

/// How many of the newest iterations are opened unasked, and how many doubtful ones are polled. All
/// of a long series would be a burden on a shared file system.
const PROBED: usize = 64;

pub struct OpenSeries {
    /// Tells it from every other that has been opened.
    pub id: u64,
    /// That of its run.
    pub name: String,
    pub snapshot: Arc<Snapshot>,
    pub page: Slot<ReadPage>,
    /// The particles that are followed through time.
    pub held: Slot<Hold>,
    /// By iteration number.
    pub marks: BTreeMap<u64, Mark>,
    /// The iterations that have failed to open. Others with that mark have something to show.
    failed: BTreeSet<u64>,
    probe: Slot<Probe>,
    /// The newest iterations that are yet to be probed, newest first.
    unprobed: Vec<u64>,
    poller: Poller,
}

impl OpenSeries {
    pub fn new(series: Arc<Series>, name: String) -> Self {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let snapshot = Arc::new(Snapshot::new(series));
        Self {
            id: OPENED.fetch_add(1, Relaxed),
            name,
            held: Slot::default(),
            page: Slot::default(),
            marks: BTreeMap::new(),
            failed: BTreeSet::new(),
            probe: Slot::default(),
            unprobed: snapshot.numbers().rev().take(PROBED).collect(),
            poller: Poller::start(snapshot.clone()),
            snapshot,
        }
    }

    pub fn series(&self) -> &Series {
        &self.snapshot.series
    }

    /// Takes in what a running job has written.
    pub fn catch_up(&mut self) {
        if let Some(new) = self.poller.news() {
            let old = std::mem::replace(&mut self.snapshot, new.clone());
            let changed = |number| old.revision(Some(number)) != new.revision(Some(number));
            self.marks.retain(|&number, _| new.position(number).is_some() && !changed(number));
            self.failed.retain(|number| self.marks.contains_key(number));
            let stale = |&number: &u64| changed(number) || self.unprobed.contains(&number);
            self.unprobed = new.numbers().rev().filter(stale).take(PROBED).collect();
            self.probe.want(None);
            let again = |hold: &Hold| {
                let revision = new.revision(Some(hold.number));
                Hold { snapshot: Uncompared(new.clone()), revision, ..hold.clone() }
            };
            self.held.want(self.held.job().map(again));
        }
        if let Some(Ok(marks)) = self.probe.news() {
            self.unprobed.retain(|number| !marks.contains_key(number));
            marks.iter().for_each(|(&number, &mark)| self.opened(number, mark));
        }
    }

    /// Reads an iteration, and gives the outcome once, when it arrives.
    pub fn open(&mut self, number: Option<u64>) -> Option<Result<Arc<Page>>> {
        self.page.want(Some(self.page_job(number)));
        let outcome = self.page.news()?;
        if let Some(number) = number {
            let iteration = outcome.as_ref().map(|page| &page.main().iteration);
            self.opened(number, mark_of(self.series(), iteration.ok()));
        }
        Some(outcome)
    }

    /// Looks at the iterations that are not on screen. It is called once the first one is there.
    pub fn look_around(&mut self, shown: Vec<u64>, all: bool, activity: Activity) {
        if self.probe.job().is_none() && !self.unprobed.is_empty() && !self.page.is_busy() {
            let (snapshot, numbers) = (Same(self.snapshot.clone()), self.unprobed.clone());
            self.probe.want(Some(Probe { snapshot, numbers }));
        }
        let doubtful = self.marks.iter().rev().filter(|&(_, &mark)| mark != Mark::NotFinite);
        let doubtful = doubtful.take(PROBED).map(|(&number, _)| number).collect();
        let (is_idle, replaced) = (activity == Activity::Idle, activity == Activity::FileReplaced);
        self.poller.watch(Watched { shown, doubtful, all, is_idle, replaced });
    }

    pub fn prefetch(&mut self, number: u64) {
        self.page.prefetch(Some(self.page_job(Some(number))));
    }

    /// Holds the particles that pass some cuts in the iteration that is open.
    pub fn hold(&mut self, species: &str, cuts: &[Cut]) {
        self.held.want(self.page.job().and_then(|page| {
            let (snapshot, revision) = (page.snapshot.clone(), page.revision);
            Some(Hold {
                snapshot,
                number: page.number?,
                revision,
                species: species.into(),
                cuts: cuts.into(),
            })
        }));
    }

    /// The newest iteration that is not known to be unreadable.
    pub fn newest_readable(&self) -> Option<u64> {
        let mut newest = self.snapshot.numbers().rev().take(PROBED);
        newest.find(|number| !self.failed.contains(number))
    }

    pub fn is_probed(&self, number: u64) -> bool {
        !self.unprobed.contains(&number)
    }

    /// Takes note of an attempt to open an iteration. That it opens says nothing against a NaN in it.
    fn opened(&mut self, number: u64, mark: Option<Mark>) {
        match mark {
            Some(Mark::Unreadable) => self.failed.insert(number),
            _ => self.failed.remove(&number),
        };
        match (mark, self.marks.get(&number)) {
            (Some(mark), _) => drop(self.marks.insert(number, mark)),
            (None, Some(Mark::NotFinite)) => {}
            (None, _) => drop(self.marks.remove(&number)),
        }
    }

    fn page_job(&self, number: Option<u64>) -> ReadPage {
        let revision = self.snapshot.revision(number);
        ReadPage { snapshot: Uncompared(self.snapshot.clone()), number, revision }
    }
}

/// The mark of an iteration that has been opened, or has failed to.
fn mark_of(series: &Series, iteration: Option<&Iteration>) -> Option<Mark> {
    let Some(iteration) = iteration else { return Some(Mark::Unreadable) };
    // In a file of many iterations that is still open, only the last one can be unfinished.
    let is_last = iteration.number == series.entries().last().map(|entry| entry.number);
    (iteration.unfinished && (series.files().len() > 1 || is_last)).then_some(Mark::Unfinished)
}

/// Opens some iterations, one at a time, to see which of them deserve a mark.
#[derive(Clone, PartialEq)]
struct Probe {
    snapshot: Same<Snapshot>,
    numbers: Vec<u64>,
}

impl Job for Probe {
    type Output = BTreeMap<u64, Option<Mark>>;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Self::Output)) -> Result<Self::Output> {
        let (series, mut marks) = (&self.snapshot.series, BTreeMap::new());
        for &number in &self.numbers {
            progress.check()?;
            let iteration = self.snapshot.open(number, Detail::OUTLINE).ok();
            let mark = mark_of(series, iteration.as_ref());
            marks.insert(number, mark);
            // Following waits for the first that is readable.
            if mark.is_some() || marks.values().filter(|mark| mark.is_none()).count() == 1 {
                publish(marks.clone());
            }
        }
        Ok(marks)
    }
}
