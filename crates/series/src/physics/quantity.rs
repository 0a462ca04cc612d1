//! The quantities of one real particle, as formulas over a species' records.

use std::cell::RefCell;

use compact_str::CompactString;
use store::limits;
use store::suggest;

use super::formula::{Formula, Operation};
use crate::constants::{ELEMENTARY_CHARGE, SPEED_OF_LIGHT};
use crate::{Error, Item, Iteration, Result, Role, SpeciesInfo};

/// Records to which BeamPhysics adds a record of the same name with `Offset`.
const OFFSET_RECORDS: [&str; 3] = ["momentum", "totalMomentum", "time"];
const AXES: [&str; 3] = ["x", "y", "z"];

/// A particle species in one iteration.
pub struct Species<'a> {
    pub(super) iteration: &'a Iteration,
    item: &'a Item,
    info: SpeciesInfo,
    length: u64,
    notes: RefCell<Vec<String>>,
}

/// A formula with its unit.
#[derive(Clone, Debug)]
pub(crate) struct Quantity {
    pub(crate) formula: Formula,
    pub(crate) unit: Option<CompactString>,
    pub(crate) code_units: bool,
}

impl Quantity {
    fn new(formula: Formula, unit: Option<&'static str>) -> Self {
        Self { formula, unit: unit.map(CompactString::const_new), code_units: false }
    }

    fn plus(self, offset: Self, path: &str) -> Result<Self> {
        if self.code_units != offset.code_units && offset.formula.constant() != Some(0.0) {
            return Err(Error::Request(format!(
                "{path} cannot be added: only one of the two is in SI"
            )));
        }
        Ok(Self { formula: self.formula.apply(Operation::Add, offset.formula), ..self })
    }
}

impl<'a> Species<'a> {
    /// Finds a species by its name or path.
    pub fn find(iteration: &'a Iteration, name: &str) -> Result<Self> {
        let all = || iteration.with_role(Role::Species);
        let item = all()
            .find(|item| item.name() == name || item.path == name.trim_end_matches('/'))
            .ok_or_else(|| {
                let hint = if all().next().is_none() {
                    ", nor any other".into()
                } else {
                    suggest(name, all().map(Item::name))
                };
                Error::Request(format!(
                    "iteration {} has no species {name}{hint}",
                    iteration.number.unwrap_or(0)
                ))
            })?;
        let length = iteration.particle_count(item).unwrap_or(0);
        limits::check("the number of particles", length, limits::PARTICLES)
            .map_err(|cause| cause.at(&iteration.file))?;
        let info = item.species.as_deref().cloned().unwrap_or_default();
        Ok(Self { iteration, item, info, length, notes: RefCell::default() })
    }

    /// The number of macroparticles.
    pub fn len(&self) -> u64 {
        self.length
    }

    /// Whether it has no particles.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The names of all quantities that it has: the derived ones, then its components.
    pub fn quantities(&self) -> Vec<String> {
        let noted = self.notes.borrow().len();
        let derived = ["x", "y", "z", "r", "t", "ux", "uy", "uz", "gamma", "energy"]
            .into_iter()
            .filter(|name| matches!(self.derived(name), Some(Ok(_))));
        let names =
            derived.chain(self.components().map(|(name, _)| name)).map(String::from).collect();
        self.notes.borrow_mut().truncate(noted);
        names
    }

    /// The assumptions and corrections behind the quantities that were asked for so far.
    pub(crate) fn notes(&self) -> Vec<String> {
        self.notes.borrow().clone()
    }

