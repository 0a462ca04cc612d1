//! Values over two axes, with finer patches set into them and layers laid over them.

use std::mem::take;

use super::layer::Layer;
use super::outline::{self, Segment};
use super::{Axis, Grid, Label, Limits, Look, Scale, State};

/// Percentiles are taken from about this many samples. A prime, so as not to fall on one column.
const PERCENTILE_SAMPLES: usize = 8191;

/// A grid of values between two axes.
#[derive(Clone, Debug)]
pub struct Heatmap {
    /// From left to right.
    pub x: Axis,
    /// From bottom to top.
    pub y: Axis,
    /// What the colours stand for.
    pub value: Label,
    /// The spread of colours that suits the values, unless a [`Look`] asks for another.
    pub scale: Scale,
    pub(crate) layers: Vec<Layer>,
    /// The edges of the finer patches.
    pub(crate) outlines: Vec<Segment>,
    grid: Grid,
    extremes: Limits,
    /// Whether some places are empty.
    pub(super) sparse: bool,
    /// Some of the values, in ascending order.
    ranked: Vec<f64>,
}

impl Heatmap {
    /// `grid` spread over the two axes.
    pub fn new(x: Axis, y: Axis, value: Label, grid: Grid) -> Self {
        let stride = (grid.samples().len() / PERCENTILE_SAMPLES) | 1;
        let spans = grid.samples().iter().step_by(stride);
        let mut ranked: Vec<f64> =
            spans.filter_map(|sample| sample.span()).flat_map(<[f64; 2]>::from).collect();
        ranked.sort_unstable_by(f64::total_cmp);
        Self {
            x,
            y,
            value,
            scale: Scale::Linear,
            layers: Vec::new(),
            outlines: Vec::new(),
            extremes: Limits::of(grid.samples().iter().copied()),
            sparse: grid.samples().iter().any(|sample| sample.state == State::Empty),
            grid,
            ranked,
        }
    }

    /// The same heatmap, with `scale` as its own.
    pub fn on_scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// The samples.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The range of all values.
    pub fn extremes(&self) -> Limits {
        self.extremes
    }

    /// Takes the values of `finer` wherever it has any, and outlines them. The result is as sharp
    /// as `finer`, up to `most` columns and rows.
    pub fn refine(&mut self, finer: &Self, most: [usize; 2]) {
        let [columns, rows] = self.sharpness(finer, most);
        let (coarse, fine) = (self.grid.resized(columns, rows), self.place(finer, [columns, rows]));
        let inside = |column, row| fine.get(column, row).state >= State::Finite;
        let grid = Grid::from_fn(columns, rows, |column, row| {
            if inside(column, row) { &fine } else { &coarse }.get(column, row)
        });
        self.outlines.extend(outline::boundary([columns, rows], inside));
        let (outlines, layers) = (take(&mut self.outlines), take(&mut self.layers));
        let refined = Self::new(self.x.clone(), self.y.clone(), take(&mut self.value), grid);
        *self = Self { outlines, layers, scale: self.scale, ..refined };
    }

    /// Lays the magnitude of `other` over it. On any scale of its own but the linear, as for
    /// particles, every place that has a value shows.
    pub fn overlay(&mut self, name: String, other: &Self, most: [usize; 2]) {
        let grid = self.place(other, self.sharpness(other, most));
        self.layers.push(Layer::new(self.layers.len(), name, grid, other.scale));
    }

    /// The columns and rows that resolve both heatmaps over the axes of this one.
    fn sharpness(&self, other: &Self, most: [usize; 2]) -> [usize; 2] {
        let axes = [(&self.x, &other.x), (&self.y, &other.y)];
        std::array::from_fn(|side| {
            let ((own, theirs), count) = (axes[side], other.grid.size()[side] as f64);
            let needed = (count * (own.end - own.start) / (theirs.end - theirs.start)).abs();
            (needed.round() as usize).min(most[side]).max(self.grid.size()[side])
        })
    }

    fn place(&self, other: &Self, size: [usize; 2]) -> Grid {
        other.grid.placed([&other.x, &other.y], [&self.x, &self.y], size)
    }

