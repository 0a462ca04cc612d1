//! A series as it was at the last look, and the polling that renews it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use series::{Detail, Error, Iteration, Result, Series, Watched, Watcher};
use tokio::sync::watch;
use tokio::task::{JoinHandle, spawn_blocking};

use crate::browser::loader::WAKE_UP;
use crate::view::Reader;

/// The pause between two looks at the folder, and how many times longer it is than a slow look.
const POLL: Duration = Duration::from_secs(1);
const POLITENESS: u32 = 30;
/// How often a pause is interrupted to see whether a file has been found replaced.
const SHORTEST_POLL: Duration = Duration::from_millis(250);

/// What has been read of an iteration holds for as long as its revision stays the same.
pub struct Snapshot {
    pub series: Arc<Series>,
    /// Why its files could not be looked at the last time.
    pub trouble: Option<Error>,
    /// What a single file holds outside of its iterations, which is read only once.
    pub outside: OnceLock<Option<Arc<Reader>>>,
    /// The number of changes so far.
    changes: u64,
    /// By iteration, the change that last touched it.
    revisions: HashMap<u64, u64>,
}

impl Snapshot {
    pub fn new(series: Arc<Series>) -> Self {
        let (outside, revisions) = Default::default();
        Self { series, trouble: None, outside, changes: 0, revisions }
    }

    /// That of an iteration, or of what lies outside of all.
    pub fn revision(&self, number: Option<u64>) -> u64 {
        number.map_or(self.changes, |number| self.revisions.get(&number).copied().unwrap_or(0))
    }

    pub fn numbers(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.series.entries().iter().map(|entry| entry.number)
    }

    pub fn position(&self, number: u64) -> Option<usize> {
        self.series.entries().binary_search_by_key(&number, |entry| entry.number).ok()
    }

    pub fn open(&self, number: u64, detail: Detail) -> Result<Iteration> {
        let deleted = || Error::Absent(format!("iteration {number} has been deleted"));
        self.series.iteration(self.position(number).ok_or_else(deleted)?, detail)
    }

    /// The iteration so many steps from `number`, or the end that comes first.
    pub fn step(&self, number: u64, steps: isize) -> Option<u64> {
        let entries = self.series.entries();
        let position = entries.partition_point(|entry| entry.number < number);
        Some(entries.get(position.saturating_add_signed(steps)).or(entries.last())?.number)
    }

    fn successor(&self, watcher: &mut Watcher, watched: &Watched) -> Option<Self> {
        let (series, touched, trouble) = match watcher.poll(&self.series, watched) {
            Ok(Some(change)) => (change.series.into(), change.iterations, None),
            Ok(None) if self.trouble.is_none() => return None,
            Err(error) if self.trouble.as_ref() == Some(&error) => return None,
            unchanged => (self.series.clone(), Vec::new(), unchanged.err()),
        };
        let (changes, mut revisions) = (self.changes + 1, self.revisions.clone());
        revisions.extend(touched.into_iter().map(|number| (number, changes)));
        Some(Self { trouble, changes, revisions, ..Self::new(series) })
    }
}

/// Polls a series, since Lustre tells no other node of a change.
pub struct Poller {
    latest: watch::Receiver<Arc<Snapshot>>,
    watched: watch::Sender<Watched>,
    task: JoinHandle<()>,
}

impl Poller {
    pub fn start(first: Arc<Snapshot>) -> Self {
        let mut watcher = Watcher::new(&first.series);
        let (sender, latest) = watch::channel(first);
        let (watched, mut heard) = watch::channel(Watched::default());
        let task = tokio::spawn(async move {
            // The first look has young files read again, which is best done before much has been read.
            let mut pause = SHORTEST_POLL;
            loop {
                tokio::time::sleep(SHORTEST_POLL).await;
                let urgent = heard.wait_for(|watched| watched.replaced);
                drop(tokio::time::timeout(pause - SHORTEST_POLL, urgent).await);
                let (last, watched) = (sender.borrow().clone(), heard.borrow().clone());
                let start = Instant::now();
                let look = move || (last.successor(&mut watcher, &watched), watcher);
                let Ok((next, returned)) = spawn_blocking(look).await else { return };
                watcher = returned;
                pause = (start.elapsed() * POLITENESS).clamp(POLL, POLL * POLITENESS);
                if let Some(next) = next {
                    sender.send_replace(next.into());
                    WAKE_UP.notify_one();
                }
            }
        });
        Self { latest, watched, task }
    }

    pub fn watch(&self, watched: Watched) {
        self.watched.send_replace(watched);
    }

    /// The series as it is now, if it has changed since the last call.
    pub fn news(&mut self) -> Option<Arc<Snapshot>> {
        let latest = self.latest.borrow_and_update();
        latest.has_changed().then(|| latest.clone())
    }
}

impl Drop for Poller {
    fn drop(&mut self) {
        self.task.abort();
    }
}
