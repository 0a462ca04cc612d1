//! What runs along axes: coordinates, reductions, envelopes and spectra.

use std::f64::consts::TAU;
use std::sync::Arc;

use compact_str::format_compact;
use store::{Part, Span, suggest};

use super::arithmetic::{Checked, product};
use crate::expression::frame::{Frame, Side, View};
use crate::expression::node::{Node, Reducer, Reduction, Transform};
use crate::expression::operation::{Binary, Unary};
use crate::expression::quantity::Quantity;
use crate::expression::unit::Unit;
use crate::{Axis, Dimension};

/// The most samples in a Fourier transform.
const LINE: u64 = 1 << 22;

/// The position of the side with that label.
pub(super) fn side_named(frame: &Frame, label: &str) -> Checked<usize> {
    frame.side(label).ok_or_else(|| {
        let labels = frame.sides.iter().map(|side| side.axis.label.as_str());
        format!("{} has no axis {label}{}", frame.name, suggest(label, labels))
    })
}

/// The coordinate of that name. `whole` has a bit for each side that is not interpolated yet.
pub(super) fn coordinate(frame: &Frame, name: &str, whole: u64) -> Option<Quantity> {
    let along = |number: usize| {
        let (side, mut frame) = (&frame.sides[number], frame.clone());
        let node = match side.point.filter(|_| whole >> number & 1 == 0) {
            Some(point) => Node::Constant(point),
            None => Node::Coordinate(number, Arc::new(side.axis.clone())),
        };
        frame.sides.iter_mut().enumerate().for_each(|(own, side)| side.flat = own != number);
        Quantity::new(node, Unit::of(side.axis.dimension(), false), Some(Arc::new(frame)))
    };
    let turn = if name == "x" { Unary::Cos } else { Unary::Sin };
    match (frame.view(), name, frame.side(name)) {
        // The plane's own axis is negative on one side, which a radius is not.
        (View::Plane(_), _, Some(0)) => Some(along(0).map(|node| node.unary(Unary::Abs))),
        (.., Some(number)) => Some(along(number)),
        (View::Plane(theta), "x" | "y", _) => Some(along(0).map(|node| node.times(turn.of(theta)))),
        (View::Volume(_), "x" | "y", _) => {
            let (mut radius, angle) = (along(frame.side("r")?), along(0).real.unary(turn));
            Arc::make_mut(radius.frame.as_mut()?).sides[0].flat = false;
            Some(radius.map(|node| node * angle.clone()))
        }
        _ => None,
    }
}

/// What each cell or particle counts for in a reduction.
#[derive(Default)]
pub(super) struct Weights {
    pub(super) weight: Option<Quantity>,
    pub(super) keep: Option<Node>,
}

/// Reduces a quantity over some sides of its frame.
pub(super) fn reduce(
    reducer: Reducer,
    value: Quantity,
    frame: &Frame,
    sides: &[usize],
    weights: Weights,
) -> Quantity {
    let sides: Vec<_> = sides.iter().copied().filter(|&side| frame.sides[side].remains()).collect();
    let Weights { mut weight, keep } = weights;
    if let (View::Volume(angles), true) = (frame.view(), sides.contains(&0)) {
        let varies = frame.side("r").is_some_and(|r| !frame.sides[r].flat);
        let radius = coordinate(frame, "r", 0).filter(|_| varies);
        weight = match reducer {
            Reducer::Sum => {
                Some(Quantity::new(Node::Constant(1.0 / angles as f64), Unit::NONE, None))
            }
            _ => radius.map(|radius| radius.map(|node| node.unary(Unary::Abs))),
        };
    }
    let mut after = 1.0;
    let (value, weight) = match reducer {
        Reducer::Sum | Reducer::Integral => {
            let sizes = sides
                .iter()
                .filter(|_| reducer == Reducer::Integral)
                .map(|&side| cell_size(frame, side));
            // The factors are small and mostly constant, so they go together first.
            let mut factor = sizes.chain(weight).reduce(|a, b| product(a, Binary::Multiply, b));
            // One that is the same for all cells multiplies only their sum.
            if let Some(Quantity { real: Node::Constant(constant), .. }) = &mut factor {
                after = std::mem::replace(constant, 1.0);
            }
            (
                factor
                    .into_iter()
                    .fold(value, |value, factor| product(value, Binary::Multiply, factor)),
                None,
            )
        }
        Reducer::Mean | Reducer::Std => (value, weight.map(|weight| weight.real)),
        Reducer::Min | Reducer::Max => (value, None),
    };
    let mut rest = frame.clone();
    sides.iter().for_each(|&side| rest.sides[side].flat = true);
    let rest = rest.sides.iter().any(Side::remains).then(|| Arc::new(rest));
    let flat =
        |frame: &Frame| (0..frame.sides.len()).filter(|&side| frame.sides[side].flat).collect();
    let reduction = |value| {
        let (weight, keep, axes) = (weight.clone(), keep.clone(), rest.as_deref().map(flat));
        Node::Reduction(Arc::new(Reduction {
            reducer,
            value,
            weight,
            keep,
            selection: frame.selection(),
            axes,
        }))
        .times(after)
    };
    Quantity { frame: rest.clone(), ..value.map(reduction) }
}

