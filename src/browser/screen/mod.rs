//! Drawing the state. It also notes where things went, for the mouse.

mod bars;
mod chunks;
mod facts;
mod help;
mod list;
mod overlay;
mod pane;
mod sidebar;
mod table;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Paragraph, Widget, Wrap};
use widgets::{Plot, Theme};

use super::jobs::{Row, Tone};
use super::loader::Same;
use super::state::{App, Areas, Content, Focus, Session};

/// Below this width the tree gives way to a view that has the focus.
const ROOMY: u16 = 110;
/// Below this width there is room for only one of them.
const NARROW: u16 = 56;

pub fn draw(app: &mut App, buffer: &mut Buffer) {
    let (area, theme) = (buffer.area, &app.theme);
    buffer.set_style(area, Style::new().fg(theme.text).bg(theme.background));
    match (&mut app.session, app.opening.outcome()) {
        (Some(session), _) => {
            draw_session(session, theme, buffer);
            if let Some(pixels) = &mut app.pixels {
                pixels.draw(
                    app.overlay.is_none().then(|| bare_heatmap(session, theme)).flatten(),
                    buffer,
                );
            }
        }
        (None, Some(Err(error))) => message(
            &Row::new(&format!("{error}; press o for another series"), Tone::Error),
            theme,
            area,
            buffer,
        ),
        (None, _) => message(&Row::new("opening…", Tone::Muted), theme, area, buffer),
    }
    if let Some(overlay) = &mut app.overlay {
        overlay::draw(overlay, theme, buffer);
    }
}

fn draw_session(session: &mut Session, theme: &Theme, buffer: &mut Buffer) {
    let area = buffer.area;
    let bar = |least: u16| Constraint::Length((area.height >= least).into());
    let [header, timeline, body, footer] =
        Layout::vertical([bar(2), bar(12), Constraint::Fill(1), bar(8)]).areas(area);
    let side = match session.focus {
        _ if matches!(session.content, Content::Survey) => 0,
        Focus::View if area.width < ROOMY => 0,
        Focus::Tree if area.width < NARROW => area.width,
        _ => (area.width / 4 + 8).min(52),
    };
    let [sidebar, pane] =
        Layout::horizontal([Constraint::Length(side), Constraint::Fill(1)]).areas(body);
    session.areas = Areas::default();
    bars::header(session, theme, header, buffer);
    bars::timeline(session, theme, timeline, buffer);
    sidebar::draw(session, theme, sidebar, buffer);
    pane::draw(session, theme, pane, buffer);
    bars::footer(session, theme, footer, buffer);
}

/// The main plot, if it is a heatmap with nothing drawn over it, and so can be pixels.
fn bare_heatmap(
    session: &Session,
    theme: &Theme,
) -> Option<(Same<crate::view::Scene>, widgets::Shader, Rect)> {
    let scene = session.slots.scene.shown()?;
    let bare =
        matches!(session.content, Content::Field(..) | Content::Waiting) && !session.shows_cursor();
    let Plot::Heatmap(heatmap) = &scene.plot else {
        return None;
    };
    bare.then(|| (Same(scene.clone()), heatmap.shader(session.look(), theme), session.areas.canvas))
}

/// The border of a pane.
fn frame(theme: &Theme, focused: bool) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(if focused { theme.accent } else { theme.border })
        .title_style(theme.text)
}

fn style(tone: Tone, theme: &Theme) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Muted => theme.muted.into(),
        Tone::Heading => Style::from(theme.accent).bold(),
        Tone::Warning => theme.warning.into(),
        Tone::Error => theme.error.into(),
    }
}

fn styled<'a>(row: &'a Row, theme: &Theme) -> Line<'a> {
    Line::from(Span::styled(&row.text, style(row.tone, theme)))
}

/// A sentence in place of data.
fn message(row: &Row, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let [_, place] = Layout::vertical([Constraint::Ratio(1, 3), Constraint::Fill(1)])
        .horizontal_margin(area.width / 16)
        .areas(area);
    Paragraph::new(styled(row, theme)).centered().wrap(Wrap { trim: true }).render(place, buffer);
}

/// The first row to show of a list so that its cursor stays near the middle.
fn scroll(cursor: usize, rows: usize, height: u16) -> usize {
    cursor.saturating_sub(usize::from(height / 2)).min(rows.saturating_sub(height.into()))
}

/// Draws a line, and ends it with a sign if it is cut off: half a number is a wrong number.
fn clipped(line: &Line<'_>, area: Rect, buffer: &mut Buffer) {
    line.render(area, buffer);
    if line.width() > area.width.into() {
        Span::raw("…").render(
            Rect { x: area.right().saturating_sub(1), width: 1, ..area }.intersection(area),
            buffer,
        );
    }
}

/// Lines that wrap if there is room for that, and are cut off if not.
fn fitted(lines: Vec<Line<'_>>, area: Rect, buffer: &mut Buffer) {
    let paragraph = Paragraph::new(lines.clone()).wrap(Wrap { trim: false });
    let mut trial = Buffer::empty(Rect { height: area.height.saturating_add(1), ..area });
    (&paragraph).render(trial.area, &mut trial);
    if trial.content.iter().rev().take(area.width.into()).all(|cell| cell.symbol() == " ") {
        paragraph.render(area, buffer);
    } else {
        lines.iter().zip(area.rows()).for_each(|(line, row)| clipped(line, row, buffer));
    }
}

/// Two texts on one line. The left one has priority.
fn split_line(left: Line<'_>, right: Line<'_>, area: Rect, buffer: &mut Buffer) {
    if left.width() + right.width() < area.width.into() {
        right.right_aligned().render(area, buffer);
    }
    clipped(&left, area, buffer);
}
