//! The browser.
//!
//! Input becomes a command (`keys`) that changes the `session`: an open series, a cursor, and a
//! pane. The `layout` follows from that, and then each of the `panes` says what it wants read. The
//! `loader` does so in the background, and the `screen` draws whatever is there. The thread that
//! does all this never waits for a file or for the terminal.

mod app;
mod chooser;
mod context;
mod cursor;
mod dialog;
mod events;
mod keys;
mod layout;
mod loader;
mod open_series;
mod opening;
mod paint;
mod panes;
mod pixels;
mod report;
mod screen;
mod session;
mod supervisor;
mod terminal;
#[cfg(test)]
mod tests;

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use self::opening::Open;
use self::session::Start;
use crate::appearance::{Appearance, LookArgs, PartArg};
use crate::arguments::{Components, Iterations, RegionArgs};
use crate::commands::ls::Ls;
use crate::output;

// What the browser opens, and how. A doc comment would replace the program's own in --help.
#[derive(Args, Clone, Default)]
pub struct Browse {
    /// The series, then the path to open it at, such as E/z [default: .]
    #[arg(value_name = "SERIES [PATH]")]
    words: Vec<PathBuf>,

    #[command(flatten)]
    iterations: Iterations,

    #[command(flatten)]
    region: RegionArgs,

    #[command(flatten)]
    part: PartArg,

    #[command(flatten)]
    look: LookArgs,

    #[command(flatten)]
    appearance: Appearance,
}

impl Browse {
    /// Whether iterations or a region were chosen, which a command behind them would not heed.
    pub fn chooses_data(&self) -> bool {
        let RegionArgs { slice, at, block, theta, .. } = &self.region;
        self.iterations.pick.is_some()
            || slice.is_some()
            || at.is_some()
            || block.is_some()
            || theta.is_some()
    }

    pub fn run(self) -> Result<()> {
        if !std::io::stdout().is_terminal() {
            let components = Components { words: self.words };
            return Ls { components, iterations: self.iterations, options: Default::default() }
                .run();
        }
        let supervisor = supervisor::Supervisor::spawn()?;
        require_threads()?;
        output::leave_signals_alone();
        std::thread::Builder::new().spawn(end_with_the_terminal)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let start = Start {
            path: None,
            region: self.region,
            part: self.part.part,
            style: self.look.style(),
        };
        let open = Open { words: self.words, pick: self.iterations.pick };
        let outcome = runtime.block_on(events::run(open, start, &self.appearance));
        // A read may be stalled for good, so nothing is waited for.
        runtime.shutdown_background();
        output::discard_drafts();
        let signal = outcome?;
        supervisor.into_iter().for_each(|supervisor| supervisor.release(signal.is_some()));
        Ok(signal.map_or(Ok(()), signal_hook::low_level::emulate_default_handler)?)
    }
}

/// crossterm reads a terminal that is gone in an endless loop, where no signal is heard.
fn end_with_the_terminal() -> std::io::Result<()> {
    terminal::wait_for_hangup()?;
    output::discard_drafts();
    signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGHUP)
}

/// Fails unless there is room for the threads that read, draw and listen, for which tokio would panic.
fn require_threads() -> Result<()> {
    const NEEDED: usize = 4;
    let gate = std::sync::Mutex::new(());
    let started = std::thread::scope(|scope| {
        let _closed = gate.lock();
        (0..NEEDED).try_for_each(|_| {
            std::thread::Builder::new().spawn_scoped(scope, || drop(gate.lock())).map(drop)
        })
    });
    started.context("the browser cannot start its threads; raise `ulimit -u`, or use a command such as `opmd ls`")
}
