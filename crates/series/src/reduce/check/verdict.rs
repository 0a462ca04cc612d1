//! The findings of a whole series, with repeated ones grouped.

use std::collections::HashMap;

use super::{Finding, Severity};

/// Findings that say the same, but for the numbers in them.
#[derive(Clone, Debug)]
pub struct Group {
    /// The first of them.
    pub first: Finding,
    /// The other paths that they concern.
    pub other_paths: Vec<String>,
    /// The iterations that they concern, ascending.
    pub iterations: Vec<u64>,
}

/// What the checks of a series add up to.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    groups: Vec<Group>,
    by_wording: HashMap<(Severity, String), usize>,
    /// The number of iterations that were checked.
    pub checked: u64,
    /// The iterations with errors, or with data that was never written.
    pub broken: Vec<u64>,
    /// The last iteration that has neither.
    pub last_whole: Option<u64>,
}

impl Verdict {
    /// Takes in the findings of the series, or of its next iteration.
    pub fn add(&mut self, iteration: Option<u64>, findings: &[Finding]) {
        if let Some(number) = iteration {
            self.checked += 1;
            match findings.iter().any(|finding| finding.incomplete) {
                true => self.broken.push(number),
                false => self.last_whole = Some(number),
            }
        }
        for finding in findings {
            let wording =
                (finding.severity, finding.message.replace(|char: char| char.is_ascii_digit(), ""));
            let at = *self.by_wording.entry(wording).or_insert(self.groups.len());
            if at == self.groups.len() {
                self.groups.push(Group {
                    first: finding.clone(),
                    other_paths: Vec::new(),
                    iterations: Vec::new(),
                });
            }
            let group = &mut self.groups[at];
            group
                .iterations
                .extend(iteration.filter(|number| group.iterations.last() != Some(number)));
            if let (false, Err(place)) =
                (finding.path == group.first.path, group.other_paths.binary_search(&finding.path))
            {
                group.other_paths.insert(place, finding.path.clone());
            }
        }
    }

    /// The groups: errors first, and otherwise in the order in which they were found.
    pub fn groups(&self) -> Vec<&Group> {
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|group| group.first.severity);
        groups
    }
}
