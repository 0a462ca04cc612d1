//! Finding items by the paths and patterns that people type.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use store::suggest;

use super::item::Item;
use super::iteration::Iteration;
use crate::{Error, Result};

/// How many paths to remember for the hint about a pattern that matches nothing.
const REMEMBERED: usize = 2000;

/// A path, and each of its endings that starts with a name.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]))
}

/// Other spellings of a path: `E/z` and `Ez` find each other, as do `id` and `particleId`.
fn aliases(typed: &str) -> Vec<String> {
    let mut aliases = Vec::new();
    if let Some(head) =
        typed.strip_suffix(['x', 'y', 'z', 'r', 't']).filter(|head| !head.is_empty())
    {
        let axis = &typed[head.len()..];
        aliases.push(
            head.strip_suffix('/')
                .map_or_else(|| format!("{head}/{axis}"), |head| format!("{head}{axis}")),
        );
    }
    if let Some(head) =
        typed.strip_suffix("id").filter(|head| head.is_empty() || head.ends_with('/'))
    {
        aliases.push(format!("{head}particleId"));
    }
    // With refinement, HiPACE++ names even the coarsest level.
    let coarsest: Vec<_> = aliases
        .iter()
        .map(String::as_str)
        .chain([typed])
        .map(|name| format!("{name}_lev0"))
        .collect();
    aliases.extend(coarsest);
    aliases
}

/// The positions of the items that `typed` names: by path, by stored path, by tail or by alias.
fn named(items: &[Item], typed: &str) -> Vec<usize> {
    let trimmed = if typed.len() > 1 { typed.trim_end_matches('/') } else { typed };
    let aliases = aliases(trimmed);
    let ways: [&dyn Fn(&Item) -> bool; 4] = [
        &|item| item.path == typed || item.path == trimmed,
        &|item| tails(&item.path).any(|tail| tail == trimmed),
        &|item| tails(&item.stored).any(|tail| tail == trimmed) && trimmed.contains('/'),
        &|item| tails(&item.path).any(|tail| aliases.iter().any(|alias| alias == tail)),
    ];
    let found =
        ways.iter().map(|fits| (0..items.len()).filter(|&at| fits(&items[at])).collect::<Vec<_>>());
    found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

impl Iteration {
    /// Whether a path or a tail of one names anything here.
    pub fn contains(&self, typed: &str) -> bool {
        !named(&self.items, typed).is_empty()
    }

    /// The one item that a path, or a tail of one, names.
    pub fn find(&self, typed: &str) -> Result<&Item> {
        let paths = || self.items.iter().skip(1).map(|item| item.path.as_str());
        let place = self.number.map_or_else(
            || self.file.display().to_string(),
            |number| format!("iteration {number}"),
        );
        match named(&self.items, typed)[..] {
            [only] => Ok(&self.items[only]),
            [] => Err(Error::Absent(format!("{place} has no {typed}{}", suggest(typed, paths())))),
            ref several => {
                let fitting = several.iter().map(|&at| self.items[at].path.as_str());
                Err(Error::Request(format!("{typed} is ambiguous{}", suggest(typed, fitting))))
            }
        }
    }
}

/// Paths and globs that choose items, and remember over many iterations whether they ever did.
#[derive(Debug)]
pub struct Patterns {
    patterns: Vec<Pattern>,
    seen: Mutex<BTreeSet<String>>,
}

#[derive(Debug)]
struct Pattern {
    typed: String,
    glob: Option<glob::Pattern>,
    matched: AtomicBool,
}

impl Patterns {
    /// No patterns choose everything.
    pub fn new(typed: impl IntoIterator<Item = String>) -> Self {
        let pattern = |typed: String| Pattern {
            glob: glob::Pattern::new(&typed).ok(),
            typed,
            matched: AtomicBool::new(false),
        };
        Self { patterns: typed.into_iter().map(pattern).collect(), seen: Mutex::default() }
    }

    /// Whether everything is chosen.
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// The items that a pattern names, with all below them. An exact name wins over a glob.
    pub fn choose<'a>(&self, iteration: &'a Iteration) -> Vec<&'a Item> {
        let items = &iteration.items;
        let mut chosen = vec![self.is_empty(); items.len()];
        for pattern in &self.patterns {
            let mut found = named(items, &pattern.typed);
            if let Some(glob) = pattern.glob.as_ref().filter(|_| found.is_empty()) {
                found.extend(
                    (1..items.len())
                        .filter(|&at| tails(&items[at].path).any(|tail| glob.matches(tail))),
                );
            }
            if !found.is_empty() {
                pattern.matched.store(true, Relaxed);
            } else if !pattern.matched.load(Relaxed) {
                let mut seen = self.seen.lock();
                let room = REMEMBERED.saturating_sub(seen.len());
                seen.extend(items.iter().skip(1).take(room).map(|item| item.path.clone()));
            }
            found.into_iter().for_each(|at| chosen[at] = true);
        }
        for (at, item) in items.iter().enumerate() {
            chosen[at] |= item.parent.is_some_and(|parent| chosen[parent]);
        }
        items.iter().zip(chosen).filter_map(|(item, chosen)| chosen.then_some(item)).collect()
    }

    /// Whether a pattern names a path that no item has, but that follows from some.
    pub fn fits(&self, path: &str) -> bool {
        let fits = |Pattern { typed, glob, matched }: &Pattern| {
            let names = |tail: &str| {
                tail == typed
                    || aliases(typed).iter().any(|alias| alias == tail)
                    || glob.as_ref().is_some_and(|glob| glob.matches(tail))
            };
            let fits = tails(path).any(names);
            matched.fetch_or(fits, Relaxed);
            fits
        };
        self.patterns.iter().filter(|pattern| fits(pattern)).count() > 0
    }

    /// Fails, with near misses, if a pattern has never matched.
    pub fn require_matched(&self) -> Result<()> {
        let Some(Pattern { typed, .. }) =
            self.patterns.iter().find(|pattern| !pattern.matched.load(Relaxed))
        else {
            return Ok(());
        };
        Err(Error::Request(format!(
            "nothing matches {typed}{}",
            suggest(typed, self.seen.lock().iter().map(String::as_str))
        )))
    }
}
