//! Work that a key starts, that Esc stops, and that ends in a message.

use widgets::Mark;

use super::nan_search::FindNan;
use super::saving::Save;
use crate::browser::context::Context;
use crate::browser::loader::Slot;
use crate::browser::report::{Row, Target, Tone};
use crate::text;

/// Choosing the particles to hold is one too, but belongs to each run.
#[derive(Default)]
pub struct Tasks {
    pub nan_search: Slot<FindNan>,
    pub saving: Slot<Save>,
}

impl Tasks {
    /// One that is running, in words.
    pub fn running(&self, context: &Context) -> Option<String> {
        if self.nan_search.is_busy() {
            let searched = self.nan_search.output().map_or(0, |search| search.searched);
            let all = context.run.series().entries().len();
            Some(format!("looking for a NaN: none in {searched} of {all} iterations"))
        } else if context.runs().any(|run| run.held.is_busy()) {
            Some("choosing the particles to hold".into())
        } else {
            let size = self.saving.output().map(|size| format!(": {}", size.text));
            Some(format!(
                "writing {}{}",
                self.saving.job()?.file.display(),
                size.unwrap_or_default()
            ))
        }
    }

    pub fn stop(&mut self, context: &mut Context) {
        *self = Self::default();
        if context.runs().any(|run| run.held.is_busy()) {
            context.release();
        }
    }

    /// Reports on those that have ended, and gives the place of a NaN that has been found.
    pub fn finish(&mut self, context: &mut Context) -> Option<Target> {
        let holds: Vec<_> = context.runs_mut().filter_map(|run| run.held.news()).collect();
        if let Some(error) = holds.iter().find_map(|outcome| outcome.as_ref().err()) {
            context.notice = Some(Row::error(error));
            context.release();
        } else if let Some(Ok(held)) = holds.first() {
            let count = text::counted(held.count() as u64, "macroparticle");
            context.say(
                &format!("{count} held: step through time to see them; B lets go"),
                Tone::Heading,
            );
        }
        if let Some(Ok(message)) = self.saving.news().filter(|_| !self.saving.is_busy()) {
            context.notice = Some(Row::clone(&message));
            self.saving.want(None);
        }
        let search = self.nan_search.news().filter(|_| !self.nan_search.is_busy())?.ok()?;
        context.notice = Some(search.verdict());
        let found = search.found.as_ref()?;
        context.run.marks.extend(found.target.number.map(|number| (number, Mark::NotFinite)));
        // The index is one of the stored modes.
        context.cursor.reading.theta.take_if(|_| found.has_modes);
        Some(found.target.clone())
    }
}
