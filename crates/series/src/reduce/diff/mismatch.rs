//! How much the values of two arrays differ.

use multiversion::multiversion;
use store::{Number, Shape};

use super::tolerance::Tolerance;

/// How the values of two components differ.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mismatch {
    /// The cells that each has.
    pub cells: u64,
    /// Those that both have written, with values beyond the tolerance.
    pub differing: u64,
    /// Those that only one side has written.
    pub one_sided: u64,
    /// The first of the differing cells that differ most.
    pub largest: Option<Largest>,
    /// The norms of the difference and of the second side, over the cells that both have written.
    pub(super) norms: [Norms; 2],
}

/// The cell in which two components differ most.
#[derive(Clone, Debug, PartialEq)]
pub struct Largest {
    /// By how much.
    pub distance: f64,
    /// Of a local array, the block that it is in.
    pub block: Option<usize>,
    /// Where it is.
    pub index: Shape,
    /// Both values, in the units of the first.
    pub values: [Number; 2],
}

impl Mismatch {
    /// The L2 norm of the difference over that of the second side.
    pub fn relative_l2(&self) -> f64 {
        (self.norms[0].squares / self.norms[1].squares).sqrt()
    }

    /// The largest difference over the largest finite magnitude of the second side.
    pub fn over_peak(&self) -> f64 {
        self.largest.as_ref().map_or(0.0, |largest| largest.distance / self.norms[1].peak)
    }

    pub(super) fn is_within(&self, tolerance: Tolerance) -> bool {
        let over_peak = self.over_peak();
        let is_small =
            tolerance.of_peak > 0.0 && over_peak.is_finite() && over_peak <= tolerance.of_peak;
        self.one_sided == 0 && (self.differing == 0 || is_small)
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.cells += other.cells;
        self.differing += other.differing;
        self.one_sided += other.one_sided;
        for (own, other) in self.norms.iter_mut().zip(other.norms) {
            own.merge(other);
        }
        self.largest = self.largest.take().into_iter().chain(other.largest).min_by(|a, b| {
            b.distance.total_cmp(&a.distance).then((a.block, &a.index).cmp(&(b.block, &b.index)))
        });
    }

    /// What follows for an array of `cells` cells that are all like this single one.
    pub(super) fn repeated(self, cells: u64) -> Self {
        Self { differing: self.differing * cells, ..self }
    }
}

/// The sum of squares and the largest magnitude of some numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Norms {
    squares: f64,
    peak: f64,
}

impl Norms {
    /// Takes in the values whose magnitude is at most `limit`, which leaves out NaN.
    pub(super) fn add(&mut self, values: &[f64], limit: f64) {
        self.merge(norms(values, limit));
    }

    fn merge(&mut self, other: Self) {
        (self.squares, self.peak) = (self.squares + other.squares, self.peak.max(other.peak));
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn norms(values: &[f64], limit: f64) -> Norms {
    const LANES: usize = 8;
    let (mut squares, mut peaks) = ([0.0; LANES], [0.0; LANES]);
    let mut add = |row: &[f64]| {
        for ((sum, peak), value) in squares.iter_mut().zip(&mut peaks).zip(row) {
            let magnitude = if value.abs() <= limit { value.abs() } else { 0.0 };
            *sum += magnitude * magnitude;
            *peak = if magnitude > *peak { magnitude } else { *peak };
        }
    };
    let (rows, rest) = values.as_chunks::<LANES>();
    rows.iter().for_each(|row| add(row));
    add(rest);
    Norms { squares: squares.iter().sum(), peak: peaks.into_iter().fold(0.0, f64::max) }
}
