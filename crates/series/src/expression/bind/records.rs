//! The records of a species, as values of one real particle.

use std::sync::Arc;

use store::{Span, limits, suggest};

use super::array::stored;
use crate::expression::frame::{Frame, Kind, Side};
use crate::expression::node::Node;
use crate::expression::notes::Notes;
use crate::expression::operation::Binary;
use crate::expression::quantity::Quantity;
use crate::expression::unit::Unit;
use crate::{Axis, Error, Item, Iteration, Result, Role, SpeciesInfo};

/// Records to which BeamPhysics adds a record of the same name with `Offset`.
const OFFSET_RECORDS: [&str; 3] = ["momentum", "totalMomentum", "time"];

/// A particle species in one iteration.
pub(in crate::expression) struct Species<'a> {
    pub(super) iteration: &'a Iteration,
    pub(super) item: &'a Item,
    pub(super) info: SpeciesInfo,
    pub(super) notes: &'a Notes,
    pub(in crate::expression) frame: Arc<Frame>,
}

/// The species of that name or path.
pub(super) fn named<'a>(iteration: &'a Iteration, name: &str) -> Option<&'a Item> {
    let mut all = iteration.with_role(Role::Species);
    all.find(|item| item.name() == name || item.path == name.trim_end_matches('/'))
}

/// Like [`named`], with the names that there are if it is none of them.
pub(in crate::expression) fn find<'a>(iteration: &'a Iteration, name: &str) -> Result<&'a Item> {
    named(iteration, name).ok_or_else(|| {
        let hint = match suggest(name, iteration.with_role(Role::Species).map(Item::name)) {
            hint if hint.is_empty() => ", nor any other".into(),
            hint => hint,
        };
        let number = iteration.number.unwrap_or(0);
        Error::Absent(format!("iteration {number} has no species {name}{hint}"))
    })
}

impl<'a> Species<'a> {
    pub(super) fn new(
        iteration: &'a Iteration,
        item: &'a Item,
        slice: Option<&store::Slice>,
        notes: &'a Notes,
    ) -> Result<Self> {
        let count = iteration.particle_count(item).unwrap_or(0);
        limits::check("the number of particles", count, limits::PARTICLES)
            .map_err(|cause| cause.at(&iteration.file))?;
        let span = slice.cloned().unwrap_or_default().resolve(&[count])?.spans[0];
        let side = Side::new(Axis::indices("index"), count, Span { dropped: false, ..span });
        let frame =
            Frame { name: item.name().into(), kind: Kind::Particles(item.id), sides: vec![side] };
        let info = item.species.as_deref().cloned().unwrap_or_default();
        Ok(Self { iteration, item, info, notes, frame: Arc::new(frame) })
    }

    /// Its components, by their paths below it.
    pub(super) fn components(&self) -> impl Iterator<Item = (&'a str, &'a Item)> {
        let records = self.iteration.records(self.item).iter();
        // One without values is kept, so that it is reported and not taken to be absent.
        let leaves = records.filter(|item| self.iteration.below(item).is_empty());
        leaves.filter_map(|item| Some((item.path.get(self.item.path.len() + 1..)?, item)))
    }

