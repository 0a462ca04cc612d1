//! The part of a snapshot that may never have been filled, where only its zeros can tell.
//!
//! A back-transformed snapshot is filled slice by slice from its upper end. HDF5 does not record
//! how far that got inside a chunk or a contiguous dataset.

use std::fmt;
use std::ops::Range;

use compact_str::CompactString;
use store::{Dataset, Format, Part, Progress, Selection, Span};

use super::item::{Item, Role};
use super::iteration::Iteration;
use crate::Result;

/// Slices are written in batches, and even a finished snapshot ends in a few planes of zeros.
const FEWEST_PLANES: u64 = 8;
/// A field that is still spreading grows by orders of magnitude over this many planes.
const EDGE_PLANES: u64 = 8;
/// At the edge of what was filled, the field is at least this share of its peak in those planes.
const ABRUPT: f64 = 1e-2;

/// Planes at the lower end of the beam axis, in which every mesh is exactly zero.
#[derive(Clone, Debug, PartialEq)]
pub struct PossiblyUnwritten {
    /// The label of the axis.
    pub axis: CompactString,
    /// Their indices along it.
    pub cells: Range<u64>,
    /// The coordinates of the first and the last of them, in metres.
    pub ends: [f64; 2],
}

impl fmt::Display for PossiblyUnwritten {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { axis, cells: Range { start, end }, ends: [first, last] } = self;
        write!(
            formatter,
            "{axis} from {first:.4e} to {last:.4e} m (cells {start}:{end}) is possibly unwritten"
        )
    }
}

impl Iteration {
    /// The planes of zeros that end where the fields begin abruptly, if there are such.
    pub fn possibly_unwritten(&self, progress: &Progress) -> Result<Option<PossiblyUnwritten>> {
        if self.format != Format::Hdf5 || !self.filled_by_slices {
            return Ok(None);
        }
        let coarsest = self.with_role(Role::Mesh).filter(|mesh| mesh.level().is_none());
        let items = coarsest.flat_map(|mesh| std::iter::once(mesh).chain(self.below(mesh)));
        let along = |item: &Item| {
            let component = item.component.as_ref().filter(|own| own.constant.is_none())?;
            let grid = component.grid.as_ref().filter(|_| component.dtype.is_numeric())?;
            let number = self.axis_along_beam(grid)?;
            Some((number, grid.axes[number].clone()))
        };
        let (mut arrays, mut zeros, mut axis) = (Vec::new(), u64::MAX, None);
        for (item, (number, own)) in items.filter_map(|item| Some((item, along(item)?))) {
            let dataset = self.stored_dataset(item)?;
            zeros = leading_zeros(&dataset, number, zeros, progress)?;
            if zeros < FEWEST_PLANES {
                return Ok(None);
            }
            axis.get_or_insert(own);
            // Sources such as rho have sharp edges of their own.
            let is_field =
                self.record_of(item).is_some_and(|mesh| ["E", "B"].contains(&mesh.name()));
            arrays.push((dataset, number, is_field));
        }
        if arrays.iter().any(|(.., is_field)| *is_field) {
            arrays.retain(|(.., is_field)| *is_field);
        }
        let (mut edge, mut near, mut stored) = (0.0f64, 0.0f64, false);
        for (dataset, number, _) in &arrays {
            edge = edge.max(peak(dataset, *number, zeros..zeros + 1, progress)?);
            near = near.max(peak(dataset, *number, zeros..zeros + EDGE_PLANES, progress)?);
            stored |= dataset.cost(&planes(dataset, *number, 0..zeros))?.written > 0;
        }
        Ok(axis.filter(|_| stored && edge > ABRUPT * near).map(|axis| PossiblyUnwritten {
            ends: [0, zeros - 1].map(|index| axis.coordinate(index)),
            axis: axis.label,
            cells: 0..zeros,
        }))
    }
}

fn planes(dataset: &Dataset, axis: usize, range: Range<u64>) -> Selection {
    let (mut selection, extent) = (Selection::all(dataset.shape()), dataset.shape()[axis]);
    selection.spans[axis] = Span::range(range.start.min(extent)..range.end.min(extent));
    selection
}

/// The largest magnitude in some planes. NaN counts as infinite.
fn peak(dataset: &Dataset, axis: usize, range: Range<u64>, progress: &Progress) -> Result<f64> {
    let size = |value: &f64| if value.is_nan() { f64::INFINITY } else { value.abs() };
    let of_tile = |tile: store::Tile<'_>| {
        let mut values = Vec::new();
        tile.cells.widen(Part::Modulus, 1.0, &mut values);
        values.iter().map(size).fold(0.0, f64::max)
    };
    let mut peak = 0.0f64;
    dataset.map(&planes(dataset, axis, range), progress, of_tile, |own| peak = peak.max(own))?;
    Ok(peak)
}

/// How many of the first `most` planes hold only zeros. It reads at most a few times as many.
fn leading_zeros(dataset: &Dataset, axis: usize, most: u64, progress: &Progress) -> Result<u64> {
    let (mut zeros, mut most) = (0, most.min(dataset.shape()[axis]));
    while zeros < most {
        // Doubles until it meets a value, and then bisects.
        let end = zeros + (zeros + 1).min((most - zeros).div_ceil(2));
        match peak(dataset, axis, zeros..end, progress)? {
            0.0 => zeros = end,
            _ => most = end - 1,
        }
    }
    Ok(zeros)
}
