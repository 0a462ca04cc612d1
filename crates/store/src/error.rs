//! What can go wrong, with the facts that a one-line message needs.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A file is missing, damaged or beyond us.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: Cause,
    },
    /// What was named is not there, though it may be in another file or step. The text says what is.
    #[error("{0}")]
    Absent(String),
    /// What was asked for makes no sense. The text says what to try instead.
    #[error("{0}")]
    Request(String),
    /// A typed text is wrong, or names what is absent, in a place that can be pointed at.
    #[error("{}", .0.message)]
    Mistake(Box<Mistake>),
    /// The machine lacks memory, descriptors or processes. It says nothing about any file.
    #[error("{0}")]
    Resources(String),
    /// The work's [`Progress`](crate::Progress) was cancelled.
    #[error("cancelled")]
    Cancelled,
}

/// What is wrong with a typed text, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    /// All that was typed.
    pub text: String,
    /// The bytes of it that are at fault.
    pub span: Range<usize>,
    /// What is wrong with them.
    pub message: String,
    absent: bool,
}

impl Mistake {
    /// The error for a part of a text.
    pub fn at(text: &str, span: Range<usize>, message: impl Into<String>) -> Error {
        Error::Mistake(Box::new(Self {
            text: text.into(),
            span,
            message: message.into(),
            absent: false,
        }))
    }

    /// Gives an error the part of a text that it came from, unless the fault lies elsewhere.
    pub fn around(error: Error, text: &str, span: Range<usize>) -> Error {
        match (error.is_absent(), error) {
            (absent, Error::Absent(message) | Error::Request(message)) => {
                Error::Mistake(Box::new(Self { text: text.into(), span, message, absent }))
            }
            (_, other) => other,
        }
    }
}

impl Error {
    /// Whether what was named is not there, though it may be in another file or step.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent(_)) || matches!(self, Self::Mistake(mistake) if mistake.absent)
    }

    /// What is wrong with the file, if a file is at fault.
    pub fn cause(&self) -> Option<&Cause> {
        match self {
            Self::File { cause, .. } => Some(cause),
            _ => None,
        }
    }

    /// This error as the cause of one about `dataset`, naming the file at fault if that is another.
    pub fn within(&self, dataset: &Path) -> Cause {
        match self {
            Self::File { path, cause } if path == dataset => cause.clone(),
            Self::File { path, cause } => Cause::Io(format!(
                "{}: {cause}",
                path.strip_prefix(dataset).unwrap_or(path).display()
            )),
            Self::Resources(what) => Cause::Resources(what.clone()),
            other => Cause::Io(other.to_string()),
        }
    }
}

/// What is wrong with a file.
#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
pub enum Cause {
    /// The system refused, in its own words.
    #[error("{0}")]
    Io(String),
    /// Nothing, as far as we know: [`Cause::at`] makes it an [`Error::Resources`].
    #[error("{0}")]
    Resources(String),
    /// It has no bytes.
    #[error("the file is empty; its writer is still starting, or was killed")]
    Empty,
    /// It is in none of our formats.
    #[error("not an HDF5, ADIOS2 or openPMD JSON/TOML file")]
    Foreign,
    /// It ends before its own metadata says it does.
    #[error(
        "cut short: {found} of at least {needed} bytes; its writer is still running, or was killed"
    )]
    Short {
        /// Its length.
        found: u64,
        /// The length it should at least have.
        needed: u64,
    },
    /// It was written anew, or its name leads to another file, since its metadata was read.
    #[error("the file was replaced while it was being read; try again")]
    Replaced,
    /// It makes no sense yet, and shows signs of a writer that has not closed it.
    #[error("it may be unfinished: its writer is still running, or was killed ({0})")]
    Unfinished(String),
    /// Its content contradicts its format.
    #[error("damaged: {0}")]
    Damaged(String),
    /// It is sound, but uses something that we cannot read.
    #[error("{0}")]
    Unsupported(String),
    /// It exceeds one of the [`limits`](crate::limits).
    #[error("{what} is {found}, beyond opmd's limit of {limit}")]
    Limit {
        /// What is too large.
        what: String,
        /// How large it is.
        found: u64,
        /// How large it may be.
        limit: u64,
    },
}

impl Cause {
    /// Blames a file.
    pub fn at(self, path: impl AsRef<Path>) -> Error {
        match self {
            Self::Resources(what) => Error::Resources(what),
            cause => Error::File { path: path.as_ref().to_owned(), cause },
        }
    }

    /// The error for a failed allocation, where no file is at hand.
    pub(crate) fn at_no_file(self) -> Error {
        Error::Resources(self.to_string())
    }

    pub(crate) fn out_of_memory() -> Self {
        Self::Resources("out of memory; is `ulimit -v` set?".into())
    }

    /// Whether it may pass by itself, if the file's writer is still running.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Empty | Self::Short { .. } | Self::Replaced | Self::Unfinished(_))
    }

    /// A [`Cause::Damaged`] in those words.
    pub fn damaged(what: impl ToString) -> Self {
        Self::Damaged(what.to_string())
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        let text = error.to_string();
        let text = text.split(" (os error").next().unwrap_or(&text).to_owned();
        match error.raw_os_error() {
            _ if error.kind() == io::ErrorKind::OutOfMemory => Self::out_of_memory(),
            Some(libc::EMFILE | libc::ENFILE) => Self::Resources(text),
            _ => Self::Io(text),
        }
    }
}

/// Ends a message with the names that are closest to what was typed, or with all if they are few.
pub fn suggest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 6;
    let likeness = |name: &str| {
        let tails = name.match_indices('/').map(|(at, _)| &name[at + 1..]);
        std::iter::once(name)
            .chain(tails)
            .map(|tail| {
                strsim::normalized_damerau_levenshtein(&typed.to_lowercase(), &tail.to_lowercase())
            })
            .fold(0.0, f64::max)
    };
    let mut names: Vec<_> = names.into_iter().map(|name| (likeness(name), name)).collect();
    let Some(best) = names.iter().map(|&(likeness, _)| likeness).reduce(f64::max) else {
        return String::new();
    };
    // Of a few names, a likeness that is not striking is more likely chance.
    let close = best >= if names.len() <= SHOWN { 0.6 } else { 0.5 };
    if close {
        names.retain(|&(likeness, _)| likeness >= best - 0.1);
        names.sort_by(|a, b| b.0.total_cmp(&a.0));
    }
    let shown: Vec<_> = names.iter().take(SHOWN).map(|&(_, name)| name).collect();
    match (close, names.len() - shown.len()) {
        (true, _) => format!("; did you mean {}?", shown.join(" or ")),
        (false, 0) => format!("; there is {}", shown.join(", ")),
        (false, more) => format!("; there is {} and {more} more", shown.join(", ")),
    }
}
