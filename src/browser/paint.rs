//! Drawing text, for the panes and the screen around them.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Paragraph, Widget, Wrap};
use widgets::Theme;

use super::loader::{Activity, Job, Slot};
use super::report::{Row, Tone};
use crate::text;

/// The border of a pane.
pub fn frame(theme: &Theme, focused: bool) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(if focused { theme.accent } else { theme.border })
        .title_style(theme.text)
}

/// Clears and frames a window, and gives its inside.
pub fn window(title: &str, area: Rect, theme: &Theme, buffer: &mut Buffer) -> Rect {
    let style = Style::new().fg(theme.text).bg(theme.background);
    Clear.render(area, buffer);
    frame(theme, true).title(format!(" {title} ").bold()).style(style).render(area, buffer);
    area.inner(Margin::new(2, 1))
}

pub fn styled<'a>(row: &'a Row, theme: &Theme) -> Line<'a> {
    let style = match row.tone {
        Tone::Plain => Style::new(),
        Tone::Muted => theme.muted.into(),
        Tone::Heading => Style::from(theme.accent).bold(),
        Tone::Warning => theme.warning.into(),
        Tone::Error => theme.error.into(),
    };
    Span::styled(&row.text, style).into()
}

/// A sentence in place of data.
pub fn message(row: &Row, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let [_, place] = Layout::vertical([Constraint::Ratio(1, 3), Constraint::Fill(1)])
        .horizontal_margin(area.width / 16)
        .areas(area);
    Paragraph::new(styled(row, theme)).centered().wrap(Wrap { trim: true }).render(place, buffer);
}

/// Why a slot has nothing to show.
pub fn excuse<J: Job>(slot: &Slot<J>) -> Row {
    match (slot.outcome(), slot.progress().filter(|&share| share > 0.0)) {
        _ if slot.activity() == Activity::FileReplaced => {
            Row::new("the file was rewritten; reading…", Tone::Warning)
        }
        (Some(Err(error)), _) => Row::error(error),
        (_, Some(share)) => Row::new(&format!("reading… {}", text::percent(share)), Tone::Muted),
        (_, None) => Row::new("reading…", Tone::Muted),
    }
}

/// Draws a line, and ends it with a sign if it is cut off: half a number is a wrong number.
pub fn clipped(line: &Line<'_>, area: Rect, buffer: &mut Buffer) {
    line.render(area, buffer);
    if line.width() > area.width.into() {
        let last = Rect { x: area.right().saturating_sub(1), width: 1, ..area };
        Span::raw("…").render(last.intersection(area), buffer);
    }
}

/// Lines that wrap if there is room for that, and are cut off if not.
pub fn fitted(lines: Vec<Line<'_>>, area: Rect, buffer: &mut Buffer) {
    let paragraph = Paragraph::new(lines.clone()).wrap(Wrap { trim: false });
    let mut trial = Buffer::empty(Rect { height: area.height.saturating_add(1), ..area });
    (&paragraph).render(trial.area, &mut trial);
    if trial.content.iter().rev().take(area.width.into()).all(|cell| cell.symbol() == " ") {
        paragraph.render(area, buffer);
    } else {
        lines.iter().zip(area.rows()).for_each(|(line, row)| clipped(line, row, buffer));
    }
}

/// Puts as many parts on each line as fit, and all that remain on the last.
pub fn flowed<'a>(parts: impl IntoIterator<Item = Span<'a>>, area: Rect, buffer: &mut Buffer) {
    let mut lines: Vec<Line<'_>> = Vec::new();
    for part in parts.into_iter().filter(|part| !part.content.is_empty()) {
        let is_full = lines.len() >= area.height.into();
        let fits = |line: &Line<'_>| line.width() + 3 + part.width() <= area.width.into();
        match lines.last_mut().filter(|line| is_full || fits(line)) {
            Some(line) => line.extend(["   ".into(), part]),
            None => lines.push(part.into()),
        }
    }
    fitted(lines, area, buffer);
}

/// Two texts on one line. The left one has priority.
pub fn split_line(left: Line<'_>, right: Line<'_>, area: Rect, buffer: &mut Buffer) {
    if left.width() + right.width() < area.width.into() {
        right.right_aligned().render(area, buffer);
    }
    clipped(&left, area, buffer);
}
