//! NumPy's `.npy` format: the header of any array, and tables as structured arrays.

use std::io::{self, Seek, Write};

use anyhow::{Context, Result};
use series::{Column, Table, Values};
use store::Dtype;
use tempfile::SpooledTempFile;

use super::schema::{Field, Kind, Schema};
use crate::output::Output;

/// The cells start at a multiple of this.
const ALIGNMENT: usize = 64;
/// How much of a table for a pipe is kept in memory. The rest goes to a file without a name.
const SPOOL_BYTES: usize = 64 << 20;
const ORDER: char = if cfg!(target_endian = "big") { '>' } else { '<' };

/// The header of an array of numbers.
pub fn array_header(dtype: Dtype, shape: &[u64]) -> Vec<u8> {
    // NumPy's letter for a kind of type is the first of its name.
    let extents: String = shape.iter().map(|extent| format!("{extent},")).collect();
    header(&format!("'{ORDER}{}{}'", &dtype.name()[..1], dtype.size()), &extents)
}

fn header(description: &str, extents: &str) -> Vec<u8> {
    let text = format!("{{'descr': {description}, 'fortran_order': False, 'shape': ({extents})}}");
    // Version 2 differs from 1 only in having four bytes for the length instead of two.
    let (version, before) = if text.len() < 65_000 { (1, 10) } else { (2, 12) };
    let size = (before + text.len() + 1).next_multiple_of(ALIGNMENT);
    let length = ((size - before) as u32).to_le_bytes();
    let mut header =
        [&b"\x93NUMPY"[..], &[version, 0], &length[..before - 8], text.as_bytes()].concat();
    header.resize(size - 1, b' ');
    header.push(b'\n');
    header
}

/// A Python string in ASCII, which NumPy evaluates.
fn literal(text: &str) -> String {
    let escape = |char: char| match char {
        ' '..='~' if !"\\'".contains(char) => char.to_string(),
        _ => format!("\\U{:08x}", u32::from(char)),
    };
    format!("'{}'", String::from_iter(text.chars().map(escape)))
}

/// NumPy's code for a field's type, and the bytes of one value.
fn layout(field: &Field) -> (String, usize) {
    match field.kind {
        Kind::Int => ("i8".into(), 8),
        Kind::UInt => ("u8".into(), 8),
        Kind::F32 => ("f4".into(), 4),
        Kind::F64 => ("f8".into(), 8),
        Kind::Text => (format!("U{}", field.width.max(1)), 4 * field.width.max(1)),
    }
}

fn record_bytes(fields: &[Field]) -> usize {
    fields.iter().map(|field| layout(field).1).sum()
}

/// The rows as packed records. A null is NaN, 0 or empty.
pub(super) fn records(fields: &[Field], rows: &Table) -> Vec<u8> {
    let size = record_bytes(fields);
    let (mut records, mut offset) = (vec![0; size * rows.rows], 0);
    for (field, column) in fields.iter().zip(&rows.columns) {
        let end = offset + layout(field).1;
        let slots = records.chunks_exact_mut(size).map(|record| &mut record[offset..end]);
        match &column.values {
            Values::Int(values) => fill(slots, column, values, 0, i64::to_ne_bytes),
            Values::UInt(values) => fill(slots, column, values, 0, u64::to_ne_bytes),
            Values::F32(values) => fill(slots, column, values, f32::NAN, f32::to_ne_bytes),
            Values::F64(values) => fill(slots, column, values, f64::NAN, f64::to_ne_bytes),
            Values::Text(_) => slots.enumerate().for_each(|(row, slot)| {
                let chars = column.text(row).unwrap_or_default().chars();
                let units = slot.as_chunks_mut().0.iter_mut().zip(chars);
                units.for_each(|(unit, char)| *unit = u32::from(char).to_ne_bytes());
            }),
        }
        offset = end;
    }
    records
}

fn fill<'a, T: Copy, const SIZE: usize>(
    slots: impl Iterator<Item = &'a mut [u8]>,
    column: &Column,
    values: &[T],
    null: T,
    bytes: impl Fn(T) -> [u8; SIZE],
) {
    for (row, slot) in slots.enumerate() {
        slot.copy_from_slice(&bytes(column.index(row).map_or(null, |at| values[at])));
    }
}

/// A structured array. Its header holds the number of rows, which a cut leaves open until the end.
pub struct RecordWriter {
    out: Output,
    /// The rows, if one cannot go back to the start of `out`.
    spool: Option<SpooledTempFile>,
    description: String,
    record_bytes: usize,
    rows: usize,
}

impl RecordWriter {
    pub(super) fn new(out: Output, schema: &Schema) -> Result<Self> {
        let describe = |(field, name): (_, &String)| {
            format!("({},'{ORDER}{}'),", literal(name), layout(field).0)
        };
        let fields: String = schema.fields.iter().zip(&schema.headings).map(describe).collect();
        let mut writer = Self {
            spool: (!out.is_file()).then(|| SpooledTempFile::new(SPOOL_BYTES)),
            out,
            description: format!("[{fields}]"),
            record_bytes: record_bytes(&schema.fields),
            rows: 0,
        };
        if writer.spool.is_none() {
            writer.write_header()?;
        }
        Ok(writer)
    }

    pub(super) fn write(&mut self, records: &[u8]) -> Result<()> {
        self.rows += records.len() / self.record_bytes.max(1);
        match &mut self.spool {
            Some(spool) => spool.write_all(records).context("TMPDIR cannot hold the rows; use -o"),
            None => Ok(self.out.write_all(records)?),
        }
    }

    pub(super) fn finish(mut self) -> Result<()> {
        if self.spool.is_none() {
            self.out.rewind()?;
        }
        self.write_header()?;
        if let Some(spool) = &mut self.spool {
            spool.rewind()?;
            io::copy(spool, &mut self.out)?;
        }
        self.out.finish()
    }

    /// Its length does not depend on the number of rows.
    fn write_header(&mut self) -> io::Result<()> {
        self.out.write_all(&header(&self.description, &format!("{:20},", self.rows)))
    }
}
