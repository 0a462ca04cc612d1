//! Aligned columns.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::escape;

/// Which side of its column a cell keeps to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

enum Row {
    Cells(Vec<String>),
    /// A line that has no part in the columns.
    Free(String),
}

/// Rows of cells, which are escaped as they are added. A column with no text takes no room.
pub struct Table {
    columns: Vec<(&'static str, Align)>,
    widths: Vec<usize>,
    rows: Vec<Row>,
}

impl Table {
    /// A table with these headings; if all are empty, it has no heading line.
    pub fn new(columns: &[(&'static str, Align)]) -> Self {
        Self { columns: columns.to_vec(), widths: vec![0; columns.len()], rows: Vec::new() }
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let cells: Vec<_> =
            cells.into_iter().map(|cell| escape(cell.as_ref()).into_owned()).collect();
        self.widths
            .iter_mut()
            .zip(&cells)
            .for_each(|(width, cell)| *width = cell.width().max(*width));
        self.rows.push(Row::Cells(cells));
    }

    /// Adds a line across the columns.
    pub fn line(&mut self, text: &str) {
        self.rows.push(Row::Free(escape(text).into_owned()));
    }

    /// Its lines, without line ends.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let headed = self
            .columns
            .iter()
            .zip(&self.widths)
            .any(|((heading, _), &width)| !heading.is_empty() && width > 0);
        let headings = headed.then(|| self.align(self.columns.iter().map(|&(heading, _)| heading)));
        headings.into_iter().chain(self.rows.iter().map(|row| match row {
            Row::Cells(cells) => self.align(cells.iter().map(String::as_str)),
            Row::Free(text) => text.clone(),
        }))
    }

    /// Writes it.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.lines().try_for_each(|line| out.write_all((line + "\n").as_bytes()))
    }

    fn align<'a>(&self, cells: impl Iterator<Item = &'a str>) -> String {
        let mut line = String::new();
        for ((cell, &(heading, align)), &width) in
            cells.zip(&self.columns).zip(&self.widths).filter(|&(_, &width)| width > 0)
        {
            let padding = width.max(heading.width()) - cell.width();
            let before = if align == Align::Right { padding } else { 0 };
            line.extend(std::iter::repeat_n(' ', before));
            line.push_str(cell);
            line.extend(std::iter::repeat_n(' ', padding - before + 2));
        }
        line.truncate(line.trim_end().len());
        line
    }
}
