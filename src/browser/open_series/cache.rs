//! What a view of the whole series has read of each iteration, so that a running job, a larger
//! budget or a return to the view costs only what is new.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use series::{IterationRef, Result, Sweep};
use store::Progress;

use super::snapshot::Snapshot;
use crate::browser::loader::Throttle;

/// By the number of the iteration, its revision and what was read.
type Entries<T> = HashMap<Option<u64>, (u64, Result<Arc<T>>)>;

pub struct Cache<T>(Mutex<Entries<T>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Send + Sync> Cache<T> {
    /// Reads what is missing, outdated or has failed, and calls `publish` now and then. `read` may
    /// leave an iteration out.
    pub fn fill(
        &self,
        snapshot: &Snapshot,
        sweep: &Sweep<'_>,
        progress: &Progress,
        read: impl Fn(IterationRef<'_>) -> Result<Option<T>> + Sync,
        publish: impl Fn(),
    ) -> Result<()> {
        let is_missing =
            |which: &IterationRef<'_>| !matches!(self.get(snapshot, which.number()), Some(Ok(_)));
        let missing: Vec<_> = sweep.iterations().iter().copied().filter(is_missing).collect();
        if missing.len() < sweep.iterations().len() {
            publish();
        }
        let throttle = Throttle::new();
        series::sweep(
            &missing,
            progress,
            |&which| read(which),
            |which, outcome| {
                if let Some(outcome) = outcome.transpose() {
                    let number = which.number();
                    self.entries()
                        .insert(number, (snapshot.revision(number), outcome.map(Arc::new)));
                }
                throttle.when_due(&publish);
                Ok(())
            },
        )
    }

    /// What is known of an iteration as it is now.
    pub fn get(&self, snapshot: &Snapshot, number: Option<u64>) -> Option<Result<Arc<T>>> {
        let entries = self.entries();
        let (revision, outcome) = entries.get(&number)?;
        (*revision == snapshot.revision(number)).then(|| outcome.clone())
    }

    fn entries(&self) -> MutexGuard<'_, Entries<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
