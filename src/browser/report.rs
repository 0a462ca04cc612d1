//! Lines of text for the screen, and the places that they lead to.

use store::Shape;

use crate::text::{self, Table};

/// A place in a series. What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub number: Option<u64>,
    pub path: Option<String>,
    /// A block of a local array.
    pub block: Option<usize>,
    /// A cell of the stored array, or of that block.
    pub index: Option<Shape>,
}

impl Target {
    pub fn path(path: &str) -> Self {
        Self { path: Some(path.into()), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Muted,
    Heading,
    Warning,
    Error,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub text: String,
    pub tone: Tone,
    /// Where Enter leads.
    pub target: Option<Target>,
}

impl Row {
    pub fn new(text: &str, tone: Tone) -> Self {
        Self { text: text::escape(text).into(), tone, target: None }
    }

    pub fn error(error: &series::Error) -> Self {
        Self::new(&error.to_string(), Tone::Error)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// What stays above the rows while they scroll.
    pub heading: Vec<Row>,
    pub rows: Vec<Row>,
    /// The iterations that it found not to be whole.
    pub broken: Vec<u64>,
}

impl Report {
    /// A table's lines, with where each leads. Those that lead nowhere are titles.
    pub fn of_table(table: &Table, targets: Vec<Option<Target>>) -> Self {
        let mut lines = table.lines();
        let heading = lines.next().map(|line| Row::new(&line, Tone::Muted)).into_iter().collect();
        let row = |(text, target): (_, Option<_>)| Row {
            text,
            tone: if target.is_some() { Tone::Plain } else { Tone::Heading },
            target,
        };
        Self { heading, rows: lines.zip(targets).map(row).collect(), ..Self::default() }
    }
}
