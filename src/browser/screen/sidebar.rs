//! The tree, and beneath it the attributes of the selection.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use series::{Item, Iteration};
use store::{Number, Value};
use unicode_width::UnicodeWidthStr;
use widgets::{Theme, TreeView};

use crate::browser::paint::{clipped, fitted, frame};
use crate::browser::panes::attribute_groups;
use crate::browser::session::Session;
use crate::text;

/// The numbers of a list that can be seen before its line ends.
const LISTED: usize = 8;
/// The most lines of one value.
const VALUE_LINES: usize = 3;
/// In a narrower sidebar, bookkeeping is left to view 3.
const ROOMY: usize = 30;
/// The standard's attributes that say something of the data, in the order of their interest. A
/// code's own come before them.
#[rustfmt::skip]
const STANDARD: [&str; 11] = [
    "gridSpacing", "gridGlobalOffset", "geometry", "axisLabels", "geometryParameters", "value",
    "shape", "unitSI", "gridUnitSI", "position", "timeOffset",
];
/// How the names begin of those that come last.
#[rustfmt::skip]
const BOOKKEEPING: [&str; 12] = [
    "unitDimension", "gridUnitDimension", "dataOrder", "macroWeighted", "weightingPower",
    "particleShape", "particlePush", "particleInterpolation", "particleSmoothing",
    "currentDeposition", "fieldSmoothing", "openPMDextension",
];

pub fn draw(session: &Session, buffer: &mut Buffer) {
    let (context, areas) = (&session.context, &session.areas);
    let (theme, focused) = (&context.theme, !context.is_focused());
    frame(theme, focused).render(areas.tree, buffer);
    TreeView { tree: &session.tree, theme, focused }.render(areas.inside_tree(), buffer);

    let mut block = frame(theme, false).title(" attributes ".fg(theme.muted));
    let inside = block.inner(areas.attributes);
    let page = context.run.page.shown();
    if let Some((reader, item)) = page.and_then(|page| page.get(&context.cursor.path)) {
        let lines = attributes(&reader.iteration, item, theme, inside);
        let more = match item.component.as_ref().map_or(0, |component| component.notes.len()) {
            0 => " 3 shows all ".into(),
            notes => format!(" 3 shows {} ", text::counted(notes as u64, "note")),
        };
        block = block.title_bottom(Line::from(more.fg(theme.muted)).right_aligned());
        lines.iter().zip(inside.rows()).for_each(|(line, row)| clipped(line, row, buffer));
    } else if context.cursor.expressions.contains(&context.cursor.path) {
        fitted(vec![text::escape(&context.cursor.path).into()], inside, buffer);
    }
    block.render(areas.attributes, buffer);
}

/// As many as fit into `area`, the most telling first. A long value goes on beneath its name.
fn attributes(iteration: &Iteration, item: &Item, theme: &Theme, area: Rect) -> Vec<Line<'static>> {
    let (groups, width) = (attribute_groups(iteration, item), usize::from(area.width));
    let all = groups.iter().flat_map(|(_, attributes)| attributes.iter());
    let mut shown: Vec<_> =
        all.take(usize::from(area.height) + STANDARD.len() + BOOKKEEPING.len()).collect();
    let is_bookkeeping = |name: &str| BOOKKEEPING.iter().any(|own| name.starts_with(own));
    shown.retain(|(name, _)| width >= ROOMY || !is_bookkeeping(name));
    shown.sort_by_key(|(name, _)| {
        (is_bookkeeping(name), STANDARD.iter().position(|own| own == name))
    });
    let widest = shown.iter().map(|(name, _)| name.width()).max().unwrap_or(0);
    let (column, mut lines) = (widest.min(width.saturating_sub(16)).min(16), Vec::new());
    for (name, value) in shown {
        let name = format!("{:column$} ", text::escape(name)).fg(theme.muted);
        let value = text::escape(&brief(value)).into_owned();
        if name.width() + value.width() <= width {
            lines.push(Line::from_iter([name, value.into()]));
            continue;
        }
        let parts = textwrap::wrap(&value, width.saturating_sub(1));
        // What is left over stays on the last line, where it is visibly cut off.
        let room = usize::from(area.height).saturating_sub(lines.len() + 1).clamp(1, VALUE_LINES);
        let (whole, rest) = parts.split_at(parts.len().min(room).saturating_sub(1));
        let parts = whole.iter().map(ToString::to_string).chain([rest.join(" ")]);
        lines.extend([name.into()].into_iter().chain(parts.map(|part| format!(" {part}").into())));
    }
    lines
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
