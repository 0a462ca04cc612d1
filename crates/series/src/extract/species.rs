//! The records of a species, as the standard has them.

use store::{Dtype, Number, Selection};

use super::attributes::{AttributeMap, float, floats, uint32};
use super::node::{Column, Content, Node, Options, Source, leaves, numeric, record_nodes};
use crate::rules::{self, Rule};
use crate::{Dimension, Error, Item, Iteration, Result, Role, Scope};

const RULES: [&[Rule]; 2] = [rules::RECORD, rules::PIC_RECORD];
const WEIGHTS: [&str; 2] = ["weighting", "weight"];
/// The records without which the others would be misread.
const ESSENTIAL: [&str; 7] =
    ["position", "positionOffset", "weighting", "weight", "charge", "mass", "particleStatus"];

/// One species of an extract.
pub(super) struct Species {
    /// The id of its item.
    pub(super) item: usize,
    /// Its group, and all below it. The constants among its records lack their shape.
    pub(super) nodes: Vec<Node>,
    pub(super) patches: Vec<Node>,
    /// Its macroparticles before any cut.
    pub(super) length: u64,
}

struct Builder<'a> {
    iteration: &'a Iteration,
    species: &'a Item,
    options: &'a Options,
    length: u64,
    nodes: Vec<Node>,
}

impl Species {
    /// `chosen` says which items are wanted, by their id. Records that cannot be kept go to `left_out`.
    pub(super) fn new(
        iteration: &Iteration,
        species: &Item,
        chosen: &[bool],
        options: &Options,
        left_out: &mut Vec<Error>,
    ) -> Result<Self> {
        let length = iteration.particle_count(species).unwrap_or(0);
        for cut in &options.filter.cuts {
            Scope::new(iteration).species(&species.path)?.bind(cut.as_str())?;
        }
        let nodes = vec![Node::of(species, &[rules::PIC_SPECIES])];
        let mut builder = Builder { iteration, species, options, length, nodes };
        let is_chosen = |name: &str| {
            let record = iteration.member(species, name);
            ESSENTIAL.contains(&name) || record.is_some_and(|record| chosen[record.id])
        };
        for record in
            iteration.records(species).iter().filter(|item| item.parent == Some(species.id))
        {
            if iteration.is_omitted_position(record) {
                continue;
            }
            let whole = is_chosen(record.name())
                || record.name().strip_suffix("Offset").is_some_and(|name| builder.has(name));
            let kept = leaves(iteration, record).filter(|leaf| whole || chosen[leaf.id]);
            match builder.record(record, &kept.collect::<Vec<_>>()) {
                Err(error @ Error::Request(_)) if !ESSENTIAL.contains(&record.name()) => {
                    left_out.push(error)
                }
                outcome => outcome?,
            }
        }
        builder.derive_records()?;
        builder.complete_offsets();
        let patches = iteration.member(species, "particlePatches");
        let patches = patches.filter(|patches| chosen[patches.id] && !options.drops_particles());
        let patches = patches.and_then(|patches| builder.patches(patches)).unwrap_or_default();
        Ok(Self { item: species.id, nodes: builder.nodes, patches, length })
    }
}

