//! The key table as a screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Widget};
use widgets::Theme;

use crate::browser::keys::{Binding, SECTIONS};
use crate::browser::paint::window;

const KEYS: usize = 10;
const COLUMN: u16 = 38;
/// The sections that start the second and the third column, by the number of columns.
const BREAKS: [&[usize]; 3] = [&[], &[3], &[2, 4]];

pub fn draw(scroll: usize, theme: &Theme, buffer: &mut Buffer) {
    let area = buffer.area;
    let breaks = BREAKS[usize::from(area.width / (COLUMN + 2)).clamp(1, BREAKS.len()) - 1];
    let edges: Vec<_> =
        [0].into_iter().chain(breaks.iter().copied()).chain([SECTIONS.len()]).collect();
    let columns = |spaced| {
        edges
            .windows(2)
            .map(|edge| column(&SECTIONS[edge[0]..edge[1]], spaced, theme))
            .collect::<Vec<_>>()
    };
    let tallest = |columns: &[Vec<Line<'_>>]| columns.iter().map(Vec::len).max().unwrap_or(0);
    let columns = columns(tallest(&columns(true)) + 2 <= area.height.into());
    let lines = tallest(&columns);
    let title = if lines + 2 > area.height.into() {
        "Keys: ↓ scrolls, Esc closes"
    } else {
        "Keys: press one, or Esc"
    };
    let size = [(COLUMN + 2) * columns.len() as u16 + 2, lines as u16 + 2].map(Constraint::Length);
    let inside = window(title, area.centered(size[0], size[1]), theme, buffer);
    let scroll = lines.saturating_sub(inside.height.into()).min(scroll);
    let places = Layout::horizontal(vec![Constraint::Fill(1); columns.len()]).split(inside);
    for (lines, &place) in columns.into_iter().zip(places.iter()) {
        Paragraph::new(lines).scroll((scroll as u16, 0)).render(place, buffer);
    }
}

fn column(
    sections: &[(&'static str, &[Binding])],
    spaced: bool,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for &(name, bindings) in sections {
        lines.extend((spaced && !lines.is_empty()).then(Line::default));
        lines.push(name.bold().fg(theme.species).into());
        lines.extend(bindings.iter().map(|binding| {
            Line::from_iter([
                format!("{:KEYS$}", binding.label).fg(theme.accent).bold(),
                binding.help.into(),
            ])
        }));
    }
    lines
}
