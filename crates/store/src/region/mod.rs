//! Boxes of cells and their index arithmetic. Everything is in C order: the last axis is fastest.

mod runs;
mod selection;
mod slice;

use std::ops::Range;

pub use bp::Shape;
use serde::{Deserialize, Serialize};
use smallvec::smallvec;

pub(crate) use self::runs::Runs;
pub use self::selection::{Selection, Span};
pub use self::slice::Slice;

/// The number of cells in a shape, or `u64::MAX` if there are more.
pub fn cells(shape: &[u64]) -> u64 {
    shape.iter().fold(1, |cells, &extent| cells.saturating_mul(extent))
}

/// A box of cells.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Region {
    /// Its first index.
    pub start: Shape,
    /// Its extent along each axis.
    pub count: Shape,
}

impl Region {
    /// All of an array.
    pub fn whole(shape: &[u64]) -> Self {
        Self { start: smallvec![0; shape.len()], count: shape.into() }
    }

    /// The number of axes.
    pub fn rank(&self) -> usize {
        self.count.len()
    }

    /// The number of cells.
    pub fn cells(&self) -> u64 {
        cells(&self.count)
    }

    /// The indices along one axis.
    pub fn range(&self, axis: usize) -> Range<u64> {
        self.start[axis]..self.start[axis].saturating_add(self.count[axis])
    }

    /// The same box with other indices along one axis.
    pub fn with_range(&self, axis: usize, range: Range<u64>) -> Self {
        let mut region = self.clone();
        (region.start[axis], region.count[axis]) = (range.start, range.end - range.start);
        region
    }

    /// Whether the boxes share a cell.
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..self.rank()).all(|axis| !common(self.range(axis), other.range(axis)).is_empty())
    }

    /// The shared cells, if there are any.
    pub fn intersect(&self, other: &Self) -> Option<Self> {
        let ranges = (0..self.rank()).map(|axis| common(self.range(axis), other.range(axis)));
        self.overlaps(other).then(|| ranges.collect())
    }

    /// Whether every cell of `other` is in this box.
    pub(crate) fn contains(&self, other: &Self) -> bool {
        (0..self.rank())
            .all(|axis| common(self.range(axis), other.range(axis)) == other.range(axis))
    }

    /// The smallest box around both.
    pub(crate) fn hull(&self, other: &Self) -> Self {
        let hull = |a: Range<u64>, b: Range<u64>| a.start.min(b.start)..a.end.max(b.end);
        (0..self.rank()).map(|axis| hull(self.range(axis), other.range(axis))).collect()
    }

    /// Disjoint boxes that cover what is in this one and not in `other`.
    pub(crate) fn subtract(&self, other: &Self) -> Vec<Self> {
        let Some(hole) = self.intersect(other) else {
            return vec![self.clone()];
        };
        let (mut rest, mut parts) = (self.clone(), Vec::new());
        for axis in 0..self.rank() {
            let (outer, inner) = (rest.range(axis), hole.range(axis));
            let sides = [outer.start..inner.start, inner.end..outer.end];
            parts.extend(
                sides
                    .into_iter()
                    .filter(|side| !side.is_empty())
                    .map(|side| rest.with_range(axis, side)),
            );
            rest = rest.with_range(axis, inner);
        }
        parts
    }

    /// The index of the cell that comes at `position` in the box.
    pub fn index_at(&self, mut position: u64) -> Shape {
        let mut index = self.start.clone();
        for (index, &count) in index.iter_mut().zip(&self.count).rev() {
            *index += position % count.max(1);
            position /= count.max(1);
        }
        index
    }

    /// The inverse of [`Region::index_at`].
    pub fn position_of(&self, index: &[u64]) -> u64 {
        let axes = index.iter().zip(&self.start).zip(&self.count);
        axes.fold(0, |position, ((index, start), count)| position * count + (index - start))
    }

    /// Cuts the box into tiles of at most `cells` cells which, in their order, are in C order.
    pub fn tiles(&self, cells: u64) -> Tiles {
        let cell = Self { start: self.start.clone(), count: smallvec![1; self.rank()] };
        self.tiles_of(&cell, cells)
    }

    /// Cuts the box along the borders of a lattice of which `unit` is one box. Each tile has as
    /// many units as fit into `cells` cells, and at least one.
    pub(crate) fn tiles_of(&self, unit: &Self, cells: u64) -> Tiles {
        let mut room = (cells / unit.cells().max(1)).max(1);
        let (mut tile, mut overhang, mut grid) = (Shape::new(), Shape::new(), Shape::new());
        for axis in (0..self.rank()).rev() {
            let side = unit.count[axis].max(1);
            let before = (self.start[axis] % side + side - unit.start[axis] % side) % side;
            let units = self.count[axis].saturating_add(before).div_ceil(side);
            // Equal parts, so that no sliver is left at the end.
            let parts = units.div_ceil(room).max(1);
            let each = units.div_ceil(parts).max(1);
            room = if parts > 1 { 1 } else { room / each };
            tile.insert(0, each.saturating_mul(side));
            overhang.insert(0, before);
            grid.insert(0, if self.count[axis] == 0 { 0 } else { units.div_ceil(each) });
        }
        Tiles { region: self.clone(), tile, overhang, grid: Self::whole(&grid) }
    }
}

