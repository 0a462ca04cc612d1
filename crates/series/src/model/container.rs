//! One file or ADIOS2 folder, seen as the iterations that it holds.

use std::path::Path;
use std::sync::Arc;

use compact_str::CompactString;
use store::format::bp::Bp;
use store::format::hdf5::Hdf5;
use store::format::json::Json;
use store::format::{Content, Store, recognise};
use store::{Attributes, Format, Node, Walk};

use super::hierarchy::Hierarchy;
use super::steps::Steps;
use crate::{Error, Result};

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
];

/// How much of an iteration to read. Less is faster; more than was asked for may come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detail {
    /// Only the time and the names of meshes and species.
    pub outline: bool,
    /// Every attribute, not only those that the model interprets.
    pub attributes: bool,
    /// Each array's [`Storage`](store::Storage).
    pub storage: bool,
}

impl Detail {
    /// The time, and the names of meshes and species.
    pub const OUTLINE: Self = Self { outline: true, attributes: false, storage: false };
    /// Every component, with what it takes to interpret its values.
    pub const PHYSICS: Self = Self { outline: false, attributes: false, storage: false };
    /// Everything.
    pub const FULL: Self = Self { outline: false, attributes: true, storage: true };

    /// The walk from `path` for this detail. An outline goes `outline_depth` levels down.
    pub(super) fn walk(self, path: &str, outline_depth: usize) -> Walk {
        let physics =
            if self.outline { [&[][..]; 2] } else { [PHYSICS, super::dialect::ATTRIBUTES] };
        // The names are searched in order, so those that most nodes have come first.
        let names =
            physics.into_iter().flatten().chain(OUTLINE).map(|name| CompactString::const_new(name));
        Walk {
            path: path.to_owned(),
            depth: if self.outline { outline_depth } else { usize::MAX },
            attributes: (!self.attributes).then(|| names.collect()),
            storage: self.storage,
        }
    }
}

/// An iteration that a series lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its number.
    pub number: u64,
    /// Its name, where `%T` stands for names.
    pub label: Option<CompactString>,
    /// How often it was written. The last copy is the one that is read.
    pub copies: u32,
}

impl Entry {
    pub(super) fn numbered(number: u64) -> Self {
        Self { number, label: None, copies: 1 }
    }
}

/// A part of a file's tree, with the store that can read its arrays.
pub(super) struct Tree {
    pub(super) node: Node,
    /// The node's stored path. If it is empty, the names of its members are their whole paths.
    pub(super) path: String,
    pub(super) store: Arc<dyn Store>,
}

pub(super) trait Container: Send + Sync {
    fn format(&self) -> Format;

    /// The series' attributes. Without `openPMD` or `basePath` among them, the file is plain.
    fn attributes(&self) -> &Attributes;

    /// The iterations, ascending.
    fn entries(&self) -> &[Entry];

    /// The tree of one of the [`Container::entries`].
    fn iteration(&self, position: usize, detail: Detail) -> Result<Tree>;

    /// What belongs to no iteration, under the file's root.
    fn outside(&self, detail: Detail) -> Result<Tree>;

    /// Why some of its steps cannot be read, so that iterations may be missing from the entries.
    fn lost(&self) -> &[(usize, Error)] {
        &[]
    }

    /// Whether the file says that its writer has not closed it.
    fn unfinished(&self) -> bool {
        false
    }

    /// Why openPMD-api cannot open it, if that is for how it is stored.
    fn refusal_elsewhere(&self) -> Option<&'static str> {
        None
    }
}

/// Opens what lies at `path`. With `only`, the file is expected to hold one iteration, and will
/// be asked for nothing but that detail of it.
pub(super) fn open(path: &Path, only: Option<Detail>) -> Result<Arc<dyn Container>> {
    let (content, file) = recognise(path)?;
    Ok(match content {
        Content::Hdf5 => {
            Arc::new(Hierarchy::open(Arc::new(Hdf5::open(file)?), path, Format::Hdf5, only)?)
        }
        Content::Bp(container) => Arc::new(Steps::open(Bp::with(path, container, file)?)?),
        Content::Text(format) => {
            Arc::new(Hierarchy::open(Arc::new(Json::open(file, format)?), path, format, None)?)
        }
    })
}
