//! The quantities that follow from the records of a species, such as `energy`.

use store::suggest;

use super::records::Species;
use crate::Measure;
use crate::constants::{ELEMENTARY_CHARGE, SPEED_OF_LIGHT};
use crate::expression::node::Node;
use crate::expression::operation::{Binary, Unary};
use crate::expression::quantity::Quantity;
use crate::expression::unit::Unit;
use crate::{Dimension, Error, Result};

const AXES: [&str; 3] = ["x", "y", "z"];
const DERIVED: [&str; 20] = [
    "x", "y", "z", "r", "t", "ux", "uy", "uz", "gamma", "energy", "px", "py", "pz", "pt", "xp",
    "yp", "w", "q", "m", "id",
];
/// The records that `id x y z ux uy uz w` stand for.
const COVERED: [&str; 6] =
    ["id", "particleId", "position", "positionOffset", "weighting", "weight"];

impl Species<'_> {
    /// The quantity of that name, unless it has none: a derived one, or else a component.
    pub(super) fn quantity(&self, name: &str) -> Option<Result<Quantity>> {
        match self.derived(name) {
            Some(Ok(quantity)) => Some(Ok(quantity)),
            derived => self.with_offset(name, false).or(derived),
        }
    }

    /// Like [`Species::quantity`], with the nearest names if it has none.
    pub(in crate::expression) fn require(&self, name: &str) -> Result<Quantity> {
        self.quantity(name).unwrap_or_else(|| {
            let names = self.names();
            let near = Some(suggest(name, names.iter().map(String::as_str)))
                .filter(|hint| hint.ends_with('?'));
            let hint = near.unwrap_or_else(|| format!("; it has {}", names.join(", ")));
            Err(Error::Request(format!("{} has no quantity {name}{hint}", self.item.name())))
        })
    }

    /// The names of all quantities that it has: the derived ones, then its components.
    pub(in crate::expression) fn names(&self) -> Vec<String> {
        let derived = DERIVED.into_iter().filter(|name| self.component(name).is_none());
        let all =
            derived.filter(|name| self.has(name)).chain(self.components().map(|(name, _)| name));
        all.map(String::from).collect()
    }

    /// What a table of its particles shows unless told otherwise.
    pub(in crate::expression) fn columns(&self) -> Vec<String> {
        let usual =
            ["id", "x", "y", "z", "ux", "uy", "uz", "w"].into_iter().filter(|name| self.has(name));
        let covered = |name: &str| match name.split_once('/').unwrap_or((name, "")) {
            ("momentum" | "momentumOffset", axis) => {
                AXES.contains(&axis) && self.has(&format!("u{axis}"))
            }
            ("position", axis) => AXES.contains(&axis),
            (record, _) => COVERED.contains(&record),
        };
        let others =
            self.components().map(|(name, _)| name).filter(|name| !covered(name) && self.has(name));
        usual.chain(others).map(String::from).collect()
    }

    fn has(&self, name: &str) -> bool {
        // Asking is no use of it, and so leaves no note.
        let silent = Species {
            notes: &Default::default(),
            info: self.info.clone(),
            frame: self.frame.clone(),
            ..*self
        };
        matches!(silent.quantity(name), Some(Ok(_)))
    }

    fn derived(&self, name: &str) -> Option<Result<Quantity>> {
        let number = |node: Result<Node>| node.map(|node| self.each(node, Unit::NONE));
        Some(match name {
            "ux" | "uy" | "uz" => number(self.normalised_momentum(name, &name[1..])),
            "px" | "py" | "pz" => self.momentum(name, &name[1..]),
            "pt" => self.with_offset("momentum/t", false)?,
            "xp" | "yp" => number(self.slope(name, &name[..1])),
            "gamma" => number(self.gamma(name)),
            "energy" => self.energy(name),
            "w" => self.real_particles(),
            "q" => self.charge(name),
            "m" => self.mass(name),
            "id" => self.with_offset("particleId", false)?,
            "r" if self.component("position/r").is_none() => self.radius(name),
            "t" if self.component("position/t").is_none() => self.with_offset("time", false)?,
            _ if AXES.contains(&name) => self.position(name, name),
            _ => self.with_offset(&format!("position/{name}"), true)?,
        })
    }

    fn position(&self, wanted: &str, axis: &str) -> Result<Quantity> {
        let name = format!("position/{axis}");
        self.with_offset(&name, true).unwrap_or_else(|| Err(self.lacks(wanted, &name)))
    }

    /// The distance from the beam axis, along those axes across it that the run has.
    fn radius(&self, wanted: &str) -> Result<Quantity> {
        let across = AXES.into_iter().filter(|&axis| axis != self.iteration.beam_axis);
        let stored = across.filter(|axis| self.component(&format!("position/{axis}")).is_some());
        let positions =
            stored.map(|axis| self.position(wanted, axis)).collect::<Result<Vec<_>>>()?;
        let unit = positions
            .first()
            .ok_or_else(|| self.lacks(wanted, "a transverse position"))?
            .unit
            .clone();
        let norm = positions.into_iter().map(|position| position.real.unary(Unary::Abs));
        Ok(self.each(norm.reduce(|a, b| a.binary(Binary::Norm, b)).unwrap_or(Node::Missing), unit))
    }

    /// The mass or the charge, from its record or else from what is `known` of the species.
    fn property(
        &self,
        wanted: &str,
        name: &str,
        known: Option<f64>,
        dimension: Dimension,
    ) -> Result<Quantity> {
        if let Some(item) = self.component(name) {
            return self.real(item);
        }
        let known = known.ok_or_else(|| self.lacks(wanted, &format!("a {name}")))?;
        self.notes.add(format!("the {name} is that of {}", self.info.source));
        Ok(self.each(Node::Constant(known), Unit::si(dimension)))
    }

    fn mass(&self, wanted: &str) -> Result<Quantity> {
        self.property(wanted, "mass", self.info.mass, Dimension::MASS)
    }

    fn charge(&self, wanted: &str) -> Result<Quantity> {
        let charge = self.property(wanted, "charge", self.info.charge, Dimension::CHARGE)?;
        let Some(factor) = self.info.charge_factor.map(|id| &self.iteration.items[id]) else {
            return Ok(charge);
        };
        self.notes.add(format!("the charge is multiplied by {}", factor.name()));
        Ok(self.each(charge.real * self.stored(factor)?.real, charge.unit))
    }

    /// How many real particles a macroparticle stands for, also where the weight is a charge.
    pub(super) fn real_particles(&self) -> Result<Quantity> {
        let weight = self.weight()?;
        if weight.dimension() != Some(Dimension::CHARGE) {
            return Ok(weight);
        }
        Ok(self.each(weight.real / self.charge("w")?.real.unary(Unary::Abs), Unit::NONE))
    }

    fn momentum(&self, wanted: &str, axis: &str) -> Result<Quantity> {
        if self.info.relative && self.info.reference.is_some() {
            let momentum =
                self.relative_u(wanted, axis)? * self.mass(wanted)?.real.times(SPEED_OF_LIGHT);
            return Ok(self.each(momentum, Unit::si(Dimension::MOMENTUM)));
        }
        let name = format!("momentum/{axis}");
        self.with_offset(&name, false).unwrap_or_else(|| Err(self.lacks(wanted, &name)))
    }

    /// The momentum along an axis and the mass, both in SI.
    fn kinematics(&self, wanted: &str, axis: &str) -> Result<(Node, Node)> {
        if self.info.relative {
            self.relative_u(wanted, axis)?;
        }
        let (momentum, mass) = (self.momentum(wanted, axis)?, self.mass(wanted)?);
        if momentum.code_units() || mass.code_units() {
            return Err(Error::Request(format!(
                "{wanted} needs momentum and mass in SI, but they are in code units; use momentum/{axis}"
            )));
        }
        Ok((momentum.real, mass.real))
    }

    /// p/(mc) along an axis.
    fn normalised_momentum(&self, wanted: &str, axis: &str) -> Result<Node> {
        let (momentum, mass) = self.kinematics(wanted, axis)?;
        if mass.constant() == Some(0.0) {
            return Err(Error::Request(format!(
                "{} has no mass, and so no {wanted}; use energy or momentum/z",
                self.item.name()
            )));
        }
        Ok(momentum / mass.times(SPEED_OF_LIGHT))
    }

    /// p/(mc) along an axis, from px, py and pt in units of the reference particle's momentum.
    fn relative_u(&self, wanted: &str, axis: &str) -> Result<Node> {
        let reference = self.info.reference.ok_or_else(|| {
            Error::Request(format!(
                "momenta are relative to a reference particle that the file does not describe, so there is no {wanted}; use momentum/x, momentum/y or momentum/t"
            ))
        })?;
        let scaled = |axis: &str| -> Result<Node> {
            let name = format!("momentum/{axis}");
            let item = self.component(&name).ok_or_else(|| self.lacks(wanted, &name))?;
            Ok(self.stored(item)?.real.times(reference.beta_gamma))
        };
        if axis != "z" {
            return scaled(axis);
        }
        // With gamma = gamma0 - d, uz^2 = (beta gamma)0^2 + d (d - 2 gamma0) - ux^2 - uy^2.
        let deficit = scaled("t")?;
        let total = deficit.clone() * (deficit - Node::Constant(2.0 * reference.gamma()))
            + Node::Constant(reference.beta_gamma.powi(2));
        Ok((total - squared(scaled("x")?) - squared(scaled("y")?)).unary(Unary::Sqrt))
    }

    /// The momentum along an axis over that along the beam.
    fn slope(&self, wanted: &str, axis: &str) -> Result<Node> {
        let across = if axis == self.iteration.beam_axis { "z" } else { axis };
        Ok(self.momentum(wanted, across)?.real
            / self.momentum(wanted, self.iteration.beam_axis)?.real)
    }

    fn gamma(&self, wanted: &str) -> Result<Node> {
        let [x, y, z] = AXES.map(|axis| self.normalised_momentum(wanted, axis).map(squared));
        Ok((x? + y? + z? + Node::Constant(1.0)).unary(Unary::Sqrt))
    }

    /// The kinetic energy.
    fn energy(&self, wanted: &str) -> Result<Quantity> {
        let [x, y, z] = AXES.map(|axis| self.kinematics(wanted, axis));
        let (x, mass) = x?;
        let joules = (squared(x) + squared(y?.0) + squared(z?.0)).binary(Binary::Kinetic, mass);
        Ok(self.each(joules.times(1.0 / ELEMENTARY_CHARGE), Unit::Known(Measure::electronvolt())))
    }

    /// 1 for the particles that are alive, if some may not be.
    pub(super) fn alive(&self) -> Result<Option<Node>> {
        let Some(item) = self.component("particleStatus") else { return Ok(None) };
        let constant = item.component.as_ref().and_then(|component| component.constant);
        if constant.is_some_and(|status| status.to_f64() == 1.0) {
            return Ok(None);
        }
        self.notes.add("only particles with particleStatus 1 are counted");
        Ok(Some(self.stored(item)?.real.binary(Binary::Equal, Node::Constant(1.0))))
    }
}

fn squared(node: Node) -> Node {
    node.clone() * node
}
