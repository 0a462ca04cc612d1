//! Values over two axes, and the colour that each place gets.

use super::{Axis, Grid, Label, Limits, Look, Sample, Scale, State};
use crate::{Colormap, Rgb, Theme};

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
    grid: Grid,
    limits: Limits,
    /// Whether some places are empty.
    sparse: bool,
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
            limits: Limits::of(grid.samples().iter().copied()),
            sparse: grid.samples().iter().any(|sample| sample.state == State::Empty),
            grid,
            ranked,
        }
    }

    /// The samples.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub(super) fn limits(&self, clip: f64) -> Limits {
        match (self.percentile(clip), self.percentile(1.0 - clip)) {
            (Some(min), Some(max)) if clip > 0.0 && min < max => Limits { min, max, ..self.limits },
            _ => self.limits,
        }
    }

    fn percentile(&self, share: f64) -> Option<f64> {
        let last = self.ranked.len().checked_sub(1)?;
        let rank = (share * last as f64).round() as usize;
        self.ranked.get(rank).copied()
    }

    /// The colouring of this heatmap. Values of both signs get a diverging map centred on zero.
    pub fn shader(&self, look: &Look, theme: &Theme) -> Shader {
        let mut limits = look.lock.unwrap_or_else(|| self.limits(look.clip));
        let diverging = limits.signed() && look.scale != Scale::Log;
        if diverging {
            limits.max = limits.max.max(-limits.min);
            limits.min = -limits.max;
        }
        let (usual, background) = match look.scale {
            _ if diverging => (theme.diverging, None),
            Scale::Log => (theme.sequential, None),
            _ => (theme.sequential, self.percentile(0.5)),
        };
        let mut axis = look.axis(&self.value, limits);
        if self.sparse && look.scale == Scale::Log {
            // The foot of a colour map could be taken for the blanks beside it.
            axis.start *= (axis.start / axis.end).powf(0.2);
        }
        Shader {
            axis,
            colormap: look.colormap.unwrap_or(usual),
            diverging,
            background: background.unwrap_or(0.0),
        }
    }

    /// The heatmap as rows of pixels from the top, with `paper` where it has no values.
    pub fn pixels(&self, shader: &Shader, [width, height]: [usize; 2], paper: Rgb) -> Vec<Rgb> {
        let [columns, rows] = self.grid.size();
        let (columns, rows) = (columns.min(width), rows.min(height));
        let grid = self.grid.resized(columns, rows);
        let shades: Vec<_> = grid.samples().iter().map(|&s| shader.shade(s)).collect();
        let palette: Vec<_> = shader.palette().collect();
        let places = (0..height).rev().flat_map(|y| (0..width).map(move |x| (x, y)));
        places
            .map(|(x, y)| {
                let place = y * rows / height * columns + x * columns / width;
                match shades.get(place) {
                    Some(Shade::Level(level)) => palette[(level * Shader::STEPS).round() as usize],
                    Some(Shade::Lacking(State::NotFinite)) => Shader::NOT_FINITE,
                    Some(Shade::Lacking(State::Unwritten)) if (x + y) % 8 == 0 => Shader::HATCH,
                    Some(Shade::Lacking(State::Unread)) if x % 6 + y % 6 == 0 => Shader::HATCH,
                    _ => paper,
                }
            })
            .collect()
    }
}

/// What a place of a heatmap is painted with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shade {
    /// The colour at this fraction of the map.
    Level(f64),
    /// Something that no value looks like.
    Lacking(State),
}

/// Turns samples into shades.
#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    /// The axis of the colour bar.
    pub axis: Axis,
    /// The colours along it.
    pub colormap: Colormap,
    /// Whether zero is in the middle.
    pub diverging: bool,
    /// Of the values that share a place, the one furthest from this is shown, peak or hole.
    background: f64,
}

impl Shader {
    /// The pixels of a NaN or an infinity: no colour map comes near it.
    pub const NOT_FINITE: Rgb = [255, 0, 255];
    /// The pixels of the pattern over what is unwritten or unread.
    pub const HATCH: Rgb = [128; 3];
    /// Few enough to leave a GIF room for its lettering.
    const STEPS: f64 = 200.0;

    /// Every colour that a value's pixel can have, in ascending order.
    pub fn palette(&self) -> impl Iterator<Item = Rgb> {
        (0..=Self::STEPS as u32).map(|step| self.colormap.rgb(f64::from(step) / Self::STEPS))
    }

    /// The shade of a sample.
    pub fn shade(&self, sample: Sample) -> Shade {
        if sample.state != State::Finite {
            return Shade::Lacking(sample.state);
        }
        let lower = self.background - sample.min > sample.max - self.background;
        let shown = if lower { sample.min } else { sample.max };
        Shade::Level(self.axis.fraction(shown))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(values: &[f64]) -> Heatmap {
        let axis = || Axis::counting("i", 0, 0);
        let grid = Grid::from_fn(values.len(), 1, |column, _| Sample::of(values[column]));
        Heatmap::new(axis(), axis(), Label::default(), grid)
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
        let shrunk = heatmap.grid().resized(3, 1);
        let shades: Vec<_> = shrunk.samples().iter().map(|&s| shader.shade(s)).collect();
        for (shade, expected) in shades.into_iter().zip([0.5, 0.0, 1.0]) {
            assert!(matches!(shade, Shade::Level(level) if (level - expected).abs() < 1e-12));
        }
    }

    #[test]
    fn clipping_ignores_outliers() {
        let values: Vec<_> = (0..200).map(f64::from).chain([1e9]).collect();
        let limits = row(&values).limits(0.01);
        assert_eq!((limits.min, limits.max), (2.0, 198.0));
    }
}
