//! Following and cancelling long work from another thread.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Error, Result};

/// Shared between a piece of work and whoever waits for it.
#[derive(Debug, Default)]
pub struct Progress {
    cancelled: AtomicBool,
    giving_way: AtomicBool,
    done: AtomicU64,
    planned: AtomicU64,
    steps_done: AtomicU64,
    steps_planned: AtomicU64,
}

impl Progress {
    /// Makes the work end with [`Error::Cancelled`] after the pieces in flight.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Makes the work offer its cores between pieces, so that an interface stays quick beside it.
    pub fn give_way(&self) {
        self.giving_way.store(true, Relaxed);
    }

    /// Fails once the work is cancelled.
    pub fn check(&self) -> Result<()> {
        if self.giving_way.load(Relaxed) {
            std::thread::yield_now();
        }
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The decoded bytes that have been read, and those that are planned so far.
    pub fn bytes(&self) -> (u64, u64) {
        let done = self.done.load(Relaxed);
        (done, self.planned.load(Relaxed).max(done))
    }

    /// Announces bytes that are about to be read. Scans do so themselves; a series of
    /// [`Dataset::read`](crate::Dataset::read) calls is announced by the caller.
    pub fn plan(&self, bytes: u64) {
        self.planned.fetch_add(bytes, Relaxed);
    }

    /// The steps that are done, such as iterations, and those that are planned so far.
    pub fn steps(&self) -> (u64, u64) {
        (self.steps_done.load(Relaxed), self.steps_planned.load(Relaxed))
    }

    /// Announces steps that are about to be taken.
    pub fn plan_steps(&self, steps: u64) {
        self.steps_planned.fetch_add(steps, Relaxed);
    }

    /// Counts one step as done.
    pub fn step(&self) {
        self.steps_done.fetch_add(1, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Relaxed);
    }
}
