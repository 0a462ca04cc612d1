//! The type, the shape and the chunks of a new array.

use crate::region::Runs;
use crate::{Dtype, Region, Selection, Shape, cells};

/// The most that a chunk holds. It fits the cache that libhdf5 gives a reader by default.
const CHUNK_BYTES: u64 = 512 << 10;
/// A smaller array takes more room with an index of chunks than compression saves.
const LEAST_COMPRESSED_BYTES: u64 = 4 << 10;

/// What an array will be like.
#[derive(Clone, Debug)]
pub struct ArrayPlan {
    pub(super) dtype: Dtype,
    pub(super) shape: Shape,
    /// `None` if it is contiguous.
    pub(super) chunk: Option<Shape>,
    pub(super) compress: bool,
    /// The bytes of a cell that was never written, if there are such.
    pub(super) gap: Option<Vec<u8>>,
}

impl ArrayPlan {
    /// An array for cells of a type. One with `gaps` gets a type that can mark them.
    pub fn new(dtype: Dtype, shape: Shape, gaps: bool, compress: bool) -> Self {
        let piece = shape.clone();
        Self::like(&piece, dtype, shape, gaps, compress)
    }

    /// With chunks that are parts or multiples of a `piece`.
    pub(super) fn like(
        piece: &[u64],
        dtype: Dtype,
        shape: Shape,
        gaps: bool,
        compress: bool,
    ) -> Self {
        let dtype = if gaps && dtype.gap().is_none() { Dtype::Float64 } else { dtype };
        let size = dtype.size().max(1) as u64;
        let bytes = cells(&shape).saturating_mul(size);
        let compress = compress && bytes >= LEAST_COMPRESSED_BYTES;
        let chunked = (gaps || compress) && bytes > 0 && !shape.is_empty();
        let chunk = chunked.then(|| resized(piece, &shape, CHUNK_BYTES / size));
        Self { dtype, shape, chunk, compress, gap: dtype.gap().filter(|_| gaps) }
    }

    /// The type of its cells.
    pub fn dtype(&self) -> Dtype {
        self.dtype
    }

    /// The smallest box that can be written. Others are made of such, or end with the array.
    pub fn unit(&self) -> Shape {
        self.chunk.clone().unwrap_or_else(|| Shape::from_elem(1, self.shape.len()))
    }

    /// Where the cells of a box lie among those of a box around it.
    pub(super) fn runs(&self, outer: &Region, inner: &Region) -> Runs {
        Runs::new(outer, &Selection::of(inner), self.dtype.size())
    }

    /// Marks the packed cells that are not `written`.
    pub fn mark_gaps(&self, cells: &mut [u8], written: &[bool]) {
        let Some(gap) = &self.gap else { return };
        for (cell, _) in cells.chunks_exact_mut(gap.len()).zip(written).filter(|(_, is)| !**is) {
            cell.copy_from_slice(gap);
        }
    }
}

/// Halves the longest sides of a box, or doubles the shortest, until it has just up to `most` cells.
fn resized(start: &[u64], within: &[u64], most: u64) -> Shape {
    let mut sides: Shape =
        start.iter().zip(within).map(|(&side, &all)| side.clamp(1, all)).collect();
    while cells(&sides) > most
        && let Some(longest) = sides.iter_mut().rev().max()
    {
        *longest = longest.div_ceil(2);
    }
    while cells(&sides) * 2 <= most
        && let Some((shortest, &all)) =
            sides.iter_mut().zip(within).rev().filter(|(side, all)| **side < **all).min()
    {
        *shortest = all.min(*shortest * 2);
    }
    sides
}