/// The length along a side that each wanted sample stands for.
fn cell_size(frame: &Frame, number: usize) -> Quantity {
    let Side { axis, span, .. } = &frame.sides[number];
    let widths: Option<Arc<[f64]>> = match (&axis.edges, &axis.samples) {
        (Some(edges), _) => Some(edges.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect()),
        (_, Some(samples)) if samples.len() > 1 => {
            let width = |at: usize| {
                let (before, after) = (at.saturating_sub(1), (at + 1).min(samples.len() - 1));
                ((samples[after] - samples[before]) / (after - before) as f64).abs()
            };
            Some((0..samples.len()).map(width).collect())
        }
        _ => None,
    };
    let width = widths.map_or(Node::Constant(axis.step.abs()), |widths| {
        Node::Coordinate(number, Arc::new(Axis { samples: Some(widths), ..axis.clone() }))
    });
    let is_angle = number == 0 && matches!(frame.view(), View::Volume(_));
    let unit = if is_angle { Unit::NONE } else { Unit::of(axis.dimension(), false) };
    Quantity::new(width.times(span.step as f64), unit, None)
}

/// The modulus of the analytic signal. It is taken of the whole line, whatever part is wanted.
pub(super) fn envelope(
    value: Quantity,
    frame: &Frame,
    number: usize,
    interpolate: bool,
) -> Checked {
    let side = &frame.sides[number];
    let envelope = if value.imaginary.is_some() {
        // A complex field is its own analytic signal.
        value.take_part(Part::Modulus)
    } else {
        check_line(side, side.extent)?;
        value.map(|node| {
            Node::along(number, Span::range(0..side.extent), vec![node], Transform::Envelope)
        })
    };
    Ok(if interpolate { envelope.at_point(number, side) } else { envelope })
}

/// The modulus of the Fourier transform of the wanted part of each line.
pub(super) fn spectrum(value: Quantity, frame: &Frame, number: usize) -> Checked {
    let side = &frame.sides[number];
    let (label, count) = (&side.axis.label, side.span.count);
    if !side.remains() {
        return Err(format!("a spectrum needs a line along {label}, but the region has one point"));
    }
    check_line(side, count)?;
    let from = Span { reversed: false, ..side.span };
    let sums = Node::along(number, from, value.parts().cloned().collect(), Transform::Spectrum);
    let distance = Node::Constant(side.axis.step.abs() * from.step as f64);
    let width = Quantity::new(distance, Unit::of(side.axis.dimension(), false), None);
    let frame = spectral(frame, number, value.imaginary.is_some());
    Ok(product(Quantity::new(sums, value.unit, Some(Arc::new(frame))), Binary::Multiply, width))
}

/// The frame of a spectrum along a side, which has negative frequencies if the values are complex.
pub(super) fn spectral(frame: &Frame, number: usize, complex: bool) -> Frame {
    let Side { axis, span, .. } = &frame.sides[number];
    let step = TAU / (span.count as f64 * axis.step.abs() * span.step as f64);
    let is_time = axis.dimension() == Some(Dimension::TIME);
    let axis = Axis {
        start: if complex { -step * (span.count / 2) as f64 } else { 0.0 },
        step,
        unit: axis.dimension().and_then(|dimension| dimension.pow(-1.0).unit()),
        ..Axis::indices(if is_time { "omega".into() } else { format_compact!("k_{}", axis.label) })
    };
    let extent = if complex { span.count } else { span.count / 2 + 1 };
    let mut frame = Frame { name: format!("the spectrum of {}", frame.name), ..frame.clone() };
    frame.sides[number] = Side::new(axis, extent, Span::range(0..extent));
    frame
}

fn check_line(side: &Side, count: u64) -> Checked<()> {
    let Axis { label, step, samples, .. } = &side.axis;
    let is_even = |samples: &[f64]| {
        samples.windows(2).all(|pair| ((pair[1] - pair[0]) / step - 1.0).abs() < 1e-3)
    };
    match count {
        _ if side.flat => Err(format!("it no longer varies along {label}")),
        _ if !samples.as_deref().is_none_or(is_even) => {
            Err(format!("the samples along {label} are not evenly spaced"))
        }
        1..=LINE => Ok(()),
        _ => Err(format!("a Fourier transform takes 1 to {LINE} samples, and {label} has {count}")),
    }
}
