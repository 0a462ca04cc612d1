//! Finding the iterations, in one pass over the names of the attributes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::history::History;
use super::schema::{GROUP_TABLE, Schema, unmarked};
use crate::model::container::Entry;
use crate::model::paths::{self, Base};
use crate::{Attributes, Error, Result};

/// How many unreadable steps are named. A file that is cut short can have thousands.
const NAMED_DAMAGE: usize = 3;
/// Only a writer that begins an iteration sets this attribute of it, which is required.
const BEGINNING: &str = "/timeUnitSI";

/// How steps and names make iterations.
pub(super) enum Encoding {
    /// Not openPMD: each step is one.
    Plain,
    /// Variable-based: the names below `base` are reused, and `snapshot` gives a step's number.
    Variables { base: String },
    /// File- and group-based: the number is in the names.
    Groups(Naming),
}

/// `basePath`, around its `%T`.
pub(super) struct Naming {
    /// The group of all iterations, with a slash at its end.
    parent: String,
    affixes: (String, String),
    below: String,
}

/// The last copy of an iteration whose number is in its names.
pub(super) struct Group {
    pub(super) path: String,
    /// The steps that set its attributes; at least one.
    pub(super) steps: Vec<usize>,
    /// How many steps have begun it.
    beginnings: u32,
    begun_in: Option<usize>,
}

pub(super) struct Survey {
    pub(super) encoding: Encoding,
    pub(super) history: History,
    pub(super) entries: Vec<Entry>,
    /// For each entry, unless the encoding is [`Encoding::Groups`].
    pub(super) runs: Vec<Range<usize>>,
    /// For each entry, if it is.
    pub(super) groups: Vec<Group>,
    /// Steps whose attributes are unreadable, so that iterations may be missing.
    pub(super) damage: Vec<(usize, Error)>,
}

impl Encoding {
    fn of(schema: &Schema) -> Result<Self> {
        let assignments = schema.assignments(0)?;
        let at_root = assignments
            .below("/")
            .filter(|(name, _)| !name.contains('/'));
        let root: Attributes = at_root
            .map(|(name, assigned)| (name.into(), assigned.value()))
            .collect();
        if !paths::is_openpmd(&root) {
            return Ok(Self::Plain);
        }
        let base = Base::new(&root);
        let path = |names: &[&str]| {
            names
                .iter()
                .flat_map(|name| ["/", name])
                .collect::<String>()
        };
        Ok(
            match base
                .affixes
                .filter(|_| root.text("iterationEncoding") != Some("variableBased"))
            {
                Some((prefix, suffix)) => Self::Groups(Naming {
                    parent: path(&base.parents) + "/",
                    affixes: (prefix.into(), suffix.into()),
                    below: path(&base.below),
                }),
                None => Self::Variables {
                    base: path(&base.parents),
                },
            },
        )
    }

    /// The number of the iteration that a name lies in, and the length of that iteration's part of it.
    pub(super) fn iteration_of(&self, name: &str) -> Option<(u64, usize)> {
        let Self::Groups(Naming {
            parent, affixes, ..
        }) = self
        else {
            return None;
        };
        let (group, _) = name.strip_prefix(parent)?.split_once('/')?;
        Some((
            paths::number(group, (&affixes.0, &affixes.1))?,
            parent.len() + group.len(),
        ))
    }

    /// Whether a name belongs to the iterations, or to openPMD-api's record of them.
    pub(super) fn is_of_iterations(&self, name: &str) -> bool {
        match self {
            Self::Plain => false,
            _ if name.starts_with(GROUP_TABLE) => true,
            Self::Variables { base } => name.strip_prefix(base).is_some_and(|rest| {
                rest.starts_with('/') && (!base.is_empty() || rest[1..].contains('/'))
            }),
            Self::Groups(naming) => {
                self.iteration_of(name).is_some()
                    || name.strip_prefix(&naming.parent) == Some("snapshot")
            }
        }
    }
}

impl Survey {
    pub(super) fn of(schema: &Schema) -> Result<Self> {
        let (history, entries, runs, groups, damage) = Default::default();
        let mut survey = Self {
            encoding: Encoding::of(schema)?,
            history,
            entries,
            runs,
            groups,
            damage,
        };
        match &survey.encoding {
            Encoding::Plain => survey.list_steps(schema),
            Encoding::Variables { base } => {
                survey.list_snapshots(schema, &format!("{base}/snapshot"))
            }
            Encoding::Groups(naming) => survey.list_groups(schema, &naming.below.clone()),
        }
        Ok(survey)
    }

    fn note_damage(&mut self, step: usize, error: Error) {
        if self.damage.len() < NAMED_DAMAGE {
            self.damage.push((step, error));
        }
    }

