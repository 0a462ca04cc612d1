//! The cells of one field that are on show, and the same place in another field.

use store::{Selection, Shape, Span};
use widgets::{Axis, Label};

use super::values::Field;
use crate::text;

/// A cut, held against one field.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    /// The axis that runs across, then the one that runs up. A line has one and a scalar none.
    pub shown: Vec<usize>,
    /// The cells on show, from the lowest indices up.
    pub selection: Selection,
    /// One of them.
    pub cursor: Shape,
    /// The hidden axes that a plot cuts between two samples, each with the coordinate.
    pub between: Vec<(usize, f64)>,
}

impl Section {
    /// Where the cursor is, as fractions of the shown axes.
    pub fn cursor_fractions(&self) -> [f64; 2] {
        [0, 1].map(|side| {
            self.shown.get(side).map_or(0.5, |&axis| {
                let span = self.selection.spans[axis];
                (((self.cursor[axis] - span.start) / span.step) as f64 + 0.5) / span.count as f64
            })
        })
    }

    /// Where the cells lie along the hidden axes: `y = 0.5 µm`.
    pub fn place(&self, field: &Field) -> String {
        Self { between: Vec::new(), ..self.clone() }.plotted_place(field)
    }

    /// Where a plot cuts the hidden axes: `y = 0 m (interpolated)`.
    pub(super) fn plotted_place(&self, field: &Field) -> String {
        let along = |axis: usize| match (self.point(axis), &field.axes[axis]) {
            (Some(point), own) => {
                format!("{} = {}", own.label, text::quantity(point, own.unit.as_deref()))
            }
            (None, _) => field.place(axis, self.cursor[axis]),
        };
        let hidden = (0..field.shape.len()).filter(|axis| !self.shown.contains(axis));
        let angle = field
            .reading
            .theta
            .map(|theta| format!("θ = {}°", widgets::number(theta.to_degrees(), 4)));
        let block = field.reading.block.map(|number| format!("block {number}"));
        let region = (!field.place.at.is_empty()).then(|| field.place.at.to_string());
        let place =
            text::join(block.into_iter().chain(angle).chain(region).chain(hidden.map(along)), ", ");
        if self.between.is_empty() { place } else { place + " (interpolated)" }
    }

    /// The coordinate at which an axis is interpolated, if it is.
    pub(in crate::view) fn point(&self, axis: usize) -> Option<f64> {
        self.between.iter().find(|(own, _)| *own == axis).map(|&(_, point)| point)
    }

    /// A shown axis from edge to edge. Uneven cells are drawn evenly, so they go by index.
    pub fn axis(&self, field: &Field, axis: usize) -> Axis {
        let (own, span) = (&field.axes[axis], self.selection.spans[axis]);
        let (first, last) = (span.start, span.at(span.count.saturating_sub(1)));
        let uneven = |edges: &[f64]| {
            edges.windows(2).any(|cell| ((cell[1] - cell[0]) / own.step - 1.0).abs() > 1e-3)
        };
        if own.edges.as_deref().is_some_and(uneven) {
            return Axis::counting(format!("{} bin", own.label), first, last);
        }
        // A plane through a mesh that starts off the axis has a hole in the middle.
        let astray = |index: u64| {
            (own.coordinate(index) - own.start - index as f64 * own.step).abs() > own.step.abs()
        };
        if own.samples.as_deref().is_some_and(|samples| astray(samples.len() as u64 / 2)) {
            return Axis::counting(format!("{} row", own.label), first, last);
        }
        let half = own.step * span.step as f64 / 2.0;
        let label = Label::new(own.label.as_str(), own.unit.as_deref().unwrap_or_default());
        Axis {
            counts: field.is_indexed(axis),
            ..Axis::new(label, own.coordinate(first) - half, own.coordinate(last) + half)
        }
    }

    /// The same place in another field, unless that has no cells there or lacks an axis on show.
    pub(super) fn carried(&self, from: &Field, to: &Field) -> Option<Self> {
        let origins = to.origins_in(from)?;
        let shown = self.shown.iter().map(|axis| origins.iter().position(|origin| origin == axis));
        let shown: Vec<_> = shown.collect::<Option<_>>()?;
        let (mut spans, mut between) = (Vec::new(), Vec::new());
        for (axis, &origin) in origins.iter().enumerate() {
            let (own, extent) = (&to.axes[axis], to.shape[axis]);
            let is_same = (own, extent) == (&from.axes[origin], from.shape[origin]);
            spans.push(if is_same {
                between.extend(self.point(origin).map(|point| (axis, point)));
                self.selection.spans[origin]
            } else if shown.contains(&axis) {
                let edges = self.axis(from, origin);
                Span::range(to.cells_between(axis, [edges.start, edges.end])?)
            } else {
                let point = self
                    .point(origin)
                    .unwrap_or_else(|| from.axes[origin].coordinate(self.cursor[origin]));
                between.extend(to.lies_between(axis, point).then_some((axis, point)));
                Span::index(to.cells_between(axis, [point; 2])?.start)
            });
        }
        let cursor = spans.iter().map(|span| span.start).collect();
        Some(Self { shown, selection: spans.into_iter().collect(), cursor, between })
    }
}

impl Field {
    /// For each of its axes, that of `other` with the same label and unit.
    pub(super) fn origins_in(&self, other: &Self) -> Option<Vec<usize>> {
        let origin = |(axis, own): (usize, &series::Axis)| {
            let matches = |&axis: &usize| {
                other
                    .axes
                    .get(axis)
                    .is_some_and(|its| (&its.label, &its.unit) == (&own.label, &own.unit))
            };
            [axis].into_iter().chain(0..other.axes.len()).find(matches)
        };
        self.axes.iter().enumerate().map(origin).collect()
    }

    /// The cells along an axis that reach between two coordinates, if any do.
    pub(super) fn cells_between(
        &self,
        axis: usize,
        ends: [f64; 2],
    ) -> Option<std::ops::Range<u64>> {
        /// What rounding may leave of a neighbour, in cells.
        const SLACK: f64 = 1e-6;
        let (own, extent) = (&self.axes[axis], self.shape[axis]);
        let [a, b] = ends.map(|end| (end - own.start) / own.step + 0.5);
        let first = (a.min(b) + SLACK).floor();
        let end = (a.max(b) - SLACK).ceil().max(first + 1.0);
        Some(first as u64..(end as u64).min(extent)).filter(|cells| !cells.is_empty())
    }
}
