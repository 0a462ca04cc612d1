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
mod references;
mod text;
mod types;

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result};
use store::hdf5::{File, Lookup, Scope};
use store::parallel;

pub use self::flags::H5ls;
use self::listing::Listing;
use self::numbering::Numbering;
use self::text::Text;
use crate::{Console, Exit, Output};

/// Text is handed on once this much has gathered.
const SPILL_BYTES: usize = 64 << 10;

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

/// What an argument names.
struct Subject {
    file: File,
    /// The part after the file's name, if any.
    object: Vec<u8>,
    lookup: Lookup,
}

impl Subject {
    fn open(argument: &OsStr, scope: Scope) -> store::Result<Self> {
        let whole = argument.as_bytes();
        let (file, end) =
            File::open(argument.as_ref()).map(|file| (file, whole.len())).or_else(|error| {
                let start = |end: usize| Path::new(OsStr::from_bytes(&whole[..end]));
                let mut slashes = (0..whole.len()).rev().filter(|&at| whole[at] == b'/');
                let end = slashes.find(|&end| store::Stat::of(start(end)).is_ok());
                let end = end
                    .filter(|&end| store::Stat::of(start(end)).is_ok_and(store::Stat::is_file))
                    .ok_or(error)?;
                File::open(start(end)).map(|file| (file, end))
            })?;
        let object = whole[end..].to_vec();
        let lookup = file.lookup(if object.is_empty() { b"/" } else { &object }, false, scope)?;
        Ok(Self { file, object, lookup })
    }
}

/// The output, and what carries over from one argument to the next.
struct Printer<'a> {
    flags: &'a H5ls,
    /// The columns that values may take; 0 gives each a line.
    width: usize,
    text: Text,
    out: Box<dyn Output>,
    console: &'a dyn Console,
    numbering: Numbering,
    /// Whether a listing starts with the group itself. Once set, it stays so.
    shows_root: bool,
}

impl Printer<'_> {
    fn scope(&self, depth: usize) -> Scope {
        // With many files, each keeps one worker busy; a few are each shared among all.
        let many = self.flags.files.len() > 2 * parallel::threads();
        Scope {
            depth,
            budget: if many { 4096 } else { 512 },
            details: self.flags.verbose,
            addresses: self.flags.address,
            values: self.flags.data,
            raw: self.flags.hexdump && self.text.is_for_terminal(),
        }
    }

    fn spill(&mut self) -> Result<()> {
        if self.text.len() >= SPILL_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        self.out.write_all(&self.text)?;
        self.text.clear();
        Ok(self.out.flush()?)
    }

    /// Reports a part that failed, after the text that leads up to it.
    fn problem(&mut self, message: impl std::fmt::Display) -> Result<()> {
        self.flush()?;
        self.console.problem(&message);
        Ok(())
    }
}

/// Where an object is.
#[derive(Clone, Copy)]
struct Site<'a> {
    /// The file that `path` starts in.
    file: &'a File,
    path: &'a [u8],
    /// The number of the file that it ends in.
    number: u64,
}

/// An object as it would be named on the command line.
fn place(file: &File, path: &[u8]) -> String {
    format!("{}{}", file.path().display(), String::from_utf8_lossy(path))
}
