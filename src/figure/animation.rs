//! A GIF, written frame by frame.

use std::{collections::HashMap, io::Write};

use anyhow::Result;
use image::RgbImage;
use widgets::{Look, Plot, Rgb, Shader};

use super::panel;

/// In hundredths of a second.
const FRAME_TIME: u16 = 20;

/// A GIF that plays for ever.
pub struct Animation<W: Write>(gif::Encoder<W>);

impl<W: Write> Animation<W> {
    pub fn new(size: [u32; 2], out: W) -> Result<Self> {
        let mut encoder = gif::Encoder::new(out, size[0] as u16, size[1] as u16, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self(encoder))
    }

    pub fn add(&mut self, frame: &Frame) -> Result<()> {
        Ok(self.0.write_lzw_pre_encoded_frame(&frame.0)?)
    }
}

/// A picture that is compressed for a GIF.
pub struct Frame(gif::Frame<'static>);

impl Frame {
    /// `bitmap` is a picture of `plots`.
    pub(super) fn new(bitmap: &RgbImage, plots: &[Plot], look: &Look) -> Self {
        let palette = palette(plots, look);
        let mut known = HashMap::new();
        let mut indices = Vec::new();
        for run in bitmap.as_chunks().0.chunk_by(Rgb::eq) {
            let index = known.entry(run[0]).or_insert_with(|| nearest(&palette, run[0]));
            indices.resize(indices.len() + run.len(), *index);
        }
        let (width, height) = (bitmap.width() as u16, bitmap.height() as u16);
        let colors = palette.as_flattened();
        let mut frame = gif::Frame::from_palette_pixels(width, height, indices, colors, None);
        frame.delay = FRAME_TIME;
        frame.make_lzw_pre_encoded();
        Self(frame)
    }
}

/// The colours are known beforehand, so no value changes its colour from one frame to the next.
fn palette(plots: &[Plot], look: &Look) -> Vec<Rgb> {
    let greys = (0..=u8::MAX).step_by(15).map(|grey| [grey; 3]);
    let mut palette: Vec<_> = greys.chain([Shader::NOT_FINITE, Shader::HATCH]).collect();
    for plot in plots {
        match plot {
            Plot::Heatmap(heatmap) => {
                palette.extend(heatmap.palette(&panel::shader(heatmap, look)))
            }
            Plot::Chart(chart) => palette.extend(chart.inks()),
        }
    }
    palette.truncate(256);
    palette
}

fn nearest(palette: &[Rgb], color: Rgb) -> u8 {
    let distance = |other: &Rgb| -> u32 {
        let channels = other.iter().zip(color);
        channels.map(|(a, b)| u32::from(a.abs_diff(b))).sum()
    };
    let entries = (0..=u8::MAX).zip(palette);
    let closest = entries.min_by_key(|(_, other)| distance(other));
    closest.map_or(0, |(index, _)| index)
}
