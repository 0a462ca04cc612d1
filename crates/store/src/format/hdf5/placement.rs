//! Where a dataset's cells are stored, as plain data.

use serde::{Deserialize, Serialize};

use crate::codec::filters::Filter;
use crate::{Region, Shape};

/// A dataset with room for more chunks than this has them looked up as they are needed.
pub(super) const LISTED_CHUNKS: u64 = 4096;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Placement {
    /// The file that an external link led to.
    pub(super) elsewhere: Option<Vec<u8>>,
    /// Whether only libhdf5 can read the chunks, whatever their filters.
    pub(super) delegated: bool,
    pub(super) swapped: bool,
    pub(super) filters: Vec<Filter>,
    /// The bytes of the fill value, in this machine's order; none stand for zero.
    pub(super) fill: Vec<u8>,
    pub(super) grid: Grid,
    pub(super) content: Content,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) enum Content {
    /// The chunks that are stored, in order. A contiguous dataset is one.
    Chunks(Vec<Chunk>),
    /// They are too many to list unasked.
    #[default]
    Unlisted,
    /// The written boxes of a dataset that has no bytes of its own to point to.
    Boxes(Vec<Region>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Chunk {
    /// Its place in the [`Grid`].
    pub(super) number: u64,
    pub(super) offset: u64,
    pub(super) length: u64,
    /// A bit for each filter that was not applied to it.
    pub(super) skipped: u32,
}

/// The places for chunks in a dataset, numbered in C order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Grid {
    /// The shape of each chunk.
    pub(super) chunk: Shape,
    /// How many there are along each axis.
    pub(super) counts: Shape,
}

impl Grid {
    pub(super) fn new(shape: &[u64], chunk: Shape) -> Self {
        let counts = shape.iter().zip(&chunk).map(|(cells, &each)| cells.div_ceil(each.max(1)));
        Self { counts: counts.collect(), chunk }
    }

    /// The box of all places.
    pub(super) fn places(&self) -> Region {
        Region::whole(&self.counts)
    }

    /// The box of the places that overlap a box of cells.
    pub(super) fn places_in(&self, cells: &Region) -> Option<Region> {
        let along = |(axis, &each): (usize, &u64)| {
            let cells = cells.range(axis);
            (!cells.is_empty()).then(|| cells.start / each..cells.end.div_ceil(each))
        };
        self.chunk
            .iter()
            .enumerate()
            .map(along)
            .collect::<Option<Region>>()?
            .intersect(&self.places())
    }

    /// The number of a place, unless that lies outside.
    pub(super) fn number(&self, place: impl IntoIterator<Item = u64>) -> Option<u64> {
        self.counts.iter().zip(place).try_fold(0u64, |number, (&count, index)| {
            number.checked_mul(count)?.checked_add(index).filter(|_| index < count)
        })
    }

    /// The cells of a place.
    pub(super) fn region(&self, number: u64) -> Region {
        let mut start = self.places().index_at(number);
        start.iter_mut().zip(&self.chunk).for_each(|(index, each)| *index *= each);
        Region { start, count: self.chunk.clone() }
    }
}