    fn note(&self, note: impl Into<String>) {
        let (note, mut notes) = (note.into(), self.notes.borrow_mut());
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    fn components(&self) -> impl Iterator<Item = (&'a str, &'a Item)> {
        let records = self.iteration.records(self.item).iter();
        // One without values is kept, so that it is reported and not taken to be absent.
        let leaves = records.filter(|item| self.iteration.below(item).is_empty());
        leaves.filter_map(|item| Some((item.path.get(self.item.path.len() + 1..)?, item)))
    }

    fn component(&self, name: &str) -> Option<&'a Item> {
        // Early HiPACE++ tools nest a scalar in a record of its own name.
        let nested = format!("{name}/{name}");
        let is_lost_record = |own: &str, item: &Item| {
            matches!(item.role, Role::Broken(_)) && name.split('/').next() == Some(own)
        };
        self.components()
            .find(|&(own, item)| own == name || own == nested || is_lost_record(own, item))
            .map(|(_, item)| item)
    }

    fn lacks(&self, wanted: &str, missing: &str) -> Error {
        let records = self.components().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
        Error::Request(format!(
            "{wanted} needs {missing}, but {} has only: {records}",
            self.item.name()
        ))
    }

    /// A component in SI, as it is stored: for a macroparticle or for a real one.
    fn stored(&self, item: &Item) -> Result<Quantity> {
        let component = self.iteration.component(item)?;
        if component.shape.as_deref() != Some(&[self.length]) {
            let shape = component.shape.as_deref().unwrap_or_default();
            let other = self.components().find(|(_, other)| {
                other
                    .component
                    .as_ref()
                    .is_some_and(|other| other.constant.is_none() && other.cells() == self.length)
            });
            let other = other.map_or(self.item.name(), |(name, _)| name);
            return Err(Error::Request(format!(
                "{} has the shape {shape:?} but {other} has {} particles, so they cannot be paired",
                item.path, self.length
            )));
        }
        component.notes.iter().for_each(|note| self.note(note));
        let values = match component.constant {
            Some(value) => Formula::Constant(value.to_f64()),
            None => Formula::Column(item.id),
        };
        Ok(Quantity {
            formula: values.times(component.scale.factor()),
            unit: component.scale.unit.clone().map(Into::into),
            code_units: component.scale.code_units,
        })
    }

    /// How many real particles each macroparticle stands for, or in BeamPhysics its charge.
    pub(crate) fn weight(&self) -> Result<Quantity> {
        match self.component("weighting").or_else(|| self.component("weight")) {
            Some(item) => self.stored(item),
            None => {
                self.note("there is no weighting: each macroparticle counts 1");
                Ok(Quantity::new(Formula::Constant(1.0), None))
            }
        }
    }

    /// A component for one real particle.
    fn real(&self, item: &Item) -> Result<Quantity> {
        let (mut quantity, record) =
            (self.stored(item)?, self.iteration.record_of(item).unwrap_or(item));
        let attribute =
            |name: &str| record.attributes.float(name).or_else(|| item.attributes.float(name));
        let weighted = self.component("weighting").is_some();
        match (attribute("macroWeighted"), attribute("weightingPower")) {
            _ if ["weighting", "weight"].contains(&record.name()) => {}
            (Some(1.0), Some(power)) if power != 0.0 => {
                let divisor =
                    self.weight()?.formula.apply(Operation::Power, Formula::Constant(power));
                quantity.formula = quantity.formula.apply(Operation::Divide, divisor);
                self.note(format!(
                    "{} is stored per macroparticle, and was divided by the weighting{}",
                    record.name(),
                    if power == 1.0 { String::new() } else { format!(" to the power {power}") }
                ));
            }
            (None, _) | (Some(1.0), None)
                if weighted && ["momentum", "mass", "charge"].contains(&record.name()) =>
            {
                self.note("without macroWeighted and weightingPower, values are taken to be of one real particle");
            }
            _ => {}
        }
        Ok(quantity)
    }

