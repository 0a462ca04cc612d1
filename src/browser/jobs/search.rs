//! Fuzzy matching for every list that can be typed into.

use std::cmp::Reverse;
use std::path::PathBuf;

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use series::Result;
use store::Progress;

use super::{Measure, Page};
use crate::browser::loader::{Job, Same};
use crate::text;

/// Nobody scrolls further than this; they type another letter.
const MOST: usize = 500;

/// What a choice does.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Reveal(String),
    Open(PathBuf),
    Copy(String),
    Measure(Measure),
    /// Puts a particle quantity, or none, on an axis.
    Quantity(usize, Option<String>),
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

#[derive(Clone, PartialEq)]
pub enum Choices {
    Listed(Same<[Choice]>),
    /// The paths of a page and, behind them, its attributes.
    Page(Same<Page>),
}

#[derive(Clone, PartialEq)]
pub struct Search {
    pub choices: Choices,
    pub query: String,
}

impl Job for Search {
    type Output = Vec<Choice>;

    fn run(&self, progress: &Progress, _: &dyn Fn(Vec<Choice>)) -> Result<Vec<Choice>> {
        let page = match &self.choices {
            Choices::Listed(choices) => return self.rank(choices.iter().cloned(), progress),
            Choices::Page(page) => page,
        };
        let reveal = |path: &str| Action::Reveal(path.into());
        let paths = page
            .nodes
            .iter()
            .skip(1)
            .map(|node| Choice::new(&node.path, &node.detail, reveal(&node.path)));
        let mut found = self.rank(paths, progress)?;
        if let Ok(exact) = page.resolve(self.query.trim()) {
            found.sort_by_key(|choice| choice.action != reveal(exact));
        }
        let root = page.items().take(1).map(|root| (root, &page.main().iteration.series));
        let holders = root.chain(page.items().map(|item| (item, &item.attributes)));
        let attributes = holders.flat_map(|(item, attributes)| {
            attributes.iter().map(move |(name, value)| {
                Choice::new(
                    &format!("{name} = {}", text::value(value)),
                    &item.path,
                    reveal(&item.path),
                )
            })
        });
        if found.len() < MOST && !self.query.is_empty() {
            found.extend(self.rank(attributes, progress)?);
        }
        Ok(found)
    }
}

impl Search {
    /// The best matches first, and among equals the shortest.
    fn rank(
        &self,
        choices: impl Iterator<Item = Choice>,
        progress: &Progress,
    ) -> Result<Vec<Choice>> {
        if self.query.is_empty() {
            return Ok(choices.take(MOST).collect());
        }
        let pattern = Pattern::parse(&self.query, CaseMatching::Smart, Normalization::Smart);
        let (mut matcher, mut scratch, mut scored) =
            (Matcher::new(Config::DEFAULT.match_paths()), Vec::new(), Vec::new());
        for (number, choice) in choices.enumerate() {
            if number.is_multiple_of(1024) {
                progress.check()?;
            }
            scored.extend(
                pattern
                    .score(Utf32Str::new(&choice.text, &mut scratch), &mut matcher)
                    .map(|score| (score, choice)),
            );
        }
        scored.sort_by_key(|(score, choice)| (Reverse(*score), choice.text.len()));
        Ok(scored.into_iter().take(MOST).map(|(_, choice)| choice).collect())
    }
}
