//! What is worth keeping from one expression to the next.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use store::Dataset;

use crate::expression::node::{Array, Node, Reduction};
use crate::{Iteration, Result};

/// The most reductions whose results are kept.
const NUMBERS: usize = 64;
/// The most arrays that keep decoded pieces: enough for two vectors.
const KEEPING: usize = 6;

/// The open arrays of one iteration, and the numbers that were reduced from them.
#[derive(Default)]
pub struct Cache {
    datasets: Mutex<HashMap<Array, Arc<Dataset>>>,
    /// With how many cells each left out.
    numbers: Mutex<Vec<(Arc<Reduction>, Node, u64)>>,
    decoded_bytes: u64,
    /// The arrays that keep decoded pieces, the latest last.
    keeping: Mutex<Vec<Arc<Dataset>>>,
}

impl Cache {
    /// One in which each of the latest arrays also keeps about that many bytes of decoded pieces.
    pub fn keeping_decoded(bytes: u64) -> Self {
        Self { decoded_bytes: bytes, ..Self::default() }
    }

    pub(in crate::expression) fn dataset(
        &self,
        iteration: &Iteration,
        array: Array,
    ) -> Result<Arc<Dataset>> {
        if let Some(open) = self.datasets.lock().get(&array) {
            return Ok(self.used(open));
        }
        let item = &iteration.items[array.item];
        let dataset = match array.block {
            Some(number) => iteration.block(item, number)?,
            None => iteration.dataset(item)?,
        };
        Ok(self.used(self.datasets.lock().entry(array).or_insert(Arc::new(dataset))))
    }

    fn used(&self, dataset: &Arc<Dataset>) -> Arc<Dataset> {
        let mut keeping = self.keeping.lock();
        if self.decoded_bytes > 0 && !keeping.iter().any(|own| Arc::ptr_eq(own, dataset)) {
            if keeping.len() == KEEPING {
                keeping.remove(0).keep_decoded(0);
            }
            dataset.keep_decoded(self.decoded_bytes);
            keeping.push(dataset.clone());
        }
        dataset.clone()
    }

    pub(super) fn number(&self, reduction: &Reduction) -> Option<(Node, u64)> {
        let numbers = self.numbers.lock();
        numbers
            .iter()
            .find(|(own, ..)| **own == *reduction)
            .map(|(_, number, gaps)| (number.clone(), *gaps))
    }

    pub(super) fn remember(&self, reduction: Arc<Reduction>, number: Node, gaps: u64) {
        let mut numbers = self.numbers.lock();
        numbers.truncate(NUMBERS - 1);
        numbers.insert(0, (reduction, number, gaps));
    }
}
