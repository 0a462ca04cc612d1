//! The command line, and which command it runs.

use std::num::NonZero;

use clap::{Parser, Subcommand};

use crate::commands::{check, diff, du, dump, hist, info, ls, stats};

/// Browse and list openPMD series: HDF5, ADIOS2, JSON and TOML
///
/// SERIES is a file, a .bp folder, a pattern with %T, a glob, a .pmd file, or a folder of output.
#[derive(Parser)]
#[command(name = "opmd", version, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Cores to use [default: those allowed, at most 8]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<NonZero<usize>>,
}

#[derive(Subcommand)]
enum Command {
    Info(info::Info),
    Ls(ls::Ls),
    Du(du::Du),
    Dump(dump::Dump),
    Stats(stats::Stats),
    Hist(hist::Hist),
    Check(check::Check),
    Diff(diff::Diff),
}

/// Runs the command that the arguments ask for.
pub fn run() -> anyhow::Result<()> {
    let cli = Cli::parse();
    if let Some(threads) = cli.threads {
        series::parallel::set_threads(threads);
    }
    match cli.command {
        Command::Info(command) => command.run(),
        Command::Ls(command) => command.run(),
        Command::Du(command) => command.run(),
        Command::Dump(command) => command.run(),
        Command::Stats(command) => command.run(),
        Command::Hist(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Diff(command) => command.run(),
    }
}
