//! Where a mesh's samples lie.

use std::sync::Arc;

use compact_str::{CompactString, format_compact};
use store::Attributes;
use store::suggest;

use super::unit::{Dimension, SiUnit};
use crate::{Error, Result};

/// The geometry of one mesh component.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The `geometry` attribute, such as `cartesian`.
    pub geometry: CompactString,
    /// One for each stored axis, slowest first.
    pub axes: Vec<Axis>,
    /// Set if the first stored axis counts azimuthal modes.
    pub modes: Option<Modes>,
}

/// The azimuthal modes of a thetaMode mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Modes {
    /// How many there are, counting mode 0.
    pub count: u64,
    /// The sign of the sine parts.
    pub sign: f64,
}

/// One stored axis of a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// Its name; it may be empty or repeated.
    pub label: CompactString,
    /// The coordinate of the first sample, stagger included.
    pub start: f64,
    /// The distance between samples; their mean distance if they are uneven.
    pub step: f64,
    /// The SI unit of the coordinates; `None` for code units and plain indices.
    pub unit: Option<SiUnit>,
    /// The coordinate of each sample, if they need not be even.
    pub samples: Option<Arc<[f64]>>,
    /// The edges of the cells, if the file lists them.
    pub edges: Option<Arc<[f64]>>,
}

impl Axis {
    /// An axis whose coordinates are its indices.
    pub fn indices(label: impl Into<CompactString>) -> Self {
        Self { label: label.into(), start: 0.0, step: 1.0, unit: None, samples: None, edges: None }
    }

    /// The dimension of its coordinates, if it is known.
    pub fn dimension(&self) -> Option<Dimension> {
        self.unit.as_ref().map(SiUnit::dimension)
    }

    /// Multiplies its even coordinates by a factor.
    pub(super) fn scale(&mut self, factor: f64) {
        (self.start, self.step) = (self.start * factor, self.step * factor);
    }

    /// The coordinate of a sample.
    pub fn coordinate(&self, index: u64) -> f64 {
        let listed = self.samples.as_deref().and_then(|samples| samples.get(index as usize));
        let even = self.start + index as f64 * self.step;
        // What is left where the two cancel is rounding, and would print as 1e-21 m.
        listed.copied().unwrap_or(if even.abs() < 1e-14 * self.start.abs() { 0.0 } else { even })
    }

    /// The sample nearest to a coordinate, unless that is more than a cell outside of all `extent`.
    pub fn nearest(&self, coordinate: f64, extent: u64) -> Option<u64> {
        let last = extent.checked_sub(1)?;
        if let Some(edges) = &self.edges {
            let cell =
                edges.windows(2).position(|edges| (edges[0]..=edges[1]).contains(&coordinate));
            return cell.map(|cell| (cell as u64).min(last));
        }
        if let Some(samples) = &self.samples {
            // Of two that are equally near, the later: across the axis, that is the side of theta.
            let distance = |index: &u64| (self.coordinate(*index) - coordinate).abs();
            let nearest =
                (0..samples.len() as u64).rev().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let spacing = samples.windows(2).last().map_or(self.step, |pair| pair[1] - pair[0]);
            return nearest.filter(|index| distance(index) <= spacing.abs());
        }
        let index =
            if coordinate == self.start { 0.0 } else { (coordinate - self.start) / self.step };
        (-1.0..=extent as f64).contains(&index).then(|| (index.round() as u64).min(last))
    }

    /// The sample at coordinate 0 if the axis reaches it, or else the middle one.
    pub fn on_axis(&self, extent: u64) -> u64 {
        let indexed = self.unit.is_none() && (self.start, self.step) == (0.0, 1.0);
        self.nearest(0.0, extent).filter(|_| !indexed).unwrap_or(extent / 2)
    }
}

