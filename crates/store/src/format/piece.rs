//! Where an array's cells lie. An HDF5 chunk, a contiguous dataset and an ADIOS2 block are all a
//! box, a byte range in a file and a codec.

use std::sync::Arc;

use crate::codec::Codec;
use crate::{Extent, Number, Region, Result, Selection};

/// The stored pieces of an array. What none of them covers is unwritten.
#[derive(Clone, Default)]
pub struct Layout {
    /// Where pieces overlap, the later one counts.
    pub pieces: Vec<Piece>,
    /// Whether cells are stored in the other byte order than this machine's.
    pub swapped: bool,
    /// Whether the format rules out that pieces overlap.
    pub disjoint: bool,
    /// Chunks that are too many to list unasked. With it, there are no `pieces`.
    pub grid: Option<Arc<dyn ChunkGrid>>,
    /// What a cell inside a piece holds if it was never written. Only HDF5 has such cells.
    pub fill: Option<Number>,
    /// What vouches for all this after each read, unless the cells are in memory.
    pub origin: Option<Arc<dyn Origin>>,
}

impl Layout {
    /// The same with all of the grid among the pieces. `shape` is that of the array.
    pub fn list(mut self, shape: &[u64]) -> Result<Self> {
        if let Some(grid) = self.grid.take() {
            let numbers = grid.touching(&Region::whole(shape))?;
            self.pieces = numbers.into_iter().map(|number| grid.piece(number)).collect();
        }
        Ok(self)
    }

    /// Whether both have the same pieces at the same offsets.
    pub(crate) fn lies_like(&self, other: &Self, shape: &[u64]) -> Result<bool> {
        let place = |piece: &Piece| {
            (piece.region.clone(), piece.extent().map(|extent| (extent.offset, extent.length)))
        };
        let (Some(own), Some(other)) = (&self.grid, &other.grid) else {
            return Ok(self.pieces.iter().map(place).eq(other.pieces.iter().map(place)));
        };
        let numbers = own.touching(&Region::whole(shape))?;
        Ok(numbers == other.touching(&Region::whole(shape))?
            && numbers
                .iter()
                .all(|&number| place(&own.piece(number)) == place(&other.piece(number))))
    }
}

/// The metadata that a [`Layout`] was made from.
pub trait Origin: Send + Sync {
    /// Fails with [`Cause::Replaced`](crate::Cause::Replaced) unless the layout still describes its file.
    fn verify(&self, layout: &Layout) -> Result<()>;
}

/// Chunks of one shape that tile an array, and are looked up as they are needed.
pub trait ChunkGrid: Send + Sync {
    /// The shape of each.
    fn chunk(&self) -> &[u64];

    /// The numbers of the stored ones that overlap a box. They ascend, which is in C order.
    fn touching(&self, region: &Region) -> Result<Vec<usize>>;

    /// The piece for a number that [`ChunkGrid::touching`] gave.
    fn piece(&self, number: usize) -> Piece;
}

/// One chunk or block.
#[derive(Clone)]
pub struct Piece {
    /// The cells it holds, packed in C order. A chunk may reach past the edge of its array.
    pub region: Region,
    /// The rank or subfile that wrote it, if the format records that.
    pub writer: Option<u32>,
    /// The lowest and highest value, if the writer recorded them. They are only a hint.
    pub range: Option<(Number, Number)>,
    /// Where its cells come from.
    pub source: Source,
}

impl Piece {
    /// A piece with no known writer or range.
    pub fn new(region: Region, source: Source) -> Self {
        Self { region, writer: None, range: None, source }
    }

    /// Its bytes in a file, if it has any of its own.
    pub fn extent(&self) -> Option<&Extent> {
        match &self.source {
            Source::Raw(extent) | Source::Encoded(extent, _) => Some(extent),
            Source::Delegated(extent, _) => extent.as_ref(),
            Source::Memory(..) | Source::Constant(_) => None,
        }
    }
}

/// How to get at a piece's cells.
#[derive(Clone)]
#[expect(private_interfaces, reason = "only this crate makes encoded pieces")]
pub enum Source {
    /// They lie in a file as they are.
    Raw(Extent),
    /// They lie in a file, compressed.
    Encoded(Extent, Arc<dyn Codec>),
    /// They lie in memory, from an offset on.
    Memory(Arc<Vec<u8>>, usize),
    /// They all have these bytes.
    Constant(Arc<[u8]>),
    /// Only a library in a worker can read them.
    Delegated(Option<Extent>, Arc<dyn Delegate>),
}

/// Reads what the engine cannot.
pub trait Delegate: Send + Sync {
    /// Fills `out` with the packed cells of `selection`, which ascends and lies inside `piece`.
    fn read(&self, piece: &Piece, selection: &Selection, out: &mut [u8]) -> Result<()>;
}