    /// A component, with the offset that belongs to it if `offset` is set.
    fn with_offset(&self, name: &str, offset: bool) -> Option<Result<Quantity>> {
        let (record, axis) = name
            .split_once('/')
            .map_or((name, String::new()), |(record, axis)| (record, format!("/{axis}")));
        let partner = self
            .component(&format!("{record}Offset{axis}"))
            .filter(|_| offset || OFFSET_RECORDS.contains(&record));
        let mut quantity = self.real(self.component(name)?);
        match partner {
            Some(_) if self.info.relative => {
                self.note("values are relative to the reference particle")
            }
            Some(partner) => {
                if record != "position" {
                    self.note(format!("{record}Offset is added to {record}"));
                }
                quantity = quantity.and_then(|own| own.plus(self.real(partner)?, &partner.path));
            }
            None => {}
        }
        Some(quantity)
    }

    /// The mass or the charge, from its record or else from what is `known` of the species.
    fn property(
        &self,
        name: &str,
        known: Option<f64>,
        unit: &'static str,
    ) -> Option<Result<Quantity>> {
        self.component(name).map(|item| self.real(item)).or_else(|| {
            let known = known?;
            self.note(format!("the {name} is that of {}", self.info.source));
            Some(Ok(Quantity::new(Formula::Constant(known), Some(unit))))
        })
    }

    /// The mass of one real particle.
    fn mass(&self, wanted: &str) -> Result<Quantity> {
        self.property("mass", self.info.mass, "kg").ok_or_else(|| self.lacks(wanted, "a mass"))?
    }

    /// The charge of one real particle.
    fn real_charge(&self, wanted: &str) -> Result<Quantity> {
        let mut charge = self
            .property("charge", self.info.charge, "C")
            .ok_or_else(|| self.lacks(wanted, "a charge"))??;
        if let Some(factor) = self.info.charge_factor.map(|id| &self.iteration.items[id]) {
            self.note(format!("the charge is multiplied by {}", factor.name()));
            charge.formula =
                charge.formula.apply(Operation::Multiply, self.stored(factor)?.formula);
        }
        Ok(charge)
    }

    /// How many real particles a macroparticle stands for, also where the weight is a charge.
    fn real_particles(&self) -> Result<Quantity> {
        let weight = self.weight()?;
        if weight.unit.as_deref() != Some("C") {
            return Ok(weight);
        }
        let size = self.real_charge("w")?.formula.apply(Operation::Norm, Formula::Constant(0.0));
        Ok(Quantity::new(weight.formula.apply(Operation::Divide, size), None))
    }

    /// The charge of one real particle in coulombs, if it is known and weights can multiply it.
    pub(crate) fn charge(&self) -> Option<Formula> {
        let charge = self.real_charge("q").ok()?;
        (!charge.code_units && !self.info.unclear_weight).then_some(charge.formula)
    }

    /// The momentum along an axis and the mass, both in SI.
    fn kinematics(&self, wanted: &str, axis: &str) -> Result<(Formula, Formula)> {
        if self.info.relative {
            let (u, mass) = (self.relative_u(wanted, axis)?, self.mass(wanted)?.formula);
            return Ok((u.apply(Operation::Multiply, mass.clone().times(SPEED_OF_LIGHT)), mass));
        }
        let name = format!("momentum/{axis}");
        let momentum =
            self.with_offset(&name, false).ok_or_else(|| self.lacks(wanted, &name))??;
        let mass = self.mass(wanted)?;
        if momentum.code_units || mass.code_units {
            return Err(Error::Request(format!(
                "{wanted} needs momentum and mass in SI, but they are in code units; use {name}"
            )));
        }
        Ok((momentum.formula, mass.formula))
    }

