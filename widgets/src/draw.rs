//! Plots in the terminal.

mod chart;
mod frame;
mod heatmap;

use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};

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

    /// Frames a box of a heatmap, given as a pair of fractions on each axis.
    pub fn outline(self, outline: Option<[[f64; 2]; 2]>) -> Self {
        Self { outline, ..self }
    }

    /// The columns and rows of samples that `area` usually has room for, with a colour bar or not.
    pub fn resolution(area: Rect, heatmap: bool) -> [usize; 2] {
        let axis = Axis::counting("", 0, 0);
        let canvas = Frame::new(area, &axis, &axis, heatmap.then_some(&axis)).canvas;
        [canvas.width.into(), 2 * usize::from(canvas.height)]
    }

    /// Draws the plot, and returns the part of `area` that the data fills.
    pub fn draw(&self, area: Rect, buffer: &mut Buffer) -> Rect {
        let area = area.intersection(buffer.area);
        match self.plot {
            Plot::Heatmap(data) => {
                let shader = data.shader(self.look, self.theme);
                let frame = Frame::new(area, &data.x, &data.y, Some(&shader.axis));
                frame.draw(self.theme, buffer);
                heatmap::draw(self, data, &shader, &frame, buffer);
                frame.canvas
            }
            Plot::Chart(data) => {
                let y = data.y(self.look);
                let frame = Frame::new(area, &data.x, &y, None);
                frame.draw(self.theme, buffer);
                chart::draw(self, data, &y, &frame, buffer);
                frame.canvas
            }
        }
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
            '▾' | '↓' => 'v',
            '↑' => '^',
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