    pub(super) fn limits(&self, look: &Look) -> Limits {
        let ends = match look.clip {
            Some(0.0) => None,
            Some(clip) => self.percentile(clip).zip(self.percentile(1.0 - clip)),
            None if look.scale.unwrap_or(self.scale) == Scale::Linear => self.without_spike(),
            None => None,
        };
        let ends = ends.filter(|(min, max)| min < max);
        ends.map_or(self.extremes, |(min, max)| Limits { min, max, ..self.extremes })
    }

    /// The range of the bulk, if a spike towers over it, as at the back of a plasma bubble. The
    /// flanks of a lone pulse fall too steeply to count as a bulk, and noise is too faint.
    fn without_spike(&self) -> Option<(f64, f64)> {
        let reach = |share: f64| {
            Some(self.percentile(share)?.abs().max(self.percentile(1.0 - share)?.abs()))
        };
        let Limits { min, max, .. } = self.extremes;
        let (peak, rim, bulk) = (min.abs().max(max.abs()), reach(0.01)?, reach(0.1)?);
        let top = 1.5 * rim;
        let is_spike = peak > 2.0 * top && bulk > rim / 50.0 && rim > peak / 1e3;
        is_spike.then(|| (min.max(-top), max.min(top)))
    }

    pub(super) fn percentile(&self, share: f64) -> Option<f64> {
        let last = self.ranked.len().checked_sub(1)?;
        let rank = (share * last as f64).round() as usize;
        self.ranked.get(rank).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Sample, Shade, Theme};

    fn row(values: &[f64]) -> Heatmap {
        between(0.0, 1.0, values)
    }

    fn between(start: f64, end: f64, values: &[f64]) -> Heatmap {
        let grid = Grid::from_fn(values.len(), 1, |column, _| Sample::of(values[column]));
        let x = Axis::new(Label::default(), start, end);
        Heatmap::new(x, Axis::counting("i", 0, 0), Label::default(), grid)
    }

    #[test]
    fn signed_values_are_centred_on_zero() {
        let shader = row(&[-1.0, 0.0, 4.0]).shader(&Look::default(), &Theme::default());
        assert_eq!((shader.axis.start, shader.axis.end), (-4.0, 4.0));
        assert_eq!(shader.shade(Sample::of(0.0)), Shade::Level(0.5));
    }

    #[test]
    fn a_hole_survives_shrinking_as_a_peak_does() {
        let heatmap = row(&[5.0, 5.0, 1.0, 5.0, 5.0, 9.0]);
        let shader = heatmap.shader(&Look::default(), &Theme::default());
        for (shade, expected) in heatmap.shades(&shader, [3, 1]).into_iter().zip([0.5, 0.0, 1.0]) {
            assert!(matches!(shade, Shade::Level(level) if (level - expected).abs() < 1e-12));
        }
    }

    #[test]
    fn clipping_ignores_outliers() {
        let values: Vec<_> = (0..200).map(f64::from).chain([1e9]).collect();
        let limits = row(&values).limits(&Look { clip: Some(0.01), ..Look::default() });
        assert_eq!((limits.min, limits.max), (2.0, 198.0));
    }

    #[test]
    fn a_spike_saturates_but_a_lone_pulse_does_not() {
        let saturated =
            |values: Vec<f64>| row(&values).shader(&Look::default(), &Theme::default()).saturated;
        let pulse = |at: i32| 50.0 * (-(f64::from(at - 500) / 2.0).powi(2)).exp();
        let wake = |at: i32| 1.0 + (f64::from(at) / 50.0).sin();
        assert_eq!(saturated((0..1000).map(|at| pulse(at) + wake(at)).collect()), [false, true]);
        assert_eq!(saturated((0..1000).map(pulse).collect()), [false, false]);
        assert_eq!(saturated((0..1000).map(wake).collect()), [false, false]);
    }

    #[test]
    fn a_finer_patch_takes_its_place_and_is_outlined() {
        let mut refined = between(0.0, 4.0, &[1.0; 4]);
        refined.refine(&between(1.0, 2.0, &[2.0, 3.0]), [99, 1]);
        let values: Vec<_> = refined.grid.samples().iter().map(|sample| sample.max).collect();
        assert_eq!(values, [1.0, 1.0, 2.0, 3.0, 1.0, 1.0, 1.0, 1.0]);
        assert_eq!(refined.outlines, [[[0.25, 0.0], [0.25, 1.0]], [[0.5, 0.0], [0.5, 1.0]]]);
    }
}
