//! The colour that each place of a heatmap gets.

use ratatui::style::Color;

use super::{Axis, Heatmap, Look, Sample, Scale, State};
use crate::color::mix;
use crate::{Colormap, Depth, Rgb, Theme};

/// What a place of a heatmap is painted with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shade {
    /// The colour at this fraction of the colour bar.
    Level(f64),
    /// A colour under layers, with the number of the one that hides most of it, if any does.
    Tinted(Rgb, Option<usize>),
    /// Something that no value looks like.
    Lacking(State),
}

/// Turns samples into shades.
#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    /// The axis of the colour bar.
    pub axis: Axis,
    /// Whether there are values below its start, and above its end.
    pub saturated: [bool; 2],
    /// Whether zero is in the middle.
    pub(crate) diverging: bool,
    colormap: Colormap,
    /// The fractions of the colour map at the start and at the end of the bar.
    ends: [f64; 2],
    /// Of the values that share a place, the one furthest from this is shown, peak or hole.
    background: f64,
}

impl Shader {
    /// The pixels of a NaN or an infinity: no colour map comes near it.
    pub const NOT_FINITE: Rgb = [255, 0, 255];
    /// The pixels of the pattern over what is unwritten or unread.
    pub const HATCH: Rgb = [128; 3];
    /// Few enough to leave a GIF room for its lettering.
    const STEPS: u32 = 200;

    /// The shade of a sample.
    pub fn shade(&self, sample: Sample) -> Shade {
        if sample.state != State::Finite {
            return Shade::Lacking(sample.state);
        }
        let lower = self.background - sample.min > sample.max - self.background;
        let shown = if lower { sample.min } else { sample.max };
        Shade::Level(self.axis.fraction(shown))
    }

    /// The colour of a pixel at a fraction of the bar.
    pub fn rgb(&self, level: f64) -> Rgb {
        let steps = f64::from(Self::STEPS);
        self.colormap.rgb(self.along_map((level * steps).round() / steps))
    }

    pub(crate) fn color(&self, level: f64, depth: Depth) -> Color {
        self.colormap.color(self.along_map(level), depth)
    }

    pub(crate) fn along_map(&self, level: f64) -> f64 {
        self.ends[0] + level * (self.ends[1] - self.ends[0])
    }

    fn ramp(&self, steps: u32) -> impl Iterator<Item = Rgb> {
        (0..=steps).map(move |step| self.rgb(f64::from(step) / f64::from(steps)))
    }
}

impl Heatmap {
    /// Its colouring. Values of both signs get a diverging map centred on zero, and under layers
    /// all are grey.
    pub fn shader(&self, look: &Look, theme: &Theme) -> Shader {
        let scale = look.scale.unwrap_or(self.scale);
        let mut limits = look.lock.unwrap_or_else(|| self.limits(look));
        let grey = !self.layers.is_empty() && look.colormap.is_none();
        let diverging = limits.signed() && scale != Scale::Log && !grey;
        if diverging {
            limits.max = limits.max.max(-limits.min);
            limits.min = -limits.max;
        }
        let mut axis = limits.axis(&self.value, scale);
        if self.sparse && scale == Scale::Log {
            // The foot of a colour map could be taken for the blanks beside it.
            axis.start *= (axis.start / axis.end).powf(0.2);
        }
        let (usual, mut ends) = match (grey, diverging) {
            // Where the paper shows through, black could be taken for it.
            (true, _) => (Colormap::Grey, [if self.sparse { 0.25 } else { 0.06 }, 0.8]),
            (_, true) => (theme.diverging, [0.0, 1.0]),
            _ => (theme.sequential, [0.0, 1.0]),
        };
        // A density of electrons is negative, but more of it should still be brighter.
        if !diverging && -axis.start > axis.end {
            ends.reverse();
        }
        let background = self.percentile(0.5).filter(|_| !diverging && scale != Scale::Log);
        Shader {
            saturated: axis.overshoot(self.extremes()),
            axis,
            diverging,
            colormap: look.colormap.unwrap_or(usual),
            ends,
            background: background.unwrap_or(0.0),
        }
    }

