//! Cells as text, CSV or JSON, with a row for each stretch along the last axis.

use std::io::Write;

use anyhow::Result;
use store::{Number, Region, Selection, Shape, Slab, cells};

use super::Format;
use crate::json::{self, Exact};
use crate::text::number::{push_exact, write_in_parallel};
use crate::text::{escape, join};

/// Where each cell goes, worked out from its position alone so that stretches format in parallel.
pub(super) struct Rows<'a> {
    format: Format,
    selection: &'a Selection,
    shape: Shape,
    /// The cells in a row; a list has one on each.
    row: u64,
    cells: u64,
}

impl<'a> Rows<'a> {
    pub(super) fn new(format: Format, selection: &'a Selection) -> Self {
        let shape = selection.shape();
        let row = shape
            .last()
            .copied()
            .filter(|_| shape.len() > 1 || format == Format::Json)
            .unwrap_or(1);
        Self { format, selection, row, cells: cells(&shape), shape }
    }

    pub(super) fn begin(&self, out: &mut impl Write, title: impl FnOnce() -> String) -> Result<()> {
        match self.format {
            Format::Text => writeln!(out, "# {}", escape(&title()))?,
            Format::Json => write!(out, "{{\"shape\":[{}],\"values\":", join(&self.shape, ","))?,
            Format::Csv | Format::Npy => {}
        }
        Ok(())
    }

    pub(super) fn end(&self, out: &mut impl Write) -> Result<()> {
        if self.format == Format::Json {
            if self.cells == 0 {
                write_empty_lists(out, &self.shape)?;
            }
            writeln!(out, "}}")?;
        }
        Ok(())
    }

    pub(super) fn write_numbers(
        &self,
        out: &mut impl Write,
        first: u64,
        block: &Slab,
    ) -> Result<()> {
        Ok(write_in_parallel(out, block.cells().len(), |text, range| {
            let written = block.written().map(|written| &written[range.clone()]);
            let numbers = block.cells().slice(range.clone()).numbers().enumerate();
            let numbers = numbers
                .map(|(at, number)| written.is_none_or(|written| written[at]).then_some(number));
            self.push(text, first + range.start as u64, numbers, |text, number| {
                self.push_number(text, number)
            });
        })?)
    }

    pub(super) fn write_texts<'t>(
        &self,
        out: &mut impl Write,
        first: u64,
        texts: impl Iterator<Item = &'t String>,
    ) -> Result<()> {
        let mut lines = Vec::new();
        self.push(&mut lines, first, texts, |out, text| match self.format {
            Format::Csv => push_field(out, text),
            _ => json::push(out, text),
        });
        Ok(out.write_all(&lines)?)
    }

    fn push_number(&self, out: &mut Vec<u8>, number: Option<Number>) {
        match (self.format, number) {
            (Format::Json, _) => json::push(out, &number.map(Exact)),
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

fn write_empty_lists(out: &mut impl Write, shape: &[u64]) -> Result<()> {
    out.write_all(b"[")?;
    if let Some((&extent, inner)) = shape.split_first() {
        for number in 0..extent {
            out.write_all(if number > 0 { b"," } else { b"" })?;
            write_empty_lists(out, inner)?;
        }
    }
    Ok(out.write_all(b"]")?)
}

/// A quoted CSV field, which a spreadsheet will not take for a formula nor a terminal for a command.
fn push_field(out: &mut Vec<u8>, text: &str) {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let lines = join(text.split('\n').map(escape), "\n");
    let quote = if lines.is_empty() || lines.contains([',', ';', '"', '\n']) { "\"" } else { "" };
    out.extend(format!("{quote}{guard}{}{quote}", lines.replace('"', "\"\"")).as_bytes());
}
