//! One stored piece as an array of its own, which is how the blocks of a local array are read.

use std::sync::Arc;

use super::Dataset;
use crate::format::{Delegate, Origin, Source};
use crate::{Cause, Dtype, Layout, Piece, Region, Result, Selection, Span};

impl Dataset {
    /// One piece of a layout as an array of its own, without what reaches past the `shape` of its array.
    pub fn of_piece(
        stored: Dtype,
        shape: Option<&[u64]>,
        piece: &Piece,
        layout: &Arc<Layout>,
    ) -> Result<Self, Cause> {
        let inside = shape
            .filter(|shape| shape.len() == piece.region.rank())
            .and_then(|shape| piece.region.intersect(&Region::whole(shape)));
        let source = match &piece.source {
            Source::Delegated(extent, delegate) => {
                Source::Delegated(extent.clone(), Arc::new(Moved(piece.clone(), delegate.clone())))
            }
            other => other.clone(),
        };
        let pieces =
            vec![Piece { region: Region::whole(&piece.region.count), source, ..piece.clone() }];
        let own = Layout {
            pieces,
            swapped: layout.swapped,
            disjoint: true,
            origin: Some(Arc::new(Parent(layout.clone()))),
            ..Layout::default()
        };
        Self::new(stored, inside.as_ref().unwrap_or(&piece.region).count.clone(), own)
    }
}

/// Reads a piece that has been moved to index 0, from where it really is.
struct Moved(Piece, Arc<dyn Delegate>);

impl Delegate for Moved {
    fn read(&self, _: &Piece, selection: &Selection, out: &mut [u8]) -> Result<()> {
        let spans = selection.spans.iter().zip(&self.0.region.start);
        let spans = spans.map(|(span, first)| Span { start: span.start + first, ..*span });
        self.1.read(&self.0, &spans.collect(), out)
    }
}

/// The layout that a piece was taken from.
struct Parent(Arc<Layout>);

impl Origin for Parent {
    fn verify(&self, _: &Layout) -> Result<()> {
        self.0.origin.as_ref().map_or(Ok(()), |origin| origin.verify(&self.0))
    }
}
