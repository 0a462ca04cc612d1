//! Sharing out [`Budget::memory`](super::Budget::memory) among the threads that need large buffers.
//!
//! A thread waits only while it and its callers hold nothing. So whoever holds some can finish.

use std::cell::Cell;
use std::marker::PhantomData;

use super::budget::{Ledger, Reserved, ledger};

/// Every lane may have this much without asking, so that a stalled read holds up no small one.
const SMALL_BYTES: u64 = 2 << 20;
/// Up to here, more threads than cores may hold memory, so that their requests overlap.
const OVERLAP_BYTES: u64 = 64 << 20;

thread_local! {
    static HELD: Cell<u64> = const { Cell::new(0) };
    /// Whether another thread may hold memory while it waits for this one.
    static AWAITED: Cell<bool> = const { Cell::new(false) };
}

/// Gives back all that its thread has reserved since it was made.
#[must_use]
pub(crate) struct MemoryPermit {
    before: u64,
    same_thread: PhantomData<*const ()>,
}

/// Waits until `bytes` fit into the budget.
pub(crate) fn reserve(bytes: u64) -> MemoryPermit {
    let permit = MemoryPermit { before: HELD.get(), same_thread: PhantomData };
    add(bytes);
    permit
}

/// Like [`reserve`], until the thread's latest permit ends.
pub(super) fn add(bytes: u64) {
    if bytes > SMALL_BYTES {
        let (ledger, held) = (ledger(), HELD.get());
        let mut reserved = ledger.memory.used.lock();
        if !is_awaited() {
            ledger
                .memory
                .freed
                .wait_while(&mut reserved, |reserved| !fits(ledger, reserved, bytes));
        }
        HELD.set(held.saturating_add(bytes));
        record(&mut reserved, held, HELD.get());
    }
}

/// Whether this thread must not wait, since it or a caller holds something that others wait for.
pub(super) fn is_awaited() -> bool {
    HELD.get() > 0 || AWAITED.get()
}

/// Sets what [`is_awaited`] says of a thread without memory, and returns what it said.
pub(super) fn set_awaited(awaited: bool) -> bool {
    AWAITED.replace(awaited)
}

impl MemoryPermit {
    /// Changes the bytes of the thread's latest permit, without waiting.
    pub(crate) fn resize(&mut self, bytes: u64) {
        let held = self.before.saturating_add(bytes);
        change(ledger(), HELD.replace(held), held);
    }
}

impl Drop for MemoryPermit {
    fn drop(&mut self) {
        change(ledger(), HELD.replace(self.before), self.before);
    }
}

/// Memory for a thread that is about to start.
pub(super) struct HelperMemory {
    ledger: &'static Ledger,
    bytes: u64,
    awaited: bool,
}

impl HelperMemory {
    /// `None` unless `bytes` fit now.
    pub(super) fn try_reserve(bytes: u64) -> Option<Self> {
        let (ledger, bytes) = (ledger(), if bytes > SMALL_BYTES { bytes } else { 0 });
        if bytes > 0 {
            let mut reserved = ledger.memory.used.lock();
            fits(ledger, &reserved, bytes).then(|| record(&mut reserved, 0, bytes))?;
        }
        Some(Self { ledger, bytes, awaited: is_awaited() })
    }

    /// Hands it to this thread, which keeps it to its end.
    pub(super) fn adopt(&self) {
        HELD.set(self.bytes);
        AWAITED.set(self.awaited);
    }
}

impl Drop for HelperMemory {
    fn drop(&mut self) {
        change(self.ledger, self.bytes, 0);
    }
}

fn fits(ledger: &Ledger, reserved: &Reserved, bytes: u64) -> bool {
    let (budget, total) = (&ledger.budget, reserved.bytes.saturating_add(bytes));
    reserved.holders == 0
        || total <= budget.memory && (reserved.holders < budget.threads || total <= OVERLAP_BYTES)
}

/// Notes that a thread's share changes.
fn record(reserved: &mut Reserved, old: u64, new: u64) {
    reserved.bytes = reserved.bytes.wrapping_sub(old).wrapping_add(new);
    reserved.holders = reserved.holders - usize::from(old > 0) + usize::from(new > 0);
    reserved.peak = reserved.peak.max(reserved.bytes);
}

fn change(ledger: &Ledger, old: u64, new: u64) {
    if old != new {
        record(&mut ledger.memory.used.lock(), old, new);
        ledger.memory.freed.notify_all();
    }
}
