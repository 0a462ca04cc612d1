//! Arrays whose cells mean something other than their stored shape says.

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

/// The same array, with all outside of some disjoint boxes unwritten.
pub(super) fn restrict(stored: Dataset, boxes: &[Region]) -> Result<Dataset, Cause> {
    let written = boxes.iter().map(|region| stored.written(region)).collect::<Result<Vec<_>>>();
    let written = written.map_err(|error| error.within("".as_ref()))?.concat();
    delegated(stored.dtype(), stored.shape().into(), written, Restricted(stored))
}

/// An array of two axes as a list, row after row.
pub(super) fn flatten(stored: Dataset) -> Result<Dataset, Cause> {
    let (whole, width) = (Region::whole(stored.shape()), stored.shape()[1]);
    let stretch = |start: u64, count: u64| Region::from_iter(std::iter::once(start..start + count));
    let mut written = Vec::new();
    for region in stored.written(&whole).map_err(|error| error.within("".as_ref()))? {
        if region.count[1] == width {
            written.push(stretch(region.start[0] * width, region.cells()));
        } else {
            store::limits::check("the number of rows", region.count[0], MOST_ROWS)?;
            let rows = region.range(0);
            written.extend(rows.map(|row| stretch(row * width + region.start[1], region.count[1])));
        }
    }
    let shape = Shape::from_slice(&[cells(stored.shape())]);
    delegated(stored.dtype(), shape, written, Flattened(stored))
}

/// Each row of a chunk that is narrower than its array becomes a piece.
const MOST_ROWS: u64 = 1 << 20;

fn delegated(
    dtype: store::Dtype,
    shape: Shape,
    written: Vec<Region>,
    reader: impl Delegate + 'static,
) -> Result<Dataset, Cause> {
    let reader: Arc<dyn Delegate> = Arc::new(reader);
    let piece = |region| Piece::new(region, Source::Delegated(None, reader.clone()));
    let pieces = written.into_iter().map(piece).collect();
    Dataset::new(dtype, shape, Layout { pieces, disjoint: true, ..Layout::default() })
}

struct Restricted(Dataset);

impl Delegate for Restricted {
    fn read(&self, _: &Piece, selection: &Selection, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(self.0.read(selection, &Progress::default())?.cells().bytes());
        Ok(())
    }
}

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
