//! A file under a temporary name, which is removed however the program ends short of SIGKILL.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use anyhow::{Context, Result};
use signal_hook::consts::{
    SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ,
};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use store::Stat;
use tempfile::NamedTempFile;

use super::protect::{check_target, refuse_loss};

/// The signals by which users, limits and batch systems end a program.
const ENDINGS: [i32; 8] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2];

/// The temporary names in use.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static WATCH_SIGNALS: Once = Once::new();

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file that is being written. Call [`Draft::finish`], or it is thrown away.
pub struct Draft {
    file: NamedTempFile,
    /// The name that it will get.
    target: PathBuf,
}

impl Draft {
    /// Starts the file at `path`, unless [`check_target`] refuses that name for `format`.
    pub fn create(path: &Path, format: &str) -> Result<Self> {
        check_target(path, format)?;
        Self::beside(path).with_context(|| path.display().to_string())
    }

    fn beside(path: &Path) -> io::Result<Self> {
        // With a handler, a write past `ulimit -f` fails instead of ending the program.
        static SURVIVE_LIMIT: Once = Once::new();
        SURVIVE_LIMIT.call_once(|| drop(signal_hook::flag::register(SIGXFSZ, Arc::default())));
        WATCH_SIGNALS.call_once(watch_signals);

        // Through a link, it is the link's target that is replaced.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let mode = Stat::of(&target).map_or(0o666, |existing| existing.mode & 0o777);
        let folder = target.parent().unwrap_or(&target);
        Stat::of(folder)?;
        let mut drafts = drafts();
        // What SIGKILL leaves is not hidden, since it counts against the user's quota.
        let file = tempfile::Builder::new()
            .prefix("opmd-")
            .suffix(".partial")
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(folder)
            .map_err(|error| error.kind())?;
        drafts.retain(|draft| Stat::of(draft).is_ok());
        drafts.push(file.path().to_owned());
        Ok(Self { file, target })
    }

    /// The open file.
    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Gives the file its name.
    pub fn finish(self) -> Result<()> {
        let name = || self.target.display().to_string();
        // A running job may have taken the name meanwhile.
        refuse_loss(&self.target)?;
        self.file.persist(&self.target).map_err(|failure| failure.error).with_context(name)?;
        Ok(())
    }
}

/// Leaves signals to a caller that handles them itself, and calls [`discard_drafts`] before it exits.
pub fn leave_signals_alone() {
    WATCH_SIGNALS.call_once(|| ());
}

/// Removes the files that other threads are still writing. The program must end next, since any
/// further draft blocks.
pub fn discard_drafts() {
    let drafts = drafts();
    for draft in drafts.iter() {
        let _ = fs::remove_file(draft);
    }
    std::mem::forget(drafts);
}

fn watch_signals() {
    let (ready, wait) = std::sync::mpsc::channel::<()>();
    // The thread installs the handlers, so that signals keep their effect if it cannot start.
    let _ = std::thread::Builder::new().spawn(move || -> io::Result<()> {
        let ignored = ignored_signals();
        let heeded = ENDINGS.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
        let mut signals = Signals::new(heeded)?;
        drop(ready);
        let signal = signals.forever().next();
        discard_drafts();
        signal.map_or(Ok(()), emulate_default_handler)
    });
    let _ = wait.recv();
}

/// A bit for each signal that must stay ignored, such as SIGHUP under `nohup`.
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}