impl Builder<'_> {
    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.species.path)
    }

    fn has(&self, name: &str) -> bool {
        let path = self.path(name);
        self.nodes.iter().any(|node| node.path == path)
    }

    /// The names of the components of a record that is kept.
    fn components(&self, record: &str) -> Vec<String> {
        let prefix = self.path(record) + "/";
        self.nodes.iter().filter_map(|node| Some(node.path.strip_prefix(&prefix)?.into())).collect()
    }

    fn remove(&mut self, name: &str) {
        let path = self.path(name);
        self.nodes.retain(|node| {
            !node
                .path
                .strip_prefix(&path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        });
    }

    fn record(&mut self, record: &Item, leaves: &[&Item]) -> Result<()> {
        let mut nodes = record_nodes(self.iteration, record, leaves, &RULES)?;
        // A sample's macroparticles each stand for more, and so does all that is stored for one.
        let power = match WEIGHTS.contains(&record.name()) {
            true => 1.0,
            false => nodes.first().map_or(0.0, |node| weighting_power(&node.attributes)),
        };
        let factor = self.options.sample.map_or(1.0, |share| share.powf(-power));
        for (node, leaf) in nodes.iter_mut().rev().zip(leaves.iter().rev()) {
            let (component, shape) = numeric(self.iteration, leaf)?;
            if shape != [self.length] {
                let (path, length) = (&leaf.path, self.length);
                return Err(Error::Request(format!(
                    "{path} has the shape {shape:?} beside {length} particles"
                )));
            }
            let dtype = if factor == 1.0 { component.dtype } else { Dtype::Float64 };
            match component.constant {
                Some(value) if factor == 1.0 => node.make_constant(dtype, value),
                Some(value) => node.make_constant(dtype, Number::F64(value.to_f64() * factor)),
                None if self.options.drops_particles() => {
                    let dtype =
                        if dtype == Dtype::Float16 { Dtype::Float64 } else { dtype.decoded() };
                    let source = Source::Stored(leaf.id);
                    node.content = Content::Column(Column { source, factor, dtype });
                }
                None => node.take(leaf, component, Selection::all(shape), false),
            }
        }
        self.nodes.extend(nodes);
        Ok(())
    }

    /// Writes out what only the producer's conventions or an extension give.
    fn derive_records(&mut self) -> Result<()> {
        let info = self.species.species.as_deref().cloned().unwrap_or_default();
        if info.charge_factor.is_some() || info.charge.is_some() && !self.has("charge") {
            self.derive("charge", "q", Some(Dimension::CHARGE))?;
        }
        if info.mass.is_some() && !self.has("mass") {
            self.derive("mass", "m", Some(Dimension::MASS))?;
        }
        let needs_weighting = match self.has("weight") {
            true => !info.unclear_weight && self.has("charge"),
            false => self.options.sample.is_some(),
        };
        if needs_weighting && !self.has("weighting") {
            self.derive("weighting", "w", None)?;
        }
        // openPMD-viewer takes values to be those of one real particle, unless ED-PIC is declared.
        let heeds_weights = rules::declares_pic(&self.iteration.series);
        for (name, expression, dimension) in
            [("charge", "q", Dimension::CHARGE), ("mass", "m", Dimension::MASS)]
        {
            if !heeds_weights && self.is_per_macroparticle(name) {
                self.derive(name, expression, Some(dimension))?;
            }
        }
        let axes = self.components("momentum");
        let is_indirect =
            self.has("momentumOffset") || !heeds_weights && self.is_per_macroparticle("momentum");
        if is_indirect
            && !info.relative
            && axes.iter().all(|axis| ["x", "y", "z"].contains(&&**axis))
        {
            for axis in axes {
                self.derive(&format!("momentum/{axis}"), &format!("p{axis}"), None)?;
            }
            self.remove("momentumOffset");
            let path = self.path("momentum");
            for record in self.nodes.iter_mut().filter(|node| node.path == path) {
                record.attributes.set("macroWeighted", uint32(0));
            }
        }
        Ok(())
    }

    fn is_per_macroparticle(&self, record: &str) -> bool {
        let path = self.path(record);
        let mut attributes =
            self.nodes.iter().filter(|node| node.path == path).map(|node| &node.attributes);
        attributes.any(|own| weighting_power(own) != 0.0)
    }

    /// Puts the SI values of an expression in the place of a component.
    fn derive(&mut self, name: &str, expression: &str, dimension: Option<Dimension>) -> Result<()> {
        let quantity = Scope::new(self.iteration).species(&self.species.path)?.bind(expression)?;
        let mut node = Node::group(self.path(name), AttributeMap::default());
        let is_weight = WEIGHTS.contains(&name);
        let dimension = dimension.or(quantity.dimension()).unwrap_or(Dimension::NONE);
        let factor = self.options.sample.filter(|_| is_weight).map_or(1.0, f64::recip);
        node.attributes.set("unitSI", float(1.0));
        if !name.contains('/') {
            node.attributes.set("unitDimension", floats(dimension.0));
            node.attributes.set("timeOffset", float(0.0));
            node.attributes.set("macroWeighted", uint32(is_weight.into()));
            node.attributes.set("weightingPower", float(1.0));
        }
        match quantity.constant() {
            Some(value) => node.make_constant(Dtype::Float64, Number::F64(value * factor)),
            None => {
                let source = Source::Expression(expression.into());
                node.content = Content::Column(Column { source, factor, dtype: Dtype::Float64 });
            }
        }
        self.remove(name);
        self.nodes.push(node);
        Ok(())
    }

    /// The standard wants an offset for each component of the position.
    fn complete_offsets(&mut self) {
        let path = self.path("position");
        if !self.has("position") {
            // The record is required even if a code was told to leave its components out.
            let mut empty = AttributeMap::default();
            empty.set("unitDimension", floats(Dimension::LENGTH.0));
            empty.set("timeOffset", float(0.0));
            empty.set("macroWeighted", uint32(0));
            empty.set("weightingPower", float(0.0));
            self.nodes.push(Node::group(&path, empty));
        }
        let Some(position) = self.nodes.iter().find(|node| node.path == path) else { return };
        if !self.has("positionOffset") {
            let attributes = position.attributes.clone();
            self.nodes.push(Node::group(self.path("positionOffset"), attributes));
        }
        for axis in self.components("position") {
            let name = format!("positionOffset/{axis}");
            if !self.has(&name) {
                let mut node = Node::group(self.path(&name), AttributeMap::default());
                node.attributes.set("unitSI", float(1.0));
                node.make_constant(Dtype::Float64, Number::F64(0.0));
                self.nodes.push(node);
            }
        }
    }

    /// The patches, if they are complete. Nothing depends on them.
    fn patches(&self, patches: &Item) -> Option<Vec<Node>> {
        let iteration = self.iteration;
        let boxes = self.components("position").into_iter();
        let boxes = boxes.flat_map(|axis| [format!("offset/{axis}"), format!("extent/{axis}")]);
        for name in boxes.chain(["numParticles", "numParticlesOffset"].map(String::from)) {
            iteration.member(patches, &name)?;
        }
        let mut all = vec![Node::of(patches, &[])];
        for record in iteration.below(patches).iter().filter(|item| item.role == Role::Record) {
            let leaves: Vec<_> = leaves(iteration, record).collect();
            let mut nodes = record_nodes(iteration, record, &leaves, &RULES).ok()?;
            for (node, leaf) in nodes.iter_mut().rev().zip(leaves.iter().rev()) {
                let (component, shape) = numeric(iteration, leaf).ok()?;
                node.take(leaf, component, Selection::all(shape), false);
            }
            all.extend(nodes);
        }
        Some(all)
    }
}

/// The power of the weight that a record's stored values hold.
fn weighting_power(record: &AttributeMap) -> f64 {
    let power = record.float("weightingPower");
    power.filter(|_| record.float("macroWeighted") == Some(1.0)).unwrap_or(0.0)
}
