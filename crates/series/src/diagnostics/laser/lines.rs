//! A mesh as lines along the beam, in Cartesian components whatever its geometry.

use std::f64::consts::TAU;
use std::ops::Range;

use rustfft::num_complex::Complex64;
use store::{Dataset, Order, Progress, Region, Selection, Slab, Span, Windows, parallel};

use super::source::Source;
use crate::{Axis, Error, Item, Iteration, Modes, Result};

/// The cells of each component that are read at a time.
const WINDOW: u64 = 1 << 19;
/// Longer lines, or more modes, are refused: a line of each must fit in memory.
const LONGEST: u64 = 1 << 22;
const MOST_MODES: u64 = 64;

/// The values along one line.
pub(super) type Line = Vec<Complex64>;

/// Where a line crosses the transverse plane.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) place: [f64; 2],
    /// The area that it stands for; a length or 1 on a mesh of fewer axes.
    pub(super) area: f64,
}

/// One or two components on the same grid.
pub(super) struct Lines {
    /// Each with its factor to SI.
    datasets: Vec<(Dataset, f64)>,
    axes: Vec<Axis>,
    shape: Vec<u64>,
    along: usize,
    /// The transverse axes that have more than one cell.
    across: Vec<usize>,
    modes: Option<Modes>,
    /// Whether the only transverse axis is a radius.
    radial: bool,
    /// Whether the components are those along r and theta.
    polar: bool,
    /// The Cartesian components that are handed out.
    taken: Range<usize>,
}

impl Lines {
    pub(super) fn open(iteration: &Iteration, source: &Source<'_>) -> Result<Self> {
        let items = &source.items;
        let (first, component) = (items[0], iteration.component(items[0])?);
        let refuse = |why: String| Error::Request(format!("{} {why}", first.path));
        let grid = component.grid.as_ref().ok_or_else(|| refuse("is no mesh".into()))?;
        let shape = component.shape.as_deref().unwrap_or_default().to_vec();
        let along = iteration.axis_along_beam(grid).filter(|&axis| shape[axis] > 1);
        let along = along.ok_or_else(|| {
            Error::Absent(format!("{} does not extend along {}", first.path, iteration.beam_axis))
        })?;
        let spatial = usize::from(grid.modes.is_some())..shape.len();
        let across: Vec<_> = spatial.filter(|&axis| axis != along && shape[axis] > 1).collect();
        let has_whole_modes = |modes: Modes| shape[0] % 2 == 1 && modes.count <= MOST_MODES;
        if across.len() > 2 || shape[along] > LONGEST || !grid.modes.is_none_or(has_whole_modes) {
            return Err(refuse(format!(
                "has the shape {shape:?}; a laser has at most three axes, {LONGEST} cells along the beam and {MOST_MODES} modes"
            )));
        }
        let open = |item: &&Item| {
            let dataset = iteration.dataset(item)?;
            match dataset.shape() == shape {
                true => Ok((dataset, iteration.component(item)?.scale.factor())),
                false => {
                    Err(refuse(format!("and {} differ in shape; name one of them", item.path)))
                }
            }
        };
        let radial = matches!(across[..], [r] if grid.modes.is_some() || grid.axes[r].label == "r");
        Ok(Self {
            datasets: items.iter().map(open).collect::<Result<_>>()?,
            axes: grid.axes.clone(),
            along,
            across,
            modes: grid.modes,
            radial,
            polar: radial && items.len() == 2 && first.name() == "r",
            taken: source.polarisation.map_or(0..items.len(), |only| only..only + 1),
            shape,
        })
    }

    /// The axis along the beam.
    pub(super) fn axis(&self) -> &Axis {
        &self.axes[self.along]
    }

    /// The cells along the beam.
    pub(super) fn len(&self) -> usize {
        self.shape[self.along] as usize
    }

    /// How many of a [`Point`]'s two coordinates vary.
    pub(super) fn transverse_axes(&self) -> usize {
        if self.radial { 2 } else { self.across.len() }
    }

    /// A transverse axis, if there is one.
    pub(super) fn transverse_axis(&self) -> Option<&Axis> {
        self.across.first().map(|&axis| &self.axes[axis])
    }

    /// Whether some cells are unwritten. They count as zeros.
    pub(super) fn has_gaps(&self) -> Result<bool> {
        let all = Selection::all(&self.shape);
        let gaps = |(dataset, _): &(Dataset, f64)| Ok(dataset.cost(&all)?.written < all.cells());
        self.datasets.iter().try_fold(false, |any, dataset| gaps(dataset).map(|own| any || own))
    }

