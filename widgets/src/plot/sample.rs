//! Samples, and grids of them that shrink without losing an extreme or a NaN.

use std::ops::Range;

use super::Axis;

/// What is known of a place. When places merge, the later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    /// Nothing belongs here, as in a bin without particles.
    Empty,
    /// The writer left it out.
    Unwritten,
    /// It has not been read yet.
    Unread,
    /// It holds numbers.
    Finite,
    /// It holds a NaN or an infinity, perhaps beside numbers.
    NotFinite,
}

/// One or more values that share a place in a plot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The least finite value, or infinity.
    pub min: f64,
    /// The greatest finite value, or minus infinity.
    pub max: f64,
    /// Whether there are values at all.
    pub state: State,
}

impl Sample {
    /// A single value.
    pub fn of(value: f64) -> Self {
        if value.is_finite() {
            Self { min: value, max: value, state: State::Finite }
        } else {
            Self::without_value(State::NotFinite)
        }
    }

    /// A place that has no number.
    pub const fn without_value(state: State) -> Self {
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY, state }
    }

    /// The least and the greatest finite value, if there is one.
    pub fn span(self) -> Option<(f64, f64)> {
        (self.min <= self.max).then_some((self.min, self.max))
    }

    /// The greatest finite magnitude, if there is one.
    pub fn magnitude(self) -> Option<f64> {
        self.span().map(|(min, max)| max.max(-min))
    }

    /// Both samples in one place.
    pub fn merge(self, other: Self) -> Self {
        // Neither is ever NaN, and plain comparisons are several times faster than `f64::min`.
        Self {
            min: if other.min < self.min { other.min } else { self.min },
            max: if other.max > self.max { other.max } else { self.max },
            state: self.state.max(other.state),
        }
    }
}

impl Default for Sample {
    fn default() -> Self {
        Self::without_value(State::Empty)
    }
}

/// Samples in columns from the left and rows from the bottom.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    columns: usize,
    rows: usize,
    samples: Vec<Sample>,
}

impl Grid {
    /// The grid that has `sample(column, row)` in each place.
    pub fn from_fn(
        columns: usize,
        rows: usize,
        mut sample: impl FnMut(usize, usize) -> Sample,
    ) -> Self {
        let mut samples = Vec::with_capacity(columns * rows);
        for row in 0..rows {
            samples.extend((0..columns).map(|column| sample(column, row)));
        }
        Self { columns, rows, samples }
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        [self.columns, self.rows]
    }

    /// The sample in a place, which is empty outside the grid.
    pub fn get(&self, column: usize, row: usize) -> Sample {
        if column < self.columns && row < self.rows {
            self.samples[row * self.columns + column]
        } else {
            Sample::default()
        }
    }

    /// All samples, row by row.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The grid at another size: samples are merged to shrink it and repeated to stretch it.
    pub fn resized(&self, columns: usize, rows: usize) -> Self {
        let ranges = |to, from| (0..to).map(|index| sources(index, to, from)).collect();
        self.gathered([ranges(columns, self.columns), ranges(rows, self.rows)])
    }

    /// The grid that spans the axes `from`, as one of `size` over the axes `onto`. It is empty
    /// where those reach further.
    pub fn placed(&self, from: [&Axis; 2], onto: [&Axis; 2], size: [usize; 2]) -> Self {
        self.gathered(std::array::from_fn(|side| {
            overlaps(from[side], self.size()[side], onto[side], size[side])
        }))
    }

    /// A grid in which each place merges a range of columns and a range of rows.
    fn gathered(&self, [across, up]: [Vec<Range<usize>>; 2]) -> Self {
        let (columns, rows) = (across.len(), up.len());
        let mut samples = vec![Sample::default(); columns * rows];
        for (line, sources) in samples.chunks_mut(columns.max(1)).zip(up) {
            for source in sources {
                let source = &self.samples[source * self.columns..];
                for (merged, range) in line.iter_mut().zip(&across) {
                    *merged = source[range.clone()].iter().copied().fold(*merged, Sample::merge);
                }
            }
        }
        Self { columns, rows, samples }
    }
}

/// The [`sources`] of each of `count` places on `onto`, among `places` on another axis.
fn overlaps(from: &Axis, places: usize, onto: &Axis, count: usize) -> Vec<Range<usize>> {
    let edge = |index: usize| {
        let value = onto.start + (onto.end - onto.start) * index as f64 / count as f64;
        (value - from.start) / (from.end - from.start) * places as f64
    };
    let whole = |place: f64| (place as usize).min(places);
    let overlap = |index| {
        let (a, b) = (edge(index), edge(index + 1));
        let centred = whole((a.min(b) - 0.5).ceil())..whole((a.max(b) - 0.5).ceil());
        let under = f64::midpoint(a, b).floor();
        if centred.is_empty() { whole(under)..whole(under + 1.0) } else { centred }
    };
    (0..count).map(overlap).collect()
}

/// Which of `from` places make up place `index` of `to`: those whose centres lie in it, or else
/// the one under its own centre.
pub(crate) fn sources(index: usize, to: usize, from: usize) -> Range<usize> {
    if from >= to {
        let edge = |index: usize| (2 * index * from + to - 1) / (2 * to);
        edge(index)..edge(index + 1)
    } else {
        let under = (2 * index + 1) * from / (2 * to);
        under..from.min(under + 1)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn no_sample_is_lost_at_any_size(
            from in [1..40usize, 1..40usize],
            to in [1..40usize, 1..40usize],
            place in [0..40usize, 0..40usize],
            odd in prop_oneof![Just(-7.0), Just(7.0), Just(f64::NAN)],
        ) {
            let grid = Grid::from_fn(from[0], from[1], |column, row| {
                let chosen = [column, row] == [place[0] % from[0], place[1] % from[1]];
                Sample::of(if chosen { odd } else { 1.0 })
            });
            let all = |grid: &Grid| grid.samples.iter().copied().reduce(Sample::merge);
            prop_assert_eq!(all(&grid.resized(to[0], to[1])), all(&grid));
        }
    }
}