    /// p/(mc) along an axis, from px, py and pt in units of the reference particle's momentum.
    fn relative_u(&self, wanted: &str, axis: &str) -> Result<Formula> {
        let reference = self.info.reference.ok_or_else(|| {
            Error::Request(format!(
                "momenta are relative to a reference particle that the file does not describe, so there is no {wanted}; use momentum/x, momentum/y or momentum/t"
            ))
        })?;
        let scaled = |axis: &str| {
            let name = format!("momentum/{axis}");
            let item = self.component(&name).ok_or_else(|| self.lacks(wanted, &name))?;
            Ok(self.stored(item)?.formula.times(reference.beta_gamma))
        };
        if axis != "z" {
            return scaled(axis);
        }
        // With gamma = gamma0 - d, uz^2 = (beta gamma)0^2 + d (d - 2 gamma0) - ux^2 - uy^2.
        let deficit: Formula = scaled("t")?;
        let mut square = deficit
            .clone()
            .apply(Operation::Add, Formula::Constant(-2.0 * reference.gamma()))
            .apply(Operation::Multiply, deficit)
            .apply(Operation::Add, Formula::Constant(reference.beta_gamma.powi(2)));
        for u in [scaled("x")?, scaled("y")?] {
            square =
                square.apply(Operation::Add, u.clone().apply(Operation::Multiply, u).times(-1.0));
        }
        Ok(square.apply(Operation::Power, Formula::Constant(0.5)))
    }

    /// The length of the momentum, and the mass.
    fn total_kinematics(&self, wanted: &str) -> Result<(Formula, Formula)> {
        let [x, y, z] = AXES.map(|axis| self.kinematics(wanted, axis));
        let (momentum, mass) = x?;
        Ok((momentum.apply(Operation::Norm, y?.0).apply(Operation::Norm, z?.0), mass))
    }

    fn derived(&self, name: &str) -> Option<Result<Quantity>> {
        let normalised = |(momentum, mass): (Formula, Formula)| match mass.constant() {
            Some(0.0) => Err(Error::Request(format!(
                "{} has no mass, and so no {name}; use energy or momentum/z",
                self.item.name()
            ))),
            _ => Ok(momentum.apply(Operation::Divide, mass.times(SPEED_OF_LIGHT))),
        };
        Some(match name {
            "ux" | "uy" | "uz" => self
                .kinematics(name, &name[1..])
                .and_then(normalised)
                .map(|u| Quantity::new(u, None)),
            "w" => self.real_particles(),
            "q" => self.real_charge(name),
            "m" => self.mass(name),
            "gamma" => self
                .total_kinematics(name)
                .and_then(normalised)
                .map(|u| Quantity::new(u.apply(Operation::Norm, Formula::Constant(1.0)), None)),
            "energy" => self.total_kinematics(name).map(|(momentum, mass)| {
                Quantity::new(
                    momentum
                        .apply(Operation::Kinetic, mass)
                        .apply(Operation::Divide, Formula::Constant(ELEMENTARY_CHARGE)),
                    Some("eV"),
                )
            }),
            _ => {
                let position = format!("position/{name}");
                self.with_offset(&position, true)
                    .or_else(|| AXES.contains(&name).then(|| Err(self.lacks(name, &position))))?
            }
        })
    }

    /// The quantity of that name: a derived one if it can be had, or else a component.
    pub(crate) fn quantity(&self, name: &str) -> Result<Quantity> {
        let alias = match name {
            "px" | "py" | "pz" | "pt" => format!("momentum/{}", &name[1..]),
            "id" => "particleId".into(),
            _ => name.into(),
        };
        match self.derived(name) {
            Some(Ok(quantity)) => Ok(quantity),
            derived => self
                .with_offset(name, false)
                .or_else(|| self.with_offset(&alias, false))
                .or(derived)
                .unwrap_or_else(|| {
                    Err(Error::Request(format!(
                        "{} has no quantity {name}; it has {}",
                        self.item.name(),
                        self.quantities().join(", ")
                    )))
                }),
        }
    }

    /// A formula that is 1 for the particles that are alive, if some may not be.
    pub(crate) fn status(&self) -> Result<Option<Formula>> {
        let status = self.component("particleStatus").map(|item| self.stored(item)).transpose()?;
        let status =
            status.map(|status| status.formula).filter(|status| status.constant() != Some(1.0));
        Ok(status.inspect(|_| self.note("only particles with particleStatus 1 are counted")))
    }
}
