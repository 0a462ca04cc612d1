//! What a dialog offers, and the fuzzy matching that narrows it down.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::PathBuf;

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use series::{Cut, Result};
use store::Progress;

use crate::browser::report::Target;
use crate::text;

/// Nobody scrolls further than this; they type another letter.
pub const MOST_CHOICES: usize = 500;

/// Which of two runs a series is opened as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Run {
    #[default]
    First,
    Second,
}

/// What a choice does.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Go(Target),
    Open(PathBuf, Run),
    CloseSecondRun,
    Copy(String),
    Write {
        file: PathBuf,
        all_iterations: bool,
    },
    /// Adds an expression to the tree, and selects it.
    Show(String),
    Filter(Vec<Cut>),
    /// Puts a particle quantity, or none, on an axis.
    Quantity(usize, Option<String>),
    /// Lays these over a field, in place of what is there.
    Layers(Vec<String>),
    /// Plots a measure or an expression over time, alone or with what is there.
    Curve {
        name: String,
        adds: bool,
    },
    /// Replaces these bytes of what has been typed, and leaves the dialog open.
    Complete(Range<usize>, String),
}

#[derive(Clone, Debug)]
pub struct Choice {
    /// What is matched.
    pub text: String,
    /// What is said beside it.
    pub detail: String,
    pub action: Action,
}

impl Choice {
    pub fn new(text: &str, detail: &str, action: Action) -> Self {
        Self { text: text::escape(text).into(), detail: text::escape(detail).into(), action }
    }
}

/// What is wrong with typed text.
#[derive(Clone, Debug)]
pub struct Mistake {
    /// The bytes at fault, if they are known.
    pub span: Range<usize>,
    pub message: String,
}

/// What a dialog makes of the text in it.
#[derive(Clone, Debug, Default)]
pub struct Suggestions {
    pub choices: Vec<Choice>,
    pub mistake: Option<Mistake>,
}

impl Suggestions {
    pub fn refusal(message: impl ToString) -> Self {
        let mistake = Mistake { span: 0..0, message: message.to_string() };
        Self { choices: Vec::new(), mistake: Some(mistake) }
    }
}

impl From<Vec<Choice>> for Suggestions {
    fn from(choices: Vec<Choice>) -> Self {
        Self { choices, mistake: None }
    }
}

/// The best matches first, and among equals the shortest.
pub fn rank(
    query: &str,
    choices: impl IntoIterator<Item = Choice>,
    progress: &Progress,
) -> Result<Vec<Choice>> {
    if query.is_empty() {
        return Ok(choices.into_iter().take(MOST_CHOICES).collect());
    }
    let pattern = Pattern::parse(query, CaseMatching::Smart, Normalization::Smart);
    let mut matcher = Matcher::new(Config::DEFAULT.match_paths());
    let (mut scratch, mut scored) = (Vec::new(), Vec::new());
    for (number, choice) in choices.into_iter().enumerate() {
        if number.is_multiple_of(1024) {
            progress.check()?;
        }
        let score = pattern.score(Utf32Str::new(&choice.text, &mut scratch), &mut matcher);
        scored.extend(score.map(|score| (score, choice)));
    }
    scored.sort_by_key(|(score, choice)| (Reverse(*score), choice.text.len()));
    Ok(scored.into_iter().take(MOST_CHOICES).map(|(_, choice)| choice).collect())
}
