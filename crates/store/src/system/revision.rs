//! Telling a file that has only grown from one that a restarted job has written anew.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Cause, DataFile, Result, Stat};

/// A file of which some metadata is remembered.
pub(crate) struct Revision {
    file: Arc<DataFile>,
    /// Its state when the metadata was last found to hold, if that is later than its first open.
    verified: Mutex<Option<Stat>>,
}

impl Revision {
    pub(crate) fn new(file: Arc<DataFile>) -> Self {
        Self { file, verified: Mutex::new(None) }
    }

    /// Fails with [`Cause::Replaced`] if the file has changed, unless `still_holds` vouches for the
    /// metadata. While nothing changes, it costs one `stat`.
    pub(crate) fn verify(&self, still_holds: impl FnOnce() -> bool) -> Result<()> {
        // A file that is deleted or renamed keeps its bytes for whoever has it open.
        let (Some(first), Ok(now)) = (self.file.first_seen(), Stat::of(self.file.path())) else {
            return Ok(());
        };
        if now == first || *self.verified.lock() == Some(now) {
            return Ok(());
        }
        if now.identity != first.identity || !still_holds() {
            return Err(self.file.blame(Cause::Replaced));
        }
        *self.verified.lock() = Some(now);
        Ok(())
    }
}
