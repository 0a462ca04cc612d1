//! Keeping the threads that compute down to [`Budget::threads`](super::Budget::threads), while
//! many more wait on the file system.

use std::cell::Cell;

use super::budget::{Ledger, ledger};
use super::memory;

thread_local!(static COMPUTING: Cell<bool> = const { Cell::new(false) });

/// Waits for one of the allowed cores, and runs `work` on it.
///
/// `work` takes no lock that another thread holds while it reads. It may read, though that keeps
/// the core idle.
pub fn compute<T>(work: impl FnOnce() -> T) -> T {
    let ledger = ledger();
    if COMPUTING.get() || ledger.lanes() <= ledger.budget.threads {
        return work();
    }
    let _permit = CorePermit::take(ledger);
    work()
}

/// Whether this thread has a core, so that it must wait for no thread that needs one.
pub(crate) fn is_computing() -> bool {
    COMPUTING.get()
}

struct CorePermit {
    ledger: &'static Ledger,
    was_awaited: bool,
}

impl CorePermit {
    fn take(ledger: &'static Ledger) -> Self {
        let mut used = ledger.cores.used.lock();
        ledger.cores.freed.wait_while(&mut used, |used| *used >= ledger.budget.threads);
        *used += 1;
        COMPUTING.set(true);
        Self { ledger, was_awaited: memory::set_awaited(true) }
    }
}

impl Drop for CorePermit {
    fn drop(&mut self) {
        COMPUTING.set(false);
        memory::set_awaited(self.was_awaited);
        *self.ledger.cores.used.lock() -= 1;
        self.ledger.cores.freed.notify_one();
    }
}
