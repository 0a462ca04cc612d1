//! What an extract holds of one iteration.

use store::{Format, Selection};

use super::attributes::{AttributeMap, float, text};
use super::mesh;
use super::node::{Node, Options, leaves, numeric};
use super::species::Species;
use crate::model::marks::{NO_TIME, TIME_MARK};
use crate::rules::{self, Rule, Strictness};
use crate::{Error, Item, Iteration, Patterns, Result, Role};

/// The groups and arrays to write for an iteration.
pub struct Plan<'a> {
    pub(super) iteration: Iteration,
    pub(super) options: &'a Options,
    /// The attributes of the iteration.
    pub(super) root: AttributeMap,
    /// The nodes of each mesh.
    pub(super) meshes: Vec<Vec<Node>>,
    pub(super) species: Vec<Species>,
    /// The groups of meshes and of species, and what openPMD gives no meaning.
    pub(super) others: Vec<Node>,
    /// What the request does not suit, and why.
    pub(super) left_out: Vec<(Role, Error)>,
}

impl<'a> Plan<'a> {
    /// It fails if anything that is chosen cannot be read.
    pub(super) fn new(
        iteration: Iteration,
        patterns: &Patterns,
        options: &'a Options,
    ) -> Result<Self> {
        let mut chosen = vec![false; iteration.items.len()];
        patterns.choose(&iteration).iter().for_each(|item| chosen[item.id] = true);
        let (mut meshes, mut species, mut others) = (Vec::new(), Vec::new(), Vec::new());
        let mut left_out = Vec::new();
        for item in iteration.items.iter().skip(1) {
            let kept: Vec<_> = leaves(&iteration, item).filter(|leaf| chosen[leaf.id]).collect();
            let mut records = Vec::new();
            let outcome = match item.role {
                Role::Meshes | Role::Particles => {
                    others.push(Node::of(item, &[rules::PIC_MESHES]));
                    Ok(())
                }
                _ if kept.is_empty() => Ok(()),
                Role::Mesh if kept.iter().all(is_void) => Ok(()),
                Role::Mesh => {
                    let kept: Vec<_> = kept.into_iter().filter(|leaf| !is_void(leaf)).collect();
                    mesh::nodes(&iteration, item, &kept, options).map(|own| meshes.push(own))
                }
                Role::Species => Species::new(&iteration, item, &chosen, options, &mut records)
                    .map(|own| species.push(own)),
                Role::Other => other(&iteration, item).map(|own| others.extend(own)),
                Role::Broken(_) => iteration.component(item).map(drop),
                _ => Ok(()),
            };
            left_out.extend(records.into_iter().map(|error| (Role::Record, error)));
            match outcome {
                Err(error) if !is_refusal(&error) => return Err(error),
                outcome => left_out.extend(outcome.err().map(|error| (item.role.clone(), error))),
            }
        }
        Ok(Self { root: root(&iteration), iteration, options, meshes, species, others, left_out })
    }

    /// All its nodes.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        let species = self.species.iter().flat_map(|own| own.nodes.iter().chain(&own.patches));
        self.others.iter().chain(self.meshes.iter().flatten()).chain(species)
    }

    /// Whether it has all that the extension ED-PIC asks for.
    pub(super) fn follows_pic_rules(&self) -> bool {
        let strictness = Strictness { version_1: true, format: Format::Hdf5 };
        let meets = |node: &Node, rules: &[Rule]| {
            strictness.missing(&node.attributes.to_attributes(), rules).is_empty()
        };
        let follows = |species: &Species| {
            let prefix = format!("{}/", species.nodes[0].path);
            let named = species
                .nodes
                .iter()
                .filter_map(|node| Some((node.path.strip_prefix(&prefix)?, node)));
            let records: Vec<_> = named.filter(|(name, _)| !name.contains('/')).collect();
            let is_plain = |&(name, node): &(&str, &Node)| {
                name != "weighting" || rules::is_plain_weighting(&node.attributes.to_attributes())
            };
            meets(&species.nodes[0], rules::PIC_SPECIES)
                && rules::PIC_RECORDS
                    .iter()
                    .all(|needed| records.iter().any(|(name, _)| name == needed))
                && records
                    .iter()
                    .all(|record| meets(record.1, rules::PIC_RECORD) && is_plain(record))
        };
        let group =
            self.others.iter().find(|node| node.path == "meshes" && !self.meshes.is_empty());
        group.is_none_or(|group| meets(group, rules::PIC_MESHES))
            && self.meshes.iter().all(|nodes| meets(&nodes[0], rules::PIC_MESH))
            && self.species.iter().all(follows)
    }

    /// Whether a momentum is that of a macroparticle, which some readers heed only under ED-PIC.
    pub(super) fn needs_pic_rules(&self) -> bool {
        let mut nodes = self.species.iter().flat_map(|species| &species.nodes);
        nodes.any(|node| {
            node.path.ends_with("/momentum") && node.attributes.float("macroWeighted") == Some(1.0)
        })
    }
}

/// Whether a leaf was declared and never given a shape, so that there is nothing to lose.
fn is_void(leaf: &&Item) -> bool {
    leaf.component.is_none() && matches!(leaf.role, Role::Mesh | Role::Component)
}

/// Whether an error is about the request, and not about a file or the machine.
fn is_refusal(error: &Error) -> bool {
    error.cause().is_none() && !matches!(error, Error::Cancelled | Error::Resources(_))
}

fn root(iteration: &Iteration) -> AttributeMap {
    let mut attributes = AttributeMap::new(&iteration.items[0].attributes, &[rules::ITERATION]);
    let stored = |name| Some(attributes.float(name)? * attributes.float("timeUnitSI")?);
    let time = iteration.time.map(|time| time.value);
    if time.is_none()
        || stored("time") != time
        || iteration.dt.is_some_and(|dt| stored("dt") != Some(dt))
    {
        attributes.set("time", float(time.unwrap_or(0.0)));
        attributes.set("dt", float(iteration.dt.unwrap_or(1.0)));
        attributes.set("timeUnitSI", float(1.0));
    }
    attributes.fill("dt", float(1.0));
    // These are about the steps of ADIOS2.
    ["snapshot", "closed", TIME_MARK].into_iter().for_each(|name| attributes.remove(name));
    match iteration.time.map(|time| time.unit) {
        None => attributes.set(TIME_MARK, text(NO_TIME)),
        Some(None) => attributes.set(TIME_MARK, text("code units")),
        Some(Some(_)) => {}
    }
    attributes
}

/// A group or array that openPMD gives no meaning, if it lies in the iteration.
fn other(iteration: &Iteration, item: &Item) -> Result<Option<Node>> {
    let group = iteration.items[0].stored.trim_end_matches('/');
    let Some(path) = item.stored.strip_prefix(group).and_then(|rest| rest.strip_prefix('/')) else {
        return Ok(None);
    };
    let mut node = Node::group(path, AttributeMap::new(&item.attributes, &[]));
    if item.component.is_some() {
        let (component, shape) = numeric(iteration, item)?;
        node.take(item, component, Selection::all(shape), false);
    }
    Ok(Some(node))
}
