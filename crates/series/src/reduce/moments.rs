//! Extremes, mean and deviation of finite values, without cancellation, overflow or underflow.

use multiversion::multiversion;
use store::Real;

/// Independent sums, so that the compiler can keep them in vector registers.
const LANES: usize = 16;
/// Cells that are summed in one go; rounding errors grow with this and not with the array.
pub(super) const BATCH: usize = 8192;
/// Between these distances, squares neither overflow nor underflow.
const SAFE: std::ops::Range<f64> = 1e-140..1e140;

/// A summary of at least one finite value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moments<T> {
    pub(super) count: u64,
    pub(super) min: T,
    pub(super) max: T,
    /// One of the values. Distances from it stay exact where the values themselves would not.
    origin: T,
    /// A power of two, by which all distances are divided.
    scale: f64,
    /// The mean distance from the origin.
    offset: f64,
    /// The sum of squared distances from the mean.
    squares: f64,
}

impl<T: Real> Moments<T> {
    /// Summarises a batch; `None` if it is empty or holds a value that is not finite.
    pub(super) fn of(cells: &[T]) -> Option<Self> {
        let origin = *cells.first()?;
        let (min, max, mut sum, mut squares) = sums(cells, origin);
        let scale = scale_for(min, max);
        if scale != 1.0 {
            let distances = cells.iter().map(|&cell| distance(cell, origin, scale));
            (sum, squares) = distances.fold((0.0, 0.0), |(sum, squares), distance| {
                (sum + distance, squares + distance * distance)
            });
        }
        let (count, offset) = (cells.len() as u64, sum / cells.len() as f64);
        squares.is_finite().then(|| Self {
            count,
            min,
            max,
            origin,
            scale,
            offset,
            squares: (squares - sum * offset).max(0.0),
        })
    }

    /// The lowest and the highest of finite values.
    pub(super) fn extremes(cells: &[T]) -> Option<(T, T)> {
        let (min, max, ..) = sums(cells, *cells.first()?);
        Some((min, max))
    }

    /// The summary of a value that occurs `count` times.
    pub(super) fn repeated(self, count: u64) -> Self {
        Self { count, ..self }
    }

    pub(super) fn merge(self, other: Self) -> Self {
        let (min, max) = (lower(self.min, other.min), higher(self.max, other.max));
        let (count, scale) = (self.count + other.count, scale_for(min, max));
        // A side whose values are all alike has no distances, whatever its scale says.
        let rescaled = |side: Self| {
            let ratio = if side.min == side.max { 0.0 } else { side.scale / scale };
            (side.offset * ratio, side.squares * ratio * ratio)
        };
        let ((offset, squares), (other_offset, other_squares)) = (rescaled(self), rescaled(other));
        let gap = distance(other.origin, self.origin, scale) + other_offset - offset;
        let share = other.count as f64 / count as f64;
        let squares = squares + other_squares + gap * gap * share * self.count as f64;
        Self { count, min, max, origin: self.origin, scale, offset: offset + gap * share, squares }
    }

    pub(super) fn mean(&self) -> f64 {
        (self.origin.to_f64() / self.scale + self.offset) * self.scale
    }

    /// The deviation of the population.
    pub(super) fn deviation(&self) -> f64 {
        (self.squares / self.count as f64).sqrt() * self.scale
    }
}

fn scale_for<T: Real>(min: T, max: T) -> f64 {
    match max.minus(min) {
        width if width >= SAFE.end => 2f64.powi(600),
        width if width > 0.0 && width < SAFE.start => 2f64.powi(-600),
        _ => 1.0,
    }
}

fn distance<T: Real>(cell: T, origin: T, scale: f64) -> f64 {
    if scale > 1.0 {
        cell.to_f64() / scale - origin.to_f64() / scale
    } else {
        cell.minus(origin) / scale
    }
}

#[inline(always)]
fn lower<T: Real>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline(always)]
fn higher<T: Real>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The extremes, and the sums of the distances from `origin` and of their squares.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512bw+avx512vl", "x86_64+avx2"))]
fn sums<T: Real>(cells: &[T], origin: T) -> (T, T, f64, f64) {
    let (rows, rest) = cells.as_chunks::<LANES>();
    let mut padded = [origin; LANES];
    padded[..rest.len()].copy_from_slice(rest);
    let (mut min, mut max) = (padded, padded);
    let mut sum = padded.map(|cell| cell.minus(origin));
    let mut squares = sum.map(|distance| distance * distance);
    for row in rows {
        for lane in 0..LANES {
            min[lane] = lower(min[lane], row[lane]);
            max[lane] = higher(max[lane], row[lane]);
            let distance = row[lane].minus(origin);
            sum[lane] += distance;
            squares[lane] += distance * distance;
        }
    }
    // Folding the lanes in this function would make the compiler vectorise across them instead.
    fold(&min, &max, &sum, &squares)
}

#[inline(never)]
fn fold<T: Real>(
    min: &[T; LANES],
    max: &[T; LANES],
    sum: &[f64; LANES],
    squares: &[f64; LANES],
) -> (T, T, f64, f64) {
    (
        min.iter().copied().fold(min[0], lower),
        max.iter().copied().fold(max[0], higher),
        sum.iter().sum(),
        squares.iter().sum(),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    fn in_batches<T: Real>(cells: &[T], batch: usize) -> Moments<T> {
        cells.chunks(batch).map(|cells| Moments::of(cells).unwrap()).reduce(Moments::merge).unwrap()
    }

    #[test]
    fn large_integers_keep_their_spacing() {
        let moments = in_batches(&[(1u64 << 63) + 1, (1 << 63) + 3], 1);
        assert_eq!((moments.max, moments.deviation()), ((1 << 63) + 3, 1.0));
    }

    #[test]
    fn a_value_that_is_not_finite_is_noticed() {
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            assert!(
                [[bad, 1.0], [1.0, bad], [bad, bad]]
                    .iter()
                    .all(|cells| Moments::of(cells).is_none())
            );
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn magnitude_and_batches_do_not_matter(steps in prop::collection::vec(-1000..1000i32, 2..80), power in -1000..1010i32, batch in 1..40usize) {
            let mean = steps.iter().map(|&step| f64::from(step)).sum::<f64>() / steps.len() as f64;
            let deviation = (steps.iter().map(|&step| (f64::from(step) - mean).powi(2)).sum::<f64>() / steps.len() as f64).sqrt();
            let unit = 2f64.powi(power);
            let moments = in_batches(&steps.iter().map(|&step| f64::from(step) * unit).collect::<Vec<_>>(), batch);
            prop_assert!((moments.mean() / unit - mean).abs() < 1e-9);
            prop_assert!((moments.deviation() / unit - deviation).abs() < 1e-9);
        }
    }
}
