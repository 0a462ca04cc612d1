//! View 2 of a species: a row for each macroparticle that passes the filter.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use series::{Batch, Column, Error, Filter, Result, Scope};
use store::{Number, Progress};
use unicode_width::UnicodeWidthStr;

use super::behavior::{Behavior, Gesture, Hint, Reply, heading};
use super::command_line::CommandLine;
use super::list::List;
use crate::browser::context::Context;
use crate::browser::keys::Command;
use crate::browser::loader::{Activity, Job, Same, Slot};
use crate::browser::paint;
use crate::browser::report::{Row, Tone};
use crate::text;
use crate::view::Reader;

/// The rows that are read beyond the cursor, and the most that are read at all.
const ROWS_AHEAD: usize = 10_000;
const MOST_ROWS: usize = 1 << 18;
/// Enough for `-1.23457e-06`.
const FLOAT_WIDTH: usize = 12;

#[derive(Clone, PartialEq)]
struct ReadRows {
    reader: Same<Reader>,
    species: String,
    /// What comes before the usual columns.
    expression: Option<String>,
    filter: Filter,
    limit: usize,
}

struct Rows {
    /// Each with its width on screen.
    columns: Vec<(Column, usize)>,
    count: usize,
    /// Whether no other particle passes.
    is_all: bool,
    /// The macroparticles of the species.
    stored: u64,
}

/// The cells of one column, and which of them are written.
#[derive(Clone, Default)]
struct Cells(Vec<u8>, Vec<bool>);

impl Job for ReadRows {
    type Output = Rows;

    fn run(&self, progress: &Progress, _: &dyn Fn(Rows)) -> Result<Rows> {
        let scope =
            Scope::new(&self.reader.iteration).filter(&self.filter).species(&self.species)?;
        let names = Vec::from_iter(self.expression.clone().into_iter().chain(scope.columns()));
        let quantities = names.iter().map(|name| scope.bind(name)).collect::<Result<Vec<_>>>()?;
        let gather = |window: &mut Vec<Cells>, batch: &Batch<'_>| {
            window.resize(quantities.len(), Cells::default());
            for (at, Cells(bytes, written)) in window.iter_mut().enumerate() {
                batch.append_cells(at, bytes);
                written.extend(
                    (0..batch.len()).map(|row| batch.written(at).is_none_or(|own| own[row])),
                );
            }
        };
        let (mut all, mut count) = (vec![Cells::default(); names.len()], 0);
        let outcome = scope.scan(
            &quantities,
            progress,
            gather,
            |window| window,
            |window| {
                for (all, more) in all.iter_mut().zip(window) {
                    all.0.extend(more.0);
                    all.1.extend(more.1);
                    count = all.1.len();
                }
                if count > self.limit { Err(Error::Cancelled) } else { Ok(()) }
            },
        );
        if count <= self.limit {
            outcome?;
        }
        let columns =
            names.iter().zip(&quantities).zip(&all).flat_map(|((name, quantity), cells)| {
                let unit =
                    if quantity.code_units() { Some("code units".into()) } else { quantity.unit() };
                Column::of_bytes(name, unit.as_deref(), quantity.dtype(), &cells.0, Some(&cells.1))
            });
        let columns =
            columns.map(|column| (width(&column), column)).map(|(width, column)| (column, width));
        let (is_all, stored) = (count <= self.limit, scope.particle_count());
        Ok(Rows { columns: columns.collect(), count: count.min(self.limit), is_all, stored })
    }
}

fn title(column: &Column) -> String {
    let unit = column.unit.as_ref().map(|unit| format!(" ({unit})"));
    text::escape(&format!("{}{}", column.name, unit.unwrap_or_default())).into()
}

fn cell(column: &Column, row: usize) -> String {
    match column.number(row) {
        Some(number @ (Number::F32(_) | Number::F64(_))) => {
            widgets::number(number.to_f64(), text::DIGITS)
        }
        Some(number) => text::number::exact(number),
        None => "--".into(),
    }
}

fn width(column: &Column) -> usize {
    let integers = (0..column.values.len()).filter_map(|row| column.number(row)?.to_integer());
    let longest = integers.max_by_key(|integer| integer.unsigned_abs());
    let cells = match column.values {
        series::Values::F32(_) | series::Values::F64(_) => FLOAT_WIDTH,
        _ => longest.unwrap_or(0).unsigned_abs().to_string().len() + 1,
    };
    cells.max(title(column).width())
}

