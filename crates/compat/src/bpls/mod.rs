//! `opmd bpls`: the flags, output and exit status of ADIOS2's bpls 2.12.
//!
//! `catalog` folds the steps into one line's worth of facts per name, `listing` and `blocks`
//! print those, `dump` selects values and `values` lays them out.
//! Oddities of the original are kept wherever a script could rely on them.

mod blocks;
mod c;
mod catalog;
mod dump;
mod listing;
mod masks;
mod style;
mod values;
mod xml;

use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{ArgAction, Args};
use store::{Bp, parallel};

use self::catalog::{Catalog, Gatherer};
use self::listing::{Flow, Printer};
use self::masks::Masks;
use self::style::Style;
use crate::{Console, Exit};

/// The release whose output this is.
const RELEASE: &str = "2.12.1";
const FAILED: Exit = Exit(1);
const BAD_MASK: Exit = Exit(2);
const NOT_FOUND: Exit = Exit(4);
const BAD_OUTPUT: Exit = Exit(30);

/// Stand in for ADIOS2's bpls, with its flags and output
///
/// A link to opmd that is named bpls does the same.
#[derive(Args)]
#[command(args_override_self = true, after_help = EXAMPLES)]
pub struct Bpls {
    /// A BP3 file, or a BP4 or BP5 folder
    #[arg(required_unless_present = "version")]
    file: Option<PathBuf>,
    /// Shell patterns for whole names, in which * stops at a slash [default: all]
    #[arg(value_name = "MASK")]
    masks: Vec<String>,
    /// Show single values, the values of attributes, and the stored range of arrays
    #[arg(short, long)]
    long: bool,
    /// List attributes too
    #[arg(short, long)]
    attrs: bool,
    /// List only attributes
    #[arg(short = 'A', long)]
    attrsonly: bool,
    /// List each step by itself
    #[arg(short, long)]
    timestep: bool,
    /// Print the values
    #[arg(short, long)]
    dump: bool,
    /// Show the blocks of each step; with -d, print block by block
    #[arg(short = 'D', long)]
    decomp: bool,
    /// Take the masks as extended regular expressions
    #[arg(short = 'e', long)]
    regexp: bool,
    /// The first index along each axis, the step first if there are several; -1 is the last
    #[arg(short, long, value_name = "I,J,..", allow_hyphen_values = true, value_parser = dump::indices)]
    start: Option<dump::Indices>,
    /// How many along each axis; -1 is up to the end
    #[arg(short, long, value_name = "N,M,..", allow_hyphen_values = true, value_parser = dump::indices)]
    count: Option<dump::Indices>,
    /// Print values without their indices, and start all other lines with ;
    #[arg(short = 'y', long)]
    noindex: bool,
    /// Print arrays of 8-bit integers as strings
    #[arg(short = 'S', long)]
    string: bool,
    /// Values on a line
    #[arg(short = 'n', long, value_name = "N", default_value_t = 6)]
    columns: u64,
    /// A printf format for one value, such as %6.3f
    #[arg(short, long, value_parser = c::Format::parse)]
    format: Option<c::Format>,
    /// Write the listing to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Begin with the number of variables and attributes
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,
    /// End with the operators that the file uses
    #[arg(long = "list_operators")]
    list_operators: bool,
    /// Show the steps of a writer that asked for them to be shown as one
    #[arg(long = "ignore_flatten")]
    ignore_flatten: bool,
    /// Accepted; no attribute is ever hidden
    #[arg(long = "hidden_attrs")]
    hidden_attrs: bool,
    /// Print the version of the file, or without one that of the bpls which this follows
    #[arg(short = 'V', long)]
    version: bool,
    #[command(flatten)]
    refused: Refused,
}

const EXAMPLES: &str = "\
Examples:
  opmd bpls -la assets/demo/bp5/slice_000800.bp5
  opmd bpls -lD assets/demo/bp5/slice_000800.bp5 '/data/*/meshes/E/z'
  opmd bpls -d assets/demo/bp5/slice_000800.bp5 /data/800/meshes/E/z -s 0,8 -c -1,1";

/// The original's flags that make no sense here.
#[derive(Args)]
struct Refused {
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
    fn check(&self) -> Result<()> {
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
    /// Runs the command.
    pub fn run(self, console: &dyn Console) -> Result<()> {
        self.list(console)
            .map_err(|error| if error.is::<Exit>() { error } else { error.context(FAILED) })
    }

    /// The values on a line, where 0 stands for all.
    fn columns(&self) -> u64 {
        if self.columns == 0 { u64::MAX } else { self.columns }
    }

    fn list(mut self, console: &dyn Console) -> Result<()> {
        self.refused.check()?;
        let masks = Masks::new(&self.masks, self.regexp).context(BAD_MASK)?;
        let mut out = console.open(None)?;
        let Some(path) = &self.file else {
            writeln!(out, "{RELEASE}")?;
            return out.finish();
        };
        let bp = Bp::open(path).context(NOT_FOUND)?;
        if self.version {
            listing::write_version(&mut out, bp.metadata().header())?;
            return out.finish();
        }
        let file = self.output.as_deref().map(|output| console.open(Some(output)));
        let file = file.transpose().context(BAD_OUTPUT)?;
        if self.list_operators && std::mem::take(&mut self.timestep) {
            console.note(&"--list_operators needs all steps at once, so -t is ignored");
        }
        let style = Style::new(
            &self,
            bp.metadata().header().format,
            file.as_ref().unwrap_or(&out).escape(),
        );
        let mut printer = Printer::new(&bp, &self, &style, out, file);
        let outcome = self.print(console, &bp, &masks, &style, &mut printer);
        let matched = printer.finish(outcome)?;
        if !matched && !self.masks.is_empty() {
            return Err(anyhow::anyhow!(
                "no variable or attribute matches {}",
                self.masks.join(" or ")
            )
            .context(NOT_FOUND));
        }
        Ok(())
    }

    fn print(
        &self,
        console: &dyn Console,
        bp: &Bp,
        masks: &Masks,
        style: &Style<'_>,
        printer: &mut Printer<'_>,
    ) -> Result<()> {
        let (gatherer, steps) = (Gatherer { bp, flags: self, masks, style }, bp.metadata().steps());
        let stretch = if self.timestep { 1 } else { steps.div_ceil(parallel::threads()).max(1) };
        let gather = |number: usize| {
            (number, gatherer.gather(number * stretch..steps.min((number + 1) * stretch)))
        };
        // The process ends with the listing, and freeing a million names would only delay that.
        let mut catalog = ManuallyDrop::new(Catalog::default());
        if self.timestep {
            printer.file_info(None)?;
        }
        parallel::ordered(steps.div_ceil(stretch), gather, |(number, mut later)| {
            later.errors.drain(..).for_each(|error| console.problem(&error));
            catalog.extend(later, style.is_bp5);
            if self.timestep {
                writeln!(printer.stdout(), "Step {number}:")?;
                let _: Flow = printer.entries(&catalog)?;
                catalog.forget_variables();
            }
            anyhow::Ok(())
        })?;
        if !self.timestep {
            printer.file_info(Some(&catalog))?;
            if printer.entries(&catalog)?.is_continue() && self.list_operators {
                printer.operators(&catalog)?;
            }
        }
        Ok(())
    }
}
