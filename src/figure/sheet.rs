//! The layout of a figure, drawn alike on bitmaps and in SVG.

use anyhow::{Result, anyhow};
use image::RgbImage;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};
use widgets::{Axis, Chart, Heatmap, Look, Plot, Rgb, Shader, State, Theme};

use super::{FONT, Figure, SIZE};

pub const INKS: [Rgb; 3] = [[31, 104, 180], [224, 110, 20], [40, 140, 70]];
const PAPER: Rgb = [255; 3];
const LINES: RGBColor = RGBColor(60, 60, 60);
const GRID: RGBColor = RGBColor(225, 225, 225);
const TICK: i32 = 7;
const LETTERS: u32 = 26;

/// Pixels to be laid over the drawing.
pub struct Raster {
    pub left: u32,
    pub top: u32,
    pub pixels: RgbImage,
}

/// A box, in pixels from the top left.
#[derive(Clone, Copy)]
struct Panel {
    left: i32,
    right: i32,
    top: i32,
    bottom: i32,
}

impl Panel {
    fn between(left: i32, right_margin: i32) -> Self {
        Self { left, right: SIZE.0 as i32 - right_margin, top: 104, bottom: SIZE.1 as i32 - 92 }
    }

    fn size(self) -> [usize; 2] {
        [self.right - self.left, self.bottom - self.top].map(|length| length as usize)
    }

    fn x(self, fraction: f64) -> i32 {
        self.left + (fraction * f64::from(self.right - self.left - 1)).round() as i32
    }

    fn y(self, fraction: f64) -> i32 {
        self.bottom - 1 - (fraction * f64::from(self.bottom - self.top - 1)).round() as i32
    }

    fn raster(self, pixel: impl Fn(usize, usize) -> Rgb) -> Raster {
        let [width, height] = self.size().map(|length| length as u32);
        Raster {
            left: self.left as u32,
            top: self.top as u32,
            pixels: RgbImage::from_fn(width, height, |x, y| pixel(x as usize, y as usize).into()),
        }
    }
}

/// Figures are on white, so they take the colour maps of the light theme.
pub fn shader(heatmap: &Heatmap, look: &Look) -> Shader {
    heatmap.shader(look, &Theme::named("light").unwrap_or_default())
}

/// Draws all but the rasters, which each format embeds in its own way.
pub fn draw(backend: impl DrawingBackend, figure: &Figure, look: &Look) -> Result<Vec<Raster>> {
    let sheet = Sheet(backend.into_drawing_area());
    let rasters = sheet.figure(figure, look);
    rasters.map_err(|error| anyhow!("cannot draw the picture: {error}"))
}

struct Sheet<B: DrawingBackend>(DrawingArea<B, Shift>);

type Drawn<B, T = ()> = Result<T, DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

impl<B: DrawingBackend> Sheet<B> {
    fn figure(&self, figure: &Figure, look: &Look) -> Drawn<B, Vec<Raster>> {
        self.0.fill(&WHITE)?;
        self.text(&figure.title, (130, 38), &font(38, HPos::Left))?;
        self.text(&figure.caption, (130, 76), &font(24, HPos::Left).color(&LINES))?;
        let rasters = match &figure.plot {
            Plot::Heatmap(heatmap) => self.heatmap(heatmap, look)?,
            Plot::Chart(chart) => self.chart(chart, look).map(|()| Vec::new())?,
        };
        self.0.present()?;
        Ok(rasters)
    }

    fn heatmap(&self, heatmap: &Heatmap, look: &Look) -> Drawn<B, Vec<Raster>> {
        let (panel, shader) = (Panel::between(130, 200), shader(heatmap, look));
        self.axes(panel, &heatmap.x, &heatmap.y, false)?;
        let pixels = heatmap.pixels(&shader, panel.size(), PAPER);
        let field = panel.raster(|x, y| pixels[y * panel.size()[0] + x]);

        let bar = Panel::between(panel.right + 24, 148);
        self.outline(bar)?;
        self.upright_axis(bar, &shader.axis, HPos::Left, false)?;
        let (colors, last_row): (Vec<_>, _) = (shader.palette().collect(), bar.size()[1] - 1);
        let scale = bar.raster(|_, y| colors[(last_row - y) * (colors.len() - 1) / last_row]);

        let has = |state| heatmap.grid().samples().iter().any(|s| s.state == state);
        let notes = [
            (State::NotFinite, "magenta: NaN or Inf"),
            (State::Unwritten, "hatched: never written"),
            (State::Unread, "dotted: not read"),
        ];
        let notes: Vec<_> = notes.iter().filter(|n| has(n.0)).map(|n| n.1).collect();
        let corner = (SIZE.0 as i32 - 16, SIZE.1 as i32 - 16);
        self.text(&notes.join("; "), corner, &font(18, HPos::Right))?;
        Ok(vec![field, scale])
    }

