//! A terminal browser and lister for openPMD series.

mod allocator;
mod appearance;
mod arguments;
mod browser;
mod cli;
mod commands;
mod figure;
mod json;
mod output;
mod progress;
mod status;
mod table;
mod text;
mod view;

use std::process::ExitCode;

fn main() -> ExitCode {
    store::init();
    status::conclude(cli::run())
}
