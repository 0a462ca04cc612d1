//! The running result of a reduction, for each cell that it leaves.

use multiversion::multiversion;

use super::block::{Block, Layout};
use crate::expression::node::Reducer;

/// Independent sums, so that the compiler can keep them in vector registers.
const LANES: usize = 16;

/// What some values come to.
#[derive(Clone, Copy)]
struct Tally {
    /// Their summed weights.
    weight: f64,
    /// Their weighted sum or their extreme; for a deviation, their mean.
    value: f64,
    /// The weighted sum of their squared distances from that mean.
    squares: f64,
}

/// A [`Tally`] for each cell, as columns so that a row of them is updated at once.
pub(super) struct Tallies {
    reducer: Reducer,
    weights: Vec<f64>,
    values: Vec<f64>,
    /// Only for a deviation.
    squares: Vec<f64>,
    /// How many values were left out for being unwritten.
    pub(super) gaps: u64,
}

/// The two extremes, which keep a NaN.
#[inline(always)]
fn lower(a: f64, b: f64) -> f64 {
    if (b < a) | b.is_nan() { b } else { a }
}

#[inline(always)]
fn higher(a: f64, b: f64) -> f64 {
    if (b > a) | b.is_nan() { b } else { a }
}

impl Tallies {
    pub(super) fn new(reducer: Reducer, cells: usize) -> Self {
        let start = match reducer {
            Reducer::Min => f64::INFINITY,
            Reducer::Max => f64::NEG_INFINITY,
            _ => 0.0,
        };
        let squares = vec![0.0; if reducer == Reducer::Std { cells } else { 0 }];
        Self { reducer, weights: vec![0.0; cells], values: vec![start; cells], squares, gaps: 0 }
    }

    /// Adds at least one value to one cell.
    pub(super) fn add_to_one(&mut self, cell: usize, values: &[f64], weights: Option<&[f64]>) {
        let weight =
            weights.map_or(values.len() as f64, |weights| fold(weights, 0.0, |a, b| a + b));
        let (value, squares) = match self.reducer {
            Reducer::Min => (fold(values, f64::INFINITY, lower), 0.0),
            Reducer::Max => (fold(values, f64::NEG_INFINITY, higher), 0.0),
            Reducer::Std if weight == 0.0 => return,
            Reducer::Std => {
                // Distances from one of them stay exact, however far from 0 they all are.
                let origin = values[0];
                let mean = origin + weighted_sum(values, weights, |value| value - origin) / weight;
                (mean, weighted_sum(values, weights, |value| (value - mean) * (value - mean)))
            }
            _ => (weighted_sum(values, weights, |value| value), 0.0),
        };
        self.merge(cell, Tally { weight, value, squares });
    }

    /// Adds a value to each of the cells from `first` on.
    pub(super) fn add_to_each(&mut self, first: usize, values: &[f64], weights: Option<&[f64]>) {
        let totals = &mut self.values[first..];
        match (self.reducer, weights) {
            (Reducer::Std, _) | (_, Some(_)) => {
                return (0..values.len()).for_each(|at| {
                    self.add_to_one(first + at, &values[at..=at], weights.map(|own| &own[at..=at]))
                });
            }
            (Reducer::Min, _) => update(totals, values, lower),
            (Reducer::Max, _) => update(totals, values, higher),
            _ => update(totals, values, |a, b| a + b),
        }
        update(&mut self.weights[first..], values, |weight, _| weight + 1.0);
    }

    /// Adds those of a box.
    pub(super) fn include(&mut self, layout: &Layout, part: &Self) {
        let (length, stride, starts) = layout.rows();
        for (row, start) in starts.enumerate() {
            for (at, own) in (0..length as isize).zip(row * length..) {
                self.merge((start + at * stride) as usize, part.get(own));
            }
        }
        self.gaps += part.gaps;
    }

    /// The results. Where there was nothing to reduce, only a sum has one.
    pub(super) fn finish(self) -> Block {
        let result = |cell| match (self.reducer, self.get(cell)) {
            (Reducer::Sum, tally) => Some(tally.value),
            (_, Tally { weight: 0.0, .. }) => None,
            (Reducer::Mean, tally) => Some(tally.value / tally.weight),
            (Reducer::Std, tally) => Some((tally.squares / tally.weight).sqrt()),
            (_, tally) => Some(tally.value),
        };
        let (values, written) = (0..self.values.len())
            .map(result)
            .map(|own| (own.unwrap_or(f64::NAN), own.is_some()))
            .unzip();
        Block::new(values, written)
    }

    fn get(&self, cell: usize) -> Tally {
        let squares = self.squares.get(cell).copied().unwrap_or(0.0);
        Tally { weight: self.weights[cell], value: self.values[cell], squares }
    }

    #[inline]
    fn merge(&mut self, cell: usize, more: Tally) {
        let (weight, value) = (&mut self.weights[cell], &mut self.values[cell]);
        *value = match self.reducer {
            Reducer::Min => lower(*value, more.value),
            Reducer::Max => higher(*value, more.value),
            Reducer::Std if more.weight == 0.0 => *value,
            Reducer::Std => {
                let (gap, share) = (more.value - *value, more.weight / (*weight + more.weight));
                self.squares[cell] += more.squares + gap * *weight * share * gap;
                *value + gap * share
            }
            _ => *value + more.value,
        };
        *weight += more.weight;
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn update<F: Fn(f64, f64) -> f64>(totals: &mut [f64], values: &[f64], step: F) {
    totals.iter_mut().zip(values).for_each(|(total, &value)| *total = step(*total, value));
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn fold<F: Fn(f64, f64) -> f64>(values: &[f64], start: f64, step: F) -> f64 {
    let (rows, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for row in rows {
        lanes = std::array::from_fn(|lane| step(lanes[lane], row[lane]));
    }
    let lanes = if rows.is_empty() { &[][..] } else { &lanes };
    lanes.iter().chain(rest).fold(start, |total, &value| step(total, value))
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn weighted_sum<F: Fn(f64) -> f64>(values: &[f64], weights: Option<&[f64]>, term: F) -> f64 {
    let ((rows, rest), mut lanes) = (values.as_chunks::<LANES>(), [0.0; LANES]);
    let Some((weights, last)) = weights.map(<[f64]>::as_chunks::<LANES>) else {
        for row in rows {
            lanes = std::array::from_fn(|lane| lanes[lane] + term(row[lane]));
        }
        return lanes.iter().sum::<f64>() + rest.iter().map(|&value| term(value)).sum::<f64>();
    };
    for (row, weights) in rows.iter().zip(weights) {
        lanes = std::array::from_fn(|lane| lanes[lane] + term(row[lane]) * weights[lane]);
    }
    lanes.iter().sum::<f64>()
        + rest.iter().zip(last).map(|(&value, weight)| term(value) * weight).sum::<f64>()
}