    fn chart(&self, chart: &Chart, look: &Look) -> Drawn<B> {
        let (panel, y) = (Panel::between(130, 60), chart.y(look));
        self.axes(panel, &chart.x, &y, true)?;
        let place = |(column, height): (usize, f64)| (panel.left + column as i32, panel.y(height));
        for ((curve, [r, g, b]), row) in chart.curves.iter().zip(INKS).zip(1..) {
            let ink = RGBColor(r, g, b);
            let columns = chart.columns(curve, &y, panel.size()[0]);
            let mut start = 0;
            for run in columns.chunk_by(|a, b| a == b) {
                let end = start + run.len();
                if run[0].state == State::NotFinite {
                    let corners = [place((start, 1.0)), place((end + 1, 0.97))];
                    self.0.draw(&Rectangle::new(corners, MAGENTA.filled()))?;
                } else if chart.bars && run[0].max > 0.0 {
                    let corners = [place((start, run[0].max)), place((end, 0.0))];
                    self.0.draw(&Rectangle::new(corners, ink.filled()))?;
                }
                start = end;
            }
            if !chart.bars {
                for [from, to] in Chart::strokes(&columns).into_iter().map(|s| s.map(place)) {
                    self.0.draw(&PathElement::new([from, to], ink.stroke_width(2)))?;
                    self.0.draw(&Circle::new(to, 1, ink.filled()))?;
                }
            }
            let corner = (panel.right - 16, panel.top + 30 * row);
            self.text(&curve.name, corner, &font(LETTERS, HPos::Right).color(&ink))?;
        }
        Ok(())
    }

    fn axes(&self, panel: Panel, x: &Axis, y: &Axis, grid: bool) -> Drawn<B> {
        let (ticks, centred) = (x.ticks(9), font(LETTERS, HPos::Center));
        for tick in &ticks.marks {
            let x = panel.x(tick.fraction);
            if grid {
                self.line((x, panel.top), (x, panel.bottom), GRID)?;
            }
            self.line((x, panel.bottom), (x, panel.bottom + TICK), LINES)?;
            self.text(&tick.text, (x, panel.bottom + 24), &centred)?;
        }
        self.text(&ticks.title, (panel.x(0.5), panel.bottom + 60), &centred)?;
        self.upright_axis(panel, y, HPos::Right, grid)?;
        self.outline(panel)
    }

    /// Labels that are anchored at their right end go to the left of the panel, and the reverse.
    fn upright_axis(&self, panel: Panel, axis: &Axis, anchor: HPos, grid: bool) -> Drawn<B> {
        let (edge, outward) = match anchor {
            HPos::Right => (panel.left - 1, -1),
            _ => (panel.right, 1),
        };
        let ticks = axis.ticks(8);
        for tick in &ticks.marks {
            let y = panel.y(tick.fraction);
            if grid {
                self.line((panel.left, y), (panel.right, y), GRID)?;
            }
            self.line((edge, y), (edge + outward * TICK, y), LINES)?;
            self.text(&tick.text, (edge + outward * 12, y), &font(LETTERS, anchor))?;
        }
        let turned = font(LETTERS, HPos::Center).transform(FontTransform::Rotate270);
        self.text(&ticks.title, (edge + outward * 104, panel.y(0.5)), &turned)
    }

    fn outline(&self, panel: Panel) -> Drawn<B> {
        let corners = [(panel.left - 1, panel.top - 1), (panel.right, panel.bottom)];
        self.0.draw(&Rectangle::new(corners, LINES))
    }

    fn line(&self, from: (i32, i32), to: (i32, i32), color: RGBColor) -> Drawn<B> {
        self.0.draw(&PathElement::new([from, to], color))
    }

    /// XML has no way to hold most control characters, or the last two of the first plane.
    fn text(&self, text: &str, at: (i32, i32), style: &TextStyle) -> Drawn<B> {
        let illegal = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
        match text {
            "" => Ok(()),
            _ => self.0.draw_text(&text.replace(illegal, "\u{fffd}"), style, at),
        }
    }
}

fn font(size: u32, anchor: HPos) -> TextStyle<'static> {
    TextStyle::from((FONT, size)).pos(Pos::new(anchor, VPos::Center))
}
