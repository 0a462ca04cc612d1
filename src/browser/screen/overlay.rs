//! Windows over the panes: help, dialogs, and copied text.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Borders, Clear, Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;
use widgets::Theme;

use super::help;
use crate::browser::app::Overlay;
use crate::browser::dialog::Dialog;
use crate::browser::layout::first_row;
use crate::browser::paint::{self, frame};
use crate::text;

pub fn draw(overlay: &Overlay, theme: &Theme, buffer: &mut Buffer) {
    match overlay {
        Overlay::Help(scroll) => help::draw(*scroll, theme, buffer),
        Overlay::Copied(text) => copied(text, theme, buffer),
        Overlay::Dialog(dialog) => ask(dialog, theme, buffer),
    }
}

/// Across the whole screen and without sides, so that the text can be selected by hand.
fn copied(text: &str, theme: &Theme, buffer: &mut Buffer) {
    let width = usize::from(buffer.area.width.max(1));
    let lines: Vec<_> = text.lines().map(text::escape).collect();
    let height: usize = lines.iter().map(|line| line.width() / width + 1).sum();
    let area = buffer.area.centered_vertically(Constraint::Length(height.min(200) as u16 + 3));
    let block = frame(theme, true).borders(Borders::TOP | Borders::BOTTOM);
    let block =
        block.title(" Sent to the clipboard; if it is not there, select it with Shift ".bold());
    Clear.render(area, buffer);
    let lines: Vec<_> = lines.into_iter().map(Line::from).collect();
    Paragraph::new(lines)
        .wrap(Wrap { trim: false })
        .style(Style::new().fg(theme.text).bg(theme.background))
        .block(block)
        .render(area, buffer);
}

fn ask(dialog: &Dialog, theme: &Theme, buffer: &mut Buffer) {
    let areas = dialog.areas(buffer.area);
    paint::window(dialog.title, areas.window, theme, buffer);
    input(dialog, theme, areas.input, buffer);
    if let Some(mistake) = dialog.mistake() {
        let message = Paragraph::new(text::escape(&mistake.message).fg(theme.error));
        message.wrap(Wrap { trim: true }).render(areas.mistake, buffer);
    }
    if dialog.suggestions.shown().is_none() {
        paint::styled(&paint::excuse(&dialog.suggestions), theme).render(areas.choices, buffer);
    }
    let choices = dialog.choices().iter().enumerate();
    let first = first_row(dialog.cursor, choices.len(), areas.choices.height);
    for (line, (number, choice)) in areas.choices.rows().zip(choices.skip(first)) {
        let detail = format!("  {}", choice.detail).fg(theme.muted);
        paint::clipped(
            &Line::from_iter(["  ".into(), choice.text.as_str().into(), detail]),
            line,
            buffer,
        );
        if number == dialog.cursor {
            buffer.set_style(line, theme.selected());
        }
    }
}

/// The typed text, with its caret and with the mistake underlined.
fn input(dialog: &Dialog, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let [sign, area] = Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(area);
    "›".fg(theme.accent).bold().render(sign, buffer);
    let (text, hidden) =
        (dialog.input.value(), dialog.input.visual_scroll(area.width.saturating_sub(1).into()));
    Paragraph::new(text).scroll((0, hidden as u16)).render(area, buffer);
    let mut mark = |[start, end]: [usize; 2], style: Style| {
        let [start, end] =
            [start, end].map(|column| column.saturating_sub(hidden).min(area.width.into()) as u16);
        buffer
            .set_style(Rect { x: area.x + start, width: end.saturating_sub(start), ..area }, style);
    };
    if let Some(mistake) = dialog.suggestions.output().and_then(|own| own.mistake.as_ref()) {
        let column = |byte| text.get(..byte).unwrap_or(text).width();
        mark(
            [mistake.span.start, mistake.span.end].map(column),
            Style::from(theme.error).bold().underlined(),
        );
    }
    mark([dialog.input.visual_cursor(), dialog.input.visual_cursor() + 1], Style::new().reversed());
}
