//! The rows as CSV, JSON, npy or Parquet.

use anyhow::{Result, bail};
use series::{Column, Table};

use super::row::{Destination, Measured, When};
use crate::output::Output;
use crate::status;
use crate::table::{Encoder, Field, Format, Kind, Schema, Writer};

/// Rows that are held back, so that the header has the columns and units of every series.
const HELD_ROWS: usize = 1 << 18;

pub struct Stream {
    format: Format,
    longest_name: usize,
    held: Vec<Table>,
    held_rows: usize,
    /// Until the header is written.
    out: Option<Output>,
    writer: Option<(Encoder, Writer)>,
}

impl Stream {
    pub fn new(format: Format, out: Output, longest_name: usize) -> Self {
        Self { format, longest_name, held: Vec::new(), held_rows: 0, out: Some(out), writer: None }
    }

    /// The columns of the rows that are held, in types that fit all of their values.
    fn schema(&self) -> Schema {
        let mut fields: Vec<Field> = Vec::new();
        for rows in &self.held {
            for (at, column) in rows.columns.iter().enumerate() {
                let twins = rows.columns[..at].iter().filter(|own| own.name == column.name).count();
                let mut new = Field::of(column);
                // An integer in npy has no way to be null.
                let lossy = self.format == Format::Npy && column.present.is_some();
                if lossy && new.kind != Kind::Text && at >= When::NAMES.len() {
                    new.kind = Kind::F64;
                } else if column.present.as_ref().is_some_and(|present| !present.contains(&true)) {
                    let known = fields.iter().filter(|field| field.name == new.name).nth(twins);
                    new = known.cloned().unwrap_or(new);
                }
                match fields.iter_mut().filter(|field| field.name == new.name).nth(twins) {
                    Some(field) => {
                        field.kind = if field.kind == new.kind { new.kind } else { Kind::F64 };
                        field.width = field.width.max(new.width);
                        field.unit =
                            field.unit.take().filter(|unit| new.unit.as_ref() == Some(unit));
                    }
                    None => fields.push(new),
                }
            }
        }
        fields.iter_mut().take(1).for_each(|series| series.width = self.longest_name);
        Schema::new(fields)
    }

    fn write_held(&mut self) -> Result<()> {
        if let Some(out) = self.out.take() {
            let encoder = Encoder::new(self.format, self.schema());
            let writer = encoder.writer(out)?;
            self.writer = Some((encoder, writer));
        }
        let Some((encoder, writer)) = &mut self.writer else { return Ok(()) };
        for rows in self.held.drain(..) {
            let lost = rows.columns.iter().find(|column| !encoder.has(&column.name));
            if let Some(Column { name, .. }) = lost.filter(|_| self.format != Format::Json) {
                bail!("{name} comes up too late for the header; write JSON, or name fewer series");
            }
            // JSON has no header, so each of its rows can have keys of its own.
            let own = (self.format == Format::Json)
                .then(|| Encoder::new(Format::Json, Schema::of(&rows)));
            writer.write(own.as_ref().unwrap_or(encoder).encode(rows))?;
        }
        Ok(())
    }
}

impl Destination for Stream {
    fn add(&mut self, Measured { when, rows }: Measured) -> Result<()> {
        self.held_rows += rows.rows;
        self.held.push(when.before(rows));
        if self.format == Format::Json || self.held_rows >= HELD_ROWS {
            self.write_held()?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, notes: &[String]) -> Result<()> {
        self.write_held()?;
        self.writer.map_or(Ok(()), |(_, writer)| writer.finish())?;
        notes.iter().for_each(status::note);
        Ok(())
    }
}
