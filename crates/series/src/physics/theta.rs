//! Summing the azimuthal modes of a thetaMode mesh into a plane through the axis.

use std::f64::consts::PI;
use std::sync::Arc;

use store::format::{Delegate, Source};
use store::{Dataset, Dtype, Layout, Piece, Progress, Region, Selection, Shape, Span};

use crate::{Axis, Component, Error, Grid, Item, Iteration, Modes, Result, Role};

/// How a component of the plane follows from stored ones.
#[derive(Debug)]
pub(crate) struct ModeSum {
    pub(crate) theta: f64,
    /// Stored components, each with its factor in the half at `theta`.
    terms: Vec<(Item, f64)>,
    /// The factor on top of that in the half at `theta + pi`: Cartesian components change sign.
    opposite: f64,
    modes: Modes,
    /// Whether the stored order is mode, z, r.
    z_first: bool,
}

impl Iteration {
    /// The iteration with each thetaMode mesh summed into the plane at an angle in radians.
    ///
    /// A plane has the shape `[2 Nr, Nz]`, and its rows run from the outer edge at `theta + pi` to
    /// that at `theta`. A mesh with components `r` and `t` gains `x` and `y`.
    pub fn at_angle(&self, theta: f64) -> Self {
        let summed = |item: &Item| summed(item, theta, vec![(item.clone(), 1.0)], 1.0);
        self.rewrite(|item| {
            let mut items = vec![summed(item).unwrap_or_else(|| item.clone())];
            let mesh = item
                .parent
                .map(|parent| &self.items[parent])
                .filter(|mesh| mesh.role == Role::Mesh && item.name() == "t");
            let sibling =
                |name: &str| self.below(mesh?).iter().find(|sibling| sibling.name() == name);
            if let (Some(radial), None, None) = (sibling("r"), sibling("x"), sibling("y")) {
                let (sin, cos) = theta.sin_cos();
                items.extend(
                    [("x", cos, -sin), ("y", sin, cos)]
                        .into_iter()
                        .filter_map(|(name, r, t)| cartesian(name, theta, (radial, r), (item, t))),
                );
            }
            items
        })
    }
}

fn cartesian(
    name: &str,
    theta: f64,
    (radial, r): (&Item, f64),
    (azimuthal, t): (&Item, f64),
) -> Option<Item> {
    let (own, other) = (radial.component.as_ref()?, azimuthal.component.as_ref()?);
    if own.shape != other.shape || own.dtype.is_complex() != other.dtype.is_complex() {
        return None;
    }
    let terms = vec![
        (radial.clone(), r),
        (azimuthal.clone(), t * other.scale.factor() / own.scale.factor()),
    ];
    let mut item = summed(radial, theta, terms, -1.0)?;
    item.path.replace_range(item.path.len() - 1.., name);
    let staggered = (own.grid != other.grid).then(|| {
        "r and t are staggered against each other, and were combined index by index".into()
    });
    item.component.as_mut()?.notes.extend(staggered);
    Some(item)
}

/// The plane that stands for `item`, if that has modes.
fn summed(item: &Item, theta: f64, terms: Vec<(Item, f64)>, opposite: f64) -> Option<Item> {
    let stored = item.component.as_ref().filter(|component| component.dtype.is_numeric())?;
    let (Grid { axes, modes: Some(modes), .. }, &[_, first, second]) =
        (stored.grid.as_ref()?, stored.shape.as_deref()?)
    else {
        return None;
    };
    let z_first = axes[2].label == "r" || axes[1].label == "z";
    let ((r, rows), (z, columns)) = if z_first {
        ((&axes[2], second), (&axes[1], first))
    } else {
        ((&axes[1], first), (&axes[2], second))
    };
    if rows > 1 << 24 {
        return None;
    }
    let samples: Arc<[f64]> = (0..rows)
        .rev()
        .map(|row| -r.coordinate(row))
        .chain((0..rows).map(|row| r.coordinate(row)))
        .collect();
    let outer = r.coordinate(rows.saturating_sub(1));
    let across = Axis {
        start: -outer,
        step: 2.0 * outer / (2.0 * rows as f64 - 1.0),
        samples: Some(samples),
        edges: None,
        ..r.clone()
    };
    let component = Component {
        dtype: stored.dtype.widened(),
        shape: Some(Shape::from_slice(&[2 * rows, columns])),
        constant: None,
        grid: Some(Grid {
            geometry: "plane through the axis".into(),
            axes: vec![across, z.clone()],
            modes: None,
        }),
        notes: stored
            .notes
            .iter()
            .cloned()
            .chain([format!("the modes are summed at theta = {theta}")])
            .collect(),
        sum: Some(Arc::new(ModeSum { theta, terms, opposite, modes: *modes, z_first })),
        ..stored.clone()
    };
    Some(Item { component: Some(component), ..item.clone() })
}

