//! The one writer of tables: text, CSV, JSON, npy and Parquet, as a stream.
//!
//! An [`Encoder`] turns rows into a [`Chunk`] on any thread, and a [`Writer`] takes the chunks in order.

mod arrow;
mod lines;
pub mod npy;
mod parquet;
mod schema;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use series::Table;

pub use self::lines::push_csv_text;
pub use self::schema::{Field, Kind, Schema};
use crate::output::Output;

/// How a table or an array is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Csv,
    #[value(alias = "jsonl", alias = "ndjson")]
    Json,
    Npy,
    #[value(alias = "pq")]
    Parquet,
}

impl Format {
    /// The usual ending of a file's name.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Npy => "npy",
            Self::Parquet => "parquet",
        }
    }
}

/// Where a table goes, and in which format.
#[derive(Args)]
pub struct TableArgs {
    /// How to write the values [default: by the ending of -o, else text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl TableArgs {
    /// The format that a flag or the file's ending names.
    pub fn chosen(&self) -> Option<Format> {
        let by_ending =
            || Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        self.format.or(self.json.then_some(Format::Json)).or_else(by_ending)
    }

    /// The format to write.
    pub fn format(&self) -> Format {
        self.chosen().unwrap_or(Format::Text)
    }

    /// Opens the file, or standard output.
    pub fn create(&self) -> Result<Output> {
        let format = self.format();
        let out = Output::create(self.output.as_deref(), format.ending())?;
        ensure!(
            !(matches!(format, Format::Npy | Format::Parquet) && out.is_terminal()),
            "{} is binary; redirect it, or name a file with -o",
            format.ending()
        );
        Ok(out)
    }
}

/// Some rows, ready to be written.
pub enum Chunk {
    Bytes(Vec<u8>),
    Columns(Table),
}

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
