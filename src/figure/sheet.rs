//! A list of shapes, which become a bitmap or an SVG.

use std::io::Write;

use anyhow::{Result, anyhow};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::{GenericImage, ImageEncoder, RgbImage, codecs::png::PngEncoder};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use widgets::Rgb;

const FONT: &str = "sans-serif";

/// In pixels from the top left.
pub type Point = (i32, i32);

/// A box of pixels, without its right and bottom edge.
#[derive(Clone, Copy)]
pub struct Area {
    pub left: i32,
    pub right: i32,
    pub top: i32,
    pub bottom: i32,
}

impl Area {
    pub fn size(self) -> [usize; 2] {
        [self.right - self.left, self.bottom - self.top].map(|length| length.max(0) as usize)
    }

    pub fn x(self, fraction: f64) -> i32 {
        self.left + (fraction * f64::from(self.right - self.left - 1)).round() as i32
    }

    pub fn y(self, fraction: f64) -> i32 {
        self.bottom - 1 - (fraction * f64::from(self.bottom - self.top - 1)).round() as i32
    }
}

/// How a text is set. Its place is at half its height.
#[derive(Clone, Copy)]
pub struct Lettering {
    pub size: i32,
    pub anchor: HPos,
    pub ink: Rgb,
    /// Whether it runs upward.
    pub turned: bool,
}

impl Lettering {
    pub fn new(size: i32, anchor: HPos) -> Self {
        Self { size, anchor, ink: [0; 3], turned: false }
    }

    /// The length of `text` in pixels.
    pub fn width(self, text: &str) -> i32 {
        let size = FontDesc::from((FONT, self.size)).box_size(&widgets::escape(text));
        size.map_or(0, |(width, _)| width as i32)
    }

    /// The lettering, made smaller by up to a third, and as much of `text` as then fits `room`.
    pub fn fit(self, text: &str, room: i32) -> (String, Self) {
        let size = (self.size * room / self.width(text).max(1)).clamp(self.size * 2 / 3, self.size);
        let fitted = Self { size, ..self };
        if fitted.width(text) <= room {
            return (text.into(), fitted);
        }
        let cuts: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
        let shortened = |cut: usize| format!("{}…", &text[..cut]);
        let fitting = cuts.partition_point(|&cut| fitted.width(&shortened(cut)) <= room);
        (cuts[..fitting].last().map(|&cut| shortened(cut)).unwrap_or_default(), fitted)
    }

    fn style(self) -> TextStyle<'static> {
        let turn = if self.turned { FontTransform::Rotate270 } else { FontTransform::None };
        let font = FontDesc::from((FONT, self.size)).transform(turn);
        font.color(&color(self.ink)).pos(Pos::new(self.anchor, VPos::Center))
    }
}

pub enum Shape {
    Text(String, Point, Lettering),
    /// Through the points, with a width.
    Line(Vec<Point>, i32, Rgb),
    Polygon(Vec<Point>, Rgb),
    /// Between two corners.
    Block([Point; 2], Rgb),
    /// With a radius.
    Dot(Point, i32, Rgb),
}

pub struct Sheet {
    pub size: [u32; 2],
    shapes: Vec<Shape>,
    /// They lie over the shapes, and each format embeds them in its own way.
    rasters: Vec<(Area, RgbImage)>,
}

impl Sheet {
    pub fn new(size: [u32; 2]) -> Result<Self> {
        let font = include_bytes!("../../assets/fonts/DejaVuSans.ttf");
        plotters::style::register_font(FONT, FontStyle::Normal, font)
            .map_err(|_| anyhow!("the built-in font is damaged"))?;
        Ok(Self { size, shapes: Vec::new(), rasters: Vec::new() })
    }

    pub fn add(&mut self, shape: Shape) {
        self.shapes.push(shape);
    }

    pub fn text(&mut self, text: &str, at: Point, lettering: Lettering) {
        if !text.is_empty() {
            // Digits have no descenders, so their middle lies above that of the line.
            let at = (at.0, at.1 + lettering.size / 10);
            self.add(Shape::Text(widgets::escape(text).into(), at, lettering));
        }
    }

    /// Fills an area with a colour for each column and row.
    pub fn raster(&mut self, area: Area, pixel: impl Fn(usize, usize) -> Rgb) {
        let [width, height] = area.size().map(|length| length as u32);
        let pixels = RgbImage::from_fn(width, height, |x, y| pixel(x as usize, y as usize).into());
        self.rasters.push((area, pixels));
    }

    pub fn bitmap(&self) -> Result<RgbImage> {
        let mut bitmap = RgbImage::new(self.size[0], self.size[1]);
        self.draw(BitMapBackend::with_buffer(&mut bitmap, self.size.into()))?;
        for (area, pixels) in &self.rasters {
            bitmap.copy_from(pixels, area.left as u32, area.top as u32)?;
        }
        Ok(bitmap)
    }

    /// Rasters are embedded as PNG, since a rectangle for each pixel would choke a viewer.
    pub fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.draw(SVGBackend::with_string(&mut svg, self.size.into()))?;
        for (Area { left, top, .. }, pixels) in &self.rasters {
            let mut png = Vec::new();
            write_png(pixels, &mut png)?;
            let ((width, height), png) = (pixels.dimensions(), BASE64_STANDARD.encode(png));
            let image = format!(
                "<image x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" \
                 href=\"data:image/png;base64,{png}\"/>\n"
            );
            svg.insert_str(svg.rfind("</svg>").unwrap_or(svg.len()), &image);
        }
        Ok(svg)
    }

    fn draw(&self, backend: impl DrawingBackend) -> Result<()> {
        let area = backend.into_drawing_area();
        let draw = |shape: &Shape| match shape {
            Shape::Text(text, at, lettering) => area.draw_text(text, &lettering.style(), *at),
            Shape::Line(points, width, ink) => area
                .draw(&PathElement::new(points.clone(), color(*ink).stroke_width(*width as u32))),
            Shape::Polygon(points, ink) => area.draw(&Polygon::new(points.clone(), color(*ink))),
            Shape::Block(corners, ink) => {
                area.draw(&Rectangle::new(*corners, color(*ink).filled()))
            }
            Shape::Dot(at, radius, ink) => {
                area.draw(&Circle::new(*at, *radius, color(*ink).filled()))
            }
        };
        let drawn = area.fill(&WHITE).and_then(|()| self.shapes.iter().try_for_each(draw));
        drawn
            .and_then(|()| area.present())
            .map_err(|error| anyhow!("cannot draw the picture: {error}"))
    }
}

pub fn write_png(pixels: &RgbImage, out: impl Write) -> Result<()> {
    let color = image::ExtendedColorType::Rgb8;
    Ok(PngEncoder::new(out).write_image(pixels, pixels.width(), pixels.height(), color)?)
}

fn color([r, g, b]: Rgb) -> RGBColor {
    RGBColor(r, g, b)
}
