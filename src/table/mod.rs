//! The one writer of tables: text, CSV, JSON, npy and Parquet, as a stream.
//!
//! An [`Encoder`] turns rows into a [`Chunk`] on any thread, and a [`Writer`] takes the chunks in order.

mod arrow;
mod format;
mod lines;
pub mod npy;
mod parquet;
mod schema;

use std::io::Write;

use anyhow::Result;
use series::Table;

pub use self::format::{Format, TableArgs};
pub use self::lines::push_csv_text;
pub use self::schema::{Field, Kind, Schema};
use crate::output::Output;

/// Some rows, ready to be written.
pub enum Chunk {
    Bytes(Vec<u8>),
    Columns(Table),
}

/// Where chunks go.
pub type Sink<'a> = &'a mut dyn FnMut(Chunk) -> Result<()>;

impl Chunk {
    /// How many bytes it adds, unless that is for the writer to decide.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Columns(_) => 0,
        }
    }
}

/// The columns of a table in a format.
pub struct Encoder {
    format: Format,
    schema: Schema,
}

impl Encoder {
    pub fn new(format: Format, schema: Schema) -> Self {
        Self { format, schema }
    }

    /// Whether the schema has a column of that name.
    pub fn has(&self, name: &str) -> bool {
        self.schema.fields.iter().any(|field| field.name == name)
    }

    /// Columns are matched to the schema by name, and those that the rows lack are null.
    pub fn encode(&self, rows: Table) -> Chunk {
        let (rows, fields) = (self.schema.arrange(rows), &self.schema.fields);
        match self.format {
            Format::Text | Format::Csv | Format::Json => {
                Chunk::Bytes(lines::encode(self.format, &self.schema, &rows))
            }
            Format::Npy => Chunk::Bytes(npy::records(fields, &rows)),
            Format::Parquet => Chunk::Columns(rows),
        }
    }

    /// Begins the table.
    pub fn writer(&self, mut out: Output) -> Result<Writer> {
        Ok(match self.format {
            Format::Text | Format::Csv | Format::Json => {
                out.write_all(&lines::header(self.format, &self.schema))?;
                Writer::Bytes(out)
            }
            Format::Npy => Writer::Npy(npy::RecordWriter::new(out, &self.schema)?),
            Format::Parquet => Writer::Parquet(parquet::Writer::new(out, &self.schema)?.into()),
        })
    }
}

/// A table that is being written. Call [`Writer::finish`], or a file is thrown away.
pub enum Writer {
    Bytes(Output),
    Npy(npy::RecordWriter),
    Parquet(Box<parquet::Writer>),
}

impl Writer {
    /// Appends a chunk from the encoder that made this writer.
    pub fn write(&mut self, chunk: Chunk) -> Result<()> {
        match (self, chunk) {
            (Self::Bytes(out), Chunk::Bytes(lines)) => Ok(out.write_all(&lines)?),
            (Self::Npy(writer), Chunk::Bytes(records)) => writer.write(&records),
            (Self::Parquet(writer), Chunk::Columns(rows)) => writer.write(rows),
            _ => unreachable!("the chunk is of another encoder"),
        }
    }

    /// Ends the table.
    pub fn finish(self) -> Result<()> {
        match self {
            Self::Bytes(out) => out.finish(),
            Self::Npy(writer) => writer.finish(),
            Self::Parquet(writer) => writer.finish(),
        }
    }
}
