//! The command line, and which command it runs.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::Path;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use crate::browser::Browse;
use crate::commands::{
    about, beam, check, diff, du, dump, extract, hist, info, laser, ls, plot, stand_in, stats,
    trend,
};

/// The tools that opmd stands in for: as a command, and through a link of that name.
const STAND_INS: [&str; 2] = ["h5ls", "bpls"];

/// Browse and list openPMD series: HDF5, ADIOS2, JSON and TOML
///
/// Without a command it opens the browser, where ? shows the keys.
/// SERIES is a file, a .bp folder, a pattern with %T, a glob, a .pmd file, or a folder of output.
#[derive(Parser)]
#[command(name = "opmd", version, disable_version_flag = true, max_term_width = 100)]
#[command(override_usage = "opmd [OPTIONS] [SERIES] [PATH]\n       opmd COMMAND ...")]
#[command(after_help = "Examples:
  opmd assets/demo
  opmd assets/demo E/z -i 2000 --at x=0
  opmd assets/demo/bp5 --theme light")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    /// Cores to use [default: those allowed, at most 8]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<NonZero<usize>>,

    /// The plasma density that HiPACE++'s normalised units stand for, such as 1e17cm^-3; gives SI
    #[arg(long, global = true, value_name = "N", display_order = 99, value_parser = density)]
    density: Option<f64>,

    /// Print the version; with -v, also those of the libraries inside
    #[arg(short = 'V', long, display_order = 101)]
    version: bool,

    #[arg(short, long, requires = "version", hide = true)]
    verbose: bool,

    #[command(flatten)]
    browse: Browse,
}

#[derive(Subcommand)]
enum Command {
    Info(info::Info),
    Ls(ls::Ls),
    Du(du::Du),
    Dump(dump::Dump),
    Stats(stats::Stats),
    Trend(trend::Trend),
    Hist(hist::Hist),
    Plot(plot::Plot),
    Beam(beam::Beam),
    Laser(laser::Laser),
    Check(check::Check),
    Diff(diff::Diff),
    Extract(extract::ExtractCommand),
    H5ls(Box<compat::H5ls>),
    Bpls(Box<compat::Bpls>),
    Completions(about::Completions),
    Manpages(about::Manpages),
}

fn density(text: &str) -> anyhow::Result<f64> {
    let density = series::parse_value(text, Some("1/m³"))?;
    anyhow::ensure!(density > 0.0 && density.is_finite(), "a density is a positive number");
    Ok(density)
}

fn parse() -> Cli {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let program = arguments.first().and_then(|program| Path::new(program).file_name());
    if let Some(name) =
        STAND_INS.iter().find(|name| program.is_some_and(|program| program == **name))
    {
        arguments.splice(..1, ["opmd".into(), name.into()]);
    }
    let stands_in =
        arguments.get(1).is_some_and(|command| STAND_INS.iter().any(|name| command == name));
    let parsed =
        if stands_in { Cli::try_parse_from(arguments) } else { parse_with_expressions(arguments) };
    parsed.unwrap_or_else(|error| {
        // The originals answer a wrong flag with 1.
        if stands_in && error.use_stderr() {
            let _ = error.print();
            std::process::exit(1);
        }
        error.exit()
    })
}

/// Lets `-rho/q_e`, which is no flag that exists, pass as a word, by a space that [`crate::arguments`] takes off again.
fn parse_with_expressions(mut arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    loop {
        let error = match Cli::try_parse_from(&arguments) {
            Err(error) if error.kind() == ErrorKind::UnknownArgument => error,
            parsed => return parsed,
        };
        let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        let is_expression = |word: &str| {
            !flag.starts_with("--")
                && word.starts_with(&flag)
                && word.starts_with('-')
                && word.contains(['/', '*', '^', '(', ' '])
        };
        let words = arguments.iter().map(|word| word.to_str().unwrap_or_default());
        match words.enumerate().find(|&(_, word)| is_expression(word)) {
            Some((at, word)) => arguments[at] = format!(" {word}").into(),
            None => return Err(error),
        }
    }
}

/// Runs the command that the arguments ask for.
pub fn run() -> anyhow::Result<()> {
    let cli = parse();
    if let Some(threads) = cli.threads {
        store::Budget { threads: threads.get(), ..Default::default() }.install();
    }
    if let Some(density) = cli.density {
        series::assume_density(density);
    }
    if cli.version {
        return about::version(cli.verbose);
    }
    let Some(command) = cli.command else {
        return cli.browse.run();
    };
    anyhow::ensure!(!cli.browse.chooses_data(), "-i and a region go behind the command's name");
    match command {
        Command::Info(command) => command.run(),
        Command::Ls(command) => command.run(),
        Command::Du(command) => command.run(),
        Command::Dump(command) => command.run(),
        Command::Stats(command) => command.run(),
        Command::Trend(command) => command.run(),
        Command::Hist(command) => command.run(),
        Command::Plot(command) => command.run(),
        Command::Beam(command) => command.run(),
        Command::Laser(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Diff(command) => command.run(),
        Command::Extract(command) => command.run(),
        Command::H5ls(command) => command.run(&stand_in::Console),
        Command::Bpls(command) => command.run(&stand_in::Console),
        Command::Completions(command) => command.run(Cli::command()),
        Command::Manpages(command) => command.run(Cli::command()),
    }
}
