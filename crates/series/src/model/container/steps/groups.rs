//! The steps of iterations whose number is in their names.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use store::format::bp::Bp;

use super::encoding::Encoding;
use crate::model::iteration::Entry;

/// Only a writer that begins an iteration sets this attribute of it, which is required.
const BEGINNING: &str = "/timeUnitSI";

/// The last copy of an iteration.
pub(super) struct Group {
    pub(super) path: String,
    /// The steps that set its attributes, and those after them that set none; at least one.
    pub(super) steps: Vec<usize>,
    /// How many steps have begun it, and the last of them.
    beginnings: u32,
    begun_in: Option<usize>,
}

/// Sorts names into iterations, step by step.
pub(super) struct Groups<'a> {
    encoding: &'a Encoding,
    /// What `basePath` has after the iteration's name.
    below: &'a str,
    found: BTreeMap<u64, Group>,
    /// The step, number and path with a slash of the name that was noted last.
    latest: Option<(usize, u64, String)>,
}

impl<'a> Groups<'a> {
    pub(super) fn new(encoding: &'a Encoding, below: &'a str) -> Self {
        Self { encoding, below, found: BTreeMap::new(), latest: None }
    }

    /// A quick test for the usual name, which is of the same iteration as the one before it.
    pub(super) fn adds_nothing(&self, name: &[u8], step: usize) -> bool {
        let follows = |(noted_in, _, path): &(usize, u64, String)| {
            *noted_in == step && name.starts_with(path.as_bytes())
        };
        self.latest.as_ref().is_some_and(follows) && !name.ends_with(BEGINNING.as_bytes())
    }

    /// Says whether the name lies in an iteration.
    pub(super) fn note(&mut self, name: &str, step: usize, restated: bool) -> bool {
        let Some((number, length)) = self.encoding.iteration_of(name) else {
            return false;
        };
        let path = || [&name[..length], self.below].concat();
        let group = self.found.entry(number).or_insert_with(|| Group {
            path: path(),
            steps: vec![step],
            beginnings: 0,
            begun_in: None,
        });
        if !restated {
            let begins = name[length..].strip_prefix(self.below) == Some(BEGINNING);
            if begins && group.begun_in.replace(step) != Some(step) {
                group.beginnings += 1;
                if group.beginnings > 1 {
                    (group.path, group.steps) = (path(), Vec::new());
                }
            }
            if group.steps.last() != Some(&step) {
                group.steps.push(step);
            }
        }
        self.latest = Some((step, number, name[..=length].to_owned()));
        true
    }

    /// A step that names no iteration goes on with the latest, which so learns if it is damaged.
    pub(super) fn end_step(&mut self, step: usize) {
        if let Some((noted_in, number, _)) = &self.latest
            && *noted_in < step
            && let Some(group) = self.found.get_mut(number)
        {
            group.steps.push(step);
        }
    }

    pub(super) fn finish(self) -> (Vec<Entry>, Vec<Group>) {
        let entry = |number, group: &Group| Entry {
            copies: group.beginnings.max(1),
            ..Entry::numbered(number)
        };
        self.found.into_iter().map(|(number, group)| (entry(number, &group), group)).unzip()
    }
}

/// Which steps hold the variables of which iteration.
///
/// Blocks can follow in any later step, and finding them takes most of the metadata. So steps are
/// searched from the end, and only as far back as the oldest iteration that was asked for.
#[derive(Default)]
pub(super) struct Holders(Mutex<Searched>);

#[derive(Default)]
struct Searched {
    /// How many of the last steps.
    count: usize,
    /// Descending.
    steps: HashMap<u64, Vec<usize>>,
}

impl Holders {
    /// The steps from `first` on that hold variables of an iteration.
    pub(super) fn of(&self, bp: &Bp, encoding: &Encoding, number: u64, first: usize) -> Vec<usize> {
        let (mut searched, metadata) = (self.0.lock(), bp.metadata());
        let steps = (first..metadata.steps() - searched.count).rev();
        for step in metadata.scan(steps, bp::Section::Variables) {
            searched.count += 1;
            // A step that cannot be read is reported by the iteration that has it as its own.
            let _ = metadata.names(step, |name| {
                if let Some((number, _)) = encoding.iteration_of(&String::from_utf8_lossy(name)) {
                    let steps = searched.steps.entry(number).or_default();
                    if steps.last() != Some(&step) {
                        steps.push(step);
                    }
                }
            });
        }
        let steps = searched.steps.get(&number).into_iter().flatten().copied();
        steps.take_while(|&step| step >= first).collect()
    }
}
