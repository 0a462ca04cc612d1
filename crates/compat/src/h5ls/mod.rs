//! `opmd h5ls`: the flags, output and exit status of HDF5's own lister.
//!
//! Workers describe files and batches of members in parallel, and one thread prints them in order,
//! since what h5ls says of an object depends on what it has met before.

mod cell;
mod data;
mod details;
mod flags;
mod lines;
mod links;
mod listing;
mod numbering;
mod printer;
mod references;
mod text;
mod types;

use anyhow::{Context, Result};
use store::parallel;

pub use self::flags::H5ls;
use self::listing::Listing;
use self::numbering::Numbering;
use self::printer::{Printer, Subject};
use self::text::Text;
use crate::{Console, Exit};

impl H5ls {
    /// Lists each argument. Like h5ls, it fails with status 1 whatever the cause.
    pub fn run(&self, console: &dyn Console) -> Result<()> {
        self.list(console).context(Exit(1))
    }

    fn list(&self, console: &dyn Console) -> Result<()> {
        self.refuse_drivers()?;
        let out = console.open(None)?;
        let mut printer = Printer {
            flags: self,
            width: self.columns(),
            text: Text::new(out.escape()),
            out,
            console,
            numbering: Numbering::default(),
            shows_root: false,
        };
        if self.version {
            writeln!(printer.text, "h5ls: Version 2.2.0");
            return printer.flush();
        }
        let scope = printer.scope(if self.group { 0 } else { self.depth().max(1) });
        let outcome = self.in_order(
            &self.files,
            |argument| Subject::open(argument, scope),
            |subject| match subject {
                Ok(subject) => Listing::new(&mut printer, &subject).print(),
                Err(error) => printer.problem(error),
            },
        );
        printer.flush().and(outcome)
    }

    /// How many levels below a member are listed.
    fn depth(&self) -> usize {
        if self.recursive { usize::MAX } else { 0 }
    }

    /// Fetches in parallel, and prints in order.
    fn in_order<T: Sync, R: Send>(
        &self,
        jobs: &[T],
        fetch: impl Fn(&T) -> R + Sync,
        mut print: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        const ROUND: usize = 32;
        if !self.data {
            return parallel::ordered(jobs.len(), |job| fetch(&jobs[job]), print);
        }
        // Printing values takes all threads itself, so none may stay behind to fetch ahead.
        jobs.chunks(ROUND)
            .try_for_each(|round| parallel::map(round, &fetch).into_iter().try_for_each(&mut print))
    }
}
