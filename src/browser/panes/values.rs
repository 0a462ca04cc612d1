//! View 2 of an array: the stored numbers around the cursor, with every digit.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use store::{Dtype, Shape};
use widgets::Theme;

use super::behavior::{Behavior, Gesture, Hint, Reply, heading};
use super::cells::{Cell, ReadCells};
use super::command_line::CommandLine;
use super::slicing;
use crate::browser::context::{Context, Selected};
use crate::browser::keys::{Command, Direction, Stride};
use crate::browser::layout;
use crate::browser::loader::{Activity, Slot};
use crate::browser::paint::{self, clipped};
use crate::text;
use crate::view::{Field, FieldPlot, Recipe, Subject};

/// No more columns than the cells around the cursor can fill.
const MOST_COLUMNS: u16 = 16;
/// The cells that the cursor leaps.
const LEAP: usize = 20;

#[derive(Default)]
pub struct ValuesPane(Slot<ReadCells>);

impl Behavior for ValuesPane {
    fn update(&mut self, context: &mut Context) {
        self.0.want(ReadCells::around_cursor(context));
    }

    fn hide(&mut self) {
        self.0.want(None);
    }

    fn activity(&self) -> Activity {
        self.0.activity()
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        let Some(field) = context.field().filter(|_| !matches!(self.0.outcome(), Some(Err(_))))
        else {
            return paint::excuse(&self.0).draw(context, buffer);
        };
        let [table, facts] = layout::split_off_lines(context.body(), 2);
        heading(&context.cursor.section(field).place(field), None, context, buffer);
        draw_table(&self.0, field, context, table, buffer);
        let lines = [Some(legend(field, context)), self.0.readout(context)];
        paint::fitted(lines.into_iter().flatten().map(Line::from).collect(), facts, buffer);
    }

    fn apply(&mut self, command: Command, context: &mut Context) -> Reply {
        let (Command::Move(direction, stride), Selected::Field(field)) =
            (command, &context.selected)
        else {
            return slicing::apply(command, context);
        };
        let shown = context.cursor.section(field).shown;
        if let Some(&axis) = if direction.is_sideways() { shown.first() } else { shown.last() } {
            let cells = stride.distance(direction, LEAP) as i64;
            context.cursor.cut_mut(field).shift(field, axis, cells);
        }
        Reply::Done
    }

    fn point(&mut self, gesture: Gesture, _: Position, context: &mut Context) -> Reply {
        let Gesture::Wheel { up } = gesture else { return Reply::Unused };
        self.apply(Command::Move(Direction::vertical(up), Stride::Step), context)
    }

    fn hints(&self, context: &Context) -> Vec<Hint> {
        let focus = ("Tab", if context.is_focused() { "tree" } else { "cursor" });
        [focus].into_iter().chain(slicing::hints(context)).collect()
    }

    fn subject(&self, context: &Context) -> Option<Subject> {
        let field = context.field()?;
        let cut = context.cursor.cut(field).without_cursor(field);
        Some(Subject::Field(FieldPlot::new(field, cut)))
    }

    fn command(&self, context: &Context) -> Option<String> {
        let (pattern, iteration) = (context.run.series().pattern(), &context.reader()?.iteration);
        let field = context.field()?;
        // The table holds samples, where a plot would cut between them.
        let (mut cut, cursor) = (context.cursor.cut(field), context.cursor.section(field).cursor);
        cursor.iter().enumerate().for_each(|(axis, &index)| cut.point(field, axis, index));
        let subject = &Subject::Field(FieldPlot::new(field, cut));
        let arguments = Recipe { pattern, iteration, subject }.arguments().ok()?;
        Some(CommandLine::new("dump", context).quoted(arguments).here().into())
    }
}

fn draw_table(
    cells: &Slot<ReadCells>,
    field: &Field,
    context: &Context,
    area: Rect,
    buffer: &mut Buffer,
) {
    let (section, theme) = (context.cursor.section(field), &context.theme);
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
    let first_column = layout::first_row(cursor(across), extent(across), columns);
    let first_row = layout::first_row(cursor(down), extent(down), area.height.saturating_sub(1));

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
            let (text, style) = spell(cells.cell(&index, context), theme);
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
fn legend(field: &Field, context: &Context) -> Span<'static> {
    let component = context.item().and_then(|item| item.component.as_ref());
    let what = match (component.map(|component| text::unit(&component.scale)), field.reading.theta)
    {
        (None, _) => format!("computed values  {}", field.label.unit),
        (Some(unit), Some(_)) => format!("summed modes  {unit}"),
        (Some(unit), None) => format!("stored values  {unit}"),
    };
    what.fg(context.theme.muted)
}
