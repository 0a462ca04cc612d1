//! Comparing two arrays cell by cell, however each is cut into pieces.

use super::Difference;
use crate::{
    Block, Cells, Dataset, Format, Item, Iteration, Number, Part, Region, Result, Selection, Shape,
    Tile, Watch, windows,
};

/// Cells that are compared at a time; equal bytes end the comparison of a batch.
const BATCH: usize = 2048;
const WINDOW: u64 = 1 << 20;

/// Values are alike if `|a - b| <= absolute + relative * |b|`. NaN is like NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// A fraction of the second value.
    pub relative: f64,
    /// In the stored units of the first.
    pub absolute: f64,
}

impl Tolerance {
    /// The distance between two numbers that are not alike; infinite if only one is finite.
    pub(super) fn exceeded(self, a: Number, b: Number) -> Option<f64> {
        let same = |a: f64, b: f64| a == b || a.is_nan() && b.is_nan();
        let distance = match (a, b, a.parts(), b.parts()) {
            (Number::Int(_) | Number::UInt(_), ..) | (_, Number::Int(_) | Number::UInt(_), ..)
                if let Some((a, b)) = a.to_integer().zip(b.to_integer()) =>
            {
                a.abs_diff(b) as f64
            }
            (.., [ar, ai], [br, bi]) if same(ar, br) && same(ai, bi) => return None,
            (.., [ar, 0.0], [br, 0.0]) => (ar - br).abs(),
            (.., [ar, ai], [br, bi]) => (ar - br).hypot(ai - bi),
        };
        let allowed =
            distance.is_finite() && distance <= self.absolute + self.relative * b.to_f64().abs();
        (!allowed).then_some(if distance.is_nan() { f64::INFINITY } else { distance })
    }
}

/// How the values of two components differ.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mismatch {
    /// The cells that each has.
    pub cells: u64,
    /// Those that both have written, with values beyond the tolerance.
    pub differing: u64,
    /// Those that only one side has written.
    pub one_sided: u64,
    /// The largest distance, the first index that has it, and both values in the units of the first.
    pub largest: Option<(f64, Shape, [Number; 2])>,
    /// Of a local array, the block that the index is in.
    pub block: Option<usize>,
}

#[derive(Default)]
struct Tally {
    mismatch: Mismatch,
    /// Cells that both have written.
    shared: u64,
    /// Cells that are not finite on one side, and null on the other.
    excused: u64,
}

impl Tally {
    fn merge(&mut self, other: Self) {
        self.mismatch.differing += other.mismatch.differing;
        self.shared += other.shared;
        self.excused += other.excused;
        let candidates = self.mismatch.largest.take().into_iter().chain(other.mismatch.largest);
        self.mismatch.largest =
            candidates.min_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    }
}

struct Comparison {
    tolerance: Tolerance,
    /// Turns the second's stored values into the units of the first.
    factor: f64,
    /// Whether a side's unwritten cells may stand for NaN or infinity, as in JSON.
    nulls: [bool; 2],
}

/// Cells, and which of them are written unless all are.
type Masked<'a> = (Cells<'a>, Option<&'a [bool]>);

fn masked(block: &Block) -> Masked<'_> {
    (block.cells(), block.written())
}

pub(super) fn compare(
    iterations: [&Iteration; 2],
    items: [&Item; 2],
    tolerance: Tolerance,
    watch: &Watch,
) -> Result<Option<Difference>> {
    let [a, b] = [iterations[0].component(items[0])?, iterations[1].component(items[1])?];
    let comparison = Comparison {
        tolerance,
        factor: b.scale.factor() / a.scale.factor(),
        nulls: iterations.map(|iteration| iteration.format == Format::Json),
    };
    let local = a.shape.is_none();
    let [a, b] = [0, 1].map(|side| {
        if local {
            iterations[side].blocks(items[side])
        } else {
            iterations[side].dataset(items[side]).map(|dataset| vec![dataset])
        }
    });
    let (a, b, mut all) = (a?, b?, Mismatch::default());
    if !a.iter().map(Dataset::shape).eq(b.iter().map(Dataset::shape)) {
        return Ok(Some(Difference::Shape([None, None])));
    }
    for (block, (a, b)) in a.iter().zip(&b).enumerate() {
        let more = comparison.datasets([a, b], watch)?;
        (all.cells, all.differing, all.one_sided) = (
            all.cells + more.cells,
            all.differing + more.differing,
            all.one_sided + more.one_sided,
        );
        if more.largest.as_ref().map(|largest| largest.0)
            > all.largest.as_ref().map(|largest| largest.0)
        {
            (all.largest, all.block) = (more.largest, local.then_some(block));
        }
    }
    Ok((all.differing + all.one_sided > 0).then_some(Difference::Values(all)))
}

