//! The names of curves or layers, on the line above a plot.

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::Color,
    text::{Line, Span},
    widgets::Widget,
};

use crate::{Depth, Theme, escape};

/// What tells curves or layers apart where there are no colours.
pub(super) fn letter(number: usize) -> char {
    char::from(b'A' + (number % 26) as u8)
}

/// Draws as many entries as fit, and counts the rest.
pub(super) fn draw<'a>(
    entries: impl Iterator<Item = (&'a str, Color)>,
    theme: &Theme,
    area: Rect,
    buffer: &mut Buffer,
) {
    let entry = |(number, (name, color)): (usize, (&str, Color))| {
        let key = if theme.depth == Depth::Plain { letter(number) } else { '━' };
        (!name.is_empty()).then(|| Span::styled(format!(" {key} {} ", escape(name)), color))
    };
    let mut line: Line<'_> = entries.enumerate().filter_map(entry).collect();
    let (all, room) = (line.spans.len(), usize::from(area.width));
    if all > 1 && line.width() > room {
        let mut used = format!(" +{all} more").len();
        let fitting = line.spans.iter().take_while(|span| {
            used += span.width();
            used <= room
        });
        let kept = fitting.count().max(1);
        line.spans.truncate(kept);
        line.push_span(Span::styled(format!(" +{} more", all - kept), theme.muted));
    }
    if line.width() > room { line } else { line.right_aligned() }.render(area, buffer);
}
