//! Plots as picture files: PNG, SVG, and GIF over iterations. They need no display or system font.

mod animation;
mod sheet;

use std::{io::Write, path::Path};

use anyhow::{Result, anyhow, bail};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::{GenericImage, ImageEncoder, RgbImage, codecs::png::PngEncoder};
use plotters::prelude::*;
use widgets::{Look, Plot};

pub use animation::Animation;

const SIZE: (u32, u32) = (1280, 800);
const FONT: &str = "sans-serif";

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Svg,
    Gif,
}

impl Format {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        match ending.to_str() {
            Some("png") => Ok(Self::Png),
            Some("svg") => Ok(Self::Svg),
            Some("gif") => Ok(Self::Gif),
            _ => bail!("{}: a picture's name ends in .png, .svg or .gif", path.display()),
        }
    }

    /// How the names of its files end.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Svg => "svg",
            Self::Gif => "gif",
        }
    }
}

/// A plot with what it takes to stand alone on a slide.
#[derive(Clone, Debug)]
pub struct Figure {
    /// What is shown.
    pub title: String,
    /// Where and when: the series, the iteration, the slice.
    pub caption: String,
    pub plot: Plot,
}

impl Figure {
    /// Writes the picture. As a GIF it is an animation of one frame.
    pub fn write(&self, look: &Look, format: Format, mut out: impl Write) -> Result<()> {
        match format {
            Format::Png => write_png(&self.bitmap(look)?, out),
            Format::Svg => Ok(out.write_all(self.svg(look)?.as_bytes())?),
            Format::Gif => Animation::new(out)?.add(self, look),
        }
    }

    fn bitmap(&self, look: &Look) -> Result<RgbImage> {
        load_font()?;
        let mut bitmap = RgbImage::new(SIZE.0, SIZE.1);
        let backend = BitMapBackend::with_buffer(&mut bitmap, SIZE);
        for raster in sheet::draw(backend, self, look)? {
            bitmap.copy_from(&raster.pixels, raster.left, raster.top)?;
        }
        Ok(bitmap)
    }

    /// Heatmaps are embedded as PNG, since a rectangle for each pixel would choke a viewer.
    fn svg(&self, look: &Look) -> Result<String> {
        load_font()?;
        let mut svg = String::new();
        let rasters = sheet::draw(SVGBackend::with_string(&mut svg, SIZE), self, look)?;
        for sheet::Raster { left, top, pixels } in rasters {
            let mut png = Vec::new();
            write_png(&pixels, &mut png)?;
            let ((width, height), png) = (pixels.dimensions(), BASE64_STANDARD.encode(png));
            let image = format!(
                "<image x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" \
                 href=\"data:image/png;base64,{png}\"/>\n"
            );
            svg.insert_str(svg.rfind("</svg>").unwrap_or(svg.len()), &image);
        }
        Ok(svg)
    }
}

fn write_png(pixels: &RgbImage, out: impl Write) -> Result<()> {
    let color = image::ExtendedColorType::Rgb8;
    Ok(PngEncoder::new(out).write_image(pixels, pixels.width(), pixels.height(), color)?)
}

fn load_font() -> Result<()> {
    let font = include_bytes!("../../assets/fonts/DejaVuSans.ttf");
    plotters::style::register_font(FONT, FontStyle::Normal, font)
        .map_err(|_| anyhow!("the built-in font is damaged"))
}
