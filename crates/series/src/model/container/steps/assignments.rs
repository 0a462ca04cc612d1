//! The attributes that one step sets.
//!
//! A listing goes through millions and interprets a fraction of them, so they lie in two buffers
//! and become [`Value`]s on demand.

use std::ops::Range;

use bp::{Attribute, Type, Values};
use store::Value;
use store::format::bp::value;

/// From this many on, it pays to look for those that were set twice.
const MANY: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Assignments {
    names: String,
    numbers: Vec<u8>,
    items: Vec<Item>,
    /// How many items there were when those set twice were last dropped.
    distinct: usize,
}

struct Item {
    name: Range<usize>,
    stored: Stored,
}

enum Stored {
    Numbers { element: Type, is_array: bool, bytes: Range<usize> },
    Other(Box<Value>),
}

/// The value of one attribute.
#[derive(Clone, Copy)]
pub(super) struct Assigned<'a> {
    numbers: &'a [u8],
    stored: &'a Stored,
}

impl Assigned<'_> {
    pub(super) fn value(self) -> Value {
        match self.stored {
            &Stored::Numbers { element, is_array, ref bytes } => {
                value(&Values::Numbers(element, &self.numbers[bytes.clone()]), is_array)
            }
            Stored::Other(value) => Value::clone(value),
        }
    }
}

impl Assignments {
    pub(super) fn push(&mut self, name: &str, attribute: &Attribute<'_>) {
        match attribute.values {
            Values::Numbers(element, bytes) => {
                self.push_numbers(name, element, attribute.is_array, bytes)
            }
            ref strings => self.push_value(name, value(strings, attribute.is_array)),
        }
        // Thousands of ranks may each repeat them.
        if self.items.len() >= MANY.max(2 * self.distinct) {
            *self = std::mem::take(self).sorted().compacted();
        }
    }

    pub(super) fn push_value(&mut self, name: &str, value: Value) {
        self.push_stored(name, Stored::Other(Box::new(value)));
    }

    fn push_numbers(&mut self, name: &str, element: Type, is_array: bool, numbers: &[u8]) {
        let bytes = self.numbers.len()..self.numbers.len() + numbers.len();
        self.numbers.extend_from_slice(numbers);
        self.push_stored(name, Stored::Numbers { element, is_array, bytes });
    }

    fn push_stored(&mut self, name: &str, stored: Stored) {
        let start = self.names.len();
        self.names.push_str(name);
        self.items.push(Item { name: start..self.names.len(), stored });
    }

    /// Makes them ready to be looked up. Of two with one name, the later stays.
    pub(super) fn sorted(mut self) -> Self {
        let names = self.names.as_bytes();
        keep_last(&mut self.items, |a, b| names[a.name.clone()].cmp(&names[b.name.clone()]));
        self
    }

    fn compacted(self) -> Self {
        let mut compact = Self { distinct: self.items.len(), ..Self::default() };
        for Item { name, stored } in self.items {
            match stored {
                Stored::Numbers { element, is_array, bytes } => {
                    compact.push_numbers(&self.names[name], element, is_array, &self.numbers[bytes])
                }
                other => compact.push_stored(&self.names[name], other),
            }
        }
        compact
    }

    /// Those whose names start with `prefix`, by name, without the prefix.
    pub(super) fn below<'a>(
        &'a self,
        prefix: &str,
    ) -> impl Iterator<Item = (&'a str, Assigned<'a>)> {
        let name = |item: &Item| &self.names[item.name.clone()];
        let later = &self.items[self.items.partition_point(|item| name(item) < prefix)..];
        let fitting = &later[..later.partition_point(|item| name(item).starts_with(prefix))];
        let skipped = prefix.len();
        fitting.iter().map(move |item| {
            (&name(item)[skipped..], Assigned { numbers: &self.numbers, stored: &item.stored })
        })
    }
}

/// Sorts, and keeps the last of those that are equal.
pub(super) fn keep_last<T>(items: &mut Vec<T>, order: impl Fn(&T, &T) -> std::cmp::Ordering) {
    items.sort_by(&order);
    items.dedup_by(|later, kept| {
        let same = order(later, kept).is_eq();
        if same {
            std::mem::swap(later, kept);
        }
        same
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_many_ranks_repeat_is_kept_once() {
        let mut all = Assignments::default();
        for rank in 0..10_000u32 {
            for name in ["/b", "/a", "c"] {
                let values = Values::Numbers(Type::U32, &rank.to_le_bytes());
                all.push(
                    name,
                    &Attribute { name: name.as_bytes(), is_array: false, restated: false, values },
                );
            }
        }
        assert!(all.numbers.len() <= 4 * MANY);
        let all = all.sorted();
        let found: Vec<_> =
            all.below("/").map(|(name, assigned)| (name, assigned.value().number())).collect();
        let last = Some(store::Number::UInt(9_999));
        assert_eq!(found, [("a", last), ("b", last)]);
    }
}
