//! What was decoded of the last few steps.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::Result;

type Slot<T> = Arc<OnceLock<Result<Arc<T>>>>;

/// A cache that costs nothing to make, since a series may open one for each of its files.
pub struct Recent<T> {
    capacity: usize,
    /// The most recently used first.
    slots: Mutex<VecDeque<(usize, Slot<T>)>>,
}

impl<T> Recent<T> {
    /// Keeps at most that many values.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, slots: Mutex::default() }
    }

    /// Threads that want the same step wait for the one that decodes it.
    pub fn get(&self, step: usize, decode: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let (slot, _evicted) = {
            let mut slots = self.slots.lock();
            let known =
                slots.iter().position(|(own, _)| *own == step).and_then(|at| slots.remove(at));
            let slot = known.map(|(_, slot)| slot).unwrap_or_default();
            slots.push_front((step, Arc::clone(&slot)));
            (slot, (slots.len() > self.capacity).then(|| slots.pop_back()))
        };
        slot.get_or_init(|| decode().map(Arc::new)).clone()
    }

    pub(crate) fn forget(&self, step: usize) {
        self.slots.lock().retain(|(own, _)| *own != step);
    }
}
