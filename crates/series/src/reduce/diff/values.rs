//! Comparing two arrays cell by cell, however each is cut into pieces.

use store::{
    Cells, Dataset, Format, Number, Part, Progress, Real, Region, Selection, Shape, Slab, Tile,
    windows, with_real,
};

use super::Difference;
use crate::{Item, Iteration, Result};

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
    /// The distance between two numbers, or 0 if they are alike; infinite if only one is finite.
    pub(super) fn excess(self, a: Number, b: Number) -> f64 {
        let distance = match (a, b, a.parts(), b.parts()) {
            (Number::Int(_) | Number::UInt(_), ..) | (_, Number::Int(_) | Number::UInt(_), ..)
                if let Some((a, b)) = a.to_integer().zip(b.to_integer()) =>
            {
                a.abs_diff(b) as f64
            }
            (.., [ar, ai], [br, bi]) => distance(ar, br).hypot(distance(ai, bi)),
        };
        self.beyond(distance, b.to_f64())
    }

    /// Replaces `out` with the [`Tolerance::excess`] of each pair, many at a time.
    fn excesses<T: Real>(self, a: &[T], b: &[T], out: &mut Vec<f64>) {
        out.clear();
        out.extend(a.iter().zip(b).map(|(&a, &b)| self.beyond(distance(a, b), b.to_f64())));
    }

    fn beyond(self, distance: f64, b: f64) -> f64 {
        let allowed = distance.is_finite() & (distance <= self.absolute + self.relative * b.abs());
        if allowed { 0.0 } else { distance }
    }
}

/// `min` makes a NaN infinite. The operators do not short-circuit, so that loops are vectorised.
fn distance<T: Real>(a: T, b: T) -> f64 {
    let same = (a == b) | (a.to_f64().is_nan() & b.to_f64().is_nan());
    if same { 0.0 } else { a.minus(b).abs().min(f64::INFINITY) }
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

fn masked(block: &Slab) -> Masked<'_> {
    (block.cells(), block.written())
}

