//! Plots in the terminal.

mod chart;
mod frame;
mod heatmap;
mod legend;
mod outline;

use ratatui::{buffer::Buffer, layout::Rect, style::Style, widgets::Widget};

use crate::{Axis, Look, Plot, State, Theme};
use frame::Frame;

/// A plot with its axes and, for a heatmap, its colour bar.
pub struct PlotView<'a> {
    plot: &'a Plot,
    look: &'a Look,
    theme: &'a Theme,
    cursor: Option<[f64; 2]>,
    outline: Option<[[f64; 2]; 2]>,
}

impl<'a> PlotView<'a> {
    /// `plot` as `look` and `theme` have it.
    pub fn new(plot: &'a Plot, look: &'a Look, theme: &'a Theme) -> Self {
        Self { plot, look, theme, cursor: None, outline: None }
    }

    /// Marks a place, given as fractions of the two axes. A chart uses only the first.
    pub fn cursor(self, cursor: Option<[f64; 2]>) -> Self {
        Self { cursor, ..self }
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
        frame.draw(self.theme, buffer);
        match self.plot {
            Plot::Heatmap(data) => heatmap::draw(self, data, &frame, buffer),
            Plot::Chart(data) => chart::draw(self, data, &frame, buffer),
        }
        if let Some(ends) = self.outline {
            // A box that ends on the border between two cells does not reach into the next.
            let ends = ends.map(|[from, to]| [from, (to - 1e-9).max(from)]);
            outline::draw(&crate::plot::frame(ends), self.marker(), &frame, buffer);
        }
        frame.canvas
    }

    fn frame(&self, area: Rect) -> Frame {
        match self.plot {
            Plot::Heatmap(data) => {
                let bar = data.shader(self.look, self.theme).axis;
                Frame::new(area, &data.x, &data.y, Some(&bar), !data.layers.is_empty())
            }
            Plot::Chart(data) => {
                Frame::new(area, &data.x, &data.y(self.look), None, data.curves.len() > 2)
            }
        }
    }

    fn marker(&self) -> Style {
        Style::new().fg(self.theme.selected_text).bg(self.theme.selection)
    }
}

impl Widget for PlotView<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        self.draw(area, buffer);
    }
}

/// Which of `count` cells holds `fraction`.
fn cell_at(fraction: f64, count: u16) -> u16 {
    ((fraction * f64::from(count)) as u16).min(count.saturating_sub(1))
}

/// Replaces what a terminal without Unicode cannot show.
pub fn to_ascii(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        let Some(symbol) = cell.symbol().chars().next().filter(|c| !c.is_ascii()) else {
            continue;
        };
        cell.set_char(match symbol {
            '─' | '━' | '–' => '-',
            '│' | '┊' => '|',
            '╱' => '/',
            '░' => '~',
            '─'..='╿' => '+',
            '▁'..='▃' => '_',
            '▀'..='▟' => '#',
            '⠀'..='⣿' | '•' | '●' | '◆' => '*',
            '▸' | '›' | '→' | '▶' => '>',
            '‹' | '←' => '<',
            '▾' | '↓' | '▼' => 'v',
            '↑' | '▲' => '^',
            '×' => 'x',
            'µ' => 'u',
            'θ' => 't',
            '°' => 'o',
            '²' => '2',
            '³' => '3',
            '·' | '…' => '.',
            _ => '?',
        });
    }
}

/// The character that stands where there is no number.
fn lacking(state: State) -> char {
    match state {
        State::Empty | State::Finite => ' ',
        State::Unwritten => '╱',
        State::Unread => '░',
        State::NotFinite => '×',
    }
}
