//! The exact values around the cursor, for the table and the read-out.

use ratatui::style::Stylize;
use ratatui::text::Span as TextSpan;
use series::Result;
use store::{Number, Progress, Region, Selection, Span};

use crate::browser::context::Context;
use crate::browser::loader::{Job, Same, Slot};
use crate::text;
use crate::view::{Field, Reader, Reading};

/// The cursor is at least this many columns and rows from the edge of what is read.
const MARGINS: [u64; 2] = [16, 64];

pub enum Cell {
    Number(Number),
    Text(String),
    Unwritten,
}

#[derive(Clone, PartialEq)]
pub struct ReadCells {
    reader: Same<Reader>,
    path: String,
    reading: Reading,
    region: Region,
}

pub struct Cells {
    source: ReadCells,
    cells: Vec<Cell>,
}

impl ReadCells {
    /// The box moves in jumps, so that most steps of the cursor need no read.
    pub fn around_cursor(context: &Context) -> Option<Self> {
        let field = context.field()?;
        let section = context.cursor.section(field);
        let range = |(axis, &index): (usize, &u64)| {
            let Some(side) = section.shown.iter().position(|&shown| shown == axis) else {
                return index..index + 1;
            };
            let margin = MARGINS[side + 2 - section.shown.len()];
            let start = index / margin * margin;
            start.saturating_sub(margin)..field.shape[axis].min(start + 2 * margin)
        };
        Some(Self {
            reader: Same(context.reader()?.clone()),
            path: field.path.clone(),
            reading: field.reading,
            region: section.cursor.iter().enumerate().map(range).collect(),
        })
    }
}

impl Job for ReadCells {
    type Output = Cells;

    fn run(&self, progress: &Progress, _: &dyn Fn(Cells)) -> Result<Cells> {
        let (iteration, field) =
            (&self.reader.iteration, Field::of(&self.reader.iteration, &self.path, self.reading)?);
        let selection: Selection =
            (0..self.region.rank()).map(|axis| Span::range(self.region.range(axis))).collect();
        let cells = if field.dtype.is_numeric() {
            let block = field.read(&self.reader, &selection, progress)?;
            let written = |at: usize| block.written().is_none_or(|written| written[at]);
            block
                .cells()
                .numbers()
                .enumerate()
                .map(
                    |(at, number)| {
                        if written(at) { Cell::Number(number) } else { Cell::Unwritten }
                    },
                )
                .collect()
        } else {
            iteration
                .texts(iteration.find(&self.path)?, &selection)?
                .into_iter()
                .map(Cell::Text)
                .collect()
        };
        Ok(Cells { source: self.clone(), cells })
    }
}

impl Slot<ReadCells> {
    /// The cell of the selection at an index, once it has been read.
    pub fn cell(&self, index: &[u64], context: &Context) -> Option<&Cell> {
        let (Cells { source, cells }, field) = (&**self.shown()?, context.field()?);
        let is_current = source.reader == Same(context.reader()?.clone())
            && source.path == field.path
            && source.reading == field.reading;
        let mut position = 0;
        for (axis, index) in index.iter().enumerate() {
            let count = *source.region.count.get(axis)?;
            let offset = index.checked_sub(source.region.start[axis])?;
            position = position * count + (offset < count).then_some(offset)?;
        }
        cells.get(position as usize).filter(|_| is_current)
    }

    /// The value under the cursor, and where that is.
    pub fn readout(&self, context: &Context) -> Option<TextSpan<'static>> {
        let field = context.field().filter(|field| field.dtype.is_numeric())?;
        let section = context.cursor.section(field);
        let value = match self.cell(&section.cursor, context) {
            Some(&Cell::Number(number)) => {
                format!("{} {}", widgets::number(field.value(number), 7), field.label.unit)
            }
            Some(Cell::Unwritten) => "never written".into(),
            _ => "…".into(),
        };
        let places = (section
            .shown
            .iter()
            .chain(section.between.iter().map(|(axis, _)| axis))
            .filter(|&&axis| !field.is_indexed(axis)))
        .map(|&axis| field.place(axis, section.cursor[axis]).replace(" = ", "="))
        .chain([text::index(&section.cursor).replace(' ', "")]);
        let words = format!("{} at {}", value.trim_end(), text::join(places, "  "));
        Some(text::escape(&words).into_owned().fg(context.theme.accent))
    }
}
