//! How much of an iteration to read.

use compact_str::CompactString;
use store::Walk;

use crate::model::producer;

/// The attributes that say where iterations, meshes and species are, and when.
const OUTLINE: &[&str] = &[
    "openPMD",
    "basePath",
    "meshesPath",
    "particlesPath",
    "software",
    "time",
    "timeUnitSI",
    "speciesType",
    "softwareVersion",
    "openPMDextension",
    producer::PRODUCER_MARK,
    producer::marks::TIME_MARK,
];
/// The other attributes that values, units and axes depend on.
const PHYSICS: &[&str] = &[
    "unitSI",
    "unitDimension",
    "value",
    "shape",
    "position",
    "geometry",
    "geometryParameters",
    "dataOrder",
    "axisLabels",
    "gridSpacing",
    "gridGlobalOffset",
    "gridUnitSI",
    "gridUnitDimension",
    "macroWeighted",
    "weightingPower",
    "dt",
    "envelopeField",
    "angularFrequency",
];

/// What nearly every code calls the group of its species.
const PARTICLES: &str = "particles";

/// How much of an iteration to read. Less is faster; more than was asked for may come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detail {
    /// Only the time and the names of meshes and species.
    pub outline: bool,
    /// Every attribute, not only those that the model interprets.
    pub attributes: bool,
    /// Each array's [`Storage`](store::Storage).
    pub storage: bool,
    /// Whether to do without the blocks that only a search of all later ADIOS2 steps would find.
    pub own_steps_only: bool,
    /// Whether to do without the records of species, which are most of a usual file's arrays.
    pub meshes_only: bool,
}

impl Detail {
    /// The time, and the names of meshes and species.
    pub const OUTLINE: Self = Self {
        outline: true,
        attributes: false,
        storage: false,
        own_steps_only: false,
        meshes_only: false,
    };
    /// Every component, with what it takes to interpret its values.
    pub const PHYSICS: Self = Self { outline: false, ..Self::OUTLINE };
    /// Everything.
    pub const FULL: Self = Self { attributes: true, storage: true, ..Self::PHYSICS };

    /// The walk from `path` for this detail. An outline goes `outline_depth` levels down.
    pub(super) fn walk(self, path: &str, outline_depth: usize) -> Walk {
        let physics = [PHYSICS].into_iter().chain(producer::ATTRIBUTES).filter(|_| !self.outline);
        // The names are searched in order, so those that most nodes have come first.
        let names = physics.flatten().chain(OUTLINE).map(|name| CompactString::const_new(name));
        Walk {
            path: path.to_owned(),
            depth: if self.outline { outline_depth } else { usize::MAX },
            attributes: (!self.attributes).then(|| names.collect()),
            storage: self.storage,
            shallow: self.meshes_only.then(|| PARTICLES.into()),
        }
    }
}
