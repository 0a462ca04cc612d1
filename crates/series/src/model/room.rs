//! Bounds the memory for the pieces of arrays that are read side by side.

use parking_lot::{Condvar, Mutex};

/// Each takes about 400 bytes while its array is read.
const PIECES_AT_ONCE: u64 = 250_000;

static TAKEN: Mutex<u64> = Mutex::new(0);
static FREED: Condvar = Condvar::new();

/// Room for the pieces of one array, until it is dropped. Hold only one at a time.
#[must_use]
pub struct Room(u64);

impl Room {
    /// Waits until they fit. An array that never would gets all the room.
    pub(super) fn take(pieces: u64) -> Self {
        let pieces = pieces.min(PIECES_AT_ONCE);
        let is_full = |taken: &mut u64| *taken + pieces > PIECES_AT_ONCE;
        let mut taken = TAKEN.lock();
        FREED.wait_while(&mut taken, is_full);
        *taken += pieces;
        Self(pieces)
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        *TAKEN.lock() -= self.0;
        FREED.notify_all();
    }
}
