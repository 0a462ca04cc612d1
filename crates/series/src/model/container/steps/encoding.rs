//! How steps and names make iterations.

use store::Attributes;

use super::schema::{GROUP_TABLE, Schema};
use crate::Result;
use crate::model::paths::{self, Base};

/// The encodings of openPMD, as far as they differ for a reader.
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
    pub(super) below: String,
}

impl Encoding {
    pub(super) fn of(schema: &Schema) -> Result<Self> {
        let assignments = schema.assignments(0)?;
        let at_root = assignments.below("/").filter(|(name, _)| !name.contains('/'));
        let root: Attributes =
            at_root.map(|(name, assigned)| (name.into(), assigned.value())).collect();
        if !paths::is_openpmd(&root) {
            return Ok(Self::Plain);
        }
        let base = Base::new(&root);
        let path = |names: &[&str]| names.iter().flat_map(|name| ["/", name]).collect::<String>();
        Ok(match base.affixes.filter(|_| root.text("iterationEncoding") != Some("variableBased")) {
            Some((prefix, suffix)) => Self::Groups(Naming {
                parent: path(&base.parents) + "/",
                affixes: (prefix.into(), suffix.into()),
                below: path(&base.below),
            }),
            None => Self::Variables { base: path(&base.parents) },
        })
    }

    /// The number of the iteration that a name lies in, and the length of that iteration's part of it.
    pub(super) fn iteration_of(&self, name: &str) -> Option<(u64, usize)> {
        let Self::Groups(Naming { parent, affixes, .. }) = self else {
            return None;
        };
        let (group, _) = name.strip_prefix(parent)?.split_once('/')?;
        Some((paths::number(group, (&affixes.0, &affixes.1))?, parent.len() + group.len()))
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
