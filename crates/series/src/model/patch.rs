//! Finding the patch of a refinement level in arrays that span the whole box, and hold zeros
//! outside of it.

use std::collections::HashSet;
use std::sync::OnceLock;

use store::{Dataset, Progress, Region, Selection, Shape, Tile};

use crate::Result;

/// AMReX makes its patches of blocks, which by default have this many cells along each axis.
const BLOCK: u64 = 8;

/// What the components of one refinement level share.
#[derive(Debug)]
pub(crate) struct Patch {
    /// Their ids. Those that are most likely to fill the patch come first.
    pub(super) members: Vec<usize>,
    /// Where the first of them are not zero, once that has been read.
    pub(super) occupancy: OnceLock<Occupancy>,
}

/// Where arrays of one shape are not zero.
#[derive(Clone, Debug, Default)]
pub(super) struct Occupancy {
    /// The first cell of each block that holds such a value.
    blocks: HashSet<Shape, foldhash::fast::FixedState>,
    /// The smallest box around all of those values.
    bounds: Option<Region>,
}

impl Occupancy {
    pub(super) fn of(dataset: &Dataset) -> Result<Self> {
        let (mut all, whole) = (Self::default(), Selection::all(dataset.shape()));
        let add = |tile| all = std::mem::take(&mut all).join(tile);
        dataset.map(&whole, &Progress::default(), Self::of_tile, add)?;
        Ok(all)
    }

    fn of_tile(Tile { region, cells, .. }: Tile<'_>) -> Self {
        let (mut own, last, size) = (Self::default(), region.rank() - 1, cells.dtype().size());
        let (first, width) = (region.start[last], region.count[last]);
        let is_set = |byte: &u8| *byte != 0;
        for (number, row) in (0..).zip(cells.bytes().chunks_exact(width as usize * size)) {
            let Some((low, high)) = row.iter().position(is_set).zip(row.iter().rposition(is_set))
            else {
                continue;
            };
            let used = first + (low / size) as u64..first + (high / size) as u64 + 1;
            let index = region.index_at(number * width);
            let line: Region = index.iter().map(|&at| at..at + 1).collect();
            own.widen(line.with_range(last, used.clone()));
            let mut block: Shape = index.iter().map(|at| at / BLOCK * BLOCK).collect();
            for start in (used.start / BLOCK * BLOCK..used.end).step_by(BLOCK as usize) {
                let [from, to] = [start.max(used.start), (start + BLOCK).min(used.end)]
                    .map(|at| (at - first) as usize * size);
                block[last] = start;
                if row[from..to].iter().any(is_set) {
                    own.blocks.insert(block.clone());
                }
            }
        }
        own
    }

    fn widen(&mut self, region: Region) {
        let old = self.bounds.as_ref().unwrap_or(&region);
        let ranges = (0..region.rank()).map(|axis| (old.range(axis), region.range(axis)));
        self.bounds = Some(ranges.map(|(a, b)| a.start.min(b.start)..a.end.max(b.end)).collect());
    }

    pub(super) fn join(mut self, other: Self) -> Self {
        self.blocks.extend(other.blocks);
        other.bounds.into_iter().for_each(|bounds| self.widen(bounds));
        self
    }

    /// Few disjoint boxes that cover it. With `modes`, they span that extent of the first axis.
    pub(super) fn boxes(self, modes: Option<u64>) -> Vec<Region> {
        let Some(mut bounds) = self.bounds else { return Vec::new() };
        if let Some(modes) = modes {
            bounds = bounds.with_range(0, 0..modes);
        }
        let block = |first: &Shape| first.iter().map(|&at| at..at + BLOCK).collect::<Region>();
        let mut boxes: Vec<_> =
            self.blocks.iter().filter_map(|first| block(first).intersect(&bounds)).collect();
        for axis in (0..bounds.rank()).rev() {
            let across = |region: &Region| {
                let Region { start, count } = region.with_range(axis, 0..0);
                (start, count)
            };
            boxes.sort_by_cached_key(|region| (across(region), region.start[axis]));
            boxes.dedup_by(|next, run| {
                let follows =
                    run.range(axis).end == next.start[axis] && across(run) == across(next);
                if follows {
                    run.count[axis] += next.count[axis];
                }
                follows
            });
        }
        boxes
    }
}
