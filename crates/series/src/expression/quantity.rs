//! An expression that has been held against an iteration.

use std::sync::Arc;

use compact_str::CompactString;
use store::{Dtype, Part, Selection, Shape, Span};

use super::frame::{Frame, Kind, Side};
use super::node::{Array, Node, Transform};
use super::operation::Binary;
use super::unit::Unit;
use crate::Measure;
use crate::{Axis, Dimension};

/// A number, an array or a value for each particle, with its unit. Nothing has been read for it.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub(super) real: Node,
    pub(super) imaginary: Option<Node>,
    pub(super) unit: Unit,
    /// `None` for a number.
    pub(super) frame: Option<Arc<Frame>>,
    /// The array that it is, if its cells are handed out as they are stored.
    pub(super) exact: Option<(Array, Dtype)>,
}

impl Quantity {
    pub(super) fn new(real: Node, unit: Unit, frame: Option<Arc<Frame>>) -> Self {
        Self { real, imaginary: None, unit, frame, exact: None }
    }

    /// The extent along each axis that remains.
    pub fn shape(&self) -> Shape {
        self.remaining().map(|side| side.span.count).collect()
    }

    /// The axes that remain.
    pub fn axes(&self) -> Vec<Axis> {
        self.remaining().map(Side::narrowed).collect()
    }

    /// Whether no axis remains.
    pub fn is_number(&self) -> bool {
        self.remaining().next().is_none()
    }

    /// The name of the species for whose particles it has a value each.
    pub fn species(&self) -> Option<&str> {
        let frame = self.frame.as_ref().filter(|frame| matches!(frame.kind, Kind::Particles(_)))?;
        Some(&frame.name)
    }

    /// Its unit, unless it is a pure number or the unit is unknown.
    pub fn unit(&self) -> Option<CompactString> {
        self.unit.name()
    }

    /// Its dimension, if that is known.
    pub fn dimension(&self) -> Option<Dimension> {
        self.unit.measure().map(|measure| measure.dimension)
    }

    /// Whether it is known not to be in SI.
    pub fn code_units(&self) -> bool {
        self.unit == Unit::Code
    }

    /// The type in which its cells are handed out.
    pub fn dtype(&self) -> Dtype {
        let computed = if self.imaginary.is_some() { Dtype::Complex128 } else { Dtype::Float64 };
        self.exact.map_or(computed, |(_, dtype)| dtype)
    }

    /// The value of every cell, if that is known without reading.
    pub fn constant(&self) -> Option<f64> {
        self.real.constant().filter(|_| self.imaginary.is_none())
    }

    /// The ids of the stored components that it reads, the first named first.
    pub fn items(&self) -> Vec<usize> {
        let mut items = Vec::new();
        for array in self.parts().flat_map(Node::walk).filter_map(Node::array) {
            items.extend((!items.contains(&array.item)).then_some(array.item));
        }
        items
    }

    /// Whether each of its cells follows from the same cell of its operands, whatever the others.
    pub fn is_cellwise(&self) -> bool {
        self.parts().flat_map(Node::walk).all(|node| match node {
            Node::Reduction(_) => false,
            Node::Along(along) => matches!(along.transform, Transform::Blend(_)),
            _ => true,
        })
    }

    /// The real number that stands for each complex one. A real quantity stays as it is.
    pub fn part(self, part: Part) -> Self {
        if self.imaginary.is_some() { self.take_part(part) } else { self }
    }

    pub(super) fn take_part(self, part: Part) -> Self {
        let imaginary = self.imaginary.unwrap_or(Node::Constant(0.0));
        let radians = Measure { name: Some("rad".into()), ..Measure::si(Dimension::NONE) };
        let (node, unit) = match part {
            Part::Modulus => (self.real.binary(Binary::Norm, imaginary), self.unit),
            Part::Phase => (imaginary.binary(Binary::Atan2, self.real), Unit::Known(radians)),
            Part::Real => (self.real, self.unit),
            Part::Imaginary => (imaginary, self.unit),
        };
        Self::new(node, unit, self.frame)
    }

    /// Its values at a coordinate along one of the axes that remain, from the two nearest samples.
    pub fn interpolated(mut self, axis: usize, coordinate: f64) -> Self {
        let sides = self
            .frame
            .iter_mut()
            .flat_map(|frame| Arc::make_mut(frame).sides.iter_mut().enumerate());
        let Some((number, side)) = sides.filter(|(_, side)| side.remains()).nth(axis) else {
            return self;
        };
        side.span =
            Span::index(side.axis.nearest(coordinate, side.extent).unwrap_or(side.span.start));
        side.point = Some(coordinate);
        let side = side.clone();
        self.at_point(number, &side)
    }

    /// The line between the two samples around a side's point, if it has one. Past the last sample,
    /// that sample stands.
    pub(super) fn at_point(self, number: usize, side: &Side) -> Self {
        let Some(point) = side.point else { return self };
        let (nearest, at) = (side.span.start, |index| side.axis.coordinate(index));
        let share = |first: u64| (point - at(first)) / (at(first + 1) - at(first));
        let between = [Some(nearest), nearest.checked_sub(1)].into_iter().flatten();
        let mut between = between
            .filter(|&first| first + 1 < side.extent && (1e-9..1.0 - 1e-9).contains(&share(first)));
        let (from, weights) = match between.next() {
            Some(first) => (first..first + 2, vec![1.0 - share(first), share(first)]),
            None => (nearest..nearest + 1, vec![1.0]),
        };
        let blend = Transform::Blend(vec![weights]);
        self.map(|node| Node::along(number, Span::range(from.clone()), vec![node], blend.clone()))
    }

    /// The array that it is, if that holds integers that a double may round.
    pub(super) fn wide_integers(&self) -> Option<Array> {
        let (array, dtype) = self.exact?;
        matches!(dtype, Dtype::Int64 | Dtype::UInt64).then_some(array)
    }

    /// The real part, and then any imaginary one.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Node> {
        [&self.real].into_iter().chain(&self.imaginary)
    }

    /// Does the same to both parts.
    pub(super) fn map(self, change: impl Fn(Node) -> Node) -> Self {
        Self { real: change(self.real), imaginary: self.imaginary.map(change), exact: None, ..self }
    }

    /// The same in another unit of its dimension.
    pub(super) fn converted(self, target: &Measure) -> Self {
        let (up, down) = self.unit.measure().map_or((1.0, 1.0), |own| own.ratio(target));
        let scaled = self.map(|node| node.times(up) / Node::Constant(down));
        Self { unit: Unit::Known(target.clone()), ..scaled }
    }

    pub(super) fn in_si(self) -> Self {
        match self.dimension() {
            Some(dimension) => self.converted(&Measure::si(dimension)),
            None => self,
        }
    }

    /// The indices of some of its cells, which are given along the axes that remain.
    pub(super) fn narrow(&self, part: &Selection) -> Selection {
        self.frame.as_ref().map_or_else(|| Selection::all(&[]), |frame| frame.narrow(part))
    }

    /// The indices of all its cells.
    pub(super) fn selection(&self) -> Selection {
        self.narrow(&Selection::all(&self.shape()))
    }

    fn remaining(&self) -> impl Iterator<Item = &Side> {
        self.frame.iter().flat_map(|frame| &frame.sides).filter(|side| side.remains())
    }
}
