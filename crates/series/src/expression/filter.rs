//! Which particles count.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::Arc;

use store::Mistake;

use super::ids::Ids;
use super::syntax::Syntax;
use crate::{Error, Result};

/// What a particle must pass.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filter {
    /// All must hold.
    pub cuts: Vec<Cut>,
    /// The particles that were chosen at some iteration. It must be one of them.
    pub held: Option<Arc<Held>>,
    /// Whether particles that are no longer alive count too. A cut on their status also lets them.
    pub lost: bool,
}

/// The ids of the particles that were chosen at some iteration, by species.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Held(pub(super) Vec<(String, Arc<Ids>)>);

impl Held {
    /// How many particles were chosen.
    pub fn count(&self) -> usize {
        self.0.iter().map(|(_, ids)| ids.len()).sum()
    }

    /// Those of both, which are of different species.
    pub fn and(self, other: Self) -> Self {
        Self([self.0, other.0].concat())
    }

    pub(super) fn ids(&self, species: &str) -> Option<Arc<Ids>> {
        self.0.iter().find(|(name, _)| name == species).map(|(_, ids)| ids.clone())
    }
}

impl Hash for Held {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.count().hash(state);
    }
}

impl fmt::Debug for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.0.iter().map(|(name, ids)| (name, ids.len()))).finish()
    }
}

/// A condition on particles: `uz>50`, `10MeV<energy<=1GeV`, `x>0 and r<2um`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cut(String);

impl Cut {
    /// As it was typed.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Cut {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        if Syntax::parse(typed, true, &|_, _| false)?.is_condition() {
            return Ok(Self(typed.into()));
        }
        let message = format!("'{typed}' is no comparison such as uz>50 or 10MeV<energy<1GeV");
        Err(Mistake::at(typed, 0..typed.len(), message))
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