    pub(super) fn component(&self, name: &str) -> Option<&'a Item> {
        let fits = |&(own, item): &(&str, &Item)| {
            // Early HiPACE++ tools nest a scalar in a record of its own name.
            let nested = own.split_once('/') == Some((name, name));
            let lost = matches!(item.role, Role::Broken(_)) && name.split('/').next() == Some(own);
            own == name || nested || lost
        };
        self.components().find(fits).map(|(_, item)| item)
    }

    pub(super) fn lacks(&self, wanted: &str, missing: &str) -> Error {
        let records = self.components().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
        let name = self.item.name();
        Error::Request(format!("{wanted} needs {missing}, but {name} has only: {records}"))
    }

    pub(super) fn each(&self, node: Node, unit: Unit) -> Quantity {
        Quantity::new(node, unit, Some(self.frame.clone()))
    }

    /// A component in SI, as it is stored: for a macroparticle or for a real one.
    pub(super) fn stored(&self, item: &Item) -> Result<Quantity> {
        self.values(item, true)
    }

    /// Like [`Species::stored`], with or without the factor to SI.
    pub(super) fn values(&self, item: &Item, si: bool) -> Result<Quantity> {
        let (component, count) = (self.iteration.component(item)?, self.frame.sides[0].extent);
        let shape = component.shape.as_deref().unwrap_or_default();
        if shape != [count] {
            let sets_count = |(_, other): &(&str, &Item)| {
                let other = other.component.as_ref();
                other.is_some_and(|other| other.constant.is_none() && other.cells() == count)
            };
            let other =
                self.components().find(sets_count).map_or(self.item.name(), |(name, _)| name);
            return Err(Error::Request(format!(
                "{} has the shape {shape:?} but {other} has {count} particles, so they cannot be paired",
                item.path
            )));
        }
        component.notes.iter().for_each(|note| self.notes.add(note));
        stored(item, component, None, si, self.frame.clone())
    }

    /// How many real particles each macroparticle stands for, or in BeamPhysics its charge.
    pub(in crate::expression) fn weight(&self) -> Result<Quantity> {
        let Some(item) = self.component("weighting").or_else(|| self.component("weight")) else {
            self.notes.add("there is no weighting: each macroparticle counts 1");
            return Ok(self.each(Node::Constant(1.0), Unit::NONE));
        };
        let weight = self.stored(item)?;
        let counts = weight.unit == Unit::Unknown && !self.info.unclear_weight;
        Ok(self.each(weight.real, if counts { Unit::NONE } else { weight.unit }))
    }

    /// A component for one real particle.
    pub(super) fn real(&self, item: &Item) -> Result<Quantity> {
        let (quantity, record) =
            (self.stored(item)?, self.iteration.record_of(item).unwrap_or(item));
        let attribute =
            |name: &str| record.attributes.float(name).or_else(|| item.attributes.float(name));
        match (attribute("macroWeighted"), attribute("weightingPower")) {
            _ if ["weighting", "weight"].contains(&record.name()) => {}
            (Some(1.0), Some(power)) if power != 0.0 => {
                self.notes.add(format!(
                    "{} is stored per macroparticle, and was divided by the weighting{}",
                    record.name(),
                    if power == 1.0 { String::new() } else { format!(" to the power {power}") }
                ));
                let divisor = self.weight()?.real.binary(Binary::Power, Node::Constant(power));
                return Ok(quantity.map(|node| node / divisor.clone()));
            }
            (None, _) | (Some(1.0), None)
                if ["momentum", "mass", "charge"].contains(&record.name())
                    && self.component("weighting").is_some() =>
            {
                self.notes.add("without macroWeighted and weightingPower, values are taken to be of one real particle");
            }
            _ => {}
        }
        Ok(quantity)
    }

    /// A component with the offset that belongs to it. A position has its own only if `placed`.
    pub(super) fn with_offset(&self, name: &str, placed: bool) -> Option<Result<Quantity>> {
        let (record, axis) = name.split_at(name.find('/').unwrap_or(name.len()));
        let own = self.real(self.component(name)?);
        let partner = self.component(&format!("{record}Offset{axis}"));
        let Some(partner) = partner.filter(|_| placed || OFFSET_RECORDS.contains(&record)) else {
            return Some(own);
        };
        if self.info.relative {
            self.notes.add("values are relative to the reference particle");
            return Some(own);
        }
        if record != "position" {
            self.notes.add(format!("{record}Offset is added to {record}"));
        }
        Some(own.and_then(|own| {
            let offset = self.real(partner)?;
            if own.code_units() != offset.code_units() && offset.constant() != Some(0.0) {
                return Err(Error::Request(format!(
                    "{} cannot be added: only one of the two is in SI",
                    partner.path
                )));
            }
            Ok(self.each(own.real + offset.real, own.unit))
        }))
    }
}
