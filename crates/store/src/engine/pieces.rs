//! Which pieces of an array hold the cells of a box.

use std::borrow::Cow;

use smallvec::{SmallVec, smallvec};

use super::Dataset;
use super::index::Index;
use crate::format::Source;
use crate::{Cause, Dtype, Extent, Piece, Region, Result, limits};

impl Dataset {
    /// Disjoint boxes that cover what is written of a stored box.
    pub fn written(&self, region: &Region) -> Result<Vec<Region>> {
        let mut written = Vec::new();
        for number in self.touching(region)? {
            let parts = self.visible(number, &self.piece(number));
            written.extend(parts.iter().filter_map(|part| part.intersect(region)));
        }
        Ok(written)
    }

    /// The largest of the first few pieces that overlap a stored box.
    pub(crate) fn typical_piece(&self, region: &Region) -> Result<Option<Cow<'_, Piece>>> {
        let first = self.touching(region)?.into_iter().take(16).map(|number| self.piece(number));
        Ok(first.max_by_key(|piece| piece.region.cells()))
    }

    /// Fails unless the files hold all the bytes of each piece.
    pub fn require(&self) -> Result<()> {
        let require = |number| self.piece(number).extent().map_or(Ok(()), Extent::require);
        self.verified(self.touching(&Region::whole(&self.shape))?.into_iter().try_for_each(require))
    }

    /// The numbers of the pieces that overlap a stored box, in the order of writing.
    pub(super) fn touching(&self, region: &Region) -> Result<Vec<usize>> {
        if let Some(grid) = &self.layout.grid {
            return grid.touching(region).or_else(|error| self.verified(Err(error)));
        }
        let pieces = &self.layout.pieces;
        if pieces.len() == 1 || region.count == self.shape {
            let overlaps = |&number: &usize| pieces[number].region.overlaps(region);
            return Ok((0..pieces.len()).filter(overlaps).collect());
        }
        let mut numbers: Vec<_> = self.index().touching(pieces, region, 0).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    /// The piece with a number that [`Dataset::touching`] gave.
    pub(super) fn piece(&self, number: usize) -> Cow<'_, Piece> {
        match &self.layout.grid {
            Some(grid) => Cow::Owned(grid.piece(number)),
            None => Cow::Borrowed(&self.layout.pieces[number]),
        }
    }

    /// The parts of a piece that count: no later piece overwrites them, and no mask hides them.
    pub(super) fn visible(&self, number: usize, piece: &Piece) -> SmallVec<[Region; 1]> {
        let parts = if self.layout.disjoint || number + 1 == self.layout.pieces.len() {
            smallvec![piece.region.clone()]
        } else {
            self.index().visible(&self.layout.pieces, number)
        };
        let Some((boxes, index)) = &self.mask else {
            return parts;
        };
        let unmasked =
            |part| index.touching(boxes, part, 0).filter_map(move |at| boxes[at].intersect(part));
        parts.iter().flat_map(unmasked).collect()
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.layout.pieces))
    }
}

impl Piece {
    /// Fails unless it can belong to an array of that type and rank.
    pub(super) fn check(&self, stored: Dtype, rank: usize) -> Result<(), Cause> {
        let (region, cells) = (&self.region, self.region.cells());
        let held = match &self.source {
            Source::Raw(extent) => extent.length,
            Source::Memory(memory, offset) => memory.len().saturating_sub(*offset) as u64,
            _ => u64::MAX,
        };
        if region.rank() != rank
            || cells > limits::CELLS
            || held < cells.saturating_mul(stored.size() as u64)
        {
            let shape = &region.count;
            return Err(Cause::Damaged(format!(
                "a piece of shape {shape:?} does not fit its array or its bytes"
            )));
        }
        Ok(())
    }

    /// Whether any part of it costs as much as all of it.
    pub(crate) fn indivisible(&self) -> bool {
        match &self.source {
            Source::Encoded(_, codec) => !codec.divisible(),
            // What a library reads from bytes of their own is compressed.
            Source::Delegated(extent, _) => extent.is_some(),
            _ => false,
        }
    }

    /// Its bytes, if they are read here and not by a library.
    pub(super) fn own_bytes(&self) -> Option<&Extent> {
        self.extent().filter(|_| !matches!(self.source, Source::Delegated(..)))
    }

    /// The buffers that it takes to decode all of it: for its bytes, between two filters, and for
    /// its cells. The limit keeps what a damaged file claims from overflowing a sum.
    pub(super) fn decoding_bytes(&self, stored: Dtype) -> u64 {
        let decoded = self.region.cells().saturating_mul(stored.size() as u64);
        3 * decoded.min(limits::PIECE_BYTES)
    }
}

impl AsRef<Region> for Piece {
    fn as_ref(&self) -> &Region {
        &self.region
    }
}
