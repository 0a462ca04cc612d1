//! Finding the iterations, in one pass over the names of the attributes.

use std::collections::BTreeMap;
use std::ops::Range;

use store::Cause;

use super::encoding::Encoding;
use super::groups::{Group, Groups};
use super::history::History;
use super::schema::{Schema, unmarked};
use crate::model::iteration::Entry;
use crate::{Error, Result};

/// How many unreadable steps are named. A file that is cut short can have thousands.
const NAMED_DAMAGE: usize = 3;

#[derive(Default)]
pub(super) struct Survey {
    pub(super) history: History,
    pub(super) entries: Vec<Entry>,
    /// For each entry, unless the encoding is [`Encoding::Groups`].
    pub(super) runs: Vec<Range<usize>>,
    /// For each entry, if it is.
    pub(super) groups: Vec<Group>,
    /// Steps that cannot be read or placed, so that iterations may be missing.
    pub(super) damage: Vec<(usize, Error)>,
}

impl Survey {
    pub(super) fn of(schema: &Schema, encoding: &Encoding) -> Self {
        let mut survey = Self::default();
        match encoding {
            Encoding::Plain => survey.list_steps(schema),
            Encoding::Variables { base } => {
                survey.list_snapshots(schema, encoding, &format!("{base}/snapshot"))
            }
            Encoding::Groups(naming) => survey.list_groups(schema, encoding, &naming.below),
        }
        survey
    }

    fn note_damage(&mut self, step: usize, outcome: Result<()>) {
        if self.damage.len() < NAMED_DAMAGE {
            self.damage.extend(outcome.err().map(|error| (step, error)));
        }
    }

    fn list_steps(&mut self, schema: &Schema) {
        let metadata = schema.bp.metadata();
        for step in schema.steps() {
            let noted = schema.names(step, |name, _| self.history.note(name, step, || false));
            self.note_damage(step, noted);
        }
        let width = if metadata.header().flatten { metadata.steps().max(1) } else { 1 };
        self.runs = (0..metadata.steps()).step_by(width).map(|step| step..step + width).collect();
        self.entries = (0..self.runs.len() as u64).map(Entry::numbered).collect();
    }

    /// An iteration is a run of steps of which the last sets `snapshot`.
    fn list_snapshots(&mut self, schema: &Schema, encoding: &Encoding, snapshot: &str) {
        let metadata = schema.bp.metadata();
        let (mut found, mut first) = (BTreeMap::<u64, (Entry, Range<usize>)>::new(), 0);
        for step in schema.steps() {
            match self.note_snapshot(schema, encoding, step, snapshot.as_bytes(), &mut first) {
                Ok(Some(number)) => {
                    let copies = found.get(&number).map_or(1, |(entry, _)| entry.copies + 1);
                    found.insert(
                        number,
                        (Entry { copies, ..Entry::numbered(number) }, first..step + 1),
                    );
                    first = step + 1;
                }
                Ok(None) => {}
                // Each later step builds on what this one changed.
                Err(error) => {
                    self.damage.push((step, error));
                    break;
                }
            }
        }
        (self.entries, self.runs) = found.into_values().unzip();
        // What an unfinished writer leaves after its last `snapshot` is an iteration under way.
        if metadata.header().unfinished || !self.damage.is_empty() {
            return;
        }
        let has_variables =
            |&step: &usize| schema.bp.variables(step).is_ok_and(|variables| !variables.is_empty());
        if self.entries.is_empty() {
            (self.entries, self.runs) = (0..metadata.steps())
                .map(|step| (Entry::numbered(step as u64), step..step + 1))
                .unzip();
        } else if let Some(step) = (first..metadata.steps()).find(has_variables) {
            let cause = Cause::Damaged(format!(
                "the steps from {step} on set no {snapshot}, so their iteration is unknown; opmd bpls shows them"
            ));
            self.damage.push((step, cause.at(schema.bp.path())));
        }
    }

    /// The number that a step gives its iteration. `first` moves to a step that begins a new run of the writer.
    fn note_snapshot(
        &mut self,
        schema: &Schema,
        encoding: &Encoding,
        step: usize,
        snapshot: &[u8],
        first: &mut usize,
    ) -> Result<Option<u64>> {
        let mut is_set = false;
        schema.names(step, |name, _| {
            self.history
                .note(name, step, || encoding.is_of_iterations(&String::from_utf8_lossy(name)));
            is_set |= name == snapshot;
            // A restart leaves behind what the killed run had flushed of its last iteration.
            if name == b"/openPMD" {
                *first = step;
            }
        })?;
        let value = if is_set { schema.attribute(step, snapshot)? } else { None };
        Ok(value.and_then(|value| u64::try_from(value.numbers().last()?.to_integer()?).ok()))
    }

    fn list_groups(&mut self, schema: &Schema, encoding: &Encoding, below: &str) {
        let mut groups = Groups::new(encoding, below);
        // What has no attribute at all is found only in the first step, which is read in any case.
        for variable in schema.bp.variables(0).unwrap_or_default().iter() {
            groups.note(&String::from_utf8_lossy(&variable.name), 0, false);
        }
        for step in schema.steps() {
            let noted = schema.names(step, |stored, restated| {
                if groups.adds_nothing(stored, step) {
                    return;
                }
                let name = String::from_utf8_lossy(stored);
                if !groups.note(unmarked(&name), step, restated)
                    && !encoding.is_of_iterations(&name)
                {
                    self.history.note(stored, step, || false);
                }
            });
            if noted.is_ok() {
                groups.end_step(step);
            }
            self.note_damage(step, noted);
        }
        (self.entries, self.groups) = groups.finish();
    }
}