impl AsRef<Self> for Region {
    fn as_ref(&self) -> &Self {
        self
    }
}

fn common(a: Range<u64>, b: Range<u64>) -> Range<u64> {
    a.start.max(b.start)..a.end.min(b.end)
}

impl FromIterator<Range<u64>> for Region {
    fn from_iter<I: IntoIterator<Item = Range<u64>>>(ranges: I) -> Self {
        let (start, count) =
            ranges.into_iter().map(|range| (range.start, range.end - range.start)).unzip();
        Self { start, count }
    }
}

/// A box cut into tiles, which are worked out when they are asked for.
#[derive(Clone, Debug)]
pub struct Tiles {
    region: Region,
    tile: Shape,
    /// How far the first tile would reach out before the box.
    overhang: Shape,
    grid: Region,
}

impl Tiles {
    /// How many there are.
    pub fn count(&self) -> u64 {
        self.grid.cells()
    }

    /// The tile at a position below [`Tiles::count`].
    pub fn get(&self, position: u64) -> Region {
        let index = self.grid.index_at(position);
        (0..index.len())
            .map(|axis| {
                let border = |tiles: u64| {
                    let cells =
                        tiles.saturating_mul(self.tile[axis]).saturating_sub(self.overhang[axis]);
                    self.region.start[axis] + cells.min(self.region.count[axis])
                };
                border(index[axis])..border(index[axis] + 1)
            })
            .collect()
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use proptest::prelude::*;

    use super::*;

    pub(crate) fn seeded() -> ProptestConfig {
        ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        }
    }

    pub(crate) fn region() -> impl Strategy<Value = Region> {
        prop::collection::vec((0..6u64, 0..6u64), 3)
            .prop_map(|axes| axes.into_iter().map(|(start, count)| start..start + count).collect())
    }

    pub(crate) fn indices(region: &Region) -> Vec<Shape> {
        (0..region.cells()).map(|position| region.index_at(position)).collect()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn tiles_list_every_cell_in_order(region in region(), cells in 1..40u64) {
            let tiles = region.tiles(cells);
            let tiles: Vec<_> = (0..tiles.count()).map(|position| tiles.get(position)).collect();
            prop_assert!(tiles.iter().all(|tile| tile.cells() <= cells));
            prop_assert_eq!(tiles.iter().flat_map(indices).collect::<Vec<_>>(), indices(&region));
        }

        #[test]
        fn tiles_of_a_lattice_cut_none_of_its_units(region in region(), unit in region(), cells in 1..90u64) {
            let tiles = region.tiles_of(&unit, cells);
            let tiles: Vec<_> = (0..tiles.count()).map(|position| tiles.get(position)).collect();
            prop_assert!(tiles.iter().all(|tile| !tile.overlaps(&unit) || tile.intersect(&unit) == region.intersect(&unit)));
            let mut found: Vec<_> = tiles.iter().flat_map(indices).collect();
            found.sort();
            prop_assert_eq!(found, indices(&region));
        }

        #[test]
        fn difference_and_intersection_make_up_the_box(a in region(), b in region()) {
            let rest = a.subtract(&b);
            prop_assert!(rest.iter().all(|part| !part.overlaps(&b)));
            let mut found: Vec<_> = rest.iter().chain(&a.intersect(&b)).flat_map(indices).collect();
            found.sort();
            prop_assert_eq!(found, indices(&a));
        }
    }
}
