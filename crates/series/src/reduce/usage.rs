//! What takes the space.

use std::collections::HashMap;
use std::ops::AddAssign;

use crate::{Item, Iteration, Result, Role, natural_order};

/// An amount of data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// The bytes in the files.
    pub stored: u64,
    /// The bytes that the arrays would take in memory.
    pub logical: u64,
    /// The bytes that the constants would, which are kept apart as they say nothing of compression.
    pub constant: u64,
}

impl Size {
    /// Logical bytes for each stored one.
    pub fn ratio(self) -> Option<f64> {
        (self.stored > 0 && self.logical > 0).then(|| self.logical as f64 / self.stored as f64)
    }
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.stored = self.stored.saturating_add(other.stored);
        self.logical = self.logical.saturating_add(other.logical);
        self.constant = self.constant.saturating_add(other.constant);
    }
}

impl std::iter::Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        let mut total = Self::default();
        sizes.for_each(|size| total += size);
        total
    }
}

/// Sizes summed over iterations. Each list comes largest first.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    components: HashMap<String, Size>,
    records: HashMap<String, Size>,
    species: HashMap<String, Size>,
    iterations: Vec<(u64, Size)>,
    total: Size,
}

impl Usage {
    /// The usage of some items of an iteration that was read with [`Detail::storage`](crate::Detail::storage).
    pub fn of(iteration: &Iteration, items: &[&Item]) -> Result<Self> {
        let mut usage = Self::default();
        for (item, component) in
            items.iter().filter_map(|item| Some((item, item.component.as_ref()?)))
        {
            let mut size = Size {
                stored: component.storage().map_or(0, |storage| storage.bytes),
                ..Size::default()
            };
            match (&component.shape, component.constant) {
                (Some(_), Some(_)) => size.constant = component.logical_bytes(),
                _ if !component.dtype.is_numeric() => size.logical = size.stored,
                (Some(_), None) => size.logical = component.logical_bytes(),
                (None, _) => {
                    let blocks = iteration.layout(item)?.pieces.into_iter();
                    size.logical = blocks
                        .fold(0u64, |cells, block| cells.saturating_add(block.region.cells()))
                        .saturating_mul(component.dtype.size() as u64);
                }
            }
            let species = iteration.ancestry(item).find(|item| item.role == Role::Species);
            let owners = [
                (&mut usage.components, Some(*item)),
                (&mut usage.records, iteration.record_of(item).or(Some(item))),
                (&mut usage.species, species),
            ];
            for (sums, owner) in owners.into_iter().filter_map(|(sums, owner)| Some((sums, owner?)))
            {
                *sums.entry(owner.path.clone()).or_default() += size;
            }
            usage.total += size;
        }
        usage.iterations.extend(
            iteration
                .number
                .filter(|_| !usage.components.is_empty())
                .map(|number| (number, usage.total)),
        );
        Ok(usage)
    }

    /// Adds that of other iterations.
    pub fn merge(&mut self, other: Self) {
        for (sums, more) in [
            (&mut self.components, other.components),
            (&mut self.records, other.records),
            (&mut self.species, other.species),
        ] {
            more.into_iter().for_each(|(path, size)| *sums.entry(path).or_default() += size);
        }
        self.iterations.extend(other.iterations);
        self.total += other.total;
    }

    /// By the path of each component.
    pub fn components(&self) -> Vec<(&str, Size)> {
        ranked(&self.components)
    }

    /// By the path of each mesh, particle record and other array.
    pub fn records(&self) -> Vec<(&str, Size)> {
        ranked(&self.records)
    }

    /// By the path of each species.
    pub fn species(&self) -> Vec<(&str, Size)> {
        ranked(&self.species)
    }

    /// By the number of each iteration.
    pub fn iterations(&self) -> Vec<(u64, Size)> {
        let mut iterations = self.iterations.clone();
        iterations.sort_by_key(|&(number, size)| (std::cmp::Reverse(size.stored), number));
        iterations
    }

    /// The sum of it all.
    pub fn total(&self) -> Size {
        self.total
    }
}

fn ranked(sums: &HashMap<String, Size>) -> Vec<(&str, Size)> {
    let mut ranked: Vec<_> = sums.iter().map(|(path, size)| (path.as_str(), *size)).collect();
    ranked.sort_by(|a, b| b.1.stored.cmp(&a.1.stored).then_with(|| natural_order(a.0, b.0)));
    ranked
}
