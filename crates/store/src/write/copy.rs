//! Copying a selection of a stored array, in bounded memory.

use super::array::ArrayWriter;
use super::error::Result;
use super::plan::ArrayPlan;
use crate::parallel::{self, Needs};
use crate::{Cells, Dataset, Dtype, Error, Progress, Region, Selection, Shape, Slab, cells};

/// The bytes that a thread copies at once: from plain pieces, and from compressed ones. The latter
/// are read whole, so it takes many of them to make long runs in the new array.
const PLAIN_BYTES: u64 = 2 << 20;
const DECODED_BYTES: u64 = 16 << 20;
/// For the boxes of all threads together, and again for decoded pieces that a later box needs too.
const MEMORY: u64 = 48 << 20;

/// Selected cells of an array, to be written as an array of their own.
pub struct Excerpt {
    dataset: Dataset,
    selection: Selection,
    written: u64,
    /// The selected cells of a typical piece along each axis that is kept.
    piece: Shape,
    compressed: bool,
}

impl Excerpt {
    /// The axes that `selection` drops are left out.
    pub fn new(dataset: Dataset, selection: &Selection) -> crate::Result<Self> {
        let selection = selection.ascending();
        let written = dataset.cost(&selection)?.written;
        let typical = dataset.typical_piece(&selection.bounds())?;
        let sides = typical.as_ref().map_or(dataset.shape(), |piece| &piece.region.count);
        let kept = selection.spans.iter().zip(sides).filter(|(span, _)| !span.dropped);
        let piece = kept.map(|(span, side)| side.div_ceil(span.step).min(span.count)).collect();
        let compressed = typical.is_some_and(|piece| piece.indivisible());
        Ok(Self { dataset, selection, written, piece, compressed })
    }

    /// An array for it, with its own type or another floating-point one.
    pub fn plan(&self, dtype: Dtype, compress: bool) -> ArrayPlan {
        let gaps = self.written < self.selection.cells();
        ArrayPlan::like(&self.piece, dtype, self.selection.shape(), gaps, compress)
    }

    /// Fills an array that was made from its [`Excerpt::plan`].
    pub fn copy_to(&self, array: &ArrayWriter<'_>, progress: &Progress) -> Result<()> {
        let plan = array.plan();
        let size = plan.dtype.size().max(self.dataset.dtype().size()) as u64;
        let unit = Region::whole(&plan.unit());
        let (mut block, mut bytes) = (unit.clone(), PLAIN_BYTES);
        if self.compressed {
            let covering = |(side, piece): (&u64, &u64)| 0..piece.next_multiple_of(*side);
            (block, bytes) =
                (unit.count.iter().zip(&self.piece).map(covering).collect(), DECODED_BYTES);
            // A box that is a little off its piece needs the neighbours too.
            self.dataset.keep_decoded(
                cells(&self.piece).saturating_mul(4 * size).clamp(MEMORY, 2 * MEMORY),
            );
        }
        // Blocks follow the pieces. One that is too large for a thread is finished before the next.
        let blocks = Region::whole(&plan.shape).tiles_of(&block, bytes / size);
        let cells_at_once = bytes / size;
        let boxes = |block: u64| blocks.get(block).tiles_of(&unit, cells_at_once);
        let each = if blocks.count() == 0 { 0 } else { boxes(0).count() };
        let bytes = bytes.min(cells(&plan.shape).saturating_mul(size)).max(1);
        let needs = Needs { bytes, most_threads: (MEMORY / bytes) as usize };
        let copy = |(slab, converted): &mut (Slab, Vec<u8>), region: Region| {
            let selection = self.narrow(&region);
            if plan.gap.is_some() && self.dataset.cost(&selection)?.written == 0 {
                return Ok(progress.check()?);
            }
            self.dataset.read_into(&selection, progress, slab)?;
            if slab.cells().dtype() == plan.dtype && slab.written().is_none() {
                return array.write(&region, slab.cells().bytes());
            }
            convert(slab.cells(), plan.dtype, converted)?;
            plan.mark_gaps(converted, slab.written().unwrap_or_default());
            array.write(&region, converted)
        };
        progress.plan(self.written * self.dataset.dtype().size() as u64);
        let job = |buffers: &mut _, job: u64| {
            let boxes = boxes(job / each);
            let mut own = (job % each..boxes.count()).step_by(each as usize);
            own.try_for_each(|number| copy(buffers, boxes.get(number)))
        };
        parallel::ordered_with(blocks.count() * each, needs, job, |outcome| outcome)
    }

    /// The stored cells of a box of the new array.
    fn narrow(&self, region: &Region) -> Selection {
        let mut ranges = (0..region.rank()).map(|axis| region.range(axis));
        let spans = self.selection.spans.iter();
        let all = spans.map(|span| if span.dropped { None } else { ranges.next() }.unwrap_or(0..1));
        self.selection.narrow(&all.collect())
    }
}

/// Replaces `out` with the cells in their own type, or in single or double precision.
fn convert(cells: Cells<'_>, dtype: Dtype, out: &mut Vec<u8>) -> crate::Result<()> {
    const BATCH: usize = 4096;
    out.clear();
    if cells.dtype() == dtype {
        out.extend(cells.bytes());
        return Ok(());
    }
    for first in (0..cells.len()).step_by(BATCH) {
        let doubles = cells.slice(first..cells.len().min(first + BATCH)).doubles(1.0);
        if matches!(dtype, Dtype::Float64 | Dtype::Complex128) {
            out.extend(bytemuck::cast_slice::<f64, u8>(&doubles));
            continue;
        }
        let singles: Vec<f32> = doubles.iter().map(|&value| value as f32).collect();
        let overflows = |(wide, narrow): (&f64, &f32)| wide.is_finite() && narrow.is_infinite();
        if let Some((value, _)) = doubles.iter().zip(&singles).find(|&pair| overflows(pair)) {
            return Err(Error::Request(format!("{value:e} is too large for single precision")));
        }
        out.extend(bytemuck::cast_slice::<f32, u8>(&singles));
    }
    Ok(())
}
