//! Tables with a line for each row: aligned text, CSV, and JSON. Numbers keep all their digits.

use series::{Column, Table};
use unicode_width::UnicodeWidthStr;

use super::format::Format;
use super::schema::{Field, Schema};
use crate::json;
use crate::text::number::push_exact;
use crate::text::{escape, join};

pub(super) fn header(format: Format, schema: &Schema) -> Vec<u8> {
    let mut line = Vec::new();
    for (at, (field, heading)) in schema.fields.iter().zip(&schema.headings).enumerate() {
        match format {
            Format::Text => {
                let title = title(field, heading);
                line.extend(if at == 0 { "# " } else { "  " }.bytes());
                line.resize(line.len() + field.width.saturating_sub(title.width()), b' ');
                line.extend(title.bytes());
            }
            Format::Csv => {
                line.extend((at > 0).then_some(b','));
                push_csv_text(&mut line, heading);
            }
            _ => return line,
        }
    }
    line.push(b'\n');
    line
}

fn title(field: &Field, heading: &str) -> String {
    let unit = field.unit.as_ref().map(|unit| format!(" [{unit}]"));
    escape(&format!("{heading}{}", unit.unwrap_or_default())).into_owned()
}

/// How the cells of one column are written.
struct Cells<'a> {
    format: Format,
    /// What stands before each.
    prefix: Vec<u8>,
    /// The width to which each is padded.
    width: usize,
    /// `None` if it has one value, which is then part of the prefix.
    column: Option<&'a Column>,
}

pub(super) fn encode(format: Format, schema: &Schema, rows: &Table) -> Vec<u8> {
    let columns = schema.fields.iter().zip(&schema.headings).zip(&rows.columns).enumerate();
    let columns: Vec<_> = columns
        .map(|(at, ((field, heading), column))| Cells::new(format, at, field, heading, column))
        .collect();
    let line: usize = columns.iter().map(|cells| cells.prefix.len() + cells.width.max(22)).sum();
    let mut out = Vec::with_capacity(rows.rows * (line + 2));
    for row in 0..rows.rows {
        let start = out.len();
        columns.iter().for_each(|cells| cells.push(&mut out, row));
        out.extend(match format {
            Format::Json => &b"}\n"[..],
            // Readers skip an empty line, which would shift all rows after it.
            _ if out.len() == start => b"\"\"\n",
            _ => b"\n",
        });
    }
    out
}

impl<'a> Cells<'a> {
    fn new(format: Format, at: usize, field: &Field, heading: &str, column: &'a Column) -> Self {
        let mut cells = Self { format, prefix: Vec::new(), width: 0, column: Some(column) };
        match format {
            Format::Json => {
                cells.prefix.push(if at == 0 { b'{' } else { b',' });
                json::push(&mut cells.prefix, &heading);
                cells.prefix.push(b':');
            }
            Format::Csv => cells.prefix.extend((at > 0).then_some(b',')),
            _ => {
                cells.prefix.extend(b"  ");
                cells.width = field.width.max(title(field, heading).width());
            }
        }
        if !column.is_constant() {
            return cells;
        }
        let mut prefix = Vec::new();
        cells.push(&mut prefix, 0);
        Self { prefix, column: None, ..cells }
    }

    #[inline]
    fn push(&self, out: &mut Vec<u8>, row: usize) {
        match self.prefix[..] {
            // Without a call to copy one byte, and with `push_exact` inline, CSV takes a fifth less time.
            [separator] => out.push(separator),
            _ => out.extend_from_slice(&self.prefix),
        }
        let Some(column) = self.column else { return };
        let start = out.len();
        match (self.format, column.number(row)) {
            (Format::Json, Some(number)) => json::push_number(out, number),
            (_, Some(number)) => push_exact(out, number),
            (Format::Json, None) => json::push(out, &column.text(row)),
            (Format::Csv, None) => column.text(row).into_iter().for_each(|x| push_csv_text(out, x)),
            (_, None) => out.extend(escape(column.text(row).unwrap_or("--")).bytes()),
        }
        if let Some(padding @ 1..) = self.width.checked_sub(out.len() - start) {
            out.splice(start..start, std::iter::repeat_n(b' ', padding));
        }
    }
}

/// Appends a CSV field that a spreadsheet will not take for a formula, nor a terminal for a command.
pub fn push_csv_text(out: &mut Vec<u8>, text: &str) {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    let lines = join(text.split('\n').map(escape), "\n");
    let quote = if lines.is_empty() || lines.contains([',', ';', '"', '\n']) { "\"" } else { "" };
    out.extend(format!("{quote}{guard}{}{quote}", lines.replace('"', "\"\"")).as_bytes());
}
