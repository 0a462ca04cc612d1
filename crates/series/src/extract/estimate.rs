//! How large an extract will be, and what it will lack.

use std::collections::HashMap;

use super::node::{Content, Node, Options};
use super::plan::Plan;
use crate::{Error, IterationRef, Patterns, Result, Role};

/// Above this size it is worth asking how much of a mesh is written.
const LARGE_BYTES: u64 = 16 << 20;
/// About what the headers take.
const ITERATION_BYTES: u64 = 4 << 10;
const NODE_BYTES: u64 = 300;
const ATTRIBUTE_BYTES: u64 = 70;

/// A part that an extract lacks, since the request does not suit it.
#[derive(Debug)]
pub struct LeftOut {
    role: Role,
    /// What it is, and why.
    pub why: Error,
    /// The iterations in which that is so.
    pub iterations: Vec<u64>,
}

/// What is known of an extract before any value is read.
#[derive(Debug, Default)]
pub struct Estimate {
    /// The position and the number of each iteration that it takes something from.
    pub(super) iterations: Vec<(Option<usize>, u64)>,
    /// About how many bytes it takes if no particle is cut and nothing compresses.
    pub most_bytes: u64,
    /// The bytes that it takes in any case.
    pub least_bytes: u64,
    /// The same for its largest iteration.
    pub largest_iteration: u64,
    /// The iterations that cannot be read.
    pub unreadable: Vec<(u64, Error)>,
    /// The meshes, species and records that the request does not suit.
    pub left_out: Vec<LeftOut>,
    /// The position in `left_out` of each message.
    told: HashMap<String, usize>,
    has_meshes: bool,
    has_species: bool,
}

/// The bytes of a node's copied cells, and whether they all will be written.
fn copied_bytes(plan: &Plan<'_>, node: &Node) -> Result<(u64, bool)> {
    let Content::Copy { item, selection, dtype } = &node.content else { return Ok((0, true)) };
    let (item, mut cells) = (&plan.iteration.items[*item], selection.cells());
    let bytes = |cells: u64| cells.saturating_mul(dtype.size() as u64);
    let mesh = plan.iteration.record_of(item).filter(|record| record.role == Role::Mesh);
    if mesh.is_some() && bytes(cells) > LARGE_BYTES {
        cells = plan.iteration.stored_dataset(item)?.cost(selection)?.written;
    }
    // A refinement level may hold filler, which only reading it would show.
    Ok((bytes(cells), mesh.is_none_or(|mesh| mesh.level().is_none())))
}

impl Estimate {
    /// The numbers of the iterations that it takes something from.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = u64> {
        self.iterations.iter().map(|&(_, number)| number)
    }

    /// The estimate for a single iteration.
    pub(super) fn of(plan: &Plan<'_>) -> Result<Self> {
        let mut own = Self {
            left_out: plan
                .left_out
                .iter()
                .cloned()
                .map(|(role, why)| LeftOut { role, why, iterations: Vec::new() })
                .collect(),
            has_meshes: !plan.meshes.is_empty(),
            has_species: !plan.species.is_empty(),
            ..Self::default()
        };
        let mut count = |bytes: u64, certain: bool| {
            own.most_bytes = own.most_bytes.saturating_add(bytes);
            own.least_bytes = own.least_bytes.saturating_add(if certain { bytes } else { 0 });
        };
        let options = plan.options;
        count(ITERATION_BYTES, false);
        for node in plan.nodes() {
            count(NODE_BYTES + ATTRIBUTE_BYTES * node.attributes.len() as u64, false);
            let (bytes, certain) = copied_bytes(plan, node)?;
            count(bytes, certain && !options.compress);
        }
        for species in &plan.species {
            let kept = species.length as f64 * options.sample.unwrap_or(1.0);
            for node in &species.nodes {
                if let Content::Column(column) = &node.content {
                    count((kept * column.dtype.size() as f64) as u64, !options.may_shrink());
                }
            }
        }
        Ok(own)
    }

    pub(super) fn add(&mut self, at: IterationRef<'_>, outcome: Result<Self>) -> Result<()> {
        let number = at.number().unwrap_or(0);
        let own = match outcome {
            Ok(own) => own,
            Err(error @ Error::Resources(_)) => return Err(error),
            Err(error) => {
                self.unreadable.push((number, error));
                return Ok(());
            }
        };
        for part in own.left_out {
            let at = *self.told.entry(part.why.to_string()).or_insert_with(|| {
                self.left_out.push(part);
                self.left_out.len() - 1
            });
            self.left_out[at].iterations.push(number);
        }
        if own.has_meshes || own.has_species {
            self.iterations.push((at.position, number));
            self.most_bytes = self.most_bytes.saturating_add(own.most_bytes);
            self.least_bytes = self.least_bytes.saturating_add(own.least_bytes);
            self.largest_iteration = self.largest_iteration.max(own.least_bytes);
            self.has_meshes |= own.has_meshes;
            self.has_species |= own.has_species;
        }
        Ok(())
    }

    /// A region that suits no mesh, or a cut that suits no species, is a mistake and not a loss.
    pub(super) fn require_success(&self, patterns: &Patterns, options: &Options) -> Result<()> {
        if let ([], [(_, error), ..]) = (&self.iterations[..], &self.unreadable[..]) {
            return Err(error.clone());
        }
        patterns.require_matched()?;
        let has_region = options.place != Default::default() || options.stride.is_some();
        for (role, is_there, is_needed, kind) in [
            (Role::Mesh, self.has_meshes, has_region, "a region chooses among the cells of a mesh"),
            (
                Role::Species,
                self.has_species,
                options.drops_particles(),
                "a cut or a sample chooses among particles",
            ),
        ] {
            if is_needed && !is_there {
                let refusal = self.left_out.iter().find(|part| part.role == role);
                let none = || Error::Request(format!("{kind}, but the extract would have none"));
                return Err(refusal.map_or_else(none, |part| part.why.clone()));
            }
        }
        match (&self.iterations[..], self.left_out.first()) {
            ([], Some(part)) => Err(part.why.clone()),
            ([], None) => {
                Err(Error::Absent("there is no iteration with meshes or particles".into()))
            }
            _ => Ok(()),
        }
    }
}
