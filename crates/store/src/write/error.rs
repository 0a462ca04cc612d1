//! Why writing failed.

use std::path::{Path, PathBuf};

use crate::{Cause, Error};

/// Why a file could not be written.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WriteError {
    /// What was to go into it cannot be had.
    #[error(transparent)]
    Source(#[from] Error),
    /// The file itself is at fault.
    #[error("{}: {reason}", path.display())]
    Target {
        /// The file.
        path: PathBuf,
        /// The system's words, or else the library's.
        reason: String,
    },
}

pub(super) type Result<T> = std::result::Result<T, WriteError>;

impl WriteError {
    /// A failure of the system on the file at `path`.
    pub(super) fn io(path: &Path, error: std::io::Error) -> Self {
        Self::Target { path: path.to_owned(), reason: Cause::from(error).to_string() }
    }
}

/// Takes the library's lock once for many calls on the file at `path`. Its error stack is read under it too.
pub(super) fn locked<T>(path: &Path, calls: impl FnOnce() -> hdf5::Result<T>) -> Result<T> {
    hdf5::sync::sync(|| calls().map_err(|error| blame(path, &error)))
}

/// libhdf5 quotes the system's message amid a line of addresses.
fn blame(path: &Path, error: &hdf5::Error) -> WriteError {
    let text = error.to_string();
    let quoted = text.split("error message = '").nth(1).and_then(|rest| rest.split('\'').next());
    WriteError::Target { path: path.to_owned(), reason: quoted.unwrap_or(&text).to_owned() }
}
