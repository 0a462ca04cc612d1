//! What opmd says of itself: its version, shell completions and man pages.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Command};
use clap_complete::Shell;

use crate::output::Output;
use crate::text::{Align, Table};

/// Prints the version, and with `verbose` those of the libraries.
pub fn version(verbose: bool) -> Result<()> {
    let (mut out, mut table) = (Output::stdout()?, Table::new(&[("", Align::Left); 2]));
    table.line(concat!("opmd ", env!("CARGO_PKG_VERSION")));
    for (name, version) in verbose.then(store::libraries).unwrap_or_default() {
        table.row([format!("  {name}"), version]);
    }
    table.write(&mut out)?;
    out.finish()
}

/// Print the script that completes opmd's commands in a shell
#[derive(Args)]
#[command(after_help = "Examples:
  opmd completions bash > opmd.bash")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut opmd: Command) -> Result<()> {
        // The generator panics if it cannot write, as to a closed pipe.
        let (mut out, mut script) = (Output::stdout()?, Vec::new());
        clap_complete::generate(self.shell, &mut opmd, "opmd", &mut script);
        out.write_all(&script)?;
        out.finish()
    }
}

/// Write the man pages into a folder
#[derive(Args)]
#[command(after_help = "Examples:
  opmd manpages .")]
pub struct Manpages {
    /// A folder that exists, such as ~/.local/share/man/man1
    folder: PathBuf,
}

impl Manpages {
    pub fn run(self, opmd: Command) -> Result<()> {
        clap_mangen::generate_to(opmd, &self.folder)
            .with_context(|| self.folder.display().to_string())
    }
}
