//! Choosing particles in one iteration, to follow them through the others.

use std::sync::Arc;

use series::{Cut, Detail, Held, Result};
use store::Progress;

use super::snapshot::Snapshot;
use crate::browser::loader::{Job, Uncompared};

#[derive(Clone, PartialEq)]
pub struct Hold {
    pub snapshot: Uncompared<Arc<Snapshot>>,
    pub number: u64,
    pub revision: u64,
    pub species: String,
    pub cuts: Vec<Cut>,
}

impl Job for Hold {
    type Output = Held;

    fn run(&self, progress: &Progress, _: &dyn Fn(Held)) -> Result<Held> {
        let iteration = self.snapshot.0.open(self.number, Detail::PHYSICS)?;
        Held::of(&iteration, &self.species, &self.cuts, progress)
    }
}