impl ModeSum {
    /// Pieces that cover the cells for which every mode of every term is written.
    pub(crate) fn layout(self: &Arc<Self>, iteration: &Iteration, dtype: Dtype) -> Result<Layout> {
        let datasets = self
            .terms
            .iter()
            .map(|(item, _)| iteration.dataset(item))
            .collect::<Result<Vec<_>>>()?;
        let shape: Shape = datasets.first().map_or(&[][..], Dataset::shape).into();
        if shape.first().is_none_or(|planes| planes.is_multiple_of(2) || *planes > 1 << 16) {
            return Err(Error::Request(format!(
                "thetaMode needs an odd number of planes, but the shape is {shape:?}"
            )));
        }
        let mut written = vec![Region::whole(&shape)];
        for dataset in &datasets {
            if dataset.cost(&Selection::all(&shape))?.written < store::cells(&shape) {
                for plane in 0..shape[0] {
                    written = written
                        .iter()
                        .map(|region| dataset.written(&region.with_range(0, plane..plane + 1)))
                        .collect::<Result<Vec<_>>>()?
                        .concat();
                }
            }
        }
        let (r, z) = self.axes();
        let rows = shape[r];
        let reader: Arc<dyn Delegate> =
            Arc::new(Reader { sum: self.clone(), datasets, rows, complex: dtype.is_complex() });
        let halves = written.iter().flat_map(|region| {
            let (radii, columns) = (region.range(r), region.range(z));
            [rows - radii.end..rows - radii.start, rows + radii.start..rows + radii.end]
                .map(|half| Region::from_iter([half, columns.clone()]))
        });
        Ok(Layout {
            pieces: halves
                .map(|region| Piece::new(region, Source::Delegated(None, reader.clone())))
                .collect(),
            disjoint: true,
            ..Layout::default()
        })
    }

    /// The stored axes of r and of z.
    fn axes(&self) -> (usize, usize) {
        if self.z_first { (2, 1) } else { (1, 2) }
    }

    /// The factor of a stored plane: mode 0, then the cosine and the sine part of each mode.
    fn weight(&self, plane: u64, angle: f64) -> f64 {
        let (sin, cos) = (plane.div_ceil(2) as f64 * angle).sin_cos();
        if plane > 0 && plane.is_multiple_of(2) { self.modes.sign * sin } else { cos }
    }
}

struct Reader {
    sum: Arc<ModeSum>,
    datasets: Vec<Dataset>,
    rows: u64,
    complex: bool,
}

impl Delegate for Reader {
    fn read(&self, piece: &Piece, selection: &Selection, out: &mut [u8]) -> Result<()> {
        let (sum, across, along) = (&self.sum, selection.spans[0], selection.spans[1]);
        let (radii, angle, side) = match piece.region.start[0].checked_sub(self.rows) {
            Some(_) => (Span { start: across.start - self.rows, ..across }, sum.theta, 1.0),
            None => (
                Span {
                    start: self.rows - 1 - across.at(across.count - 1),
                    reversed: true,
                    ..across
                },
                sum.theta + PI,
                sum.opposite,
            ),
        };
        let planes = Span::range(0..2 * sum.modes.count - 1);
        let wanted: Selection =
            if sum.z_first { [planes, along, radii] } else { [planes, radii, along] }
                .into_iter()
                .collect();
        let (parts, rows, columns) =
            (1 + usize::from(self.complex), across.count as usize, along.count as usize);
        let out: &mut [f64] = bytemuck::cast_slice_mut(out);
        out.fill(0.0);
        for (dataset, (_, factor)) in self.datasets.iter().zip(&sum.terms) {
            let block = dataset.read(&wanted, &Progress::default())?;
            for plane in 0..planes.count as usize {
                let weight = side * factor * sum.weight(plane as u64, angle);
                let values = block
                    .cells()
                    .slice(plane * rows * columns..(plane + 1) * rows * columns)
                    .doubles(weight);
                if !sum.z_first {
                    out.iter_mut().zip(values).for_each(|(total, value)| *total += value);
                    continue;
                }
                for (column, stored) in values.chunks_exact(rows * parts).enumerate() {
                    for (row, cell) in stored.chunks_exact(parts).enumerate() {
                        out[(row * columns + column) * parts..]
                            .iter_mut()
                            .zip(cell)
                            .for_each(|(total, value)| *total += value);
                    }
                }
            }
        }
        Ok(())
    }
}
