//! Dumped values in their lines, each of which starts with an index.

use std::io::{self, Write};

use bp::Type;
use store::{Region, parallel};

use super::Bpls;
use super::style::{Style, index_width, push_index};

/// The values that one thread formats at a time.
const STRETCH: usize = 8192;

/// Takes the values of a region in C order.
pub(super) struct Table<'a> {
    style: &'a Style<'a>,
    element: Type,
    region: Region,
    /// Of the indices along each axis; none if lines have no index.
    widths: Vec<usize>,
    columns: u64,
    written: u64,
    /// With `-S`: the start of the row along the last axis that is not complete yet.
    row: Option<Vec<u8>>,
}

impl<'a> Table<'a> {
    pub(super) fn new(flags: &Bpls, style: &'a Style<'a>, element: Type, region: Region) -> Self {
        let indexed = if flags.noindex { 0 } else { region.rank() };
        let widths = (0..indexed).map(|axis| index_width(region.range(axis).end)).collect();
        let row =
            (flags.string && matches!(element, Type::I8 | Type::U8 | Type::Char)).then(Vec::new);
        Self { style, element, region, widths, columns: flags.columns(), written: 0, row }
    }

    /// Writes cells as the engine gives them, in which a long double has become a double.
    pub(super) fn write(&mut self, out: &mut impl Write, cells: &[u8]) -> io::Result<()> {
        if self.row.is_some() {
            return self.write_rows(out, cells);
        }
        let element = if self.element == Type::LongDouble { Type::F64 } else { self.element };
        let size = element.size();
        let stretches: Vec<_> = cells.chunks(STRETCH * size).collect();
        let format = |number: usize| {
            let mut text = Vec::with_capacity(stretches[number].len() / size * 12);
            let first = self.written + (number * STRETCH) as u64;
            self.push_all(&mut text, first, element, stretches[number].chunks_exact(size));
            text
        };
        parallel::ordered_on_cores(stretches.len(), format, |text| out.write_all(&text))?;
        self.written += (cells.len() / size) as u64;
        Ok(())
    }

    /// Writes a number or a string from the metadata.
    pub(super) fn write_one(&mut self, out: &mut impl Write, value: &[u8]) -> io::Result<()> {
        if self.row.is_some() {
            return self.write_rows(out, value);
        }
        let mut text = Vec::new();
        self.push_all(&mut text, self.written, self.element, std::iter::once(value));
        self.written += 1;
        out.write_all(&text)
    }

    pub(super) fn finish(self, out: &mut impl Write) -> io::Result<()> {
        if self.row.is_none() && !self.written.is_multiple_of(self.columns) {
            out.write_all(b"\n")?;
        }
        Ok(())
    }

    fn push_all<'v>(
        &self,
        text: &mut Vec<u8>,
        first: u64,
        element: Type,
        values: impl Iterator<Item = &'v [u8]>,
    ) {
        let mut column = first % self.columns;
        for (position, value) in (first..).zip(values) {
            if column == 0 {
                self.push_indices(text, position);
            }
            self.style.push_value(text, element, value);
            column = if column + 1 == self.columns { 0 } else { column + 1 };
            text.push(if column == 0 { b'\n' } else { b' ' });
        }
    }

    fn push_indices(&self, text: &mut Vec<u8>, position: u64) {
        if self.widths.is_empty() {
            return;
        }
        for (axis, (index, &width)) in
            self.region.index_at(position).into_iter().zip(&self.widths).enumerate()
        {
            text.extend_from_slice(if axis == 0 { b"    (" } else { b"," });
            push_index(text, index, width);
        }
        text.extend_from_slice(b")    ");
    }

    fn write_rows(&mut self, out: &mut impl Write, cells: &[u8]) -> io::Result<()> {
        let (mut pending, mut text) = (self.row.take().unwrap_or_default(), Vec::new());
        pending.extend_from_slice(cells);
        let rows = pending
            .chunks_exact(self.region.count.last().map_or(1, |&count| count.max(1) as usize));
        self.row = Some(rows.remainder().to_vec());
        for row in rows {
            self.push_indices(&mut text, self.written);
            self.style.push_row(&mut text, row);
            text.push(b'\n');
            self.written += row.len() as u64;
        }
        out.write_all(&text)
    }
}
