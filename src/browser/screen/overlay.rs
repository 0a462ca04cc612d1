//! Windows over the panes: help, dialogs, and copied text.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Clear, Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;
use widgets::Theme;

use super::{clipped, frame, help, scroll};
use crate::browser::state::{Dialog, Overlay};
use crate::text;

const DIALOG_WIDTH: u16 = 76;
const CHOICES: usize = 14;

pub fn draw(overlay: &mut Overlay, theme: &Theme, buffer: &mut Buffer) {
    match overlay {
        Overlay::Help(scroll) => help::draw(scroll, theme, buffer),
        Overlay::Copied(text) => copied(text, theme, buffer),
        Overlay::Dialog(dialog) => ask(dialog, theme, buffer),
    }
}

/// Clears and frames a window of at most this size, and gives its inside.
pub fn window(title: &str, width: u16, height: u16, theme: &Theme, buffer: &mut Buffer) -> Rect {
    let area = buffer.area.centered(Constraint::Length(width), Constraint::Length(height));
    let block = frame(theme, true)
        .title(format!(" {title} ").bold())
        .style(Style::new().fg(theme.text).bg(theme.background));
    let inside = block.inner(area).inner(Margin::new(1, 0));
    Clear.render(area, buffer);
    block.render(area, buffer);
    inside
}

/// Across the whole screen and without sides, so that the text can be selected by hand.
fn copied(text: &str, theme: &Theme, buffer: &mut Buffer) {
    let width = usize::from(buffer.area.width.max(1));
    let lines: Vec<_> = text.lines().map(text::escape).collect();
    let height: usize = lines.iter().map(|line| line.width() / width + 1).sum();
    let area = buffer.area.centered_vertically(Constraint::Length(height.min(200) as u16 + 3));
    let block = frame(theme, true)
        .borders(ratatui::widgets::Borders::TOP | ratatui::widgets::Borders::BOTTOM);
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

fn ask(dialog: &mut Dialog, theme: &Theme, buffer: &mut Buffer) {
    let below = dialog.room().min(CHOICES) as u16;
    let inside = window(dialog.title, DIALOG_WIDTH, below + 3, theme, buffer);
    let [prompt, rest] =
        Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inside);
    let [sign, typed] =
        Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(prompt);
    "›".fg(theme.accent).bold().render(sign, buffer);
    let hidden = dialog.input.visual_scroll(typed.width.saturating_sub(1).into());
    Paragraph::new(dialog.input.value()).scroll((0, hidden as u16)).render(typed, buffer);
    let caret = Rect {
        x: typed.x + dialog.input.visual_cursor().saturating_sub(hidden) as u16,
        width: 1,
        ..typed
    };
    buffer.set_style(caret.intersection(typed), Style::new().reversed());

    if let Some(complaint) = &dialog.complaint {
        Paragraph::new(text::escape(complaint).fg(theme.error))
            .wrap(Wrap { trim: true })
            .render(rest, buffer);
    }
    let matches = dialog.matches();
    let first = scroll(dialog.cursor, matches.len(), rest.height);
    for (line, (number, choice)) in rest.rows().zip(matches.iter().enumerate().skip(first)) {
        clipped(
            &Line::from_iter([
                "  ".into(),
                choice.text.as_str().into(),
                format!("  {}", choice.detail).fg(theme.muted),
            ]),
            line,
            buffer,
        );
        if number == dialog.cursor {
            buffer.set_style(line, theme.selected());
        }
    }
    dialog.drawn = (Rect { height: rest.height.min(matches.len() as u16), ..rest }, first);
}
