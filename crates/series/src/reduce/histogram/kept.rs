//! Dropping particles from a batch.

use std::borrow::Cow;

use multiversion::multiversion;

/// A number for each particle of a batch.
pub(super) type Values<'a> = Cow<'a, [f64]>;

/// Which particles of a batch are still in; `None` while all are.
#[derive(Default)]
pub(super) struct Kept(Option<Vec<bool>>);

impl Kept {
    pub(super) fn require(&mut self, values: &[f64], passes: impl Fn(f64) -> bool) {
        let kept = self.0.get_or_insert_with(|| vec![true; values.len()]);
        kept.iter_mut().zip(values).for_each(|(kept, &value)| *kept &= passes(value));
    }

    pub(super) fn require_within(&mut self, values: &[f64], (low, high): (f64, f64)) {
        if !all_within(values, low, high) {
            self.require(values, |value| (value >= low) & (value <= high));
        }
    }

    pub(super) fn select<'a>(&self, values: Values<'a>) -> Values<'a> {
        let Some(kept) = &self.0 else { return values };
        let (mut values, mut length) = (values.into_owned(), 0);
        // Without a branch, since a cut through the middle of a beam is unpredictable.
        for (at, &kept) in kept.iter().enumerate() {
            values[length] = values[at];
            length += usize::from(kept);
        }
        values.truncate(length);
        values.into()
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn all_within(values: &[f64], low: f64, high: f64) -> bool {
    values.iter().fold(true, |within, &value| within & (value >= low) & (value <= high))
}
