//! BP5: each step is one record of variables and one of attributes per rank.

mod attributes;
mod ffs;
mod fields;
mod index;
mod lists;
mod variables;

use std::ops::Range;
use std::sync::Arc;

use crate::cursor::words;
use crate::error::{Blame, Damage};
use crate::window::{MIN_READ, Windowed};
use crate::{Header, Part, Result, Source};
use ffs::Formats;
use index::Index;

pub struct Records {
    pub header: Header,
    index: Index,
    formats: Formats,
    metadata: Windowed,
}

/// Where one rank's record lies in `md.0`.
#[derive(Clone, Copy)]
struct Record {
    rank: u32,
    start: u64,
    len: u64,
}

/// One of the two parts of a step's metadata.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Section {
    Variables,
    Attributes,
}

impl Records {
    pub fn open(source: &Arc<dyn Source>, mut header: Header, index: Windowed) -> Result<Self> {
        let mut index = Index::read(index)?;
        let mut metadata = Windowed::new(source, Part::Metadata);
        if header.unfinished {
            // Another node's view of a growing `md.0` can lag behind its view of the index.
            let size = metadata.size()?;
            while index.steps.pop_if(|step| step.metadata.end > size).is_some() {}
        }
        header.unfinished |= index.torn;
        let lens = index.steps.iter().map(|step| step.metadata.end - step.metadata.start);
        metadata.reserve(lens.max().unwrap_or(0));
        Ok(Self { header, index, formats: Formats::new(source), metadata })
    }

    pub fn steps(&self) -> usize {
        self.index.steps.len()
    }

    /// Announces that one section of some steps will be read. Small steps are read ahead anyway.
    pub fn prefetch(&self, steps: &[usize], section: Section) {
        let range = |step: usize| Some(self.index.steps.get(step)?.metadata.clone());
        let large = || {
            steps
                .iter()
                .filter_map(|&step| Some((step, range(step)?)))
                .filter(|(_, range)| range.end - range.start > MIN_READ)
        };
        match section {
            // A step starts with the lengths of its records, and ends with its attributes.
            Section::Attributes => self.metadata.prefetch(
                large().flat_map(|(_, Range { start, end })| [start..start, end - MIN_READ..end]),
            ),
            Section::Variables => {
                self.metadata.prefetch(large().map(|(_, range)| range));
                self.formats.prefetch(large().filter_map(|(step, Range { start, .. })| {
                    let lens = 8 + 16 * u64::from(self.index.steps[step].ranks);
                    self.metadata.read(start.saturating_add(lens), MIN_READ / 4).ok()
                }));
            }
        }
    }

    /// Visits the records of one section of a step, by rank. A rank may have none.
    fn records(
        &self,
        step: usize,
        section: Section,
        mut visit: impl FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let Some(step) = self.index.steps.get(step) else {
            return Ok(());
        };
        let ranks = u64::from(step.ranks);
        let lens = self.metadata.read(step.metadata.start.saturating_add(8), 16 * ranks)?;
        let wanted = match section {
            Section::Variables => 0..ranks,
            Section::Attributes => ranks..2 * ranks,
        };
        let mut start = step.metadata.start + 8 + 16 * ranks;
        for (position, len) in (0..wanted.end).zip(words(&lens)) {
            if len > step.metadata.end.saturating_sub(start) {
                return Err(Damage("a record is longer than its step")).blame(Part::Metadata);
            }
            if len > 0 && wanted.contains(&position) {
                let rank = (position - wanted.start) as u32;
                visit(Record { rank, start, len })?;
            }
            start += len;
        }
        Ok(())
    }
}
