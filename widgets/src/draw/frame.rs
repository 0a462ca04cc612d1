//! The lettering around a plot: axes, ticks and titles.

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::Style,
    text::{Line, Span},
    widgets::Widget,
};
use unicode_width::UnicodeWidthStr;

use crate::{Axis, Theme, Ticks};

/// Room for tick labels that is kept even when they need less, so that stepping moves nothing.
const LABEL_WIDTH: u16 = 5;
const BAR_WIDTH: u16 = 2;

/// Where the parts of a plot go.
pub(super) struct Frame {
    pub area: Rect,
    pub canvas: Rect,
    /// Empty without a colour bar.
    pub bar: Rect,
    /// An area that is too small for lettering is all canvas.
    lettering: Option<Lettering>,
}

struct Lettering {
    x: Ticks,
    y: Ticks,
    bar: Option<Ticks>,
}

impl Frame {
    /// A long `legend` gets a line of its own, where the plot can spare one.
    pub fn new(area: Rect, x: &Axis, y: &Axis, bar: Option<&Axis>, legend: bool) -> Self {
        let above = 1 + u16::from(legend && area.height > 9);
        let height = area.height.saturating_sub(above + 2);
        let upright = |axis: &Axis| {
            let roomy = axis.ticks(usize::from(height / 2).clamp(3, 9));
            if roomy.marks.len() < 3 { axis.ticks(usize::from(height).min(7)) } else { roomy }
        };
        let (y, bar) = (upright(y), bar.map(upright));
        let left = label_width(&y) + 1;
        let right = bar.as_ref().map_or(1, |bar| label_width(bar) + BAR_WIDTH + 2);
        let width = area.width.saturating_sub(left + right);
        if height < 2 || width < 6 {
            return Self { area, canvas: area, bar: Rect::ZERO, lettering: None };
        }
        let canvas = Rect::new(area.x + left, area.y + above, width, height);
        let x = x.ticks(usize::from(width / 8).min(12));
        Self {
            area,
            canvas,
            bar: match bar {
                Some(_) => Rect::new(canvas.right() + 1, canvas.y, BAR_WIDTH, height),
                None => Rect::ZERO,
            },
            lettering: Some(Lettering { x, y, bar }),
        }
    }

    /// The line above the canvas, if there is one.
    fn heading(&self) -> Rect {
        let y = self.canvas.y.saturating_sub(1).max(self.area.y);
        Rect { y, height: self.canvas.y - y, ..self.area }
    }

    /// The legend's own line, or else what the titles leave of theirs.
    pub fn legend(&self) -> Rect {
        let (heading, Some(Lettering { y, bar, .. })) = (self.heading(), &self.lettering) else {
            return Rect::ZERO;
        };
        if heading.y > self.area.y {
            return Rect { y: self.area.y, ..heading };
        }
        let taken = |ticks: &Ticks| (ticks.title.width() + 1).min(heading.width.into()) as u16;
        let width = (heading.width - taken(y)).saturating_sub(bar.as_ref().map_or(0, taken));
        Rect { x: heading.x + taken(y), width, ..heading }
    }

    pub fn draw(&self, theme: &Theme, buffer: &mut Buffer) {
        let Some(Lettering { x, y, bar }) = &self.lettering else {
            return;
        };
        self.draw_left(y, theme, buffer);
        self.draw_bottom(x, theme, buffer);
        Span::raw(&y.title).render(self.heading(), buffer);
        if let Some(bar) = bar {
            let mut room = self.heading();
            let taken = (y.title.width() + 2).min(room.width.into()) as u16;
            (room.x, room.width) = (room.x + taken, room.width - taken);
            Line::raw(&bar.title).right_aligned().render(room, buffer);
            for tick in &bar.marks {
                let (x, y) = (self.bar.right() + 1, self.row(tick.fraction));
                let text = format!("{:<1$}", tick.text, usize::from(self.area.right() - x));
                buffer.set_stringn(x, y, text, (self.area.right() - x).into(), theme.muted);
            }
        }
    }

    /// The row of the canvas that holds `fraction` of its height.
    pub fn row(&self, fraction: f64) -> u16 {
        self.canvas.bottom() - 1 - cell_at(fraction, self.canvas.height)
    }

    /// The column of the canvas that holds `fraction` of its width.
    pub fn column(&self, fraction: f64) -> u16 {
        self.canvas.x + cell_at(fraction, self.canvas.width)
    }

    fn draw_left(&self, ticks: &Ticks, theme: &Theme, buffer: &mut Buffer) {
        let edge = self.canvas.x - 1;
        for y in self.canvas.top()..self.canvas.bottom() {
            buffer[(edge, y)].set_char('│').set_fg(theme.border);
        }
        let width = usize::from(edge - self.area.x);
        for tick in &ticks.marks {
            let y = self.row(tick.fraction);
            buffer[(edge, y)].set_char('┤');
            let text = format!("{:>width$}", tick.text);
            buffer.set_stringn(self.area.x, y, text, width, theme.muted);
        }
    }

    fn draw_bottom(&self, ticks: &Ticks, theme: &Theme, buffer: &mut Buffer) {
        let y = self.canvas.bottom();
        let line = format!("└{}", "─".repeat(self.canvas.width.into()));
        buffer.set_string(self.canvas.x - 1, y, line, theme.border);

        let mut marks: Vec<_> = ticks.marks.iter().collect();
        marks.sort_by(|a, b| a.fraction.total_cmp(&b.fraction));
        let mut free = self.area.x;
        for tick in marks {
            let (x, width) = (self.column(tick.fraction), tick.text.len() as u16);
            let start = x.saturating_sub(width / 2);
            if start >= free && start + width <= self.area.right() {
                buffer[(x, y)].set_char('┬');
                buffer.set_string(start, y + 1, &tick.text, theme.muted);
                free = start + width + 1;
            }
        }
        let title = Line::styled(format!(" {}", ticks.title), Style::new().fg(theme.text));
        let room = Rect::new(self.canvas.x, y, self.area.right() - self.canvas.x, 1);
        let width = title.width().min(room.width.into()) as u16;
        buffer.set_line(room.right() - width, y, &title, width);
    }
}

/// Which of `count` cells holds `fraction`.
fn cell_at(fraction: f64, count: u16) -> u16 {
    ((fraction * f64::from(count)) as u16).min(count.saturating_sub(1))
}

fn label_width(ticks: &Ticks) -> u16 {
    let widths = ticks.marks.iter().map(|tick| tick.text.len() as u16);
    widths.fold(LABEL_WIDTH, u16::max)
}
