//! The formats of tables and arrays, and the flags that choose one.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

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

    /// What stands for a null. In npy, that depends on whether the type has a NaN.
    pub fn null(self, has_nan: bool) -> &'static str {
        match self {
            Self::Text => "--",
            Self::Csv => "empty fields",
            Self::Json | Self::Parquet => "null",
            Self::Npy if has_nan => "NaN",
            Self::Npy => "0",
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
