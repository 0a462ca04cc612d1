//! The widget of a plot.

use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};

use super::frame::Frame;
use super::pen::Pen;
use super::{chart, heatmap, outline};
use crate::{Axis, Look, Plot, Theme};

/// A plot with its axes and, for a heatmap, its colour bar.
pub struct PlotView<'a> {
    plot: &'a Plot,
    pen: Pen<'a>,
    outline: Option<[[f64; 2]; 2]>,
}

impl<'a> PlotView<'a> {
    /// `plot` as `look` and `theme` have it.
    pub fn new(plot: &'a Plot, look: &'a Look, theme: &'a Theme) -> Self {
        Self { plot, pen: Pen { look, theme, cursor: None }, outline: None }
    }

    /// Marks a place, given as fractions of the two axes. A chart uses only the first.
    pub fn cursor(self, cursor: Option<[f64; 2]>) -> Self {
        Self { pen: Pen { cursor, ..self.pen }, ..self }
    }

    /// Frames a box, given as a pair of fractions on each axis.
    pub fn outline(self, outline: Option<[[f64; 2]; 2]>) -> Self {
        Self { outline, ..self }
    }

    /// The columns and rows of samples that `area` usually has room for, with a colour bar or not.
    pub fn resolution(area: Rect, heatmap: bool) -> [usize; 2] {
        let axis = Axis::counting("", 0, 0);
        let canvas = Frame::new(area, &axis, &axis, heatmap.then_some(&axis), false).canvas;
        [canvas.width.into(), 2 * usize::from(canvas.height)]
    }

    /// The part of `area` that the data fills.
    pub fn canvas(&self, area: Rect) -> Rect {
        self.frame(area).canvas
    }

    /// Draws the plot, and returns its [`canvas`](Self::canvas).
    pub fn draw(&self, area: Rect, buffer: &mut Buffer) -> Rect {
        let frame = self.frame(area.intersection(buffer.area));
        if frame.canvas.is_empty() {
            return frame.canvas;
        }
        frame.draw(self.pen.theme, buffer);
        match self.plot {
            Plot::Heatmap(data) => heatmap::draw(&self.pen, data, &frame, buffer),
            Plot::Chart(data) => chart::draw(&self.pen, data, &frame, buffer),
        }
        if let Some(ends) = self.outline {
            // A box that ends on the border between two cells does not reach into the next.
            let ends = ends.map(|[from, to]| [from, (to - 1e-9).max(from)]);
            outline::draw(&crate::plot::frame(ends), self.pen.marker(), &frame, buffer);
        }
        frame.canvas
    }

    fn frame(&self, area: Rect) -> Frame {
        match self.plot {
            Plot::Heatmap(data) => {
                let bar = data.shader(self.pen.look, self.pen.theme).axis;
                Frame::new(area, &data.x, &data.y, Some(&bar), !data.layers.is_empty())
            }
            Plot::Chart(data) => {
                Frame::new(area, &data.x, &data.y(self.pen.look), None, data.curves.len() > 2)
            }
        }
    }
}

impl Widget for PlotView<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        self.draw(area, buffer);
    }
}
