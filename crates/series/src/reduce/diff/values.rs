//! Comparing two arrays cell by cell, however each is cut into pieces.

use std::ops::Range;

use store::{
    Cells, Dataset, Format, Number, Order, Part, Progress, Region, Selection, Slab, Windows,
    parallel, with_real,
};

use super::mismatch::{Largest, Mismatch};
use super::tolerance::{Tolerance, distance, distance_between};
use crate::{Error, Item, Iteration, Result};

/// Cells that are compared at a time; equal bytes end the comparison of a batch.
const BATCH: usize = 2048;
const WINDOW: u64 = 1 << 17;

struct Comparison {
    tolerance: Tolerance,
    /// Turns the second's stored values into the units of the first.
    factor: f64,
    /// Whether a side's unwritten cells may stand for NaN or infinity, as in JSON.
    nulls: [bool; 2],
}

/// For each cell of a batch.
#[derive(Default)]
struct Buffers {
    distances: Vec<f64>,
    /// The values of both sides as doubles; of complex ones, the moduli.
    values: [Vec<f64>; 2],
}

/// How two numeric components of one shape differ; `None` if they are local arrays with other blocks.
pub(super) fn compare(
    iterations: [&Iteration; 2],
    items: [&Item; 2],
    tolerance: Tolerance,
    progress: &Progress,
) -> Result<Option<Mismatch>> {
    let [a, b] = [iterations[0].component(items[0])?, iterations[1].component(items[1])?];
    let comparison = Comparison {
        tolerance,
        factor: b.scale.factor() / a.scale.factor(),
        nulls: iterations.map(|iteration| iteration.format == Format::Json),
    };
    let local = a.shape.is_none();
    let [a, b] = [0, 1].map(|side| match local {
        true => iterations[side].blocks(items[side]),
        false => iterations[side].dataset(items[side]).map(|dataset| vec![dataset]),
    });
    let (a, b, mut all) = (a?, b?, Mismatch::default());
    if !a.iter().map(Dataset::shape).eq(b.iter().map(Dataset::shape)) {
        return Ok(None);
    }
    for (block, (a, b)) in a.iter().zip(&b).enumerate() {
        let mut more = comparison.datasets([a, b], progress)?;
        more.largest.iter_mut().for_each(|largest| largest.block = local.then_some(block));
        all.merge(more);
    }
    Ok(Some(all))
}

impl Comparison {
    fn datasets(&self, datasets: [&Dataset; 2], progress: &Progress) -> Result<Mismatch> {
        let all = Selection::all(datasets[0].shape());
        let compare = |(slabs, buffers): &mut ([Slab; 2], Buffers), window: &Region| {
            for (dataset, slab) in datasets.iter().zip(&mut *slabs) {
                dataset.read_into(&all.narrow(window), progress, slab)?;
            }
            Ok(parallel::compute(|| self.window(window, slabs, buffers)))
        };
        let mut total = Mismatch { cells: all.cells(), ..Mismatch::default() };
        if datasets.iter().all(|dataset| dataset.constant().is_some()) && all.cells() > 0 {
            let first = Region::whole(&all.counts()).tiles(1).get(0);
            total.merge(compare(&mut Default::default(), &first)?.repeated(all.cells()));
        } else {
            let operands = datasets.map(|dataset| (dataset, all.clone()));
            let windows = Windows::new(&all.counts(), &operands, Order::Any, &[], WINDOW)?;
            windows.run(progress, compare, |more| {
                total.merge(more);
                Ok::<_, Error>(())
            })?;
        }
        Ok(total)
    }

    fn window(&self, window: &Region, slabs: &[Slab; 2], buffers: &mut Buffers) -> Mismatch {
        let (mut found, mut largest, length) =
            (Mismatch::default(), (0.0, 0), slabs[0].cells().len());
        let part =
            |range: Range<usize>| slabs.each_ref().map(|slab| slab.cells().slice(range.clone()));
        for first in (0..length).step_by(BATCH) {
            let range = first..length.min(first + BATCH);
            let cells = part(range.clone());
            let masks = slabs.each_ref().map(|slab| {
                slab.written().map(|all| &all[range.clone()]).filter(|own| own.contains(&false))
            });
            cells[1].widen(Part::Modulus, self.factor, &mut buffers.values[1]);
            if masks != [None; 2]
                || !self.stored_alike(cells)
                || cells[0].bytes() != cells[1].bytes()
            {
                self.measure(cells, buffers);
                if masks != [None; 2] {
                    found.one_sided += self.leave_out_unwritten(cells, masks, buffers);
                }
                let Buffers { distances, values: [_, b] } = buffers;
                found.norms[0].add(distances, f64::INFINITY);
                for ((&distance, &b), at) in distances.iter().zip(&*b).zip(range) {
                    let excess = self.tolerance.excess(distance, b);
                    found.differing += u64::from(excess > 0.0);
                    if excess > largest.0 {
                        largest = (excess, at);
                    }
                }
            }
            found.norms[1].add(&buffers.values[1], f64::MAX);
        }
        let (distance, at) = largest;
        if distance > 0.0 {
            let (index, values) = (window.index_at(at as u64), self.pairs(part(at..at + 1)).next());
            found.largest = values.map(|values| Largest { distance, block: None, index, values });
        }
        found
    }

    /// The exact values, in the units of the first side.
    fn pairs(&self, [a, b]: [Cells<'_>; 2]) -> impl Iterator<Item = [Number; 2]> {
        let scaled = |b: Number| if self.factor == 1.0 { b } else { b.scaled(self.factor) };
        a.numbers().zip(b.numbers()).map(move |(a, b)| [a, scaled(b)])
    }

    /// Whether the same bytes mean the same value on both sides.
    fn stored_alike(&self, [a, b]: [Cells<'_>; 2]) -> bool {
        a.dtype() == b.dtype() && self.factor == 1.0
    }

    /// Works out the distances. The values of the second side are there already.
    fn measure(&self, [a, b]: [Cells<'_>; 2], Buffers { distances, values }: &mut Buffers) {
        fn between<T: store::Real>(a: &[T], b: &[T], out: &mut Vec<f64>) {
            out.extend(a.iter().zip(b).map(|(&a, &b)| distance(a, b)));
        }
        distances.clear();
        if self.stored_alike([a, b]) {
            with_real!(a.dtype(), T => return between::<T>(a.typed(), b.typed(), distances), else ());
        }
        if a.dtype().is_float() && b.dtype().is_float() {
            a.widen(Part::Real, 1.0, &mut values[0]);
            between(&values[0], &values[1], distances);
        } else {
            distances.extend(self.pairs([a, b]).map(|[a, b]| distance_between(a, b)));
        }
    }

    /// Clears the cells that a side lacks, and counts those that the other has.
    fn leave_out_unwritten(
        &self,
        cells: [Cells<'_>; 2],
        masks: [Option<&[bool]>; 2],
        buffers: &mut Buffers,
    ) -> u64 {
        let mut one_sided = 0;
        for (at, values) in self.pairs(cells).enumerate() {
            let written = masks.map(|mask| mask.is_none_or(|mask| mask[at]));
            if written != [true; 2] {
                let may_be_null =
                    |side: usize| self.nulls[1 - side] && !values[side].to_f64().is_finite();
                one_sided += u64::from((0..2).any(|side| written[side] && !may_be_null(side)));
                (buffers.distances[at], buffers.values[1][at]) = (0.0, 0.0);
            }
        }
        one_sided
    }
}
