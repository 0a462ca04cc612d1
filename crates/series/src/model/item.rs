//! What an iteration consists of.

use std::sync::Arc;

use compact_str::CompactString;
use store::{Array, Attributes, Cause, Dtype, Number, Shape, Storage, cells};

use super::grid::Grid;
use super::unit::Dimension;
use crate::physics::ModeSum;

/// A group or array, in its openPMD role.
#[derive(Clone, Debug)]
pub struct Item {
    /// The name that users give it, such as `meshes/E/x`, whatever the file calls its groups.
    pub path: String,
    /// Its path in the file.
    pub stored: String,
    /// What it is.
    pub role: Role,
    /// The position of its parent among the iteration's items.
    pub parent: Option<usize>,
    /// Its own attributes.
    pub attributes: Attributes,
    /// Its values, if it has any. A scalar mesh or record is its own component.
    pub component: Option<Component>,
}

impl Item {
    /// The last part of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// What an [`Item`] is.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// The iteration itself, with the path `""`, or the series, with the path `"/"`.
    Root,
    /// The group of all meshes.
    Meshes,
    /// A scalar or vector field.
    Mesh,
    /// The group of all species.
    Particles,
    /// A particle species.
    Species,
    /// A species' `particlePatches`.
    Patches,
    /// A property of particles, or of patches.
    Record,
    /// One component of a mesh or record.
    Component,
    /// A group or array that openPMD gives no meaning.
    Other,
    /// A link that is not followed, with its target.
    Link(String),
    /// Something that cannot be read.
    Broken(Cause),
}

/// An array or a constant.
#[derive(Clone, Debug)]
pub struct Component {
    /// The stored type.
    pub dtype: Dtype,
    /// `None` for a local array of ADIOS2, which is read block by block.
    pub shape: Option<Shape>,
    /// The value of every cell, if it is a constant.
    pub constant: Option<Number>,
    /// How stored values become physical ones.
    pub scale: Scale,
    /// Where the samples lie, if it belongs to a mesh.
    pub grid: Option<Grid>,
    /// Each default and correction that was applied, in words.
    pub notes: Vec<String>,
    /// The array as its store describes it; `None` for a constant.
    pub(crate) array: Option<Array>,
    /// How its values follow from stored ones, if it is a plane through a thetaMode mesh.
    pub(crate) sum: Option<Arc<ModeSum>>,
}

impl Component {
    pub(super) fn new(dtype: Dtype, shape: Option<Shape>) -> Self {
        Self {
            dtype,
            shape,
            constant: None,
            scale: Scale::default(),
            grid: None,
            notes: Vec::new(),
            array: None,
            sum: None,
        }
    }

    /// Whether it is a sum of azimuthal modes, from [`Iteration::at_angle`](super::Iteration::at_angle).
    pub fn is_mode_sum(&self) -> bool {
        self.sum.is_some()
    }

    /// How it is stored, if that was asked for and it is no constant.
    pub fn storage(&self) -> Option<&Storage> {
        self.array.as_ref()?.storage.as_deref()
    }

    /// The angle at which its modes are summed, if it comes from [`at_angle`](super::Iteration::at_angle).
    pub fn angle(&self) -> Option<f64> {
        self.sum.as_ref().map(|sum| sum.theta)
    }

    /// The number of cells, written or not.
    pub fn cells(&self) -> u64 {
        self.shape.as_deref().map_or(0, cells)
    }

    /// The bytes that its cells take in memory.
    pub fn logical_bytes(&self) -> u64 {
        self.cells().saturating_mul(self.dtype.size() as u64)
    }
}

/// The factor and the unit of a component.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scale {
    /// The `unitSI` attribute, if there is one and it can be believed.
    pub unit_si: Option<f64>,
    /// The unit of a stored value times [`Scale::factor`]; `None` if it has none or is unknown.
    pub unit: Option<CompactString>,
    /// Whether the values are known not to be in SI, even with the factor.
    pub code_units: bool,
}

impl Scale {
    pub(super) fn new(unit_si: Option<f64>, dimension: Option<Dimension>) -> Self {
        let (unit_si, unit) = (
            unit_si.filter(|factor| factor.is_finite() && *factor != 0.0),
            dimension.and_then(Dimension::unit),
        );
        Self { unit_si, code_units: unit_si.is_none() && unit.is_some(), unit: unit_si.and(unit) }
    }

    /// What to multiply stored values by.
    pub fn factor(&self) -> f64 {
        self.unit_si.unwrap_or(1.0)
    }

    /// The unit of the stored values themselves.
    pub fn stored_unit(&self) -> Option<&str> {
        self.unit.as_deref().filter(|_| self.factor() == 1.0)
    }
}
