//! Decoded pieces that outlive one read, since they can only be decoded whole.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use crate::Region;
use crate::cell::Buffer;
use crate::system::is_computing;

/// A box of a piece, with its cells as they are stored.
pub(super) struct Decoded {
    pub(super) region: Region,
    pub(super) bytes: Buffer,
}

/// A piece's number, and the address that tells apart the boxes of that piece.
type Key = (usize, usize);

/// The decoded pieces of one array: those that a job has pinned, and the latest few.
#[derive(Default)]
pub(super) struct Cache {
    entries: Mutex<Entries>,
    decoded: Condvar,
}

#[derive(Default)]
struct Entries {
    /// Each with the number of its pins, of which being among `latest` is one.
    all: BTreeMap<Key, (Arc<Decoded>, usize)>,
    /// Oldest first.
    latest: VecDeque<Key>,
    latest_bytes: u64,
    limit: u64,
    /// The pieces that threads are decoding.
    claimed: Vec<usize>,
}

/// Keeps a decoded piece in its cache.
pub(super) struct Pinned<'a> {
    cache: &'a Cache,
    key: Option<Key>,
}

/// Has other threads wait for a piece that this one is decoding.
pub(super) struct Claim<'a> {
    cache: &'a Cache,
    piece: usize,
}

impl Cache {
    /// Waits until no other thread decodes a piece. That thread may need this one's core, so one
    /// that has a core does not wait.
    pub(super) fn claim(&self, piece: usize) -> Claim<'_> {
        let mut entries = self.entries.lock();
        self.decoded.wait_while(&mut entries, |entries| {
            entries.claimed.contains(&piece) && !is_computing()
        });
        entries.claimed.push(piece);
        Claim { cache: self, piece }
    }

    /// Sets how many bytes of the latest pieces stay without a pin.
    pub(super) fn set_limit(&self, bytes: u64) {
        let mut entries = self.entries.lock();
        entries.limit = bytes;
        entries.evict();
    }

    /// Whether it keeps the latest pieces.
    pub(super) fn keeps(&self) -> bool {
        self.entries.lock().limit > 0
    }

    /// A decoded box of a piece that holds all of `region`.
    pub(super) fn find(&self, piece: usize, region: &Region) -> Option<Arc<Decoded>> {
        let entries = self.entries.lock();
        let mut boxes =
            entries.all.range((piece, 0)..=(piece, usize::MAX)).map(|(_, entry)| &entry.0);
        boxes.find(|decoded| decoded.region.contains(region)).cloned()
    }

    pub(super) fn pin(&self, piece: usize, decoded: Arc<Decoded>) -> Pinned<'_> {
        let (mut entries, key) = (self.entries.lock(), (piece, Arc::as_ptr(&decoded).addr()));
        let (bytes, is_kept) =
            (decoded.bytes.len() as u64, entries.limit > 0 && !entries.all.contains_key(&key));
        entries.all.entry(key).or_insert((decoded, 0)).1 += 1 + usize::from(is_kept);
        if is_kept {
            entries.latest.push_back(key);
            entries.latest_bytes += bytes;
            entries.evict();
        }
        Pinned { cache: self, key: Some(key) }
    }
}

impl Entries {
    fn evict(&mut self) {
        // The latest piece stays whatever its size: the largest are the costliest to decode again.
        while self.latest_bytes > self.limit
            && (self.latest.len() > 1 || self.limit == 0)
            && let Some(oldest) = self.latest.pop_front()
        {
            self.latest_bytes -= self.all[&oldest].0.bytes.len() as u64;
            self.unpin(oldest);
        }
    }

    /// Returns the piece if that was its last pin.
    fn unpin(&mut self, key: Key) -> Option<Arc<Decoded>> {
        let (_, pins) = self.all.get_mut(&key)?;
        *pins -= 1;
        if *pins == 0 { self.all.remove(&key).map(|(decoded, _)| decoded) } else { None }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let claimed = &mut self.cache.entries.lock().claimed;
        if let Some(at) = claimed.iter().position(|&piece| piece == self.piece) {
            claimed.swap_remove(at);
        }
        self.cache.decoded.notify_all();
    }
}

impl Pinned<'_> {
    /// Ends the pin, and returns the piece's memory unless something else still uses it.
    pub(super) fn release(&mut self) -> Option<Buffer> {
        let decoded = self.cache.entries.lock().unpin(self.key.take()?)?;
        Arc::into_inner(decoded).map(|decoded| decoded.bytes)
    }
}

impl Drop for Pinned<'_> {
    fn drop(&mut self) {
        self.release();
    }
}
