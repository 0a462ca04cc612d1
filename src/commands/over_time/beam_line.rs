//! The monitors of a beam line are a series each, and together one course along s.

use std::collections::HashMap;
use std::path::Path;

use series::{Detail, Series};
use store::parallel;

use crate::arguments::Named;

/// The monitors that share a folder with others.
#[derive(Default)]
pub struct BeamLines<'a> {
    /// For the name of each, the name of the first monitor of its folder, and one for all of them.
    monitors: HashMap<&'a str, (&'a str, String)>,
}

impl<'a> BeamLines<'a> {
    pub fn of(all: &'a [Named]) -> Self {
        let folder = |named: &'a Named| named.series.pattern().parent();
        let neighbours =
            all.chunk_by(|a, b| a.series.pattern().parent() == b.series.pattern().parent());
        let candidates: Vec<_> = neighbours.filter(|run| run.len() > 1).flatten().collect();
        let verdicts = parallel::map(&candidates, |named| is_monitor(&named.series));
        let found: Vec<_> = candidates
            .into_iter()
            .zip(verdicts)
            .filter_map(|(named, is)| is.then_some(named))
            .collect();
        let mut lines = Self::default();
        for line in found.chunk_by(|a, b| folder(a) == folder(b)).filter(|line| line.len() > 1) {
            let first = line[0].name.as_str();
            let joined = Path::new(first).with_file_name("monitors").to_string_lossy().into_owned();
            lines
                .monitors
                .extend(line.iter().map(|named| (named.name.as_str(), (first, joined.clone()))));
        }
        lines
    }

    /// The first monitor of the beam line that a series belongs to.
    pub fn first(&self, name: &str) -> Option<&'a str> {
        self.monitors.get(name).map(|(first, _)| *first)
    }

    /// What to call a series in text and pictures.
    pub fn joined_name(&self, name: &str) -> Option<String> {
        self.monitors.get(name).map(|(_, joined)| joined.clone())
    }
}

/// Whether it follows a reference particle, which the file of lost particles does not.
fn is_monitor(series: &Series) -> bool {
    series.steps_along_beam_line()
        && series.iteration(0, Detail::PHYSICS).is_ok_and(|first| {
            first.items.iter().flat_map(|item| &item.species).any(|beam| beam.reference.is_some())
        })
}
