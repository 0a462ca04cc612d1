//! Which names are listed.

use std::ffi::CString;

use anyhow::{Context, Result};
use regex_lite::Regex;

use super::c;

pub(super) enum Masks {
    All,
    Patterns(Vec<CString>),
    Expressions(Vec<Regex>),
}

impl Masks {
    pub(super) fn new(masks: &[String], as_expressions: bool) -> Result<Self> {
        let expression = |mask: &String| {
            let whole = Regex::new(mask).and_then(|_| Regex::new(&format!("(?s)^(?:{mask})$")));
            whole.with_context(|| format!("{mask} is not a regular expression"))
        };
        Ok(match masks {
            [] => Self::All,
            _ if as_expressions => {
                Self::Expressions(masks.iter().map(expression).collect::<Result<_>>()?)
            }
            _ => Self::Patterns(
                masks.iter().map(|mask| CString::new(mask.as_str())).collect::<Result<_, _>>()?,
            ),
        })
    }

    /// A mask may leave out the slash that a name starts with.
    pub(super) fn admit(&self, name: &[u8]) -> bool {
        let bare = name.strip_prefix(b"/").unwrap_or(name);
        match self {
            Self::All => true,
            Self::Patterns(patterns) => patterns.iter().any(|pattern| {
                let name = if pattern.as_bytes().starts_with(b"/") { name } else { bare };
                CString::new(name).is_ok_and(|name| c::matches_path(pattern, &name))
            }),
            Self::Expressions(expressions) => {
                let names = [name, bare].map(String::from_utf8_lossy);
                expressions
                    .iter()
                    .any(|expression| names.iter().any(|name| expression.is_match(name)))
            }
        }
    }
}
