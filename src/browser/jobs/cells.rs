//! The exact values around the cursor, for the table and the read-out.

use series::Result;
use store::{Number, Progress, Region, Selection, Span};

use crate::browser::loader::{Job, Same};
use crate::view::{Field, Reader, Reading, Section};

/// The cursor is at least this many columns and rows from the edge of what is read.
const MARGINS: [u64; 2] = [16, 64];

#[derive(Clone, PartialEq)]
pub struct ReadCells {
    reader: Same<Reader>,
    path: String,
    reading: Reading,
    region: Region,
}

impl ReadCells {
    /// The box moves in jumps, so that most steps of the cursor need no read.
    pub fn around(reader: Same<Reader>, field: &Field, section: &Section) -> Self {
        let range = |(axis, &index): (usize, &u64)| match section
            .shown
            .iter()
            .position(|&shown| shown == axis)
        {
            Some(side) => {
                let margin = MARGINS[side + 2 - section.shown.len()];
                let start = index / margin * margin;
                start.saturating_sub(margin)..field.shape[axis].min(start + 2 * margin)
            }
            None => index..index + 1,
        };
        Self {
            reader,
            path: field.path.clone(),
            reading: field.reading,
            region: section.cursor.iter().enumerate().map(range).collect(),
        }
    }
}

pub enum Cell {
    Number(Number),
    Text(String),
    Unwritten,
}

pub struct Cells {
    source: ReadCells,
    cells: Vec<Cell>,
}

impl Cells {
    /// The cell at an index, if these are cells of that field and it is among them.
    pub fn get(&self, reader: &Reader, field: &Field, index: &[u64]) -> Option<&Cell> {
        let ReadCells { reader: own, path, reading, region } = &self.source;
        let mut position = 0;
        for (axis, index) in index.iter().enumerate() {
            let count = *region.count.get(axis)?;
            position = position * count
                + index.checked_sub(region.start[axis]).filter(|&offset| offset < count)?;
        }
        self.cells.get(position as usize).filter(|_| {
            std::ptr::eq(&**own, reader) && *path == field.path && *reading == field.reading
        })
    }
}

impl Job for ReadCells {
    type Output = Cells;

    fn run(&self, progress: &Progress, _: &dyn Fn(Cells)) -> Result<Cells> {
        let (iteration, field) =
            (&self.reader.iteration, Field::open(&self.reader, &self.path, self.reading)?);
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