    /// Folds a stretch of every line. `filter` is linear, and is applied before modes are summed.
    pub(super) fn fold<A: Default + Send>(
        &self,
        stretch: Span,
        progress: &Progress,
        filter: impl Fn(&mut Line, &mut Line) + Sync,
        visit: impl Fn(&mut A, Point, &[Line]) + Sync,
        mut sink: impl FnMut(A),
    ) -> Result<()> {
        let mut selection = Selection::all(&self.shape);
        selection.spans[self.along] = stretch;
        let operands: Vec<_> =
            self.datasets.iter().map(|(own, _)| (own, selection.clone())).collect();
        let whole: Vec<_> = self.modes.map(|_| 0).into_iter().chain([self.along]).collect();
        let windows = Windows::new(&selection.counts(), &operands, Order::Any, &whole, WINDOW)?;
        let work = |slab: &mut Slab, window: &Region| {
            let read = |(dataset, factor): &(Dataset, f64)| {
                dataset.read_into(&selection.narrow(window), progress, slab)?;
                Ok(Cells::of(slab, *factor))
            };
            let cells = self.datasets.iter().map(read).collect::<Result<Vec<_>>>()?;
            Ok(parallel::compute(|| self.fold_window(window, &cells, &filter, &visit)))
        };
        windows.run(progress, work, |folded| {
            sink(folded);
            Ok(())
        })
    }

    fn fold_window<A: Default>(
        &self,
        window: &Region,
        cells: &[Cells],
        filter: impl Fn(&mut Line, &mut Line),
        visit: impl Fn(&mut A, Point, &[Line]),
    ) -> A {
        let stride = |axis: usize| window.count[axis + 1..].iter().product::<u64>() as usize;
        let planes = self.modes.map_or(1, |_| window.count[0] as usize);
        let length = window.count[self.along] as usize;
        let mut feet = window.with_range(self.along, 0..1);
        if self.modes.is_some() {
            feet = feet.with_range(0, 0..1);
        }
        let mut stored = vec![Line::new(); cells.len() * planes];
        let (mut folded, mut scratch) = (A::default(), Line::new());
        let mut summed = vec![Line::new(); cells.len()];
        for index in (0..feet.cells()).map(|position| feet.index_at(position)) {
            let offset = |&axis: &usize| (index[axis] - window.start[axis]) as usize * stride(axis);
            let first: usize = self.across.iter().map(offset).sum();
            for (number, line) in stored.iter_mut().enumerate() {
                let start = first + number % planes * stride(0);
                cells[number / planes].gather(start, stride(self.along), length, line);
                filter(line, &mut scratch);
            }
            let mut point = Point { place: [0.0; 2], area: 1.0 };
            for (place, &axis) in point.place.iter_mut().zip(&self.across) {
                *place = self.axes[axis].coordinate(index[axis]);
                point.area *= self.axes[axis].step.abs();
            }
            if !self.radial && planes == 1 {
                visit(&mut folded, point, &stored);
                continue;
            }
            // Enough for the second moments of the intensity to be exact, and its peak close.
            let angles = if planes == 1 { 4 } else { 4 * (planes + 1) };
            let (r, share) = (point.place[0], TAU / angles as f64);
            for angle in (0..angles).map(|number| number as f64 * share) {
                self.sum_modes(&stored, angle, &mut summed);
                let place = [r * angle.cos(), r * angle.sin()];
                visit(
                    &mut folded,
                    Point { place, area: point.area * r.abs() * share },
                    &summed[self.taken.clone()],
                );
            }
        }
        folded
    }

    /// The Cartesian components at an angle, from the planes of each stored component.
    fn sum_modes(&self, stored: &[Line], angle: f64, summed: &mut [Line]) {
        let (planes, sign) =
            (stored.len() / summed.len(), self.modes.map_or(1.0, |modes| modes.sign));
        let (sin, cos) = angle.sin_cos();
        let rotation =
            if self.polar { [[cos, -sin], [sin, cos]] } else { [[1.0, 0.0], [0.0, 1.0]] };
        for (sum, row) in summed.iter_mut().zip(rotation) {
            sum.clear();
            sum.resize(stored[0].len(), Complex64::ZERO);
            for (lines, share) in stored.chunks(planes).zip(row) {
                for (plane, line) in lines.iter().enumerate() {
                    let (sin, cos) = (plane.div_ceil(2) as f64 * angle).sin_cos();
                    let weight = share * if plane > 0 && plane % 2 == 0 { sign * sin } else { cos };
                    sum.iter_mut().zip(line).for_each(|(sum, value)| *sum += value * weight);
                }
            }
        }
    }
}

/// The values of a window in SI, with zeros for those that are unwritten.
struct Cells {
    values: Vec<f64>,
    complex: bool,
}

impl Cells {
    fn of(slab: &Slab, factor: f64) -> Self {
        let (mut values, complex) =
            (slab.cells().doubles(factor), slab.cells().dtype().is_complex());
        let cells =
            values.chunks_mut(1 + usize::from(complex)).zip(slab.written().unwrap_or_default());
        cells.filter(|(_, written)| !**written).for_each(|(cell, _)| cell.fill(0.0));
        Self { values, complex }
    }

    fn gather(&self, start: usize, stride: usize, length: usize, line: &mut Line) {
        let cell = |at: usize| match self.complex {
            true => Complex64::new(self.values[2 * at], self.values[2 * at + 1]),
            false => self.values[at].into(),
        };
        line.clear();
        line.extend((0..length).map(|step| cell(start + step * stride)));
    }
}
