//! The command that prints what a pane shows.

use crate::browser::context::Context;
use crate::text;

pub struct CommandLine<'a> {
    /// As a shell must get them.
    words: Vec<String>,
    context: &'a Context,
}

impl<'a> CommandLine<'a> {
    /// `opmd NAME SERIES`.
    pub fn new(name: &str, context: &'a Context) -> Self {
        let pattern = context.run.series().pattern().to_string_lossy();
        let lead = if pattern.starts_with('-') { "./" } else { "" };
        Self { words: vec!["opmd".into(), name.into()], context }.word(&format!("{lead}{pattern}"))
    }

    /// Adds the second run, if there is one.
    pub fn both_runs(self) -> Self {
        let second = self.context.second.as_ref().map(|second| second.run.series().pattern());
        self.word(&second.map(|pattern| pattern.to_string_lossy()).unwrap_or_default())
    }

    /// Adds an expression, which must not pass for a flag.
    pub fn expression(self, text: &str) -> Self {
        if text.starts_with('-') { self.word(&format!("({text})")) } else { self.word(text) }
    }

    /// Adds a word, unless it is empty.
    pub fn word(self, word: &str) -> Self {
        self.quoted((!word.is_empty()).then(|| text::quote(word).into()))
    }

    pub fn flag(self, name: &str, value: impl ToString) -> Self {
        self.quoted([format!("--{name}={}", text::quote(&value.to_string()))])
    }

    /// Adds words that are ready for the shell.
    pub fn quoted(mut self, words: impl IntoIterator<Item = String>) -> Self {
        self.words.extend(words);
        self
    }

    /// Adds the cuts, and the iteration that they are judged at if particles are held.
    pub fn filter(self) -> Self {
        let context = self.context;
        let line = context.cuts().iter().fold(self, |line, cut| line.flag("where", cut));
        context
            .hold(&context.run)
            .into_iter()
            .fold(line, |line, hold| line.flag("select-at", hold.number))
    }

    /// Adds the iteration on screen.
    pub fn here(self) -> Self {
        let number = self.context.reader().and_then(|reader| reader.iteration.number);
        self.quoted(number.map(|number| format!("-i {number}")))
    }
}

impl From<CommandLine<'_>> for String {
    fn from(line: CommandLine<'_>) -> Self {
        let density = series::assumed_density().map(|density| format!("--density={density:e}"));
        line.quoted(density).words.join(" ")
    }
}
