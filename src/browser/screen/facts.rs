//! The lines beneath a plot: its extremes, how much of the data it has, and the value at the cursor.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use widgets::Theme;

use super::fitted;
use crate::browser::jobs::Cell;
use crate::browser::state::{Content, Session};
use crate::text;
use crate::view::{Field, Scene, Section};

/// The facts of the current scene. Those of an outdated one are never shown.
pub fn status<'a>(session: &'a Session, theme: &Theme) -> Vec<Span<'a>> {
    let slots = &session.slots;
    let (scene, busy) = match session.content {
        Content::Trend(_) => (slots.trend.output().map(|trend| &trend.scene), slots.trend.busy()),
        _ => (slots.scene.output().map(|scene| &**scene), slots.scene.busy()),
    };
    scene.map(|scene| of_scene(scene, busy, theme)).unwrap_or_default()
}

pub fn of_scene<'a>(scene: &'a Scene, busy: bool, theme: &Theme) -> Vec<Span<'a>> {
    let rest = if busy { "…" } else { "; ! reads the rest" };
    let partial = (scene.share < 1.0).then(|| {
        format!("from {} of the data{rest}", text::percent(scene.share)).fg(theme.warning)
    });
    let fact = |fact: &'a String| {
        Span::styled(
            text::escape(fact),
            if fact.starts_with('×') {
                Style::from(theme.not_finite).bold()
            } else {
                Style::new()
            },
        )
    };
    partial.into_iter().chain(scene.facts.iter().map(fact)).collect()
}

/// Puts as many parts on each line as fit, and all that remain on the last.
pub fn flowed(parts: Vec<Span<'_>>, area: Rect, buffer: &mut Buffer) {
    let mut lines: Vec<Line<'_>> = Vec::new();
    for part in parts.into_iter().filter(|part| !part.content.is_empty()) {
        let is_full = lines.len() >= area.height.into();
        match lines
            .last_mut()
            .filter(|line| is_full || line.width() + 3 + part.width() <= area.width.into())
        {
            Some(line) => line.extend(["   ".into(), part]),
            None => lines.push(part.into()),
        }
    }
    fitted(lines, area, buffer);
}

/// What is under the cursor.
pub fn readout(session: &Session, theme: &Theme) -> Span<'static> {
    let text = match &session.content {
        Content::Field(field, section) if session.shows_cursor() => {
            cell_readout(session, field, section)
        }
        Content::Values(field, section) if field.dtype.is_numeric() => {
            cell_readout(session, field, section)
        }
        Content::Trend(_) => session
            .slots
            .trend
            .output()
            .zip(session.number())
            .and_then(|(trend, number)| trend.at(number))
            .unwrap_or_default(),
        _ => String::new(),
    };
    text::escape(&text).into_owned().fg(theme.accent)
}

fn cell_readout(session: &Session, field: &Field, section: &Section) -> String {
    let value = match session.cell(field, &section.cursor) {
        Some(&Cell::Number(number)) => {
            format!("{} {}", widgets::number(field.value(number), 7), field.label.unit)
        }
        Some(Cell::Unwritten) => "never written".into(),
        _ => "…".into(),
    };
    let places = section
        .shown
        .iter()
        .filter(|&&axis| !field.is_indexed(axis))
        .map(|&axis| field.place(axis, section.cursor[axis]).replace(" = ", "="));
    format!(
        "{} at {}",
        value.trim_end(),
        text::join(places.chain([text::index(&section.cursor).replace(' ', "")]), "  ")
    )
}
