//! Cells as text, CSV or JSON, with a row for each stretch along the last axis.

use anyhow::Result;
use store::{Number, Region, Selection, Shape, Slab, cells};

use crate::json;
use crate::table::{Format, push_csv_text};
use crate::text::number::push_exact;

/// Where each cell goes, worked out from its position alone so that stretches format in parallel.
pub(super) struct Grid<'a> {
    format: Format,
    selection: &'a Selection,
    shape: Shape,
    /// The cells in a row; a list has one on each.
    row: u64,
    cells: u64,
}

impl<'a> Grid<'a> {
    pub(super) fn new(format: Format, selection: &'a Selection) -> Self {
        let shape = selection.shape();
        let row = shape
            .last()
            .copied()
            .filter(|_| shape.len() > 1 || format == Format::Json)
            .unwrap_or(1);
        Self { format, selection, row, cells: cells(&shape), shape }
    }

    /// Writes what follows the last cell.
    pub(super) fn end(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if self.format != Format::Json {
            return Ok(());
        }
        if self.cells == 0 {
            write_empty_lists(&mut write, &self.shape)?;
        }
        write(b"}\n")
    }

    /// The numbers from the cell at `first` on.
    pub(super) fn numbers(&self, first: u64, slab: &Slab) -> Vec<u8> {
        let (mut text, written) = (Vec::with_capacity(slab.cells().len() * 20), slab.written());
        let numbers = slab.cells().numbers().enumerate();
        let numbers =
            numbers.map(|(at, number)| written.is_none_or(|own| own[at]).then_some(number));
        self.push(&mut text, first, numbers, |text, number| self.push_number(text, number));
        text
    }

    /// The strings from the cell at `first` on.
    pub(super) fn texts<'t>(&self, first: u64, texts: impl Iterator<Item = &'t String>) -> Vec<u8> {
        let mut lines = Vec::new();
        self.push(&mut lines, first, texts, |out, text| match self.format {
            Format::Csv => push_csv_text(out, text),
            _ => json::push(out, text),
        });
        lines
    }

    fn push_number(&self, out: &mut Vec<u8>, number: Option<Number>) {
        match (self.format, number) {
            (Format::Json, Some(number)) => json::push_number(out, number),
            (Format::Json, None) => out.extend(b"null"),
            (_, Some(number)) => push_exact(out, number),
            (Format::Text, None) => out.extend(b"--"),
            // Readers skip an empty line, which would shift all rows after it.
            (_, None) if self.row == 1 => out.extend(b"\"\""),
            (_, None) => {}
        }
    }

    /// Appends cells from the one at `first` on, with what stands between them.
    fn push<T>(
        &self,
        out: &mut Vec<u8>,
        first: u64,
        cells: impl Iterator<Item = T>,
        push_cell: impl Fn(&mut Vec<u8>, T),
    ) {
        let mut column = first % self.row;
        for (position, cell) in (first..).zip(cells) {
            if column == 0 {
                self.start_row(out, position);
            } else {
                out.push(if self.format == Format::Text { b' ' } else { b',' });
            }
            push_cell(out, cell);
            column += 1;
            if column == self.row {
                column = 0;
                match self.format {
                    Format::Json => {
                        out.extend(std::iter::repeat_n(b']', self.lists_bordering(position + 1)))
                    }
                    _ => out.push(b'\n'),
                }
            }
        }
    }

    fn start_row(&self, out: &mut Vec<u8>, position: u64) {
        match (self.format, self.shape.len()) {
            (Format::Json, _) => {
                out.extend((position > 0).then_some(b','));
                out.extend(std::iter::repeat_n(b'[', self.lists_bordering(position)));
            }
            (Format::Text, rank @ 3..)
                if position.is_multiple_of(cells(&self.shape[rank - 2..])) =>
            {
                let mut index = self
                    .selection
                    .stored_index(&Region::whole(&self.selection.counts()).index_at(position))
                    .into_iter()
                    .map(|index| index.to_string())
                    .collect::<Vec<_>>();
                let kept =
                    self.selection.spans.iter().zip(&mut index).filter(|(span, _)| !span.dropped);
                kept.rev().take(2).for_each(|(_, index)| *index = ":".into());
                out.extend(format!("# [{}]\n", index.join(", ")).as_bytes());
            }
            _ => {}
        }
    }

    /// How many nested lists end before the cell at `position`, or start with it.
    fn lists_bordering(&self, position: u64) -> usize {
        (0..self.shape.len())
            .rev()
            .take_while(|&axis| position.is_multiple_of(cells(&self.shape[axis..])))
            .count()
    }
}

fn write_empty_lists(write: &mut impl FnMut(&[u8]) -> Result<()>, shape: &[u64]) -> Result<()> {
    write(b"[")?;
    if let Some((&extent, inner)) = shape.split_first() {
        for number in 0..extent {
            write(if number > 0 { b"," } else { b"" })?;
            write_empty_lists(write, inner)?;
        }
    }
    write(b"]")
}
