//! An iteration that several plots are made of.

use std::sync::{Arc, OnceLock};

use series::{Cache, Iteration, PossiblyUnwritten, Result, Scope};
use store::Progress;

use crate::text;

/// Of decoded chunks, so that a zoom does not decode them again.
const KEPT_BYTES: u64 = 32 << 20;

/// An iteration that remembers where its arrays lie, and what has been worked out of them.
pub struct Reader {
    pub iteration: Iteration,
    cache: Arc<Cache>,
    possibly_unwritten: OnceLock<Option<PossiblyUnwritten>>,
}

impl Reader {
    pub fn new(iteration: Iteration) -> Self {
        Self {
            iteration,
            cache: Arc::new(Cache::keeping_decoded(KEPT_BYTES)),
            possibly_unwritten: OnceLock::new(),
        }
    }

    /// One for a single plot, which keeps no decoded chunks.
    pub(super) fn for_one_plot(iteration: Iteration) -> Self {
        Self { cache: Arc::default(), ..Self::new(iteration) }
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope::new(&self.iteration).cache(&self.cache)
    }

    /// Its number and time: `iteration 100, t = 1.5 ps`.
    pub fn moment(&self) -> String {
        let number = self.iteration.number.map(|number| format!("iteration {number}"));
        let time =
            self.iteration.time.map(|time| format!("{} = {}", time.symbol, text::time(time)));
        text::join(number.into_iter().chain(time), ", ")
    }

    /// Finding that out reads other meshes, whose faults are not those of this plot.
    pub(super) fn possibly_unwritten(
        &self,
        progress: &Progress,
    ) -> Result<Option<&PossiblyUnwritten>> {
        if let Some(known) = self.possibly_unwritten.get() {
            return Ok(known.as_ref());
        }
        let found = self.iteration.possibly_unwritten(progress).unwrap_or_default();
        progress.check()?;
        Ok(self.possibly_unwritten.get_or_init(|| found).as_ref())
    }
}
