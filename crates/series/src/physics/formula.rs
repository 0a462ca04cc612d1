//! Arithmetic on the columns of a species, a batch of particles at a time.

use std::borrow::Cow;

use super::Batch;
use crate::constants::SPEED_OF_LIGHT;

/// A number for each particle. Constants are folded as it is built.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    Constant(f64),
    /// The stored values of the item at this position in the iteration.
    Column(usize),
    /// By how much they exceed an integer, worked out before rounding.
    Excess(usize, i128),
    Apply(Operation, Box<[Formula; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operation {
    Add,
    Multiply,
    Divide,
    Power,
    /// The root of the sum of the squares.
    Norm,
    /// The kinetic energy for a momentum and a mass.
    Kinetic,
}

/// Evaluates an expression with `$f` as a closure for the operation, so that each loop vectorises.
macro_rules! with_operation {
    ($operation:expr, $f:ident => $body:expr) => {
        with_operation!(@match $operation, $f, $body,
            Add |a: f64, b: f64| a + b,
            Multiply |a: f64, b: f64| a * b,
            Divide |a: f64, b: f64| a / b,
            Power f64::powf,
            Norm |a: f64, b: f64| (a * a + b * b).sqrt(),
            Kinetic kinetic)
    };
    (@match $operation:expr, $f:ident, $body:expr, $($name:ident $function:expr),*) => {
        match $operation {
            $(Operation::$name => {
                let $f = $function;
                $body
            })*
        }
    };
}

/// This form loses no digits for slow particles, and holds for massless ones.
fn kinetic(momentum: f64, mass: f64) -> f64 {
    let (pc, rest) = (momentum * SPEED_OF_LIGHT, mass * SPEED_OF_LIGHT * SPEED_OF_LIGHT);
    if pc == 0.0 { 0.0 } else { pc * pc / ((pc * pc + rest * rest).sqrt() + rest) }
}

impl Formula {
    pub(super) fn apply(self, operation: Operation, other: Self) -> Self {
        match (self, operation, other) {
            (Self::Constant(a), _, Self::Constant(b)) => {
                Self::Constant(with_operation!(operation, f => f(a, b)))
            }
            (a, Operation::Add, Self::Constant(0.0)) => a,
            (
                a,
                Operation::Multiply | Operation::Divide | Operation::Power,
                Self::Constant(1.0),
            ) => a,
            (a, _, b) => Self::Apply(operation, Box::new([a, b])),
        }
    }

    pub(super) fn times(self, factor: f64) -> Self {
        self.apply(Operation::Multiply, Self::Constant(factor))
    }

    pub(crate) fn constant(&self) -> Option<f64> {
        if let Self::Constant(value) = *self { Some(value) } else { None }
    }

    pub(super) fn columns(&self, found: &mut Vec<usize>) {
        match self {
            Self::Constant(_) => {}
            Self::Column(item) | Self::Excess(item, _) => found.push(*item),
            Self::Apply(_, operands) => operands.iter().for_each(|operand| operand.columns(found)),
        }
    }

    /// Its value for each particle; NaN where something that it needs is unwritten.
    pub(crate) fn evaluate<'a>(&self, batch: &Batch<'a>) -> Cow<'a, [f64]> {
        let (operation, [a, b]) = match self {
            Self::Constant(value) => return vec![*value; batch.len()].into(),
            Self::Column(item) => return batch.column(*item),
            Self::Excess(item, limit) => return batch.excess(*item, *limit).into(),
            Self::Apply(operation, operands) => (operation, &**operands),
        };
        let mut values = a.evaluate(batch).into_owned();
        with_operation!(operation, f => match b.constant() {
            Some(b) => values.iter_mut().for_each(|a| *a = f(*a, b)),
            None => values.iter_mut().zip(&*b.evaluate(batch)).for_each(|(a, &b)| *a = f(*a, b)),
        });
        values.into()
    }
}
