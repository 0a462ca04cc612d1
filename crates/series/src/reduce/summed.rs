//! The range of a thetaMode component's field, which its mode coefficients do not show.

use std::f64::consts::TAU;

use store::{Dataset, Order, Part, Progress, Region, Selection, Slab, Windows, parallel};

use crate::{Error, Result};

/// Angles in a turn of the highest mode. They find an extreme to about a thousandth.
const ANGLES: usize = 64;
const MOST_ANGLES: usize = 1024;
const WINDOW: u64 = 1 << 16;

/// The least and the greatest finite sum of the modes over all angles, or of its modulus if it is
/// complex. The selection has all of the first axis: mode 0, then each mode's cosine and sine part.
pub fn summed_range(
    dataset: &Dataset,
    selection: &Selection,
    progress: &Progress,
) -> Result<Option<(f64, f64)>> {
    let (selection, complex) = (selection.ascending(), dataset.dtype().is_complex());
    let counts = selection.counts();
    let turn = Turn::new(counts.first().map_or(0, |&planes| planes as usize));
    let work = |(slab, real, imaginary): &mut (Slab, Vec<f64>, Vec<f64>), window: &Region| {
        dataset.read_into(&selection.narrow(window), progress, slab)?;
        Ok(parallel::compute(|| {
            slab.widen(Part::Real, 1.0, real);
            if complex {
                slab.widen(Part::Imaginary, 1.0, imaginary);
            }
            turn.range(real, complex.then_some(imaginary))
        }))
    };
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    let windows = Windows::new(&counts, &[(dataset, selection.clone())], Order::Any, &[0], WINDOW)?;
    windows.run(progress, work, |(least, greatest)| {
        (low, high) = (low.min(least), high.max(greatest));
        Ok::<_, Error>(())
    })?;
    Ok((low <= high).then_some((low, high)))
}

/// The angles to try.
struct Turn {
    planes: usize,
    /// For each angle, the factor of each plane.
    weights: Vec<f64>,
}

impl Turn {
    fn new(planes: usize) -> Self {
        let angles = (ANGLES * (planes / 2)).clamp(1, MOST_ANGLES);
        let weight = |at: usize| {
            let (angle, plane) = (TAU * (at / planes) as f64 / angles as f64, at % planes);
            let (sin, cos) = (plane.div_ceil(2) as f64 * angle).sin_cos();
            if plane > 0 && plane.is_multiple_of(2) { sin } else { cos }
        };
        Self { planes, weights: (0..angles * planes).map(weight).collect() }
    }

    /// The range over some cells, whose planes follow each other.
    fn range(&self, real: &[f64], imaginary: Option<&[f64]>) -> (f64, f64) {
        let cells = real.len() / self.planes.max(1);
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        // The modes move a cell from its mode 0 by at most the sum of their amplitudes.
        let bounds = |cell: usize| {
            let square = |plane: usize| {
                let at = plane * cells + cell;
                real[at].powi(2) + imaginary.map_or(0.0, |imaginary| imaginary[at].powi(2))
            };
            let amplitude = |mode: usize| (square(2 * mode - 1) + square(2 * mode)).sqrt();
            let reach: f64 = (1..self.planes.div_ceil(2)).map(amplitude).sum();
            match imaginary {
                Some(_) => ((square(0).sqrt() - reach).max(0.0), square(0).sqrt() + reach),
                None => (real[cell] - reach, real[cell] + reach),
            }
        };
        let bounds: Vec<_> = (0..cells).map(bounds).collect();
        // With the most promising cells first, few others can still widen the range.
        let lowest = (0..cells).min_by(|&a, &b| bounds[a].0.total_cmp(&bounds[b].0));
        let highest = (0..cells).max_by(|&a, &b| bounds[a].1.total_cmp(&bounds[b].1));
        for cell in lowest.into_iter().chain(highest).chain(0..cells) {
            if !(bounds[cell].0 < low || bounds[cell].1 > high) {
                continue;
            }
            for weights in self.weights.chunks(self.planes) {
                let sum = |planes: &[f64]| -> f64 {
                    planes[cell..].iter().step_by(cells).zip(weights).map(|(a, b)| a * b).sum()
                };
                let value =
                    imaginary.map_or(sum(real), |imaginary| sum(real).hypot(sum(imaginary)));
                if value.is_finite() {
                    (low, high) = (low.min(value), high.max(value));
                }
            }
        }
        (low, high)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn passing_cells_over_changes_no_extreme(
            parts in prop::collection::vec(-9.0..9.0, 80),
            complex: bool,
        ) {
            let (turn, (real, imaginary)) = (Turn::new(5), parts.split_at(40));
            let alone = |cell: usize| {
                let planes = |all: &[f64]| Vec::from_iter(all[cell..].iter().step_by(8).copied());
                turn.range(&planes(real), complex.then_some(&planes(imaginary)))
            };
            let each = (0..8).map(alone).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            prop_assert_eq!(Some(turn.range(real, complex.then_some(imaginary))), each);
        }
    }
}
