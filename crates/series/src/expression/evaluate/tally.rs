//! The running result of a reduction, for each cell that it leaves.

use multiversion::multiversion;

use super::block::{Block, Layout};
use super::sizes::BATCH;
use crate::expression::node::Reducer;

/// Independent sums, so that the compiler can keep them in vector registers.
const LANES: usize = 16;

/// What some values come to, for each of some cells.
struct Row<'a> {
    /// Their summed weights.
    weights: &'a [f64],
    /// Their weighted sum or their extreme; for a deviation, their mean.
    values: &'a [f64],
    /// The weighted sum of their squared distances from that mean.
    squares: &'a [f64],
}

/// A [`Row`] for all cells.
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
        self.merge(cell, &Row { weights: &[weight], values: &[value], squares: &[squares] });
    }

    /// Adds a value of a batch to each of the cells from `first` on.
    pub(super) fn add_to_each(&mut self, first: usize, values: &[f64], weights: Option<&[f64]>) {
        let weighted: Option<Vec<_>> =
            (weights.filter(|_| self.reducer == Reducer::Mean)).map(|weights| {
                values.iter().zip(weights).map(|(value, weight)| value * weight).collect()
            });
        let values = weighted.as_deref().unwrap_or(values);
        let weights = weights.unwrap_or(&[1.0; BATCH][..values.len()]);
        self.merge(first, &Row { weights, values, squares: &[0.0; BATCH] });
    }

    /// Adds those of a box.
    pub(super) fn include(&mut self, layout: &Layout, part: &Self) {
        let mut at = 0;
        while at < part.values.len() {
            let (first, stride, run) = layout.run_at(at);
            let cells = at..at + if stride == 1 { run } else { 1 };
            let squares = part.squares.get(cells.clone()).unwrap_or_default();
            self.merge(
                first,
                &Row {
                    weights: &part.weights[cells.clone()],
                    values: &part.values[cells.clone()],
                    squares,
                },
            );
            at = cells.end;
        }
        self.gaps += part.gaps;
    }

    /// The results. Where there was nothing to reduce, only a sum has one.
    pub(super) fn finish(self) -> Block {
        let result = |cell: usize| match (self.reducer, self.weights[cell], self.values[cell]) {
            (Reducer::Sum, _, sum) => Some(sum),
            (_, 0.0, _) => None,
            (Reducer::Mean, weight, sum) => Some(sum / weight),
            (Reducer::Std, weight, _) => Some((self.squares[cell] / weight).sqrt()),
            (.., value) => Some(value),
        };
        let (values, written) = (0..self.values.len())
            .map(result)
            .map(|own| (own.unwrap_or(f64::NAN), own.is_some()))
            .unzip();
        Block::new(values, written)
    }

    fn merge(&mut self, first: usize, more: &Row<'_>) {
        let squares = self.squares.get_mut(first..).unwrap_or_default();
        merge(self.reducer, &mut self.weights[first..], &mut self.values[first..], squares, more);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn merge(
    reducer: Reducer,
    weights: &mut [f64],
    values: &mut [f64],
    squares: &mut [f64],
    more: &Row<'_>,
) {
    let pairs = values.iter_mut().zip(more.values);
    match reducer {
        Reducer::Min => pairs.for_each(|(own, &value)| *own = lower(*own, value)),
        Reducer::Max => pairs.for_each(|(own, &value)| *own = higher(*own, value)),
        Reducer::Std => {
            let rest = weights.iter().zip(more.weights).zip(squares.iter_mut().zip(more.squares));
            for ((mean, other), ((weight, &added), (squares, more))) in pairs.zip(rest) {
                let share = if added == 0.0 { 0.0 } else { added / (weight + added) };
                let gap = other - *mean;
                (*mean, *squares) =
                    (*mean + gap * share, *squares + more + gap * weight * share * gap);
            }
        }
        _ => pairs.for_each(|(own, value)| *own += value),
    }
    weights.iter_mut().zip(more.weights).for_each(|(own, weight)| *own += weight);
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
