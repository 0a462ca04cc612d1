//! What the tools need of the program that runs them.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::Write;
use std::path::Path;

use anyhow::Result;

/// Spells out whatever in a text could steer a terminal.
pub type Escape = fn(&str) -> Cow<'_, str>;

/// Where listings and messages go.
pub trait Console {
    /// The file at `path`, or else standard output.
    fn open(&self, path: Option<&Path>) -> Result<Box<dyn Output>>;

    /// Tells the user something that changes no status.
    fn note(&self, message: &dyn Display);

    /// Tells the user of a part that failed, while the listing goes on.
    fn problem(&self, message: &dyn Display);
}

/// The destination of a listing.
pub trait Output: Write + Sync {
    /// What text from a file must go through, if this is a terminal.
    fn escape(&self) -> Option<Escape>;

    /// Completes it.
    fn finish(self: Box<Self>) -> Result<()>;
}

/// As the outermost context of an error, the exit status that the original would have.
#[derive(Debug)]
pub struct Exit(pub u8);

impl Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit status {}", self.0)
    }
}
