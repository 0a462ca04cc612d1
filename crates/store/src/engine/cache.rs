//! Decoded pieces that outlive one read, since they can only be decoded whole.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Region;
use crate::cell::Buffer;

/// A box of a piece, with its cells as they are stored.
pub(super) struct Decoded {
    pub(super) region: Region,
    pub(super) bytes: Buffer,
}

/// A piece's number, and the address that tells apart the boxes of that piece.
type Key = (usize, usize);

/// The decoded pieces of one array: those that a job has pinned, and the latest few.
#[derive(Default)]
pub(super) struct Cache(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    /// Each with the number of its pins, of which being among `latest` is one.
    all: BTreeMap<Key, (Arc<Decoded>, usize)>,
    /// Oldest first.
    latest: VecDeque<Key>,
    latest_bytes: u64,
    limit: u64,
}

/// Keeps a decoded piece in its cache.
pub(super) struct Pinned<'a> {
    cache: &'a Cache,
    key: Option<Key>,
}

impl Cache {
    /// Sets how many bytes of the latest pieces stay without a pin.
    pub(super) fn set_limit(&self, bytes: u64) {
        let mut entries = self.0.lock();
        entries.limit = bytes;
        entries.evict();
    }

    /// Whether it keeps the latest pieces.
    pub(super) fn keeps(&self) -> bool {
        self.0.lock().limit > 0
    }

    /// A decoded box of a piece that holds all of `region`.
    pub(super) fn find(&self, piece: usize, region: &Region) -> Option<Arc<Decoded>> {
        let entries = self.0.lock();
        let mut boxes =
            entries.all.range((piece, 0)..=(piece, usize::MAX)).map(|(_, entry)| &entry.0);
        boxes.find(|decoded| decoded.region.contains(region)).cloned()
    }

    pub(super) fn pin(&self, piece: usize, decoded: Arc<Decoded>) -> Pinned<'_> {
        let (mut entries, key) = (self.0.lock(), (piece, Arc::as_ptr(&decoded).addr()));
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

impl Pinned<'_> {
    /// Ends the pin, and returns the piece's memory unless something else still uses it.
    pub(super) fn release(&mut self) -> Option<Buffer> {
        let decoded = self.cache.0.lock().unpin(self.key.take()?)?;
        Arc::into_inner(decoded).map(|decoded| decoded.bytes)
    }
}

impl Drop for Pinned<'_> {
    fn drop(&mut self) {
        self.release();
    }
}
