//! Operators on quantities: their grids must agree, and their units carry through.

use std::sync::Arc;

use store::Part;

use crate::expression::frame::Frame;
use crate::expression::node::{Node, Reducer, Reduction};
use crate::expression::notes::Notes;
use crate::expression::operation::{Binary, Unary};
use crate::expression::quantity::Quantity;
use crate::expression::unit::Unit;

/// A result, or what is wrong with the operands.
pub(super) type Checked<T = Quantity> = Result<T, String>;

/// A quantity, and how it was typed.
pub(super) type Typed<'a> = (Quantity, &'a str);

pub(in crate::expression) fn combine(
    left: Typed<'_>,
    operation: Binary,
    right: Typed<'_>,
    notes: &Notes,
) -> Checked {
    let frame = joined(&left.0, &right.0, notes)?;
    let ((a, a_text), (b, b_text)) = (left, right);
    let clash = format!("{a_text} {}, but {b_text} {}", a.unit.describe(), b.unit.describe());
    let mixes = |a: &Quantity, b: &Quantity| a.unit == Unit::Code && b.unit.has_dimension();
    if mixes(&a, &b) || mixes(&b, &a) {
        return Err(clash);
    }
    let result = match operation {
        Binary::Multiply | Binary::Divide => product(a, operation, b),
        Binary::Power => power((a, a_text), (b, b_text))?,
        Binary::Add | Binary::Subtract => {
            let exact = exact_difference(&a, &b).filter(|_| operation == Binary::Subtract);
            let (a, b) = alike(a, b).ok_or(clash)?;
            let imaginary = (a.imaginary.is_some() || b.imaginary.is_some())
                .then(|| imaginary(&a).binary(operation, imaginary(&b)));
            Quantity {
                imaginary,
                ..Quantity::new(
                    exact.unwrap_or_else(|| a.real.binary(operation, b.real)),
                    a.unit,
                    None,
                )
            }
        }
        Binary::And | Binary::Or => Quantity::new(
            real((a, a_text))?.real.binary(operation, real((b, b_text))?.real),
            Unit::NONE,
            None,
        ),
        _ => {
            let (a, b) = (real((a, a_text))?, real((b, b_text))?);
            // A limit in SI on values in an unknown unit would choose the wrong ones in silence.
            let blind = |a: &Quantity, b: &Quantity| {
                a.unit == Unit::Unknown && b.unit.has_dimension() && b.constant().is_some()
            };
            let node = match exact_difference(&a, &b) {
                _ if blind(&a, &b) || blind(&b, &a) => return Err(clash),
                Some(excess) if operation.compares() => {
                    excess.binary(operation, Node::Constant(0.0))
                }
                _ => alike(a, b).map(|(a, b)| a.real.binary(operation, b.real)).ok_or(clash)?,
            };
            Quantity::new(node, Unit::NONE, None)
        }
    };
    Ok(Quantity { frame, ..result })
}

/// The frame of a result from both.
pub(in crate::expression) fn joined(
    a: &Quantity,
    b: &Quantity,
    notes: &Notes,
) -> Checked<Option<Arc<Frame>>> {
    let (Some(own), Some(other)) = (&a.frame, &b.frame) else {
        return Ok(a.frame.clone().or(b.frame.clone()));
    };
    let (frame, staggered) = own.join(other)?;
    if staggered {
        notes.add("staggered components are combined as they are stored, index by index");
    }
    Ok(Some(Arc::new(frame)))
}

pub(super) fn real((quantity, text): Typed<'_>) -> Checked {
    match quantity.imaginary {
        Some(_) => Err(format!("{text} is complex; take abs, real, imag or phase of it")),
        None => Ok(quantity),
    }
}

/// A quantity that must be a pure number, such as an angle in radians.
pub(super) fn pure((quantity, text): Typed<'_>) -> Checked {
    if quantity.unit.has_dimension() {
        return Err(format!("{text} {}, but must be a pure number here", quantity.unit.describe()));
    }
    Ok(quantity.in_si())
}

/// The complex number of that modulus and phase.
pub(super) fn polar(modulus: Node, phase: Node) -> (Node, Option<Node>) {
    (modulus.clone() * phase.clone().unary(Unary::Cos), Some(modulus * phase.unary(Unary::Sin)))
}

