//! A beam's variables as expressions.

use super::moments::{VARIABLES, Variable};
use crate::{Dimension, Error, Filter, Iteration, Quantity, Result, Scope, SpeciesInfo};

/// What the variables of momentum are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Momenta {
    /// p/(mc).
    Normalised,
    /// p itself, since there is no mass.
    Plain,
    /// p/p₀ and its deviation, with the reference particle's p₀/(mc) if that is known.
    Relative(Option<f64>),
}

/// The particles of a beam, with each variable that its species can give.
pub(super) struct Particles<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) momenta: Momenta,
    /// The weight, then the variables.
    pub(super) quantities: Vec<Quantity>,
    /// For each variable its position among the quantities, or else why it is missing.
    pub(super) slots: [Result<usize, String>; VARIABLES],
    /// The dimension of the weights if they count real particles, or else why they do not.
    pub(super) counted: Result<Dimension, &'static str>,
}

impl<'a> Particles<'a> {
    pub(super) fn bind(iteration: &'a Iteration, species: &str, filter: &Filter) -> Result<Self> {
        let scope = Scope::new(iteration).filter(filter).species(species)?;
        let item = scope.species_item();
        let info = item.and_then(|item| item.species.as_deref()).cloned().unwrap_or_default();
        let ([a, b], along) = (iteration.transverse_axes(), iteration.beam_axis);
        let momenta = match (
            info.relative,
            scope.bind(&format!("u{a}")).or_else(|_| scope.bind(&format!("u{along}"))),
        ) {
            (true, _) => Momenta::Relative(info.reference.map(|own| own.beta_gamma)),
            (false, Ok(_)) => Momenta::Normalised,
            (false, Err(_)) => Momenta::Plain,
        };
        let [first, second, length, first_slope, second_slope] = match momenta {
            Momenta::Relative(_) => [a, b, "t", a, b].map(|axis| format!("momentum/{axis}")),
            _ => {
                let p = if momenta == Momenta::Plain { "p" } else { "u" };
                let length = format!("sqrt({p}x*{p}x + {p}y*{p}y + {p}z*{p}z)");
                let slope = |axis| format!("({p}{axis})/({p}{along})");
                [format!("{p}{a}"), format!("{p}{b}"), length, slope(a), slope(b)]
            }
        };
        // Where particles have no time of their own, `t` would be the iteration's.
        let has = |path| item.is_some_and(|item| iteration.member(item, path).is_some());
        let time = (has("position/t") || has("time")).then_some("t");
        let speed = format!("(u{along})/gamma");
        let texts: [Option<&str>; VARIABLES] = [
            Some(a),
            Some(b),
            Some(along).filter(|_| !info.relative),
            time,
            Some(&first),
            Some(&second),
            Some(&length),
            Some(&first_slope),
            Some(&second_slope),
            Some("energy"),
            Some("gamma"),
            Some(speed.as_str()).filter(|_| !info.relative),
            Some("q"),
        ];
        let (weight, counted) = weight(&scope, &info)?;
        let (mut quantities, mut failure) = (vec![weight], None);
        let mut slots = texts.map(|text| match scope.bind(text.ok_or_else(String::new)?) {
            Ok(quantity) => {
                quantities.push(quantity);
                Ok(quantities.len() - 1)
            }
            // What the species has instead would be repeated for each variable.
            Err(Error::Mistake(mistake)) => Err(mistake.message.split(", but ").take(1).collect()),
            Err(error) => Err(failure.insert(error).to_string()),
        });
        // Where weights are per length, a constant position stands in for the missing axis.
        let is_reduced = scope.particle_count() > 0
            && counted.is_ok_and(|dimension| dimension != Dimension::NONE);
        for (slot, axis) in slots.iter_mut().zip([a, b]).filter(|_| is_reduced) {
            if slot.as_ref().is_ok_and(|&at| quantities[at].constant().is_some()) {
                *slot = Err(format!("the run has no axis {axis}"));
            }
        }
        match failure.filter(|error| error.cause().is_some()) {
            Some(unreadable) => Err(unreadable),
            None => Ok(Self { scope, momenta, quantities, slots, counted }),
        }
    }

    pub(super) fn quantity(&self, variable: Variable) -> Option<&Quantity> {
        self.slots[variable as usize].as_ref().ok().map(|&slot| &self.quantities[slot])
    }

    pub(super) fn has(&self, variable: Variable) -> bool {
        self.quantity(variable).is_some()
    }

    /// Why a variable is missing, unless no such species has it.
    pub(super) fn reason(&self, variable: Variable) -> Option<&str> {
        self.slots[variable as usize]
            .as_ref()
            .err()
            .map(String::as_str)
            .filter(|why| !why.is_empty())
    }
}

/// What to weight particles by, and the dimension of that if it counts real ones.
fn weight(
    scope: &Scope<'_>,
    info: &SpeciesInfo,
) -> Result<(Quantity, Result<Dimension, &'static str>)> {
    Ok(match scope.bind("w") {
        Ok(weight) if weight.code_units() => (weight, Err("the weights are in code units")),
        Ok(weight) if info.unclear_weight => (weight, Err("the weights may be counts or charges")),
        Ok(weight) => {
            let dimension = weight.dimension().unwrap_or(Dimension::NONE);
            (weight, Ok(dimension))
        }
        Err(error) => {
            (scope.bind("weight").or(Err(error))?, Err("the charge of one particle is unknown"))
        }
    })
}
