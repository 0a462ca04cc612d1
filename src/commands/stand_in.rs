//! Lends opmd's output and messages to the tools that it stands in for.

use std::fmt::Display;
use std::path::Path;

use anyhow::Result;

use crate::output::Output;
use crate::{status, text};

/// Standard output, files as `-o` writes them, and standard error.
pub struct Console;

impl compat::Console for Console {
    fn open(&self, path: Option<&Path>) -> Result<Box<dyn compat::Output>> {
        Ok(Box::new(Output::create(path, "txt")?))
    }

    fn note(&self, message: &dyn Display) {
        status::note(message);
    }

    fn problem(&self, message: &dyn Display) {
        status::problem(message);
    }
}

impl compat::Output for Output {
    fn escape(&self) -> Option<compat::Escape> {
        self.is_terminal().then_some(text::escape)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Output::finish(*self)
    }
}
