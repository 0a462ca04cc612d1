//! The indices that a quantity runs over, and where they lie.

use std::sync::Arc;

use store::{Selection, Span};

use crate::Axis;

/// The cells of a mesh or the particles of a species.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    /// The path of the array or the species that it comes from.
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) sides: Vec<Side>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// With the id of the species.
    Particles(usize),
    /// With the offset of the grid before any stagger, and how its modes are summed.
    Mesh(Vec<f64>, View),
}

/// How a thetaMode mesh is looked at. All other meshes are as stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum View {
    Stored,
    /// The plane through the axis at that angle, whose first side runs across it.
    Plane(f64),
    /// That many angles in place of the modes.
    Volume(u64),
}

/// One axis of a frame.
#[derive(Clone, Debug)]
pub(super) struct Side {
    pub(super) axis: Axis,
    pub(super) extent: u64,
    /// The indices that are wanted.
    pub(super) span: Span,
    /// The coordinate at which values are interpolated, instead of taken at `span`.
    pub(super) point: Option<f64>,
    /// Whether the quantity is the same all along it, so that it fits any other's.
    pub(super) flat: bool,
}

impl Side {
    pub(super) fn new(axis: Axis, extent: u64, span: Span) -> Self {
        Self { axis, extent, span, point: None, flat: false }
    }

    /// Whether the result has this axis.
    pub(super) fn remains(&self) -> bool {
        !self.flat && !self.span.dropped
    }

    /// The axis of the wanted samples alone.
    pub(super) fn narrowed(&self) -> Axis {
        let Self { axis, span, extent, .. } = self;
        if *span == Span::range(0..*extent) {
            return axis.clone();
        }
        let listed = || (0..span.count).map(|at| axis.coordinate(span.at(at))).collect::<Arc<_>>();
        let cells = span.start as usize..=(span.start + span.count) as usize;
        let edges = axis.edges.as_ref().filter(|_| span.step == 1 && !span.reversed);
        Axis {
            start: axis.coordinate(span.at(0)),
            step: axis.step * span.step as f64 * if span.reversed { -1.0 } else { 1.0 },
            samples: axis.samples.as_ref().map(|_| listed()),
            edges: edges.and_then(|edges| edges.get(cells)).map(Arc::from),
            ..axis.clone()
        }
    }

    /// By how many cells the other's samples are shifted, if they are as many and as far apart.
    fn shift(&self, other: &Self) -> Option<f64> {
        let (own, theirs) = (&self.axis, &other.axis);
        let cells = |distance: f64| if distance == 0.0 { 0.0 } else { (distance / own.step).abs() };
        let last = self.extent.saturating_sub(1);
        // Across the axis of a cylinder, a stagger moves the two halves apart.
        let listed = own.samples.is_some() && theirs.samples.is_some();
        let alike = self.extent == other.extent
            && (&own.label, &own.unit) == (&theirs.label, &theirs.unit)
            && (listed || cells(own.step - theirs.step) < 1e-6);
        let shift = |index| cells(own.coordinate(index) - theirs.coordinate(index));
        alike.then(|| shift(0).max(shift(last / 2)).max(if listed { shift(last) } else { 0.0 }))
    }
}

impl Frame {
    /// The cells that are wanted, with one along each flat side.
    pub(super) fn selection(&self) -> Selection {
        self.sides.iter().map(|side| if side.flat { Span::index(0) } else { side.span }).collect()
    }

    /// Some of the wanted cells, given along the axes that remain.
    pub(super) fn narrow(&self, part: &Selection) -> Selection {
        let (mut selection, mut parts) = (self.selection(), part.spans.iter());
        for span in selection.spans.iter_mut().filter(|span| !span.dropped) {
            let Some(part) = parts.next() else { break };
            let last = part.start + part.count.saturating_sub(1) * part.step;
            *span = Span {
                start: span.at(part.start).min(span.at(last)),
                step: span.step * part.step,
                reversed: span.reversed != part.reversed,
                ..*part
            };
        }
        selection
    }

    pub(super) fn view(&self) -> View {
        if let Kind::Mesh(_, view) = self.kind { view } else { View::Stored }
    }

    /// The position of the side with that label.
    pub(super) fn side(&self, label: &str) -> Option<usize> {
        self.sides.iter().position(|side| side.axis.label == label)
    }

    /// The frame of a result from both, and whether they are staggered; or else why there is none.
    pub(super) fn join(&self, other: &Self) -> Result<(Self, bool), String> {
        let differ = || {
            format!(
                "{} and {} do not lie on one grid: {}, against {}",
                self.name,
                other.name,
                self.describe(),
                other.describe()
            )
        };
        let same_offset = match (&self.kind, &other.kind) {
            (Kind::Particles(own), Kind::Particles(theirs)) if own == theirs => true,
            (Kind::Mesh(own, view), Kind::Mesh(theirs, their_view)) => {
                if view != their_view || self.sides.len() != other.sides.len() {
                    return Err(differ());
                }
                own.iter().zip(theirs).all(|(own, theirs)| (own - theirs).abs() <= 1e-9 * own.abs())
            }
            _ => {
                return Err(format!(
                    "{} and {} cannot be paired one by one; reduce one of them first, as with mean",
                    self.name, other.name
                ));
            }
        };
        let (mut joined, mut staggered) = (self.clone(), false);
        for (own, theirs) in joined.sides.iter_mut().zip(&other.sides) {
            match own.shift(theirs) {
                _ if theirs.flat => {}
                _ if own.flat => own.clone_from(theirs),
                Some(..1e-3) => {}
                Some(..1.001) if same_offset => staggered = true,
                _ => return Err(differ()),
            }
        }
        Ok((joined, staggered))
    }

    fn describe(&self) -> String {
        let side = |side: &Side| {
            let Axis { label, start, step, .. } = &side.axis;
            format!("{label} {} × {step:.4e} from {start:.4e}", side.extent)
        };
        format!("({})", self.sides.iter().map(side).collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn radii_that_are_staggered_stay_so_across_the_axis() {
        let across = |samples: [f64; 4]| {
            let step = (samples[3] - samples[0]) / 3.0;
            let axis = Axis {
                start: samples[0],
                step,
                samples: Some(samples.into()),
                ..Axis::indices("r")
            };
            Side::new(axis, 4, Span::range(0..4))
        };
        assert_eq!(across([-1.5, -0.5, 0.5, 1.5]).shift(&across([-1.0, 0.0, 0.0, 1.0])), Some(0.5));
    }
}
