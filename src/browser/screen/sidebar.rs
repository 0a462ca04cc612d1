//! The tree, and beneath it the attributes of the selection.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{StatefulWidget, Widget};
use series::{Item, Iteration};
use store::{Number, Value};
use unicode_width::UnicodeWidthStr;
use widgets::{Theme, TreeView};

use super::{fitted, frame};
use crate::browser::jobs::attribute_groups;
use crate::browser::state::{Focus, Session};
use crate::text;

/// The numbers of a list that can be seen before its line ends.
const LISTED: usize = 8;

pub fn draw(session: &mut Session, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let lower = if area.height >= 14 { area.height * 9 / 20 } else { 0 };
    let [top, bottom] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(lower)]).areas(area);
    let focused = session.focus == Focus::Tree;
    let block = frame(theme, focused);
    session.areas.tree = block.inner(top);
    block.render(top, buffer);
    TreeView { theme, focused }.render(session.areas.tree, buffer, &mut session.tree);

    let mut block = frame(theme, false).title(" attributes ".fg(theme.muted));
    let inside = block.inner(bottom);
    if let Some((reader, item)) =
        session.slots.page.shown().and_then(|page| page.get(&session.path))
    {
        let lines = attributes(&reader.iteration, item, theme, inside);
        if lines.is_empty() {
            "none".fg(theme.muted).render(inside, buffer);
        }
        if lines.len() > inside.height.into() {
            block = block.title_bottom(Line::from(" 3 shows all ".fg(theme.muted)).right_aligned());
        }
        fitted(lines, inside, buffer);
    }
    block.render(bottom, buffer);
}

/// At most one line more than fits into `area`.
fn attributes(iteration: &Iteration, item: &Item, theme: &Theme, area: Rect) -> Vec<Line<'static>> {
    let groups = attribute_groups(iteration, item);
    let all = || {
        groups
            .iter()
            .flat_map(|(_, attributes)| attributes.iter())
            .take(usize::from(area.height) + 1)
    };
    let column = all()
        .map(|(name, _)| name.width())
        .max()
        .unwrap_or(0)
        .min(usize::from(area.width.saturating_sub(16)));
    let notes = item
        .component
        .iter()
        .flat_map(|component| &component.notes)
        .filter(|note| !note.starts_with("the modes are summed"));
    let line = |(name, value): (&str, &Value)| {
        Line::from_iter([
            format!("{:column$} ", text::escape(name)).fg(theme.muted),
            text::escape(&brief(value)).into_owned().into(),
        ])
    };
    notes
        .map(|note| Line::from(text::escape(note).into_owned().fg(theme.warning)))
        .chain(all().map(line))
        .collect()
}

/// A value in few characters: no brackets or quotes, and floats rounded.
fn brief(value: &Value) -> String {
    let short = |&number: &Number| match number {
        Number::F32(_) | Number::F64(_) => widgets::number(number.to_f64(), text::DIGITS),
        _ => text::number::exact(number),
    };
    match value {
        Value::Numbers { numbers, .. } => text::join(
            numbers
                .iter()
                .take(LISTED)
                .map(short)
                .chain((numbers.len() > LISTED).then(|| "…".into())),
            " ",
        ),
        Value::Text(_) => value.texts().flat_map(str::chars).take(500).collect(),
        Value::Texts(_) if value.texts().len() <= LISTED => text::join(value.texts(), " "),
        _ => text::value(value),
    }
}
