//! A set of particle ids.

use foldhash::HashSet;

/// Ids are kept as bits where that takes no more than about this many for each.
const BITS_EACH: u64 = 512;

#[derive(PartialEq, Eq, Debug)]
pub(super) enum Ids {
    /// A bit for each id from the lowest on. Hashing takes two fifths of a trend of chosen particles.
    Dense {
        lowest: u64,
        words: Vec<u64>,
    },
    Sparse(HashSet<u64>),
}

impl Ids {
    /// Fails with an id that occurs twice.
    pub(super) fn new(all: &[u64]) -> Result<Self, u64> {
        let lowest = all.iter().copied().min().unwrap_or(0);
        let span = all.iter().map(|id| id - lowest).max().unwrap_or(0);
        let mut ids = match span / BITS_EACH <= all.len() as u64 {
            true => Self::Dense { lowest, words: vec![0; span as usize / 64 + 1] },
            false => Self::Sparse(HashSet::default()),
        };
        for &id in all {
            match &mut ids {
                own if own.contains(id) => return Err(id),
                Self::Dense { words, .. } => {
                    words[(id - lowest) as usize / 64] |= 1 << ((id - lowest) % 64)
                }
                Self::Sparse(set) => set.extend([id]),
            }
        }
        Ok(ids)
    }

    #[inline]
    pub(super) fn contains(&self, id: u64) -> bool {
        match self {
            Self::Dense { lowest, words } => {
                let bit = id.wrapping_sub(*lowest);
                words.get(bit as usize / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
            }
            Self::Sparse(set) => set.contains(&id),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Dense { words, .. } => words.iter().map(|word| word.count_ones() as usize).sum(),
            Self::Sparse(set) => set.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_holds_what_a_list_does(first: u64, shift in 0..30u32, steps in prop::collection::vec(0..200u64, 0..20)) {
            let id = |step: u64| first.wrapping_add(step << shift);
            let all: Vec<_> = steps.iter().copied().map(id).collect();
            let twice = (0..all.len()).find(|&at| all[..at].contains(&all[at])).map(|at| all[at]);
            prop_assert_eq!(Ids::new(&all).err(), twice);
            if let Ok(ids) = Ids::new(&all) {
                prop_assert_eq!(ids.len(), all.len());
                prop_assert!((0..200).map(id).all(|id| ids.contains(id) == all.contains(&id)));
            }
        }
    }
}
