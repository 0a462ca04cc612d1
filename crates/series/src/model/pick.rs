//! Choosing iterations by number.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::container::Entry;
use crate::{Error, Result};

/// Iterations as typed: `100`, `first`, `last`, `all`, `100,300` or `100:500`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pick(Vec<Choice>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Choice {
    First,
    Last,
    Number(u64),
    /// Both ends are included.
    Range(u64, u64),
    Label(String),
}

impl Pick {
    /// Every iteration.
    pub fn all() -> Self {
        Self(vec![Choice::Range(0, u64::MAX)])
    }

    /// The last iteration.
    pub fn last() -> Self {
        Self(vec![Choice::Last])
    }

    /// The positions of the chosen entries, ascending. A number that is missing is an error.
    pub fn resolve(&self, entries: &[Entry]) -> Result<Vec<usize>> {
        let from = |number: u64| entries.partition_point(|entry| entry.number < number);
        let mut chosen = BTreeSet::new();
        for choice in &self.0 {
            let (positions, wanted, near) = match choice {
                Choice::First => (0..entries.len().min(1), String::new(), 0),
                Choice::Last => (entries.len().saturating_sub(1)..entries.len(), String::new(), 0),
                Choice::Range(0, u64::MAX) => (0..entries.len(), String::new(), 0),
                &Choice::Number(number) => (
                    from(number)..entries.partition_point(|entry| entry.number <= number),
                    number.to_string(),
                    number,
                ),
                &Choice::Range(low, high) => (
                    from(low)..entries.partition_point(|entry| entry.number <= high),
                    "in that range".into(),
                    low,
                ),
                Choice::Label(label) => {
                    let at = entries.iter().position(|entry| entry.label.as_deref() == Some(label));
                    (at.map_or(0..0, |at| at..at + 1), format!("named '{label}'"), 0)
                }
            };
            if positions.is_empty() && !wanted.is_empty() {
                let around =
                    &entries[from(near).saturating_sub(1)..entries.len().min(from(near) + 1)];
                let nearest: Vec<_> = around.iter().map(|entry| entry.number.to_string()).collect();
                return Err(Error::Request(match &nearest[..] {
                    [] => format!("there is no iteration {wanted}, nor any other"),
                    [one] => format!("there is no iteration {wanted}; the nearest is {one}"),
                    both => format!(
                        "there is no iteration {wanted}; the nearest are {}",
                        both.join(" and ")
                    ),
                }));
            }
            chosen.extend(positions);
        }
        Ok(chosen.into_iter().collect())
    }
}

impl FromStr for Pick {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let choice = |text: &str| {
            let end = |end: &str, open: u64| match end.trim() {
                "" => Ok(open),
                "first" => Ok(0),
                "last" => Ok(u64::MAX),
                digits => digits.parse().map_err(|_| {
                    Error::Request(format!("'{text}' is no range of iterations, as in 100:500"))
                }),
            };
            Ok(match (text.trim(), text.split_once(':')) {
                ("first", _) => Choice::First,
                ("last", _) => Choice::Last,
                ("all", _) => Choice::Range(0, u64::MAX),
                (_, Some((low, high))) => Choice::Range(end(low, 0)?, end(high, u64::MAX)?),
                (word, None) => {
                    word.parse().map_or_else(|_| Choice::Label(word.to_owned()), Choice::Number)
                }
            })
        };
        text.split(',').map(choice).collect::<Result<_>>().map(Self)
    }
}
