//! Where results go: standard output, or a file that gets its name only once it is whole.

mod draft;
mod protect;

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::path::Path;

use anyhow::{Context, Result};
use store::Stat;

pub use self::draft::{Draft, discard_drafts, leave_signals_alone};
pub use self::protect::check_target;
use crate::progress;

const BUFFER: usize = 64 << 10;

/// A buffered destination. Call [`Output::finish`], or a file is thrown away.
pub struct Output {
    writer: BufWriter<File>,
    draft: Option<Draft>,
    /// What to call it in a message.
    name: String,
    terminal: bool,
}

impl Output {
    /// Standard output.
    pub fn stdout() -> Result<Self> {
        // The standard library's handle would look for line ends in every byte.
        let file = io::stdout().as_fd().try_clone_to_owned()?.into();
        Ok(Self::new(file, None, "standard output".into()))
    }

    /// The file at `path`, or standard output for none or `-`. `format` is the usual ending of what
    /// will be written, such as `csv`.
    pub fn create(path: Option<&Path>, format: &str) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != "-" && path != "/dev/stdout") else {
            return Self::stdout();
        };
        let name = path.display().to_string();
        // A pipe or a device cannot be replaced.
        if Stat::of(path).is_ok_and(|existing| !existing.is_file()) {
            let file = File::options().write(true).open(path).context(name.clone())?;
            return Ok(Self::new(file, None, name));
        }
        let draft = Draft::create(path, format)?;
        Ok(Self::new(draft.file().try_clone()?, Some(draft), name))
    }

    fn new(file: File, draft: Option<Draft>, name: String) -> Self {
        let terminal = file.is_terminal();
        Self { writer: BufWriter::with_capacity(BUFFER, file), draft, name, terminal }
    }

    /// Whether a person is looking at it.
    pub fn is_terminal(&self) -> bool {
        self.terminal
    }

    /// Whether it is a new file, in which one can seek.
    pub fn is_file(&self) -> bool {
        self.draft.is_some()
    }

    /// Writes what is buffered, and gives a file its name.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        let Some(draft) = self.draft.take() else { return Ok(()) };
        // Network file systems report a full quota only now, and dropping a file would hide that.
        draft.file().sync_data().map_err(|error| self.blame(&error))?;
        draft.finish()
    }

    fn blame(&self, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", self.name))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = match self.terminal {
            true => progress::suspend(|| self.writer.get_mut().write(bytes)),
            false => self.writer.write(bytes),
        };
        written.map_err(|error| self.blame(&error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.blame(&error))
    }
}

impl Seek for Output {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.writer.seek(position).map_err(|error| self.blame(&error))
    }
}