    fn list_steps(&mut self, schema: &Schema) {
        let metadata = schema.bp.metadata();
        for step in 0..metadata.steps() {
            if let Err(error) =
                schema.names(step, |name, _| self.history.note(name, step, || false))
            {
                self.note_damage(step, error);
            }
        }
        let width = if metadata.header().flatten {
            metadata.steps().max(1)
        } else {
            1
        };
        self.runs = (0..metadata.steps())
            .step_by(width)
            .map(|step| step..step + width)
            .collect();
        self.entries = (0..self.runs.len() as u64).map(Entry::numbered).collect();
    }

    /// An iteration is a run of steps of which the last sets `snapshot`.
    fn list_snapshots(&mut self, schema: &Schema, snapshot: &str) {
        let mut found: BTreeMap<u64, (Range<usize>, u32)> = BTreeMap::new();
        let (mut first, mut readable) = (0, 0);
        for step in 0..schema.bp.metadata().steps() {
            let mut ends_run = false;
            let noted = schema.names(step, |name, _| {
                self.history.note(name, step, || {
                    self.encoding
                        .is_of_iterations(&String::from_utf8_lossy(name))
                });
                ends_run |= name == snapshot.as_bytes();
                // A restart leaves behind what the killed run had flushed of its last iteration.
                if name == b"/openPMD" {
                    first = step;
                }
            });
            match noted.and_then(|()| {
                if ends_run {
                    schema.attribute(step, snapshot.as_bytes())
                } else {
                    Ok(None)
                }
            }) {
                Ok(value) => {
                    if let Some(number) = value
                        .and_then(|value| u64::try_from(value.numbers().last()?.to_integer()?).ok())
                    {
                        let copies = found.get(&number).map_or(1, |(_, copies)| copies + 1);
                        found.insert(number, (first..step + 1, copies));
                        first = step + 1;
                    }
                }
                // Each later step builds on what this one changed.
                Err(error) => return self.finish_snapshots(found, Some((step, error))),
            }
            readable = step + 1;
        }
        // Without any `snapshot` the steps count, unless the first iteration is still being written.
        if found.is_empty() && !schema.bp.metadata().header().unfinished {
            found.extend((0..readable).map(|step| (step as u64, (step..step + 1, 1))));
        }
        self.finish_snapshots(found, None);
    }

    fn finish_snapshots(
        &mut self,
        found: BTreeMap<u64, (Range<usize>, u32)>,
        damage: Option<(usize, Error)>,
    ) {
        self.damage.extend(damage);
        (self.entries, self.runs) = found
            .into_iter()
            .map(|(number, (run, copies))| {
                (
                    Entry {
                        copies,
                        ..Entry::numbered(number)
                    },
                    run,
                )
            })
            .unzip();
    }

    fn list_groups(&mut self, schema: &Schema, below: &str) {
        let mut found: BTreeMap<u64, Group> = BTreeMap::new();
        let mut note = |encoding: &Encoding, name: &str, step: usize, restated: bool| {
            let (number, length) = encoding.iteration_of(name)?;
            let (path, rest) = name.split_at(length);
            let group = found.entry(number).or_insert_with(|| Group {
                path: [path, below].concat(),
                steps: vec![step],
                beginnings: 0,
                begun_in: None,
            });
            if !restated {
                group.note(
                    step,
                    rest.strip_prefix(below) == Some(BEGINNING),
                    [path, below],
                );
            }
            Some(length)
        };
        // What has no attribute at all is found only in the first step, which is read in any case.
        for variable in schema.bp.variables(0).unwrap_or_default().iter() {
            note(
                &self.encoding,
                &String::from_utf8_lossy(&variable.name),
                0,
                false,
            );
        }
        for step in 0..schema.bp.metadata().steps() {
            let mut noted_last = String::new();
            let noted = schema.names(step, |stored, restated| {
                // Nearly every name is of the same iteration as the one before it.
                if !noted_last.is_empty()
                    && stored.starts_with(noted_last.as_bytes())
                    && !stored.ends_with(BEGINNING.as_bytes())
                {
                    return;
                }
                let name = String::from_utf8_lossy(stored);
                match note(&self.encoding, unmarked(&name), step, restated) {
                    Some(length) => unmarked(&name)[..=length].clone_into(&mut noted_last),
                    None if self.encoding.is_of_iterations(&name) => {}
                    None => self.history.note(stored, step, || false),
                }
            });
            if let Err(error) = noted {
                self.note_damage(step, error);
            }
        }
        (self.entries, self.groups) = found
            .into_iter()
            .map(|(number, group)| {
                (
                    Entry {
                        copies: group.beginnings.max(1),
                        ..Entry::numbered(number)
                    },
                    group,
                )
            })
            .unzip();
    }
}

impl Group {
    fn note(&mut self, step: usize, begins: bool, path: [&str; 2]) {
        if begins && self.begun_in.replace(step) != Some(step) {
            self.beginnings += 1;
            if self.beginnings > 1 {
                (self.path, self.steps) = (path.concat(), Vec::new());
            }
        }
        if self.steps.last() != Some(&step) {
            self.steps.push(step);
        }
    }
}
