//! Gaps inside chunks, which HDF5 cannot express. opmd's own files mark them with a fill value.

use crate::{Dataset, Dtype, Progress, Region, Result, Selection, Tile, cells};

/// The fill value of an array of doubles that has gaps, and the bits of one of 64-bit integers.
pub const GAP_F64: f64 = f64::from_bits(0x7ff8_0000_6f70_6d64);
/// The fill value of an array of floats that has gaps.
pub const GAP_F32: f32 = f32::from_bits(0x7fef_706d);

impl Dtype {
    /// The bytes that mark a cell as a gap, if this type has room for such.
    pub(crate) fn gap(self) -> Option<Vec<u8>> {
        let part = match self {
            Self::Float32 | Self::Complex64 => &GAP_F32.to_ne_bytes()[..],
            Self::Float64 | Self::Complex128 | Self::Int64 | Self::UInt64 => &GAP_F64.to_ne_bytes(),
            _ => return None,
        };
        Some(part.repeat(self.size() / part.len()))
    }
}

/// The boxes of cells that do not hold `mark`. It takes reading them all.
pub(super) fn unmarked(dataset: &Dataset, mark: &[u8]) -> Result<Vec<Region>> {
    let boxes = |tile: Tile<'_>| {
        let cells = tile.cells.bytes().chunks_exact(mark.len());
        let mut boxes = Vec::new();
        cover(&cells.map(|cell| cell != mark).collect::<Vec<_>>(), tile.region, 0, &mut boxes);
        boxes
    };
    let (all, mut found) = (Selection::all(dataset.shape()), Vec::new());
    dataset.map(&all, &Progress::default(), boxes, |boxes| found.extend(boxes))?;
    Ok(found)
}

/// Adds boxes that cover what is `written`: the cells from `axis` on, alike in all of `region`.
fn cover(written: &[bool], region: &Region, axis: usize, boxes: &mut Vec<Region>) {
    if !written.contains(&false) {
        boxes.push(region.clone());
    } else if written.contains(&true) {
        let mut slabs = written.chunks_exact(cells(&region.count[axis + 1..]) as usize).peekable();
        let mut start = region.start[axis];
        while let Some(slab) = slabs.next() {
            let end = start + 1 + std::iter::from_fn(|| slabs.next_if_eq(&slab)).count() as u64;
            cover(slab, &region.with_range(axis, start..end), axis + 1, boxes);
            start = end;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::region::tests::{indices, region, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn boxes_hold_each_written_cell_once(whole in region(), holes in prop::collection::vec(region(), 0..4)) {
            let is_written = |index: &crate::Shape| !holes.iter().any(|hole| indices(hole).contains(index));
            let (all, mut boxes) = (indices(&whole), Vec::new());
            cover(&all.iter().map(is_written).collect::<Vec<_>>(), &whole, 0, &mut boxes);
            let mut found: Vec<_> = boxes.iter().flat_map(indices).collect();
            found.sort();
            prop_assert_eq!(found, all.into_iter().filter(is_written).collect::<Vec<_>>());
        }
    }
}
