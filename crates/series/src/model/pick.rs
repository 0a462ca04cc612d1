//! Choosing iterations by number, by name, or by time.

use std::collections::BTreeSet;
use std::ops::Range;
use std::str::FromStr;

use super::container::Entry;
use super::series::Series;
use super::timeline::{Moment, Timeline};
use crate::{Error, Result};

/// Iterations as typed: `100`, `first`, `last`, `all`, `100,300`, `100:500`, `1.2ps` or `1:4.2m`.
#[derive(Clone, Debug, PartialEq)]
pub struct Pick(Vec<Choice>);

#[derive(Clone, Debug, PartialEq)]
enum Choice {
    First,
    Last,
    Number(u64),
    /// Both ends are included.
    Range(u64, u64),
    /// The name of an iteration, or else a time or a path length.
    Word(String),
    /// Both ends are included.
    Period(Moment, Moment),
}

const ALL: Choice = Choice::Range(0, u64::MAX);

impl Pick {
    /// Every iteration.
    pub fn all() -> Self {
        Self(vec![ALL])
    }

    /// The last iteration.
    pub fn last() -> Self {
        Self(vec![Choice::Last])
    }

    /// The positions of the chosen iterations, ascending. One that is missing is [`Error::Absent`].
    pub fn positions(&self, series: &Series) -> Result<Vec<usize>> {
        self.choose(series.entries(), Ok(Timeline::new(series)))
    }

    /// Like [`Pick::positions`] without opening a file, so times are refused.
    pub fn resolve(&self, entries: &[Entry]) -> Result<Vec<usize>> {
        self.choose(entries, Err(Error::Request("here, iterations go by number".into())))
    }

    fn choose(&self, entries: &[Entry], timeline: Result<Timeline<'_>>) -> Result<Vec<usize>> {
        let mut chosen = BTreeSet::new();
        for choice in &self.0 {
            chosen.extend(choice.positions(entries, timeline.clone())?);
        }
        Ok(chosen.into_iter().collect())
    }
}

impl Choice {
    fn positions(&self, entries: &[Entry], timeline: Result<Timeline<'_>>) -> Result<Range<usize>> {
        match *self {
            Self::First => Ok(0..entries.len().min(1)),
            Self::Last => Ok(entries.len().saturating_sub(1)..entries.len()),
            Self::Range(0, u64::MAX) => Ok(0..entries.len()),
            Self::Number(number) => numbered(entries, number, number, &number.to_string()),
            Self::Range(low, high) => numbered(entries, low, high, "in that range"),
            Self::Period(from, to) => timeline?.between(from, to),
            Self::Word(ref word) => {
                let labels = || entries.iter().map(|entry| entry.label.as_deref().unwrap_or(""));
                let named = labels()
                    .position(|label| label == word)
                    .or_else(|| labels().position(|label| label.eq_ignore_ascii_case(word)));
                let at = match (named, Moment::parse(word)) {
                    (Some(at), _) => at,
                    (None, Some(moment)) => timeline?.nearest(moment)?,
                    (None, None) => {
                        let known = labels().filter(|label| !label.is_empty());
                        let hint = store::suggest(word, known.chain(["first", "last", "all"]));
                        return Err(Error::Absent(format!(
                            "there is no iteration named '{word}'{hint}"
                        )));
                    }
                };
                Ok(at..at + 1)
            }
        }
    }
}

fn numbered(entries: &[Entry], low: u64, high: u64, wanted: &str) -> Result<Range<usize>> {
    let start = entries.partition_point(|entry| entry.number < low);
    let end = entries.partition_point(|entry| entry.number <= high);
    if start < end {
        return Ok(start..end);
    }
    let nearest = match &entries[start.saturating_sub(1)..entries.len().min(start + 1)] {
        [] => ", nor any other".into(),
        [one] => format!("; the nearest is {}", one.number),
        [one, other, ..] => format!("; the nearest are {} and {}", one.number, other.number),
    };
    Err(Error::Absent(format!("there is no iteration {wanted}{nearest}")))
}

impl FromStr for Pick {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split(',').map(|part| part.trim().parse()).collect::<Result<_>>().map(Self)
    }
}

impl FromStr for Choice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.to_lowercase();
        let choice = match (lower.as_str(), lower.split_once(':')) {
            ("", _) => None,
            ("first", _) => Some(Self::First),
            ("last", _) => Some(Self::Last),
            ("all", _) => Some(ALL),
            (_, Some((low, high))) => range(low.trim(), high.trim()),
            (_, None) => Some(text.parse().map_or_else(|_| Self::Word(text.into()), Self::Number)),
        };
        choice.ok_or_else(|| {
            Error::Request(format!("'{text}' chooses no iterations; try 100, 100:500 or 1:2.5ps"))
        })
    }
}

fn range(low: &str, high: &str) -> Option<Choice> {
    let low = if low == "first" { "" } else { low };
    let high = if high == "last" { "" } else { high };
    let number = |end: &str, open| if end.is_empty() { Some(open) } else { end.parse().ok() };
    match number(low, 0).zip(number(high, u64::MAX)) {
        Some((low, high)) => Some(Choice::Range(low, high)),
        None => Moment::parse_range(low, high).map(|(from, to)| Choice::Period(from, to)),
    }
}
