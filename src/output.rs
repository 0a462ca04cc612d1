//! Where results go: standard output, or a file that gets its name only once it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use series::Series;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use store::Stat;
use tempfile::TempPath;

use crate::progress;

const BUFFER: usize = 64 << 10;

/// A buffered destination. Call [`Output::finish`], or a file is thrown away.
pub struct Output {
    writer: BufWriter<File>,
    /// The file as it is being written, and the name that it will get.
    pending: Option<(TempPath, PathBuf)>,
    /// What to call it in a message.
    name: String,
    terminal: bool,
}

impl Output {
    /// Standard output.
    pub fn stdout() -> Result<Self> {
        // The standard library's handle would look for line ends in every byte.
        Ok(Self::new(
            io::stdout().as_fd().try_clone_to_owned()?.into(),
            None,
            "standard output".into(),
        ))
    }

    /// The file at `path`, which must not belong to `input`; or standard output for none or `-`.
    pub fn create(path: Option<&Path>, input: &Series) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != "-") else {
            return Self::stdout();
        };
        Self::beside(path, input.files())
    }

    /// The file at `path`, which must not be or belong to one of `inputs`.
    pub fn beside(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        refuse_input(path, inputs)?;
        Self::file(path).with_context(|| path.display().to_string())
    }

    fn file(path: &Path) -> Result<Self> {
        let (name, existing) = (path.display().to_string(), Stat::of(path).ok());
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Self::new(File::options().write(true).open(path)?, None, name));
        }
        // Through a link, it is the link's target that is replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let permissions =
            fs::Permissions::from_mode(existing.map_or(0o666, |existing| existing.mode & 0o777));
        let folder = path.parent().unwrap_or(&path);
        Stat::of(folder)?;
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".opmd-")
            .permissions(permissions)
            .tempfile_in(folder)
            .map_err(|error| io::Error::from(error.kind()))?
            .into_parts();
        Ok(Self::new(file, Some((temporary, path)), name))
    }

    fn new(file: File, pending: Option<(TempPath, PathBuf)>, name: String) -> Self {
        Self {
            terminal: file.is_terminal(),
            writer: BufWriter::with_capacity(BUFFER, file),
            pending,
            name,
        }
    }

    /// Removes the unfinished file if a signal ends the program. The browser has its own handlers.
    pub fn clean_up_on_signal(self) -> Self {
        let path = self.pending.as_ref().map(|(temporary, _)| temporary.to_path_buf());
        if let Some(path) = path {
            // Handlers are installed by the thread, so that without it signals keep their effect.
            let _ = std::thread::Builder::new().spawn(move || -> io::Result<()> {
                let signal = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?
                    .forever()
                    .next();
                let _ = fs::remove_file(path);
                signal.map_or(Ok(()), signal_hook::low_level::emulate_default_handler)
            });
        }
        self
    }

    /// Whether a person is looking at it.
    pub fn is_terminal(&self) -> bool {
        self.terminal
    }

    /// Writes what is buffered, and gives a file its name.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        if let Some((temporary, path)) = self.pending.take() {
            // Network file systems report a full quota only now.
            self.writer.get_ref().sync_data().map_err(|error| self.blame(&error))?;
            temporary.persist(path).map_err(|error| self.blame(&error.error))?;
        }
        Ok(())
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

/// Fails if `path` is a file of the series, lies in one of its folders, or is any other data file.
fn refuse_input(path: &Path, inputs: &[PathBuf]) -> Result<()> {
    let identity = |path: &Path| Stat::of(path).ok().map(|stat| stat.identity);
    let real = fs::canonicalize(path).ok();
    let own = real.as_deref().and_then(identity);
    // ADIOS2 keeps its files in the folder NAME, or beside NAME in NAME.dir.
    let folder = real.as_deref().and_then(Path::parent);
    let owners = [
        own,
        folder.and_then(identity),
        folder
            .filter(|folder| folder.extension().is_some_and(|ending| ending == "dir"))
            .and_then(|folder| identity(&folder.with_extension(""))),
    ];
    let is_input = own.is_some()
        && inputs
            .iter()
            .any(|file| identity(file).is_some_and(|file| owners.contains(&Some(file))));
    let is_pattern = own.is_some() && path.extension().is_some_and(|ending| ending == "pmd");
    if is_input || is_pattern || own.is_some() && Series::open_file(path).is_ok() {
        bail!(
            "{} is simulation output, which opmd never overwrites; choose another name for -o",
            path.display()
        );
    }
    Ok(())
}
