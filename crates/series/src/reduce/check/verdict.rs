//! The findings of a whole series, with repeated ones grouped.

use std::collections::{BTreeSet, HashMap};

use super::{Finding, Loss, Severity};

/// Of the messages that differ only in their numbers, this many are given in full.
const SPELLED_OUT: usize = 3;

/// Findings with the same message; or all that remain of those that differ only in their numbers.
#[derive(Clone, Debug)]
pub struct Group {
    /// The first of them.
    pub first: Finding,
    /// The items that they concern.
    pub paths: BTreeSet<String>,
    /// The iterations that they concern, ascending.
    pub iterations: Vec<u64>,
    /// How many there are.
    count: u64,
    /// Whether their messages differ.
    mixed: bool,
}

impl Group {
    /// What holds for all of them.
    pub fn message(&self) -> String {
        match self.mixed {
            true => format!("{} more like the above, with other numbers", self.count),
            false => self.first.message.clone(),
        }
    }

    fn new(first: &Finding) -> Self {
        let (paths, iterations) = Default::default();
        Self { first: first.clone(), paths, iterations, count: 0, mixed: false }
    }

    fn add(&mut self, finding: &Finding) {
        self.count += 1;
        self.mixed |= finding.message != self.first.message;
        if self.iterations.last() != finding.iteration.as_ref() {
            self.iterations.extend(finding.iteration);
        }
        if !["", "/"].contains(&finding.path.as_str()) {
            self.paths.insert(finding.path.clone());
        }
    }
}

/// What the checks of a series add up to.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// For each wording, the groups that share it.
    kinds: Vec<Vec<Group>>,
    by_wording: HashMap<(Severity, String), usize>,
    /// The number of iterations that were checked.
    pub checked: u64,
    /// The iterations with errors, or with data that was never written.
    pub broken: Vec<u64>,
    /// The others of which the file cannot tell whether all was written.
    pub doubtful: Vec<u64>,
    /// The last iteration that is in neither list.
    pub last_whole: Option<u64>,
}

impl Verdict {
    /// Takes in the findings of the series, or of its next iteration.
    pub fn add(&mut self, iteration: Option<u64>, findings: &[Finding]) {
        if let Some(number) = iteration {
            self.checked += 1;
            match findings.iter().map(|finding| finding.loss).max().unwrap_or(Loss::None) {
                Loss::Certain => self.broken.push(number),
                Loss::Possible => self.doubtful.push(number),
                Loss::None => self.last_whole = Some(number),
            }
        }
        for finding in findings {
            let wording = finding.message.replace(|char: char| char.is_ascii_digit(), "");
            let kind = *self.by_wording.entry((finding.severity, wording)).or_insert_with(|| {
                self.kinds.push(Vec::new());
                self.kinds.len() - 1
            });
            let groups = &mut self.kinds[kind];
            let same = groups.iter().position(|group| group.first.message == finding.message);
            let at = same.unwrap_or(groups.len().min(SPELLED_OUT));
            if at == groups.len() {
                groups.push(Group::new(finding));
            }
            groups[at].add(finding);
        }
    }

    /// The groups: errors first, and otherwise in the order in which they were found.
    pub fn groups(&self) -> Vec<&Group> {
        let mut groups: Vec<_> = self.kinds.iter().flatten().collect();
        groups.sort_by_key(|group| group.first.severity);
        groups
    }

    /// How many findings of that severity there are. One that is repeated word for word counts once.
    pub fn count(&self, severity: Severity) -> u64 {
        let groups = self.kinds.iter().flatten().filter(|group| group.first.severity == severity);
        groups.map(|group| if group.mixed { group.count } else { 1 }).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_given_only_where_it_holds() {
        let mut verdict = Verdict::default();
        for (iteration, cells) in (0..).zip([5, 17, 5, 8, 9, 100, 17]) {
            let finding = Finding {
                severity: Severity::Warning,
                iteration: Some(iteration),
                path: "meshes/rho".into(),
                message: format!("{cells} cells"),
                loss: Loss::None,
            };
            verdict.add(Some(iteration), &[finding]);
        }
        let told = |group: &Group| format!("{} in {:?}", group.message(), group.iterations);
        assert_eq!(
            Vec::from_iter(verdict.groups().into_iter().map(told)),
            [
                "5 cells in [0, 2]",
                "17 cells in [1, 6]",
                "8 cells in [3]",
                "2 more like the above, with other numbers in [4, 5]"
            ]
        );
    }
}
