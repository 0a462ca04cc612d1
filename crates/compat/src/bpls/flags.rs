//! The flags of bpls.

use std::num::ParseIntError;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{ArgAction, Args};

use super::c;

/// Stand in for ADIOS2's bpls, with its flags and output
///
/// A link to opmd that is named bpls does the same.
#[derive(Args)]
#[command(args_override_self = true, after_help = EXAMPLES)]
pub struct Bpls {
    /// A BP3 file, or a BP4 or BP5 folder
    #[arg(required_unless_present = "version")]
    pub(super) file: Option<PathBuf>,
    /// Shell patterns for whole names, in which * stops at a slash [default: all]
    #[arg(value_name = "MASK")]
    pub(super) masks: Vec<String>,
    /// Show single values, the values of attributes, and the stored range of arrays
    #[arg(short, long)]
    pub(super) long: bool,
    /// List attributes too
    #[arg(short, long)]
    pub(super) attrs: bool,
    /// List only attributes
    #[arg(short = 'A', long)]
    pub(super) attrsonly: bool,
    /// List each step by itself
    #[arg(short, long)]
    pub(super) timestep: bool,
    /// Print the values
    #[arg(short, long)]
    pub(super) dump: bool,
    /// Show the blocks of each step; with -d, print block by block
    #[arg(short = 'D', long)]
    pub(super) decomp: bool,
    /// Take the masks as extended regular expressions
    #[arg(short = 'e', long)]
    pub(super) regexp: bool,
    /// The first index along each axis, the step first if there are several; -1 is the last
    #[arg(short, long, value_name = "I,J,..", allow_hyphen_values = true, value_parser = indices)]
    pub(super) start: Option<Indices>,
    /// How many along each axis; -1 is up to the end
    #[arg(short, long, value_name = "N,M,..", allow_hyphen_values = true, value_parser = indices)]
    pub(super) count: Option<Indices>,
    /// Print values without their indices, and start all other lines with ;
    #[arg(short = 'y', long)]
    pub(super) noindex: bool,
    /// Print arrays of 8-bit integers as strings
    #[arg(short = 'S', long)]
    pub(super) string: bool,
    /// Values on a line
    #[arg(short = 'n', long, value_name = "N", default_value_t = 6)]
    pub(super) columns: u64,
    /// A printf format for one value, such as %6.3f
    #[arg(short, long, value_parser = c::Format::parse)]
    pub(super) format: Option<c::Format>,
    /// Write the listing to this file
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// Begin with the number of variables and attributes
    #[arg(short, long, action = ArgAction::Count)]
    pub(super) verbose: u8,
    /// End with the operators that the file uses
    #[arg(long = "list_operators")]
    pub(super) list_operators: bool,
    /// Show the steps of a writer that asked for them to be shown as one
    #[arg(long = "ignore_flatten")]
    pub(super) ignore_flatten: bool,
    /// Accepted; no attribute is ever hidden
    #[arg(long = "hidden_attrs")]
    pub(super) hidden_attrs: bool,
    /// Print the version of the file, or without one that of the bpls which this follows
    #[arg(short = 'V', long)]
    pub(super) version: bool,
    #[command(flatten)]
    pub(super) refused: Refused,
}

const EXAMPLES: &str = "\
Examples:
  opmd bpls -la assets/demo/bp5/slice_000800.bp5
  opmd bpls -lD assets/demo/bp5/slice_000800.bp5 '/data/*/meshes/E/z'
  opmd bpls -d assets/demo/bp5/slice_000800.bp5 /data/800/meshes/E/z -s 0,8 -c -1,1";

/// The original's flags that make no sense here.
#[derive(Args)]
pub(super) struct Refused {
    #[arg(short = 'E', long, hide = true)]
    engine: Option<String>,
    #[arg(short = 'P', long, hide = true)]
    engine_params: Option<String>,
    #[arg(short = 'T', long, hide = true)]
    transport_parameters: Option<String>,
    #[arg(short = 'X', long, hide = true)]
    error: Option<String>,
    #[arg(short, long, hide = true)]
    meshes: bool,
    #[arg(long, hide = true)]
    show_derived: bool,
}

impl Refused {
    pub(super) fn check(&self) -> Result<()> {
        let library = "it sets up the ADIOS2 library, and opmd reads the files itself";
        let flags = [
            (self.engine.is_some(), "-E/--engine", library),
            (self.engine_params.is_some(), "-P/--engine-params", library),
            (self.transport_parameters.is_some(), "-T/--transport-parameters", library),
            (self.error.is_some(), "-X/--error", library),
            (self.meshes, "-m/--meshes", "ADIOS2 has no meshes; try opmd ls"),
            (self.show_derived, "--show-derived", "derived variables are listed like any other"),
        ];
        match flags.into_iter().find(|(given, ..)| *given) {
            Some((_, flag, why)) => bail!("bpls {flag} is not supported: {why}"),
            None => Ok(()),
        }
    }
}

impl Bpls {
    /// The values on a line, where 0 stands for all.
    pub(super) fn columns(&self) -> u64 {
        if self.columns == 0 { u64::MAX } else { self.columns }
    }
}

/// The numbers of `-s` or `-c`.
#[derive(Clone, Debug)]
pub(super) struct Indices(pub(super) Vec<i64>);

fn indices(text: &str) -> Result<Indices, ParseIntError> {
    let numbers = text.split([' ', ',', ';', 'x', '\t', '\n']).filter(|number| !number.is_empty());
    numbers.map(str::parse).collect::<Result<_, _>>().map(Indices)
}
