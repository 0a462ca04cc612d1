//! One plot on a page, with its axes and its colour bar.

use plotters::style::text_anchor::HPos;
use widgets::{Axis, Chart, Curve, Heatmap, Look, Plot, Rgb, Shader, State, Theme};

use super::sheet::{Area, Lettering, Point, Shape, Sheet};

pub const LINES: Rgb = [60; 3];
const PAPER: Rgb = [255; 3];
const GRID: Rgb = [225; 3];
/// A curve through no more points than this has a dot at each.
const DOTTED: usize = 60;

/// Figures are on white, so they take the colour maps of the light theme.
pub fn shader(heatmap: &Heatmap, look: &Look) -> Shader {
    heatmap.shader(look, &Theme::named("light").unwrap_or_default())
}

pub struct Panel<'a> {
    pub sheet: &'a mut Sheet,
    /// The height of its letters.
    pub em: i32,
}

impl Panel<'_> {
    /// Draws nothing where the lettering would leave no room.
    pub fn draw(&mut self, area: Area, plot: &Plot, look: &Look) {
        let em = self.em;
        let bar = if matches!(plot, Plot::Heatmap(_)) { 7 * em } else { 3 * em / 2 };
        let (left, right) = (area.left + 5 * em, area.right - bar);
        let canvas = Area { left, right, top: area.top + em * 2 / 3, bottom: area.bottom - 3 * em };
        match plot {
            _ if canvas.size().iter().any(|&length| length < 2) => {}
            Plot::Heatmap(heatmap) => self.heatmap(canvas, heatmap, look),
            Plot::Chart(chart) => self.chart(canvas, chart, look),
        }
    }

    /// Writes a remark into the bottom right corner.
    pub fn note(&mut self, area: Area, text: &str) {
        let lettering = Lettering { ink: LINES, ..Lettering::new(self.em * 3 / 4, HPos::Right) };
        self.sheet.text(text, (area.right - self.em, area.bottom - self.em * 3 / 4), lettering);
    }

    fn heatmap(&mut self, canvas: Area, heatmap: &Heatmap, look: &Look) {
        let (em, shader) = (self.em, shader(heatmap, look));
        self.axes(canvas, &heatmap.x, &heatmap.y, false);
        let pixels = heatmap.pixels(&shader, canvas.size(), PAPER);
        self.sheet.raster(canvas, |x, y| pixels[y * canvas.size()[0] + x]);

        let (left, right) = (canvas.right + em * 3 / 4, canvas.right + em * 7 / 4);
        let bar = Area { left, right, ..canvas };
        let ends = [(bar.bottom, 1, 0.0), (bar.top - 1, -1, 1.0)];
        for ((base, outward, level), _) in
            ends.into_iter().zip(shader.saturated).filter(|end| end.1)
        {
            let tip = (left.midpoint(right), base + outward * em * 3 / 4);
            let corners = vec![(left - 1, base), tip, (right, base)];
            self.sheet.add(Shape::Polygon(corners.clone(), shader.rgb(level)));
            self.sheet.add(Shape::Line(corners, 1, LINES));
        }
        self.outline(bar);
        self.upright_axis(bar, &shader.axis, HPos::Left, false);
        let last_row = (bar.size()[1] - 1).max(1) as f64;
        self.sheet.raster(bar, |_, y| shader.rgb(1.0 - y as f64 / last_row));
    }

    fn chart(&mut self, canvas: Area, chart: &Chart, look: &Look) {
        let y = chart.y(look);
        self.axes(canvas, &chart.x, &y, true);
        for (curve, ink) in chart.curves.iter().zip(chart.inks()) {
            self.curve(canvas, chart, curve, &y, ink);
            self.mark_saturation(canvas, &chart.saturated(curve, &y, canvas.size()[0]));
        }
    }

    fn curve(&mut self, canvas: Area, chart: &Chart, curve: &Curve, y: &Axis, ink: Rgb) {
        let place =
            |(column, height): (usize, f64)| (canvas.left + column as i32, canvas.y(height));
        let columns = chart.columns(curve, y, canvas.size()[0]);
        let mut start = 0;
        for run in columns.chunk_by(|a, b| a == b) {
            let end = start + run.len();
            if run[0].state == State::NotFinite {
                let corners = [place((start, 1.0)), place((end + 1, 0.97))];
                self.sheet.add(Shape::Block(corners, Shader::NOT_FINITE));
            } else if chart.bars && run[0].max > 0.0 {
                self.sheet.add(Shape::Block([place((start, run[0].max)), place((end, 0.0))], ink));
            }
            start = end;
        }
        if chart.bars {
            return;
        }
        let width = (self.em / 10).max(1);
        let radius = if curve.points.len() <= DOTTED { 2 * width } else { width / 2 };
        for [from, to] in Chart::strokes(&columns).into_iter().map(|stroke| stroke.map(place)) {
            self.sheet.add(match from == to {
                true => Shape::Dot(to, radius, ink),
                false => Shape::Line(vec![from, to], width, ink),
            });
        }
    }

    /// Puts arrows beside the canvas where a curve leaves it.
    fn mark_saturation(&mut self, canvas: Area, columns: &[[bool; 2]]) {
        let size = (self.em / 3).max(1);
        for (side, edge, outward) in [(0, canvas.bottom, 1), (1, canvas.top - 1, -1)] {
            let mut free = canvas.left;
            for (x, _) in (canvas.left..).zip(columns).filter(|(_, column)| column[side]) {
                if x >= free {
                    let corners =
                        vec![(x - size, edge), (x, edge + outward * size), (x + size, edge)];
                    self.sheet.add(Shape::Polygon(corners, LINES));
                    free = x + 2 * size;
                }
            }
        }
    }

    fn axes(&mut self, canvas: Area, x: &Axis, y: &Axis, grid: bool) {
        let (em, centred) = (self.em, Lettering::new(self.em, HPos::Center));
        let room = canvas.size()[0] as i32;
        let widest = x.ticks(9).marks.iter().map(|tick| centred.width(&tick.text)).max();
        let ticks = x.ticks((room / (widest.unwrap_or(0) + 3 * em / 2).max(1)).min(9) as usize);
        for tick in &ticks.marks {
            let x = canvas.x(tick.fraction);
            if grid {
                self.line((x, canvas.top), (x, canvas.bottom), GRID);
            }
            self.line((x, canvas.bottom), (x, canvas.bottom + em / 4), LINES);
            self.sheet.text(&tick.text, (x, canvas.bottom + em), centred);
        }
        let (title, fitted) = centred.fit(&ticks.title, room);
        self.sheet.text(&title, (canvas.x(0.5), canvas.bottom + em * 9 / 4), fitted);
        self.upright_axis(canvas, y, HPos::Right, grid);
        self.outline(canvas);
    }

    /// Labels that are anchored at their right end go to the left of the area, and the reverse.
    fn upright_axis(&mut self, area: Area, axis: &Axis, anchor: HPos, grid: bool) {
        let (em, height) = (self.em, area.size()[1] as i32);
        let (edge, outward) = match anchor {
            HPos::Right => (area.left - 1, -1),
            _ => (area.right, 1),
        };
        let ticks = axis.ticks((height * 2 / (3 * em).max(1)).min(10) as usize);
        let labels = Lettering::new(em, anchor);
        let widest = ticks.marks.iter().map(|tick| labels.width(&tick.text)).fold(em, i32::max);
        let labels = Lettering { size: em.min(em * 3 * em / widest.max(1)), ..labels };
        for &fraction in &ticks.minor {
            self.line((edge, area.y(fraction)), (edge + outward * em / 7, area.y(fraction)), LINES);
        }
        for tick in &ticks.marks {
            let y = area.y(tick.fraction);
            if grid {
                self.line((area.left, y), (area.right, y), GRID);
            }
            self.line((edge, y), (edge + outward * em / 4, y), LINES);
            self.sheet.text(&tick.text, (edge + outward * em / 2, y), labels);
        }
        let turned = Lettering { turned: true, ..Lettering::new(em, HPos::Center) };
        let (title, fitted) = turned.fit(&ticks.title, height + 2 * em);
        self.sheet.text(
            &title,
            (edge + outward * (widest.min(3 * em) + em * 5 / 4), area.y(0.5)),
            fitted,
        );
    }

    fn outline(&mut self, Area { left, right, top, bottom }: Area) {
        let (left, top) = (left - 1, top - 1);
        let corners = vec![(left, top), (right, top), (right, bottom), (left, bottom), (left, top)];
        self.sheet.add(Shape::Line(corners, 1, LINES));
    }

    fn line(&mut self, from: Point, to: Point, ink: Rgb) {
        self.sheet.add(Shape::Line(vec![from, to], 1, ink));
    }
}
