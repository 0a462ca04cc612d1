//! A terminal browser and lister for openPMD series.

mod arguments;
mod cli;
mod commands;
mod json;
mod output;
mod progress;
mod status;
mod text;

use std::process::ExitCode;

fn main() -> ExitCode {
    series::init_workers();
    status::conclude(cli::run())
}
