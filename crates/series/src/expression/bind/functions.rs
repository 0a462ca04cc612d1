//! The functions that expressions know.

use store::Part;

use super::arithmetic::{Checked, Typed, polar, power, pure, real};
use crate::expression::node::{Node, Reducer};
use crate::expression::operation::Unary;
use crate::expression::quantity::Quantity;
use crate::expression::unit::Unit;

/// The names of all functions.
pub const FUNCTIONS: [&str; 19] = [
    "abs", "sqrt", "exp", "log", "log10", "sin", "cos", "atan2", "real", "imag", "phase",
    "envelope", "spectrum", "sum", "mean", "std", "min", "max", "integral",
];

pub(super) fn reducer(name: &str) -> Option<Reducer> {
    Some(match name {
        "sum" => Reducer::Sum,
        "integral" => Reducer::Integral,
        "mean" => Reducer::Mean,
        "std" => Reducer::Std,
        "min" => Reducer::Min,
        "max" => Reducer::Max,
        _ => return None,
    })
}

/// Applies one of the functions of a single value.
pub(super) fn apply(name: &str, (value, text): Typed<'_>) -> Checked {
    let number = |operation, value: Quantity| {
        let unit = if value.unit.measure().is_some() { Unit::NONE } else { value.unit.clone() };
        Quantity { unit, ..value.map(|node| node.unary(operation)) }
    };
    Ok(match name {
        "abs" if value.imaginary.is_none() => value.map(|node| node.unary(Unary::Abs)),
        "abs" => value.take_part(Part::Modulus),
        "real" => value.take_part(Part::Real),
        "imag" => value.take_part(Part::Imaginary),
        "phase" => value.take_part(Part::Phase),
        "sqrt" => {
            power((value, text), (Quantity::new(Node::Constant(0.5), Unit::Bare, None), "0.5"))?
        }
        // Of a value with a unit too, since that is how one looks at many decades.
        "log" => number(Unary::Log, real((value, text))?),
        "log10" => number(Unary::Log10, real((value, text))?),
        "sin" => number(Unary::Sin, real((pure((value, text))?, text))?),
        "cos" => number(Unary::Cos, real((pure((value, text))?, text))?),
        "exp" => {
            let value = pure((value, text))?;
            let modulus = number(Unary::Exp, value.clone().take_part(Part::Real));
            let Some(phase) = value.imaginary else { return Ok(modulus) };
            let (real, imaginary) = polar(modulus.real.clone(), phase);
            Quantity { real, imaginary, ..modulus }
        }
        _ => return Err(format!("{name} takes more than one argument")),
    })
}
