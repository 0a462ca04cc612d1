//! Choosing particles at one iteration, to find them again by id in others.

use super::filter::{Cut, Filter, Held};
use super::ids::Ids;
use super::node::Node;
use super::scope::Scope;
use crate::{Error, Iteration, Result};
use std::sync::Arc;
use store::Progress;

impl Held {
    /// Chooses the particles of a species that pass the cuts in an iteration.
    pub fn of(
        iteration: &Iteration,
        species: &str,
        cuts: &[Cut],
        progress: &Progress,
    ) -> Result<Self> {
        let scope = Scope::new(iteration)
            .filter(&Filter { cuts: cuts.to_vec(), ..Filter::default() })
            .species(species)?;
        let name = scope.named_species()?.name();
        let refuse = |reason: String| {
            Error::Request(format!("the particles of {name} cannot be followed: {reason}"))
        };
        let id = scope.bind("id").ok().filter(|id| matches!(id.real, Node::Stored(_, _, 1.0)));
        let id = id.ok_or_else(|| refuse("they have no id".into()))?;
        let mut chosen = Vec::new();
        let append = |ids: Vec<u64>| {
            chosen.extend(ids);
            Ok::<_, Error>(())
        };
        scope.scan(&[id], progress, |ids, batch| batch.append_ids(0, ids), |ids| ids, append)?;
        let held = Ids::new(&chosen)
            .map_err(|id| refuse(format!("more than one of those chosen has the id {id}")))?;
        Ok(Self(vec![(name.into(), Arc::new(held))]))
    }
}
