//! Arrays whose cells mean something other than their stored shape says.

use std::path::Path;
use std::sync::Arc;

use store::format::{Delegate, Source};
use store::{Cause, Dataset, Layout, Piece, Progress, Region, Selection, Shape, Span, cells};

use crate::Result;

/// Takes each two neighbours along the last axis as one complex cell.
pub(super) fn pair_up(mut layout: Layout) -> Result<Layout, Cause> {
    for piece in &mut layout.pieces {
        let Region { start, count } = &mut piece.region;
        match (start.last_mut(), count.last_mut(), &piece.source) {
            (
                Some(start),
                Some(count),
                Source::Raw(_) | Source::Encoded(..) | Source::Memory(..),
            ) if (*start | *count).is_multiple_of(2) => (*start, *count) = (*start / 2, *count / 2),
            _ => {
                return Err(Cause::Unsupported(
                    "its chunks separate real from imaginary parts".into(),
                ));
            }
        }
    }
    Ok(layout)
}

/// An array of two axes in `file` as a list, row after row.
pub(super) fn flatten(stored: Dataset, file: &Path) -> Result<Dataset> {
    let (whole, width) = (Region::whole(stored.shape()), stored.shape()[1]);
    let stretch = |start: u64, count: u64| Region::from_iter(std::iter::once(start..start + count));
    let mut written = Vec::new();
    for region in stored.written(&whole)? {
        if region.count[1] == width {
            written.push(stretch(region.start[0] * width, region.cells()));
        } else {
            store::limits::check("the number of rows", region.count[0], MOST_ROWS)
                .map_err(|cause| cause.at(file))?;
            let rows = region.range(0);
            written.extend(rows.map(|row| stretch(row * width + region.start[1], region.count[1])));
        }
    }
    let shape = Shape::from_slice(&[cells(stored.shape())]);
    // The list's pieces are not the stored ones, so each of those may be asked for several times.
    stored.keep_decoded(KEPT_BYTES);
    let (dtype, reader): (_, Arc<dyn Delegate>) = (stored.dtype(), Arc::new(Flattened(stored)));
    let piece = |region| Piece::new(region, Source::Delegated(None, reader.clone()));
    let pieces = written.into_iter().map(piece).collect();
    Dataset::new(dtype, shape, Layout { pieces, disjoint: true, ..Layout::default() })
        .map_err(|cause| cause.at(file))
}

/// Each row of a chunk that is narrower than its array becomes a piece.
const MOST_ROWS: u64 = 1 << 20;
const KEPT_BYTES: u64 = 32 << 20;

struct Flattened(Dataset);

impl Delegate for Flattened {
    fn read(&self, _: &Piece, selection: &Selection, out: &mut [u8]) -> Result<()> {
        let (span, width, size) = (selection.spans[0], self.0.shape()[1], self.0.dtype().size());
        let rows = span.start / width..span.at(span.count - 1) / width + 1;
        let rows: Selection = [Span::range(rows), Span::range(0..width)].into_iter().collect();
        let slab = self.0.read(&rows, &Progress::default())?;
        let stored = slab.cells().bytes().chunks_exact(size);
        let wanted = stored.skip((span.start % width) as usize).step_by(span.step as usize);
        out.chunks_exact_mut(size).zip(wanted).for_each(|(out, cell)| out.copy_from_slice(cell));
        Ok(())
    }
}
