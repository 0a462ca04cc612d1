//! Which pieces of an array hold the cells of a box.

use std::borrow::Cow;

use super::Dataset;
use super::index::Index;
use crate::format::Source;
use crate::{Extent, Piece, Region, Result};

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

    /// The numbers of the pieces that overlap a stored box, in the order of writing.
    pub(super) fn touching(&self, region: &Region) -> Result<Vec<usize>> {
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
        Cow::Borrowed(&self.layout.pieces[number])
    }

    /// The parts of a piece that no later piece overwrites.
    pub(super) fn visible(&self, number: usize, piece: &Piece) -> Vec<Region> {
        if self.layout.disjoint || number + 1 == self.layout.pieces.len() {
            vec![piece.region.clone()]
        } else {
            self.index().visible(&self.layout.pieces, number)
        }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.layout.pieces))
    }
}

impl Piece {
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
    pub(super) fn decoding_bytes(&self, cell_size: usize) -> u64 {
        let decoded = self.region.cells().saturating_mul(cell_size as u64);
        3 * decoded.min(crate::limits::PIECE_BYTES)
    }
}

impl AsRef<Region> for Piece {
    fn as_ref(&self) -> &Region {
        &self.region
    }
}
