//! Subscripts as people type them, by NumPy's rules.

use std::str::FromStr;

use crate::{Error, Result, Selection, Span};

/// A NumPy subscript such as `:,256,0:100:2`, not yet held against a shape.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slice(Vec<Subscript>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subscript {
    Index(i128),
    Range { start: Option<i128>, stop: Option<i128>, step: i128 },
    Ellipsis,
}

const EVERY: Subscript = Subscript::Range { start: None, stop: None, step: 1 };

impl Slice {
    /// Applies NumPy's rules: negative indices count from the end, and ranges are clipped.
    pub fn resolve(&self, shape: &[u64]) -> Result<Selection> {
        let named = self.0.iter().filter(|&&subscript| subscript != Subscript::Ellipsis).count();
        let Some(unnamed) = shape.len().checked_sub(named) else {
            return Err(Error::Request(format!(
                "the slice has {named} axes, but the shape is {shape:?}"
            )));
        };
        let gap = self.0.iter().position(|&subscript| subscript == Subscript::Ellipsis);
        let (before, after) = self.0.split_at(gap.unwrap_or(named));
        let subscripts =
            before.iter().chain(std::iter::repeat_n(&EVERY, unnamed)).chain(after.iter().skip(1));
        subscripts.zip(shape).map(|(subscript, &extent)| subscript.resolve(extent)).collect()
    }
}

impl Subscript {
    fn resolve(self, extent: u64) -> Result<Span> {
        let length = i128::from(extent);
        let absolute = |index: i128| if index < 0 { index + length } else { index };
        match self {
            Self::Ellipsis => Ok(Span::range(0..extent)),
            Self::Index(index) if (0..length).contains(&absolute(index)) => {
                Ok(Span::index(absolute(index) as u64))
            }
            Self::Index(index) => {
                Err(Error::Request(format!("index {index} is outside an axis of length {extent}")))
            }
            Self::Range { start, stop, step } => {
                let reversed = step < 0;
                let (low, high) = if reversed { (-1, length - 1) } else { (0, length) };
                let (first, last) = if reversed { (high, low) } else { (low, high) };
                let clip = |index: i128| absolute(index).clamp(low, high);
                let (start, stop) = (start.map_or(first, clip), stop.map_or(last, clip));
                let count = (((stop - start) * step.signum()).max(0) + step.abs() - 1) / step.abs();
                let lowest = if reversed { start + (count - 1).max(0) * step } else { start };
                let step = if count > 1 { step.unsigned_abs() as u64 } else { 1 };
                Ok(Span {
                    start: lowest.max(0) as u64,
                    count: count as u64,
                    step,
                    reversed,
                    dropped: false,
                })
            }
        }
    }
}

impl FromStr for Subscript {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = || {
            Error::Request(format!(
                "'{text}' is neither an index nor START:STOP:STEP with a step other than 0"
            ))
        };
        if text.trim() == "..." {
            return Ok(Self::Ellipsis);
        }
        let number = |field: &str| match field.trim() {
            "" => Ok(None),
            digits => {
                digits.parse::<i64>().map(|number| Some(i128::from(number))).map_err(|_| wrong())
            }
        };
        match text.split(':').map(number).collect::<Result<Vec<_>>>()?[..] {
            [Some(index)] => Ok(Self::Index(index)),
            [start, stop] | [start, stop, None] => Ok(Self::Range { start, stop, step: 1 }),
            [start, stop, Some(step)] if step != 0 => Ok(Self::Range { start, stop, step }),
            _ => Err(wrong()),
        }
    }
}

impl FromStr for Slice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let list = text.trim().trim_start_matches('[').trim_end_matches(']').split_terminator(',');
        let subscripts = list.map(str::parse).collect::<Result<Vec<Subscript>>>()?;
        if subscripts.iter().filter(|&&subscript| subscript == Subscript::Ellipsis).count() > 1 {
            return Err(Error::Request("a slice can hold '...' only once".into()));
        }
        Ok(Self(subscripts))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::region::tests::seeded;

    fn picked(slice: &str, extent: u64) -> Vec<u64> {
        let span = slice.parse::<Slice>().unwrap().resolve(&[extent]).unwrap().spans[0];
        (0..span.count).map(|position| span.at(position)).collect()
    }

    #[test]
    fn slices_follow_numpy() {
        assert_eq!(picked("1:", 4), [1, 2, 3]);
        assert_eq!(picked("-1", 4), [3]);
        assert_eq!(picked("::-1", 3), [2, 1, 0]);
        assert_eq!(picked("8:2:-4", 10), [8, 4]);
        assert_eq!(picked("-100:100:3", 7), [0, 3, 6]);
        assert_eq!(picked("3:1", 7), [0; 0]);
        assert_eq!(picked("::-2", 0), [0; 0]);
        let selection = "[..., 2]".parse::<Slice>().unwrap().resolve(&[3, 4, 5]).unwrap();
        assert_eq!(selection.shape()[..], [3, 4]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_text_is_refused_or_fits(text in "[-0-9:,. ]{0,12}", shape in prop::collection::vec(0..9u64, 0..4)) {
            if let Ok(selection) = text.parse::<Slice>().and_then(|slice| slice.resolve(&shape)) {
                prop_assert!(selection.fits(&shape));
            }
        }
    }
}