impl Grid {
    /// Reads the attributes of a mesh and of its component, and adds to `notes` what it assumed.
    pub(crate) fn new(
        mesh: &Attributes,
        component: &Attributes,
        shape: &[u64],
        notes: &mut Vec<String>,
    ) -> Self {
        let holder = |name: &str| {
            if mesh.get(name).is_some() { mesh } else { component }
        };
        let geometry = holder("geometry").text("geometry").unwrap_or("cartesian");
        let mut labels: Vec<&str> = holder("axisLabels")
            .get("axisLabels")
            .map(|labels| labels.texts().collect())
            .unwrap_or_default();
        let [mut spacing, mut offset, mut factors, dimensions] =
            ["gridSpacing", "gridGlobalOffset", "gridUnitSI", "gridUnitDimension"]
                .map(|name| holder(name).floats(name));
        let mut position =
            if component.get("position").is_some() { component } else { mesh }.floats("position");

        let has_modes = geometry == "thetaMode"
            && shape.len() > 1
            && (spacing.len() + 1 == shape.len() || shape.len() == 3);
        let modes = has_modes.then(|| {
            let parameters = holder("geometryParameters")
                .text("geometryParameters")
                .unwrap_or_default()
                .replace(' ', "");
            Modes {
                count: shape[0].div_ceil(2),
                sign: if parameters.contains("imag=-") { -1.0 } else { 1.0 },
            }
        });
        let rank = shape.len() - usize::from(has_modes);
        let mut axes: Vec<_> = modes.map(|_| Axis::indices("mode")).into_iter().collect();
        if has_modes {
            // Some writers give the mode axis an entry too.
            labels.drain(..usize::from(labels.len() == shape.len()));
            for list in [&mut spacing, &mut offset, &mut factors, &mut position] {
                list.drain(..usize::from(list.len() == shape.len()));
            }
        }
        let mut dimensions: Vec<_> = dimensions.chunks(7).map(Dimension::from_powers).collect();
        if is_fortran(holder("dataOrder")) {
            labels.reverse();
            dimensions.reverse();
            [&mut spacing, &mut offset, &mut factors, &mut position]
                .into_iter()
                .for_each(|list| list.reverse());
            notes.extend(has_modes.then(|| {
                "thetaMode in Fortran order is ambiguous: the axis lists were reversed".into()
            }));
        }
        let label = |axis: usize| match labels.len() == rank {
            true => labels[axis].into(),
            false => format_compact!("axis{}", axis + usize::from(has_modes)),
        };
        if spacing.len() != rank
            || !spacing.iter().chain(&offset).all(|number| number.is_finite())
            || offset.len() != rank && offset.iter().any(|&offset| offset != 0.0)
        {
            notes.extend((rank > 0).then(|| {
                format!("the grid attributes do not describe {rank} axes: coordinates are indices")
            }));
            axes.extend((0..rank).map(|axis| Axis::indices(label(axis))));
            return Self { geometry: geometry.into(), axes, modes };
        }
        if position.len() != rank && position.iter().any(|&position| position != 0.0) {
            notes.push(format!(
                "position has {} entries for {rank} axes: no stagger is applied",
                position.len()
            ));
            position.clear();
        }
        axes.extend((0..rank).map(|axis| {
            let (label, at) = (label(axis), |list: &[f64]| list.get(axis).copied());
            let factor = if factors.len() == rank {
                at(&factors)
            } else {
                factors.first().copied().filter(|_| factors.len() == 1)
            };
            let factor = factor.filter(|factor| factor.is_finite() && *factor != 0.0);
            let unit = match dimensions.len() == rank {
                true => dimensions[axis].and_then(Dimension::unit),
                false => usual_dimension(&label).and_then(Dimension::unit),
            };
            let start = at(&offset).unwrap_or(0.0) + at(&position).unwrap_or(0.0) * spacing[axis];
            let scale = factor.unwrap_or(1.0);
            Axis {
                label,
                start: start * scale,
                step: spacing[axis] * scale,
                unit: factor.and(unit),
                samples: None,
                edges: None,
            }
        }));
        Self { geometry: geometry.into(), axes, modes }
    }

    /// The stored axis with that label.
    pub fn axis(&self, label: &str) -> Result<usize> {
        let mut found = self
            .axes
            .iter()
            .enumerate()
            .filter(|(_, axis)| axis.label == label)
            .map(|(number, _)| number);
        match (found.next(), found.next()) {
            (Some(axis), None) => Ok(axis),
            (Some(_), Some(_)) => {
                Err(Error::Request(format!("several axes are labelled {label}; use --slice")))
            }
            (None, _) => Err(Error::Request(format!(
                "no axis is labelled {label}{}",
                suggest(label, self.axes.iter().map(|axis| axis.label.as_str()))
            ))),
        }
    }
}

pub(super) fn is_fortran(mesh: &Attributes) -> bool {
    mesh.text("dataOrder") == Some("F")
}

/// Before `gridUnitDimension`, axes were lengths by definition, but writers put anything there.
fn usual_dimension(label: &str) -> Option<Dimension> {
    match label.as_bytes() {
        b"t" | b"time" => Some(Dimension::TIME),
        b""
        | b"xi"
        | b"zeta"
        | b"rho"
        | [b'x' | b'y' | b'z' | b'r' | b's' | b'X' | b'Y' | b'Z' | b'R']
        | [b'x', b'0'..=b'3'] => Some(Dimension::LENGTH),
        _ => None,
    }
}
