//! What was assumed or left out on the way to a result.

use parking_lot::Mutex;

/// Sentences in the order in which they first came up.
#[derive(Debug, Default)]
pub(super) struct Notes(Mutex<Vec<String>>);

impl Notes {
    pub(super) fn add(&self, note: impl Into<String>) {
        let (note, mut notes) = (note.into(), self.0.lock());
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub(super) fn all(&self) -> Vec<String> {
        self.0.lock().clone()
    }
}
