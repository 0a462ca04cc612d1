//! A command's own say in what text and pictures show of its rows.

use anyhow::Result;

use super::row::{Destination, Measured};

/// Adapts the rows of all iterations for people, and may add a note. It is told whether the
/// columns were chosen.
pub type Digest = fn(&mut [Measured], bool) -> Option<String>;

/// A destination that gets its rows at the end, through a [`Digest`].
pub struct Digested<'a> {
    pub digest: Digest,
    pub chosen: bool,
    pub iterations: Vec<Measured>,
    pub inner: Box<dyn Destination + 'a>,
}

impl Destination for Digested<'_> {
    fn add(&mut self, measured: Measured) -> Result<()> {
        self.iterations.push(measured);
        Ok(())
    }

    fn finish(mut self: Box<Self>, notes: &[String]) -> Result<()> {
        let note = (self.digest)(&mut self.iterations, self.chosen);
        self.iterations.into_iter().try_for_each(|measured| self.inner.add(measured))?;
        self.inner.finish(&Vec::from_iter(notes.iter().cloned().chain(note)))
    }
}
