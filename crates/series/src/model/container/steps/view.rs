//! The tree that some steps make.

use std::ops::Range;
use std::sync::Arc;

use store::format::bp::{Merged, Outline};
use store::{Dtype, Kind, Number, Value, Walk};

use super::assignments::{Assigned, Assignments, keep_last};
use super::encoding::Encoding;
use super::schema::{BOOLEAN_MARK, GROUP_TABLE, Schema};
use crate::Result;
use crate::model::container::interface::Tree;

/// What ADIOS 1 and openPMD-api's backend for it keep for themselves.
const ADIOS1_BOOKKEEPING: [&str; 2] = ["/__adios__/", "/tmp/"];

pub(super) struct View<'a> {
    pub(super) schema: &'a Schema,
    pub(super) encoding: &'a Encoding,
    /// The steps whose attributes apply, ascending.
    pub(super) attributes: Vec<usize>,
    /// The steps whose variables are shown, ascending.
    pub(super) variables: Vec<usize>,
    /// The steps of the iteration, if attributes of earlier iterations may linger.
    pub(super) current: Option<Range<usize>>,
}

/// The attributes of some steps.
struct State(Vec<(usize, Arc<Assignments>)>);

impl State {
    /// The latest value of each name that starts with `prefix`, from step `first` on, without the prefix.
    fn below(&self, prefix: &str, first: usize) -> Vec<(&str, Assigned<'_>)> {
        let mut found = Vec::new();
        for (_, assignments) in self.0.iter().filter(|(step, _)| *step >= first) {
            found.extend(assignments.below(prefix));
        }
        if self.0.len() > 1 {
            keep_last(&mut found, |a, b| a.0.cmp(b.0));
        }
        found
    }

    /// The value of the attribute whose name has these parts: a boolean, if it is marked as one.
    fn value(&self, name: [&str; 2], assigned: Assigned<'_>) -> Value {
        let mut value = assigned.value();
        if let Value::Numbers { dtype: dtype @ Dtype::UInt8, numbers, .. } = &mut value
            && self
                .below(&[BOOLEAN_MARK, name[0], name[1]].concat(), 0)
                .first()
                .is_some_and(|(rest, _)| rest.is_empty())
        {
            *dtype = Dtype::Bool;
            numbers
                .iter_mut()
                .for_each(|number| *number = Number::Bool(*number != Number::UInt(0)));
        }
        value
    }
}

impl View<'_> {
    /// The tree at the walk's path: that of an iteration, `/` for what lies outside of all
    /// iterations, or an empty one for a plain file.
    pub(super) fn read(self, walk: &Walk) -> Result<Tree> {
        let is_plain = matches!(self.encoding, Encoding::Plain);
        let prefix =
            if is_plain { String::new() } else { format!("{}/", walk.path.trim_end_matches('/')) };
        let state = self.attributes.iter().map(|&step| Ok((step, self.schema.assignments(step)?)));
        let state = State(state.collect::<Result<_>>()?);
        let merged = Merged::new(&self.schema.bp, self.variables.clone());
        let mut outline = Outline::new(walk.depth);
        merged.each(&prefix, |occurrences| {
            let name = String::from_utf8_lossy(&occurrences.last().name);
            let path = self
                .schema
                .array_path(&name)
                .filter(|path| self.shows(walk, path))
                .and_then(|path| path.strip_prefix(&prefix));
            if let Some(node) =
                path.filter(|path| !path.is_empty()).and_then(|path| outline.place(path))
            {
                node.kind = merged.describe(&occurrences, walk.storage);
            }
        })?;
        let has_table = !is_plain && self.place_current_groups(&state, &prefix, &mut outline);
        self.place_attributes(&state, &prefix, walk, has_table, &mut outline);
        Ok(Tree { node: outline.finish(), path: walk.path.clone(), store: Arc::new(merged) })
    }

    fn shows(&self, walk: &Walk, name: &str) -> bool {
        let is_bookkeeping = || {
            let is_adios1 =
                self.schema.bp.metadata().header().version.is_some_and(|version| version.0 < 2);
            is_adios1 && ADIOS1_BOOKKEEPING.iter().any(|prefix| name.starts_with(prefix))
        };
        walk.path != "/" || !(self.encoding.is_of_iterations(name) || is_bookkeeping())
    }

    /// Places the groups that the group table has in this iteration, and says whether there is a table.
    fn place_current_groups(&self, state: &State, prefix: &str, outline: &mut Outline) -> bool {
        let Some(current) = &self.current else {
            return false;
        };
        let table = state.below(&[GROUP_TABLE, prefix].concat(), 0);
        for (path, last_step) in &table {
            let last_step = last_step
                .value()
                .number()
                .and_then(|step| usize::try_from(step.to_integer()?).ok());
            if last_step.is_some_and(|step| current.contains(&step)) {
                outline.place(path);
            }
        }
        !table.is_empty() || !state.below(GROUP_TABLE, 0).is_empty()
    }

    /// With a group table, an attribute counts only if its owner is there; without, it implies the owner.
    fn place_attributes(
        &self,
        state: &State,
        prefix: &str,
        walk: &Walk,
        has_table: bool,
        outline: &mut Outline,
    ) {
        let first = self
            .current
            .as_ref()
            .filter(|_| self.schema.of_2021)
            .map_or(0, |current| current.start);
        let mut attributes = state.below(prefix, first);
        if walk.path == "/" {
            attributes.retain(|(name, _)| self.shows(walk, &[prefix, name].concat()));
        }
        let attributes: Vec<_> =
            attributes.into_iter().map(|(path, assigned)| (split(path), path, assigned)).collect();
        for siblings in attributes.chunk_by(|((a, _), ..), ((b, _), ..)| a == b) {
            let ((owner, _), ..) = siblings[0];
            let Some(node) = (if has_table { outline.find(owner) } else { outline.place(owner) })
            else {
                continue;
            };
            // A component that was a constant keeps these two after it has become an array.
            let was_constant = matches!(self.encoding, Encoding::Variables { .. })
                && matches!(node.kind, Kind::Array(_));
            node.attributes.reserve(siblings.len());
            for &((_, name), path, assigned) in siblings {
                if walk.wants(name) && !(was_constant && matches!(name, "value" | "shape")) {
                    node.attributes.push(name, state.value([prefix, path], assigned));
                }
            }
        }
    }
}

/// The owner of an attribute, and its own name. In a plain file `/a` and `a` are both the root's.
fn split(path: &str) -> (&str, &str) {
    match path.bytes().rposition(|byte| byte == b'/') {
        Some(at @ 1..) => (&path[..at], &path[at + 1..]),
        _ => ("", path),
    }
}