pub(super) fn power((base, base_text): Typed<'_>, exponent: Typed<'_>) -> Checked {
    let (exponent_text, base) = (exponent.1, base.in_si());
    let exponent = real((pure(exponent)?, exponent_text))?;
    let unit = match exponent.constant() {
        Some(exponent) if exponent.is_finite() => base.unit.raised(exponent),
        _ if base.unit.has_dimension() => {
            return Err(format!(
                "{base_text} {}, so its exponent must be a fixed number",
                base.unit.describe()
            ));
        }
        _ => base.unit.clone(),
    };
    let raised = |node: Node| node.binary(Binary::Power, exponent.real.clone());
    let (real, imaginary) = match base.imaginary {
        Some(_) => {
            let [modulus, phase] =
                [Part::Modulus, Part::Phase].map(|part| base.clone().take_part(part).real);
            polar(raised(modulus), phase * exponent.real.clone())
        }
        None => (raised(base.real), None),
    };
    Ok(Quantity { real, imaginary, unit, frame: base.frame, exact: None })
}

pub(super) fn product(a: Quantity, operation: Binary, b: Quantity) -> Quantity {
    let divides = operation == Binary::Divide;
    // A plain factor leaves electronvolts what they are.
    let kept = match (a.unit.is_neutral(), b.unit.is_neutral()) {
        (false, true) => Some(a.unit.clone()),
        (true, false) if !divides => Some(b.unit.clone()),
        _ => None,
    };
    let (a, b) = if kept.is_some() { (a, b) } else { (a.in_si(), b.in_si()) };
    let unit =
        kept.unwrap_or_else(|| a.unit.times(&b.unit.raised(if divides { -1.0 } else { 1.0 })));
    let Some(b_imaginary) = b.imaginary else {
        return Quantity { unit, ..a.map(|node| node.binary(operation, b.real.clone())) };
    };
    let (re, im) = if divides {
        let square = b.real.clone() * b.real.clone() + b_imaginary.clone() * b_imaginary.clone();
        (b.real / square.clone(), b_imaginary.unary(Unary::Negate) / square)
    } else {
        (b.real, b_imaginary)
    };
    Quantity {
        real: a.real.clone() * re.clone() - imaginary(&a) * im.clone(),
        imaginary: Some(a.real.clone() * im + imaginary(&a) * re),
        unit,
        frame: a.frame,
        exact: None,
    }
}

fn imaginary(quantity: &Quantity) -> Node {
    quantity.imaginary.clone().unwrap_or(Node::Constant(0.0))
}

/// Both in one unit, unless their dimensions differ.
fn alike(a: Quantity, b: Quantity) -> Option<(Quantity, Quantity)> {
    let with = |quantity: Quantity, unit: &Unit| Quantity { unit: unit.clone(), ..quantity };
    Some(match (a.unit.clone(), b.unit.clone()) {
        (Unit::Bare, unit) | (unit, Unit::Bare) => (with(a, &unit), with(b, &unit)),
        (Unit::Known(own), Unit::Known(other)) => match (a.constant(), b.constant()) {
            _ if !own.is_like(&other) => return None,
            _ if own == other => (a, b),
            (None, Some(_)) => (a, b.converted(&own)),
            (Some(_), None) => (a.converted(&other), b),
            _ => (a.in_si(), b.in_si()),
        },
        (own, other) => {
            let unit = own.times(&other);
            (with(a.in_si(), &unit), with(b.in_si(), &unit))
        }
    })
}

/// `a - b`, if one holds integers that a double would round, and the other is an integer too.
fn exact_difference(a: &Quantity, b: &Quantity) -> Option<Node> {
    excess(a, b).or_else(|| Some(excess(b, a)?.unary(Unary::Negate)))
}

fn excess(a: &Quantity, b: &Quantity) -> Option<Node> {
    let excess = Node::Excess(a.wide_integers()?, Arc::new(b.real.clone()));
    match &b.real {
        Node::Stored(..) if b.wide_integers().is_some() && a.unit == b.unit => Some(excess),
        Node::Integer(_) => Some(excess),
        Node::Constant(value)
            if value.fract() == 0.0 && value.abs() < 1e30 && b.unit == Unit::Bare =>
        {
            Some(excess)
        }
        // Its own extreme was rounded, and a second pass finds by how much.
        Node::Reduction(own)
            if matches!(own.reducer, Reducer::Min | Reducer::Max)
                && own.value == a.real
                && own.axes.is_none() =>
        {
            let rounding = Reduction { value: excess.clone(), ..Reduction::clone(own) };
            Some(excess - Node::Reduction(Arc::new(rounding)))
        }
        _ => None,
    }
}
