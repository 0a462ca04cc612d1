//! A report as a list. A row that is too long is spelled out beneath while it has the cursor.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::widgets::{Block, Borders, Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;
use widgets::Theme;

use super::{clipped, message, pane, scroll, styled};
use crate::browser::jobs::Row;
use crate::browser::keys::View;
use crate::browser::state::{Focus, Session};

pub fn draw(session: &mut Session, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let Some(report) = session.report().cloned() else {
        let state = match session.view {
            View::Space => pane::state(&session.slots.space),
            View::Check => pane::state(&session.slots.check),
            _ => pane::state(&session.slots.description),
        };
        return message(&state, theme, area, buffer);
    };
    let long = report
        .rows
        .get(session.row)
        .filter(|row| session.focus == Focus::View && row.text.width() > area.width.into());
    let spelled = long.map_or(0, |row| {
        (row.text.width() / usize::from(area.width.max(1)) + 3).min(usize::from(area.height / 2))
    });
    let heights = [
        Constraint::Length(report.heading.len() as u16),
        Constraint::Fill(1),
        Constraint::Length(spelled as u16),
    ];
    let [heading, body, beneath] = Layout::vertical(heights).areas(area);
    Paragraph::new(report.heading.iter().map(|row| styled(row, theme)).collect::<Vec<_>>())
        .render(heading, buffer);
    rows(session, report.rows.len(), |row| report.rows[row].clone(), theme, body, buffer);
    if let Some(row) = long {
        let rule = Block::new().borders(Borders::TOP).border_style(theme.border);
        Paragraph::new(styled(row, theme))
            .wrap(Wrap { trim: true })
            .block(rule)
            .render(beneath, buffer);
    }
}

/// Draws those of `count` rows that are near the cursor.
pub fn rows(
    session: &mut Session,
    count: usize,
    row: impl Fn(usize) -> Row,
    theme: &Theme,
    area: Rect,
    buffer: &mut Buffer,
) {
    let first = scroll(session.row, count, area.height);
    session.areas.list = (area, first);
    for (line, number) in area.rows().zip(first..count) {
        let row = row(number);
        clipped(&styled(&row, theme), line, buffer);
        if number == session.row && session.focus == Focus::View {
            buffer.set_style(line, theme.selected());
        }
    }
}
