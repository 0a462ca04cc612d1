//! The stored numbers around the cursor, with every digit.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use store::{Dtype, Shape};
use widgets::Theme;

use super::{clipped, message, pane, scroll};
use crate::browser::jobs::Cell;
use crate::browser::state::Session;
use crate::text;
use crate::view::{Field, Section};

/// No more columns than the cells around the cursor can fill.
const MOST_COLUMNS: u16 = 16;

pub fn draw(
    session: &Session,
    field: &Field,
    section: &Section,
    theme: &Theme,
    area: Rect,
    buffer: &mut Buffer,
) {
    if matches!(session.slots.cells.outcome(), Some(Err(_))) {
        return message(&pane::state(&session.slots.cells), theme, area, buffer);
    }
    let (down, across) = (
        section.shown.last().copied(),
        section.shown.first().copied().filter(|_| section.shown.len() == 2),
    );
    let extent = |axis: Option<usize>| axis.map_or(1, |axis| field.shape[axis]) as usize;
    let cursor = |axis: Option<usize>| axis.map_or(0, |axis| section.cursor[axis]) as usize;
    let label = |axis: Option<usize>| axis.map_or("", |axis| &field.axes[axis].label);
    let corner = text::escape(&text::join(
        [label(down), label(across)].into_iter().filter(|label| !label.is_empty()),
        "╲",
    ))
    .into_owned();
    let gutter =
        (extent(down).to_string().len().max(corner.chars().count()) as u16).min(area.width);
    let width = if across.is_some() { cell_width(field.dtype) } else { area.width - gutter }.max(1);
    let columns = ((area.width - gutter) / width).clamp(1, MOST_COLUMNS);
    let first_column = scroll(cursor(across), extent(across), columns);
    let first_row = scroll(cursor(down), extent(down), area.height.saturating_sub(1));

    let mut lines = area.rows();
    let place = |line: Rect, nth: u16| {
        Rect { x: line.x + gutter + nth * width, width, ..line }.intersection(line)
    };
    let aligned = |line: Line<'static>| {
        if across.is_some() { line.right_aligned() } else { line }
    };
    let shown = (0..columns).zip(first_column..extent(across));
    if let Some(line) = lines.next() {
        corner.fg(theme.muted).render(line, buffer);
        shown.clone().filter(|_| across.is_some()).for_each(|(nth, column)| {
            aligned(column.to_string().fg(theme.muted).into()).render(place(line, nth), buffer)
        });
    }
    for (line, row) in lines.zip(first_row..extent(down)) {
        if down.is_some() {
            format!("{row:>0$}", usize::from(gutter)).fg(theme.muted).render(line, buffer);
        }
        for (nth, column) in shown.clone() {
            let mut index: Shape = section.cursor.clone();
            [(down, row), (across, column)]
                .into_iter()
                .for_each(|(axis, at)| axis.into_iter().for_each(|axis| index[axis] = at as u64));
            let (text, style) = spell(session.cell(field, &index), theme);
            let style = if index == section.cursor { theme.selected() } else { style };
            clipped(
                &aligned(Line::from_iter([" ".into(), Span::styled(text, style)])),
                place(line, nth),
                buffer,
            );
        }
    }
}

/// Room for the longest number of a type, and a space.
fn cell_width(dtype: Dtype) -> u16 {
    match dtype.decoded().size() {
        _ if dtype.is_complex() => 4 * dtype.decoded().size() as u16,
        1 => 6,
        2 | 4 if !dtype.is_float() => 12,
        2 | 4 => 17,
        _ => 25,
    }
}

fn spell(cell: Option<&Cell>, theme: &Theme) -> (String, Style) {
    match cell {
        Some(&Cell::Number(number)) if number.to_f64().is_finite() => {
            (text::number::exact(number), Style::new())
        }
        Some(&Cell::Number(number)) => (text::number::exact(number), theme.not_finite.into()),
        Some(Cell::Text(text)) => (text::escape(text).into(), Style::new()),
        Some(Cell::Unwritten) => ("--".into(), theme.muted.into()),
        None => ("…".into(), theme.muted.into()),
    }
}

/// What the numbers are in.
pub fn legend(session: &Session, field: &Field, theme: &Theme) -> Line<'static> {
    let scale = session
        .item()
        .and_then(|(_, item)| item.component.as_ref())
        .map(|component| text::unit(&component.scale));
    let what = match (scale, field.reading.theta) {
        (None, _) => format!("magnitudes  {}", field.label.unit),
        (Some(unit), Some(_)) => format!("summed modes  {unit}"),
        (Some(unit), None) => format!("stored values  {unit}"),
    };
    what.fg(theme.muted).into()
}
