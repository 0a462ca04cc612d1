//! The tree of a computed array: real numbers over the indices of a mesh or a species.

use std::sync::Arc;

use store::{Part, Selection, Span};

use super::ids::Ids;
use super::operation::{Binary, Unary};
use crate::Axis;

/// A real number for each cell. Constants are folded as it is built.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Constant(f64),
    /// A constant that a double would round.
    Integer(i128),
    /// What is left of a reduction that had nothing to reduce.
    Missing,
    /// The real or imaginary part of a stored array, times a factor.
    Stored(Array, Part, f64),
    /// A value for each index along one axis.
    Coordinate(usize, Arc<Axis>),
    Unary(Unary, Arc<Node>),
    Binary(Binary, Arc<[Node; 2]>),
    /// By how much a stored integer exceeds another or a whole number, worked out before rounding.
    Excess(Array, Arc<Node>),
    /// Whether a stored id is one of those.
    Among(Array, Arc<Ids>),
    Along(Arc<Along>),
    Mirror(Arc<Mirror>),
    Reduction(Arc<Reduction>),
}

/// An item of the iteration, or one of its blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Array {
    pub(super) item: usize,
    pub(super) block: Option<usize>,
}

/// Turns each line along an axis into another.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Along {
    pub(super) axis: usize,
    /// The part of each line that goes in.
    pub(super) from: Span,
    /// The real part, and for a spectrum any imaginary part.
    pub(super) parts: Vec<Node>,
    pub(super) transform: Transform,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Transform {
    /// A weighted sum for each index, or one for all: to add up modes, and to interpolate.
    Blend(Vec<Vec<f64>>),
    Envelope,
    /// From the lowest frequency up, which is 0 for real values.
    Spectrum,
}

/// The plane through the axis of a cylinder, from values over two opposite angles, r and z.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mirror {
    pub(super) halves: Node,
    pub(super) radii: u64,
    /// Whether z is stored before r.
    pub(super) z_first: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Reduction {
    pub(super) reducer: Reducer,
    pub(super) value: Node,
    /// For means and deviations over everything. Sums have theirs in `value`.
    pub(super) weight: Option<Node>,
    /// The cells that count, of a reduction over everything.
    pub(super) keep: Option<Node>,
    pub(super) selection: Selection,
    /// The axes of `selection` that it runs over; `None` for everything.
    pub(super) axes: Option<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reducer {
    Sum,
    Integral,
    Mean,
    Std,
    Min,
    Max,
}

impl Node {
    pub(super) fn constant(&self) -> Option<f64> {
        match *self {
            Self::Constant(value) => Some(value),
            Self::Integer(value) => Some(value as f64),
            _ => None,
        }
    }

    pub(super) fn unary(self, operation: Unary) -> Self {
        match (self.constant(), self) {
            (_, Self::Integer(value)) if operation == Unary::Negate => Self::Integer(-value),
            (Some(value), _) => Self::Constant(operation.of(value)),
            (_, Self::Missing) => Self::Missing,
            (_, operand) => Self::Unary(operation, Arc::new(operand)),
        }
    }

    pub(super) fn binary(self, operation: Binary, other: Self) -> Self {
        use Binary::{Add, Divide, Multiply, Power, Subtract};
        match (self.constant(), operation, other.constant(), self) {
            (.., Self::Missing) => Self::Missing,
            _ if other == Self::Missing => Self::Missing,
            (Some(left), _, Some(right), _) => Self::Constant(operation.of(left, right)),
            (Some(_), Add | Multiply, None, left) => other.binary(operation, left),
            (_, Add | Subtract, Some(0.0), left) => left,
            (_, Multiply | Divide | Power, Some(1.0), left) => left,
            (_, Multiply, Some(factor), Self::Stored(array, part, 1.0)) => {
                Self::Stored(array, part, factor)
            }
            (_, Power, Some(0.5), base) => base.unary(Unary::Sqrt),
            (_, Power, Some(power @ (2.0 | 3.0 | 4.0)), base) => {
                base.clone().binary(Power, Self::Constant(power - 1.0)) * base
            }
            (.., left) => Self::Binary(operation, Arc::new([left, other])),
        }
    }

    pub(super) fn times(self, factor: f64) -> Self {
        self * Self::Constant(factor)
    }

    pub(super) fn along(axis: usize, from: Span, parts: Vec<Self>, transform: Transform) -> Self {
        Self::Along(Arc::new(Along { axis, from, parts, transform }))
    }

    /// The nodes right below it.
    pub(super) fn children(&self) -> Vec<&Self> {
        match self {
            Self::Unary(_, operand) | Self::Excess(_, operand) => vec![operand],
            Self::Binary(_, operands) => operands.iter().collect(),
            Self::Along(along) => along.parts.iter().collect(),
            Self::Mirror(mirror) => vec![&mirror.halves],
            Self::Reduction(own) => {
                [&own.value].into_iter().chain(&own.weight).chain(&own.keep).collect()
            }
            _ => Vec::new(),
        }
    }

    /// It, and all nodes below it.
    pub(super) fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|node| pending.extend(node.children().into_iter().rev()))
        })
    }

    /// The stored array that it reads itself.
    pub(super) fn array(&self) -> Option<Array> {
        match *self {
            Self::Stored(array, ..) | Self::Excess(array, _) | Self::Among(array, _) => Some(array),
            _ => None,
        }
    }

    /// A copy in which nodes are replaced, from the top down.
    pub(super) fn replace(&self, new: &impl Fn(&Self) -> Option<Self>) -> Self {
        let inner = |node: &Self| node.replace(new);
        new(self).unwrap_or_else(|| match self {
            Self::Unary(operation, operand) => inner(operand).unary(*operation),
            Self::Binary(operation, both) => inner(&both[0]).binary(*operation, inner(&both[1])),
            Self::Excess(array, over) => Self::Excess(*array, Arc::new(inner(over))),
            Self::Along(own) => Self::along(
                own.axis,
                own.from,
                own.parts.iter().map(inner).collect(),
                own.transform.clone(),
            ),
            Self::Reduction(own) => Self::Reduction(Arc::new(Reduction {
                value: inner(&own.value),
                weight: own.weight.as_ref().map(inner),
                keep: own.keep.as_ref().map(inner),
                ..Reduction::clone(own)
            })),
            leaf => leaf.clone(),
        })
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operation:ident),*) => {
        $(impl std::ops::$trait for Node {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(Binary::$operation, other)
            }
        })*
    };
}
operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);
