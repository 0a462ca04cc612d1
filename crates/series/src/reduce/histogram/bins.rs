//! Even bins, and finding the bin of many values at once.

use multiversion::multiversion;

/// Edges at even distances. A bin includes its lower edge, and the last its upper edge too.
pub(super) struct Bins {
    pub(super) edges: Vec<f64>,
    per_unit: f64,
    /// Within this fraction of a bin from an edge, rounding may have put a value on the wrong side.
    doubt: f64,
}

impl Bins {
    /// `low` is below `high`, and `count` at least 1.
    pub(super) fn new(low: f64, high: f64, count: usize) -> Self {
        let step = high / count as f64 - low / count as f64;
        let step = if (high - low).is_finite() { (high - low) / count as f64 } else { step };
        let edges =
            (0..count).map(|edge| (low + edge as f64 * step).min(high)).chain([high]).collect();
        Self {
            edges,
            per_unit: 1.0 / step,
            doubt: 8.0 * f64::EPSILON * (low.abs().max(high.abs()) / step).max(count as f64),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.edges.len() - 1
    }

    pub(super) fn range(&self) -> (f64, f64) {
        (self.edges[0], self.edges[self.count()])
    }

    /// Replaces `bins` with the bin of each value, all of which are in range.
    pub(super) fn locate(&self, values: &[f64], bins: &mut Vec<u32>) {
        bins.resize(values.len(), 0);
        if estimate(values, self.edges[0], self.per_unit, self.doubt, bins) {
            return;
        }
        for (&value, bin) in values.iter().zip(bins) {
            let guess = *bin as usize;
            if !matches!(self.edges.get(guess..), Some(&[low, high, ..]) if (low..high).contains(&value))
            {
                *bin = self.edges[1..self.count()].partition_point(|&edge| edge <= value) as u32;
            }
        }
    }
}

/// Works out bins by arithmetic alone, and says whether all of them are beyond doubt.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn estimate(values: &[f64], low: f64, per_unit: f64, doubt: f64, bins: &mut [u32]) -> bool {
    /// Adding this leaves a whole number in the low bits, which vectorises where a cast would not.
    const SHIFT: f64 = (1u64 << 52) as f64;
    let mut sure = true;
    for (&value, bin) in values.iter().zip(bins) {
        let position = (value - low) * per_unit;
        let whole = position.floor();
        sure &= (position - whole > doubt) & (position - whole < 1.0 - doubt);
        *bin = (whole + SHIFT).to_bits() as u32;
    }
    sure
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn values_land_between_their_edges(low in -1e3..1e3f64, width in 1e-9..1e3f64, count in 1..300usize, part in 0.0..1.0f64) {
            let bins = Bins::new(low, low + width, count);
            let near = bins.edges.iter().flat_map(|&edge| [edge.next_down(), edge, edge.next_up()]);
            for value in near.chain([low + part * width]).filter(|value| (low..=low + width).contains(value)) {
                let mut found = Vec::new();
                bins.locate(&[value], &mut found);
                let bin = found[0] as usize;
                prop_assert!(bins.edges[bin] <= value && (value < bins.edges[bin + 1] || bin + 1 == count));
            }
        }
    }
}
