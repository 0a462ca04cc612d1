//! Choosing a share of the macroparticles.

use store::Progress;

use crate::{Batch, Error, Quantity, Result, Scope};

/// A share that is further from the expected one, in standard deviations, is no chance.
const MOST_DEVIATION: f64 = 6.0;

/// The particles of a scope that are kept. A share of them is random, but the same each time, and
/// with ids also the same in each iteration.
pub(super) struct Sample {
    share: Option<f64>,
    /// What a scan must read for it.
    pub(super) ids: Option<Quantity>,
    pub(super) count: u64,
}

impl Sample {
    /// All of that many particles.
    pub(super) fn whole(count: u64) -> Self {
        Self { share: None, ids: None, count }
    }

    /// Counts those that pass the scope's filter and are in the share.
    pub(super) fn take(scope: &Scope<'_>, share: Option<f64>, progress: &Progress) -> Result<Self> {
        let ids = share.and_then(|_| scope.bind("id").ok());
        let mut sample = Self { share, ids, count: 0 };
        let passed = sample.recount(scope, progress)? as f64;
        // Ids that many particles share, such as all zeros, would take or leave them together.
        let expected = passed * share.unwrap_or(1.0);
        if (sample.count as f64 - expected).abs() > MOST_DEVIATION * (expected.sqrt() + 1.0) {
            sample.ids = None;
            sample.recount(scope, progress)?;
        }
        Ok(sample)
    }

    /// Sets the count, and returns how many particles there were to choose from.
    fn recount(&mut self, scope: &Scope<'_>, progress: &Progress) -> Result<u64> {
        let add = |(all, kept): &mut (usize, usize), batch: &Batch<'_>| {
            *all += batch.len();
            *kept += self
                .holds(batch, 0)
                .map_or(batch.len(), |each| each.iter().filter(|&&is| is).count());
        };
        let (mut all, mut kept) = (0, 0);
        scope.scan(
            self.ids.as_slice(),
            progress,
            add,
            |counts| counts,
            |counts| {
                (all, kept) = (all + counts.0 as u64, kept + counts.1 as u64);
                Ok::<_, Error>(())
            },
        )?;
        self.count = kept;
        Ok(all)
    }

    /// Which particles of a batch it holds, unless it holds all. The ids are the quantity at `column`.
    pub(super) fn holds(&self, batch: &Batch<'_>, column: usize) -> Option<Vec<bool>> {
        let bound = (self.share? * u64::MAX as f64) as u64;
        let is_in = |key: u64| scramble(key) < bound;
        let Some(ids) = &self.ids else { return Some(batch.indices().map(is_in).collect()) };
        let mut bytes = Vec::new();
        batch.append_cells(column, &mut bytes);
        let key = |id: &[u8]| id.iter().rev().fold(0, |key, &byte| key << 8 | u64::from(byte));
        Some(bytes.chunks(ids.dtype().size()).map(key).map(is_in).collect())
    }
}

/// SplitMix64, so that neither the order of particles nor a pattern in their ids biases a sample.
fn scramble(key: u64) -> u64 {
    let mut bits = key.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