#[derive(Default)]
pub struct ParticleTablePane {
    rows: Slot<ReadRows>,
    list: List,
    first_column: usize,
}

impl ParticleTablePane {
    /// Those of the titles, the rows and the count.
    fn areas(context: &Context) -> [Rect; 3] {
        let line = Constraint::Length(1);
        Layout::vertical([line, Constraint::Fill(1), line]).areas(context.body())
    }

    /// The columns that fit whole, or at least one.
    fn visible<'a>(&self, rows: &'a Rows, context: &Context) -> &'a [(Column, usize)] {
        let rest = rows.columns.get(self.first_column..).unwrap_or_default();
        let ends = rest.iter().scan(0, |end, (_, width)| {
            *end += width + 1;
            Some(*end)
        });
        &rest[..ends
            .take_while(|&end| end <= context.area.width.into())
            .count()
            .max(1)
            .min(rest.len())]
    }
}

impl Behavior for ParticleTablePane {
    fn update(&mut self, context: &mut Context) {
        let before = self.rows.job().map_or(0, |job| job.limit);
        let limit =
            self.list.row.saturating_add(ROWS_AHEAD).min(MOST_ROWS).next_power_of_two().max(before);
        let job = || {
            let (reader, species) =
                (Same(context.reader()?.clone()), context.species()?.path.clone());
            let expression = context.item().is_none().then(|| context.expression());
            Some(ReadRows {
                reader,
                species,
                expression,
                filter: context.filter(&context.run)?,
                limit,
            })
        };
        self.rows.want_or_suspend(job());
        if let Some(rows) = self.rows.shown() {
            self.list.fit(rows.count, Self::areas(context)[1]);
            self.first_column = self.first_column.min(rows.columns.len().saturating_sub(1));
        }
    }

    fn hide(&mut self) {
        self.rows.want(None);
    }

    fn activity(&self) -> Activity {
        self.rows.activity()
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        let Some(rows) = self.rows.shown() else {
            return paint::excuse(&self.rows).draw(context, buffer);
        };
        let ([titles, _, beneath], columns) = (Self::areas(context), self.visible(rows, context));
        let line = |text: &dyn Fn(&Column) -> String, tone| {
            let cells = columns.iter().map(|(column, width)| format!("{:>width$}", text(column)));
            Row::new(&text::join(cells, " "), tone)
        };
        let hidden = &rows.columns[(self.first_column + columns.len()).min(rows.columns.len())..];
        let more = (!hidden.is_empty())
            .then(|| format!("   → {}", text::join(hidden.iter().map(|own| &own.0.name), " ")));
        let count = format!(
            "{}{} of {}{}",
            if rows.is_all { "" } else { "the first " },
            text::count(rows.count as u64),
            text::counted(rows.stored, "macroparticle"),
            more.unwrap_or_default(),
        );
        heading(&context.filter_in_words(), None, context, buffer);
        self.list.draw(|row| line(&|column| cell(column, row), Tone::Plain), context, buffer);
        for (row, area) in
            [(line(&title, Tone::Heading), titles), (Row::new(&count, Tone::Muted), beneath)]
        {
            paint::clipped(&paint::styled(&row, &context.theme), area, buffer);
        }
    }

    fn reselect(&mut self) {
        *self = Self::default();
    }

    fn apply(&mut self, command: Command, _: &mut Context) -> Reply {
        if let Command::Move(direction, stride) = command
            && direction.is_sideways()
        {
            self.first_column =
                self.first_column.saturating_add_signed(stride.distance(direction, 4));
        }
        self.list.apply(command)
    }

    fn point(&mut self, gesture: Gesture, place: Position, context: &mut Context) -> Reply {
        self.list.point(gesture, place, context);
        Reply::Done
    }

    fn hints(&self, context: &Context) -> Vec<Hint> {
        vec![
            if context.is_focused() { ("←↓↑→", "scroll") } else { ("Tab", "table") },
            ("f", "filter"),
        ]
    }

    fn command(&self, context: &Context) -> Option<String> {
        let line = CommandLine::new("dump", context).word(&context.species()?.path);
        let expression = self.rows.job()?.expression.as_deref().unwrap_or_default();
        Some(line.expression(expression).filter().here().into())
    }
}