impl Comparison {
    fn datasets(&self, datasets: [&Dataset; 2], watch: &Watch) -> Result<Mismatch> {
        let all = Selection::all(datasets[0].shape());
        let written = [datasets[0].cost(&all)?.written, datasets[1].cost(&all)?.written];
        let mut tally = Tally::default();
        let mut window = |region: &Region| {
            let [a, b] = datasets.map(|dataset| dataset.read(&all.narrow(region), watch));
            tally.merge(self.cells(region, [masked(&a?), masked(&b?)]));
            Ok(())
        };
        let compressed = datasets.map(Dataset::has_indivisible_pieces);
        let cut_alike = || {
            datasets[0]
                .pieces()
                .iter()
                .map(|piece| &piece.region)
                .eq(datasets[1].pieces().iter().map(|piece| &piece.region))
        };
        if datasets.iter().all(|dataset| dataset.constant().is_some()) && all.cells() > 0 {
            window(&Region::whole(&all.counts()).tiles(1).get(0))?;
            (tally.shared, tally.mismatch.differing) =
                (all.cells(), tally.mismatch.differing * all.cells());
        } else if compressed == [true; 2] && written.contains(&all.cells()) && !cut_alike() {
            watch.plan(
                (0..2).map(|side| written[side] * datasets[side].dtype().size() as u64).sum(),
            );
            windows(&datasets, &all, WINDOW).try_for_each(|region| window(&region))?;
        } else {
            // One side leads, and the other is read to match: the costly or sparse one should lead.
            let rank = |side: usize| {
                (!self.nulls[side], compressed[side], std::cmp::Reverse(written[side]))
            };
            let lead = usize::from(rank(1) > rank(0));
            watch.plan(written[lead] * datasets[1 - lead].dtype().size() as u64);
            let follow = |tile: Tile<'_>| {
                let block = datasets[1 - lead].read(&all.narrow(tile.region), watch)?;
                let mut sides = [(tile.cells, None), masked(&block)];
                sides.rotate_left(lead);
                Ok(self.cells(tile.region, sides))
            };
            datasets[lead].try_map(&all, watch, follow, |more| tally.merge(more))?;
        }
        Ok(Mismatch {
            cells: all.cells(),
            one_sided: written[0] + written[1] - 2 * tally.shared - tally.excused,
            ..tally.mismatch
        })
    }

    fn cells(&self, region: &Region, sides: [Masked<'_>; 2]) -> Tally {
        let (mut tally, mut largest, length) =
            (Tally::default(), None::<(f64, usize, [Number; 2])>, sides[0].0.len());
        let mut doubles = [Vec::new(), Vec::new()];
        for first in (0..length).step_by(BATCH) {
            let range = first..length.min(first + BATCH);
            let [a, b] = sides.map(|(cells, _)| cells.slice(range.clone()));
            let complete = sides.iter().all(|(_, written)| {
                written.is_none_or(|written| !written[range.clone()].contains(&false))
            });
            if complete && self.all_alike(a, b, &mut doubles) {
                tally.shared += range.len() as u64;
                continue;
            }
            for (at, (a, b)) in range.zip(a.numbers().zip(b.numbers())) {
                let values = [a, if self.factor == 1.0 { b } else { b.scaled(self.factor) }];
                let written = sides.map(|(_, written)| written.is_none_or(|written| written[at]));
                if written != [true; 2] {
                    let excused = |side: usize| {
                        written[side] && self.nulls[1 - side] && !values[side].to_f64().is_finite()
                    };
                    tally.excused += u64::from(excused(0) || excused(1));
                    continue;
                }
                tally.shared += 1;
                if let Some(distance) = self.tolerance.exceeded(values[0], values[1]) {
                    tally.mismatch.differing += 1;
                    largest = largest
                        .filter(|largest| largest.0 >= distance)
                        .or(Some((distance, at, values)));
                }
            }
        }
        tally.mismatch.largest =
            largest.map(|(distance, at, values)| (distance, region.index_at(at as u64), values));
        tally
    }

    /// A quick test that is only ever wrong by saying no.
    fn all_alike(&self, a: Cells<'_>, b: Cells<'_>, [left, right]: &mut [Vec<f64>; 2]) -> bool {
        if a.dtype() == b.dtype() && self.factor == 1.0 && a.bytes() == b.bytes() {
            return true;
        }
        if !(a.dtype().is_float() && b.dtype().is_float()) {
            return false;
        }
        a.widen(Part::Real, 1.0, left);
        b.widen(Part::Real, self.factor, right);
        let Tolerance { relative, absolute } = self.tolerance;
        left.iter().zip(&*right).fold(true, |alike, (a, b)| {
            alike & ((a - b).abs() <= (absolute + relative * b.abs()).min(f64::MAX))
        })
    }
}
