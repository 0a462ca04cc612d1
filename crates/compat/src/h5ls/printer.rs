//! The output of h5ls, and what it is about.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::Result;
use store::hdf5::{File, Lookup, Scope};
use store::parallel;

use super::flags::H5ls;
use super::numbering::Numbering;
use super::text::Text;
use crate::{Console, Output};

/// Text is handed on once this much has gathered.
const SPILL_BYTES: usize = 64 << 10;

/// What an argument names.
pub(super) struct Subject {
    pub(super) file: File,
    /// The part after the file's name, if any.
    pub(super) object: Vec<u8>,
    pub(super) lookup: Lookup,
}

impl Subject {
    pub(super) fn open(argument: &OsStr, scope: Scope) -> store::Result<Self> {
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
pub(super) struct Printer<'a> {
    pub(super) flags: &'a H5ls,
    /// The columns that values may take; 0 gives each a line.
    pub(super) width: usize,
    pub(super) text: Text,
    pub(super) out: Box<dyn Output>,
    pub(super) console: &'a dyn Console,
    pub(super) numbering: Numbering,
    /// Whether a listing starts with the group itself. Once set, it stays so.
    pub(super) shows_root: bool,
}

impl Printer<'_> {
    pub(super) fn scope(&self, depth: usize) -> Scope {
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

    pub(super) fn spill(&mut self) -> Result<()> {
        if self.text.len() >= SPILL_BYTES { self.flush() } else { Ok(()) }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.out.write_all(&self.text)?;
        self.text.clear();
        Ok(self.out.flush()?)
    }

    /// Reports a part that failed, after the text that leads up to it.
    pub(super) fn problem(&mut self, message: impl std::fmt::Display) -> Result<()> {
        self.flush()?;
        self.console.problem(&message);
        Ok(())
    }
}

/// Where an object is.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    /// The file that `path` starts in.
    pub(super) file: &'a File,
    pub(super) path: &'a [u8],
    /// The number of the file that it ends in.
    pub(super) number: u64,
}

/// An object as it would be named on the command line.
pub(super) fn place(file: &File, path: &[u8]) -> String {
    format!("{}{}", file.path().display(), String::from_utf8_lossy(path))
}