    /// The shades of that many columns and rows, from the bottom left.
    pub(crate) fn shades(&self, shader: &Shader, [columns, rows]: [usize; 2]) -> Vec<Shade> {
        let grid = self.grid().resized(columns, rows);
        let mut shades: Vec<_> =
            grid.samples().iter().map(|&sample| shader.shade(sample)).collect();
        for (number, layer) in self.layers.iter().enumerate() {
            for (shade, &sample) in
                shades.iter_mut().zip(layer.grid.resized(columns, rows).samples())
            {
                let Some(opacity) = layer.opacity(sample) else { continue };
                let (beneath, top) = match *shade {
                    Shade::Lacking(State::NotFinite) => continue,
                    Shade::Lacking(_) => (Shader::HATCH, None),
                    Shade::Level(level) => (shader.rgb(level), None),
                    Shade::Tinted(rgb, top) => (rgb, top),
                };
                let top = if opacity > 0.3 { Some(number) } else { top };
                *shade = Shade::Tinted(mix(beneath, layer.ink, opacity), top);
            }
        }
        shades
    }

    /// The heatmap as rows of pixels from the top, with `paper` where it has no values.
    pub fn pixels(&self, shader: &Shader, [width, height]: [usize; 2], paper: Rgb) -> Vec<Rgb> {
        let grids = || self.layers.iter().map(|layer| &layer.grid).chain([self.grid()]);
        let finest = |side: usize| grids().map(|grid| grid.size()[side]).max().unwrap_or(0);
        let (columns, rows) = (finest(0).min(width), finest(1).min(height));
        let shades = self.shades(shader, [columns, rows]);
        let ramp: Vec<_> = shader.ramp(Shader::STEPS).collect();
        let places = (0..height).rev().flat_map(|y| (0..width).map(move |x| (x, y)));
        let pixel = |(x, y)| match shades.get(y * rows / height * columns + x * columns / width) {
            Some(Shade::Level(level)) => ramp[(level * f64::from(Shader::STEPS)).round() as usize],
            Some(&Shade::Tinted(rgb, _)) => rgb,
            Some(Shade::Lacking(State::NotFinite)) => Shader::NOT_FINITE,
            Some(Shade::Lacking(State::Unwritten)) if (x + y) % 8 == 0 => Shader::HATCH,
            Some(Shade::Lacking(State::Unread)) if x % 6 + y % 6 == 0 => Shader::HATCH,
            _ => paper,
        };
        let mut pixels: Vec<Rgb> = places.map(pixel).collect();
        self.dash_outlines(&mut pixels, [width, height]);
        pixels
    }

    /// In black and white by turns, which shows on any colour.
    fn dash_outlines(&self, pixels: &mut [Rgb], [width, height]: [usize; 2]) {
        let around = |from: f64, to: f64, count: usize| {
            let at = |fraction: f64| (fraction * count as f64).round() as usize;
            at(from).saturating_sub(1)..(at(to) + 1).min(count)
        };
        for &[[left, bottom], [right, top]] in &self.outlines {
            for y in around(bottom, top, height) {
                for x in around(left, right, width) {
                    pixels[(height - 1 - y) * width + x] = [[0; 3], [255; 3]][(x + y) / 6 % 2];
                }
            }
        }
    }

    /// At most about 200 colours that stand for all that its values and layers can have.
    pub fn palette(&self, shader: &Shader) -> Vec<Rgb> {
        const OPACITIES: u32 = 10;
        let inks: Vec<_> = self.layers.iter().take(4).map(|layer| layer.ink).collect();
        if inks.is_empty() {
            return shader.ramp(Shader::STEPS).collect();
        }
        let mut palette: Vec<_> = shader.ramp(40).collect();
        for beneath in shader.ramp(16 / inks.len() as u32 - 1) {
            for &ink in &inks {
                let opacities = (1..=OPACITIES).map(|step| f64::from(step) / f64::from(OPACITIES));
                palette.extend(opacities.map(|opacity| mix(beneath, ink, opacity)));
            }
        }
        palette
    }
}