pub(super) fn compare(
    iterations: [&Iteration; 2],
    items: [&Item; 2],
    tolerance: Tolerance,
    progress: &Progress,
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
        let more = comparison.datasets([a, b], progress)?;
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
    fn datasets(&self, datasets: [&Dataset; 2], progress: &Progress) -> Result<Mismatch> {
        let all = Selection::all(datasets[0].shape());
        let written = [datasets[0].cost(&all)?.written, datasets[1].cost(&all)?.written];
        let mut tally = Tally::default();
        let mut window = |region: &Region| {
            let [a, b] = datasets.map(|dataset| dataset.read(&all.narrow(region), progress));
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
            progress.plan(
                (0..2).map(|side| written[side] * datasets[side].dtype().size() as u64).sum(),
            );
            windows(&datasets, &all, WINDOW).try_for_each(|region| window(&region))?;
        } else {
            // One side leads, and the other is read to match: the costly or sparse one should lead.
            let rank = |side: usize| {
                (!self.nulls[side], compressed[side], std::cmp::Reverse(written[side]))
            };
            let lead = usize::from(rank(1) > rank(0));
            progress.plan(written[lead] * datasets[1 - lead].dtype().size() as u64);
            let follow = |tile: Tile<'_>| {
                let block = datasets[1 - lead].read(&all.narrow(tile.region), progress)?;
                let mut sides = [(tile.cells, None), masked(&block)];
                sides.rotate_left(lead);
                Ok(self.cells(tile.region, sides))
            };
            datasets[lead].try_map(&all, progress, follow, |more| tally.merge(more))?;
        }
        Ok(Mismatch {
            cells: all.cells(),
            one_sided: written[0] + written[1] - 2 * tally.shared - tally.excused,
            ..tally.mismatch
        })
    }

    fn cells(&self, region: &Region, sides: [Masked<'_>; 2]) -> Tally {
        let (mut tally, mut largest, length) = (Tally::default(), (0.0, 0), sides[0].0.len());
        let (mut excesses, mut doubles) = (Vec::new(), [Vec::new(), Vec::new()]);
        for first in (0..length).step_by(BATCH) {
            let range = first..length.min(first + BATCH);
            let cells = sides.map(|(cells, _)| cells.slice(range.clone()));
            let masks = sides.map(|(_, written)| {
                written.map(|written| &written[range.clone()]).filter(|own| own.contains(&false))
            });
            tally.shared += range.len() as u64;
            if masks == [None; 2]
                && self.stored_alike(cells)
                && cells[0].bytes() == cells[1].bytes()
            {
                continue;
            }
            self.excesses(cells, &mut doubles, &mut excesses);
            if masks != [None; 2] {
                self.leave_out_unwritten(cells, masks, &mut excesses, &mut tally);
            }
            tally.mismatch.differing += excesses.iter().filter(|&&own| own > 0.0).count() as u64;
            if excesses.iter().fold(false, |any, &excess| any | (excess > largest.0)) {
                let larger = |a: (f64, usize), b: (f64, usize)| if b.0 > a.0 { b } else { a };
                largest = excesses.iter().copied().zip(range).fold(largest, larger);
            }
        }
        let (distance, at) = largest;
        if distance > 0.0 {
            let values = self.pairs(sides.map(|(cells, _)| cells.slice(at..at + 1))).next();
            tally.mismatch.largest =
                values.map(|values| (distance, region.index_at(at as u64), values));
        }
        tally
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

    fn excesses(&self, [a, b]: [Cells<'_>; 2], doubles: &mut [Vec<f64>; 2], out: &mut Vec<f64>) {
        if self.stored_alike([a, b]) {
            with_real!(a.dtype(), T => return self.tolerance.excesses::<T>(a.typed(), b.typed(), out), else ());
        }
        if a.dtype().is_float() && b.dtype().is_float() {
            let [left, right] = doubles;
            a.widen(Part::Real, 1.0, left);
            b.widen(Part::Real, self.factor, right);
            return self.tolerance.excesses(left, right, out);
        }
        out.clear();
        out.extend(self.pairs([a, b]).map(|[a, b]| self.tolerance.excess(a, b)));
    }

    fn leave_out_unwritten(
        &self,
        cells: [Cells<'_>; 2],
        masks: [Option<&[bool]>; 2],
        excesses: &mut [f64],
        tally: &mut Tally,
    ) {
        for (at, values) in self.pairs(cells).enumerate() {
            let written = masks.map(|mask| mask.is_none_or(|mask| mask[at]));
            if written != [true; 2] {
                let excused = |side: usize| {
                    written[side] && self.nulls[1 - side] && !values[side].to_f64().is_finite()
                };
                tally.excused += u64::from(excused(0) || excused(1));
                (tally.shared, excesses[at]) = (tally.shared - 1, 0.0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn agree<T: Real>(tolerance: Tolerance, a: T, b: T) -> bool {
        let mut many = Vec::new();
        tolerance.excesses(&[a], &[b], &mut many);
        many == [tolerance.excess(a.number(), b.number())]
    }

    #[test]
    fn what_is_not_finite_is_like_itself_alone() {
        let wide = Tolerance { relative: 1e300, absolute: 1e300 };
        let values = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1.0];
        for (i, a) in values.into_iter().enumerate() {
            for (j, b) in values.into_iter().enumerate() {
                let expected = if i == j { 0.0 } else { f64::INFINITY };
                assert_eq!(wide.excess(Number::F64(a), Number::F64(b)), expected);
                assert!(agree(wide, a, b));
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn batches_agree_with_single_numbers(a: u64, step in 0..9u64, absolute in 0.0..4.0, relative in prop_oneof![Just(0.0), 0.0..1.0]) {
            let (tolerance, b) = (Tolerance { relative, absolute }, a.wrapping_add(step));
            prop_assert!(agree(tolerance, a, b) && agree(tolerance, a as i8, b as i8));
            prop_assert!(agree(tolerance, f32::from_bits(a as u32), f32::from_bits(b as u32)));
        }
    }
}
