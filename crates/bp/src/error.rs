//! What can go wrong, and in which file.

use std::io;

use crate::Part;

/// The result of reading from a dataset.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault in one file of a dataset.
#[derive(Debug, thiserror::Error)]
#[error("{part}: {cause}")]
pub struct Error {
    /// The file at fault.
    pub part: Part,
    /// What is wrong with it.
    pub cause: Cause,
}

/// Why a file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    /// The source could not supply it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// ADIOS2 leaves the index empty until the first step ends.
    #[error("empty: the writer has not finished its first step, or was killed before that")]
    Empty,
    /// It ends before what the index or the metadata points to.
    #[error("cut short: it has {size} bytes and should have at least {needed}")]
    Short {
        /// The bytes that it has.
        size: u64,
        /// The end of what was asked for.
        needed: u64,
    },
    /// It is well formed for all we know, but of a kind that this crate does not read.
    #[error("{0} is not supported")]
    Unsupported(&'static str),
    /// Its content contradicts the format.
    #[error(transparent)]
    Damaged(#[from] Damage),
}

/// A contradiction in the bytes. It is `Copy`, which keeps the parsers' inner loops free of drops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("damaged: {0}")]
pub struct Damage(pub(crate) &'static str);

pub(crate) type Parsed<T> = Result<T, Damage>;

/// Names the file in which a parser met its fault.
pub(crate) trait Blame<T> {
    fn blame(self, part: Part) -> Result<T>;
}

impl<T, C: Into<Cause>> Blame<T> for Result<T, C> {
    fn blame(self, part: Part) -> Result<T> {
        self.map_err(|cause| Error { part, cause: cause.into() })
    }
}
