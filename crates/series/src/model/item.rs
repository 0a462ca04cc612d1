//! What an iteration consists of.

use std::sync::Arc;

use store::{Array, Attributes, Cause, Dtype, Number, Shape, Storage, cells};

use super::grid::Grid;
use super::patch::Patch;
use super::unit::{Dimension, SiUnit};

/// A group or array, in its openPMD role.
#[derive(Clone, Debug)]
pub struct Item {
    /// Its position among the iteration's items.
    pub id: usize,
    /// The name that users give it, such as `meshes/E/x`, whatever the file calls its groups.
    pub path: String,
    /// Its path in the file.
    pub stored: String,
    /// What it is.
    pub role: Role,
    /// The id of its parent.
    pub parent: Option<usize>,
    /// Its own attributes.
    pub attributes: Attributes,
    /// Its values, if it has any. A scalar mesh or record is its own component.
    pub component: Option<Component>,
    /// What is known of its particles beyond their records, if it is a species.
    pub species: Option<Box<SpeciesInfo>>,
    /// The position of its store among the iteration's.
    pub(crate) store: usize,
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
    /// What it says of a laser, if it is the envelope of one.
    pub envelope: Option<Envelope>,
    /// How its cells follow from those of its array.
    pub(crate) arrangement: Arrangement,
    /// The array as its store describes it; `None` for a constant.
    pub(crate) array: Option<Array>,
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
            envelope: None,
            arrangement: Arrangement::Stored,
            array: None,
        }
    }

    /// How it is stored, if that was asked for and it is no constant.
    pub fn storage(&self) -> Option<&Storage> {
        self.array.as_ref()?.storage.as_deref()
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

/// How the cells of a component follow from those of its stored array.
#[derive(Clone, Debug)]
pub(crate) enum Arrangement {
    Stored,
    /// Each two neighbours along the last axis are one complex cell.
    Paired,
    /// Its rows follow one another along a single axis.
    Flattened,
    /// Outside of the patch of a refinement level it holds filler.
    Patch(Arc<Patch>),
}

/// The attributes of a laser's envelope.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Envelope {
    /// What it is the envelope of.
    pub field: EnvelopeField,
    /// That of the carrier in rad/s, if it is known.
    pub angular_frequency: Option<f64>,
}

/// The values of the attribute `envelopeField`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnvelopeField {
    /// The electric field.
    Electric,
    /// The normalised vector potential.
    Potential,
}

/// What is known of a species beyond its records.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpeciesInfo {
    /// The mass of one real particle in kg, for a species without such a record.
    pub mass: Option<f64>,
    /// The charge of one real particle in C, for a species without such a record.
    pub charge: Option<f64>,
    /// Where those two come from, such as `the speciesType electron`.
    pub source: String,
    /// The id of a record that multiplies the charge, such as an ionisation level.
    pub charge_factor: Option<usize>,
    /// Whether it is unknown if its weights are counts or charges.
    pub unclear_weight: bool,
    /// Whether positions and momenta are relative to a reference particle. Offsets are then that
    /// particle's orbit, and are not added.
    pub relative: bool,
    /// That particle, if the file describes it.
    pub reference: Option<Reference>,
}

/// The particle on a beam line's design orbit. Its momentum is the unit of the others' momenta.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference {
    /// Its momentum over mc.
    pub beta_gamma: f64,
}

impl Reference {
    /// Its Lorentz factor.
    pub fn gamma(self) -> f64 {
        self.beta_gamma.hypot(1.0)
    }
}

/// The factor and the unit of a component.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scale {
    /// The `unitSI` attribute, if there is one and it can be believed.
    pub unit_si: Option<f64>,
    /// The unit of a stored value times [`Scale::factor`]; `None` if it has none or is unknown.
    pub unit: Option<SiUnit>,
    /// Whether the values are known not to be in SI, even with the factor.
    pub code_units: bool,
    /// Whether the values are known to be pure numbers. A `unitDimension` of zeros does not say so.
    pub dimensionless: bool,
}

impl Scale {
    pub(super) fn new(unit_si: Option<f64>, dimension: Option<Dimension>) -> Self {
        let (unit_si, unit) = (
            unit_si.filter(|factor| factor.is_finite() && *factor != 0.0),
            dimension.and_then(Dimension::unit),
        );
        Self {
            unit_si,
            code_units: unit_si.is_none() && unit.is_some(),
            unit: unit_si.and(unit),
            dimensionless: false,
        }
    }

    /// A scale that is known to lead to SI.
    pub(super) fn si(factor: f64, dimension: Dimension) -> Self {
        Self {
            dimensionless: dimension == Dimension::NONE,
            ..Self::new(Some(factor), Some(dimension))
        }
    }

    /// The dimension of a stored value times [`Scale::factor`], if it is known.
    pub fn dimension(&self) -> Option<Dimension> {
        self.unit.as_ref().map(SiUnit::dimension).or(self.dimensionless.then_some(Dimension::NONE))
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

/// The length of the positions, or else the commonest of the arrays, or else the largest of the constants.
pub(super) fn usual_length(records: &[Item]) -> Option<u64> {
    let lengths = |constant: bool| {
        records.iter().filter_map(move |item| {
            let component = item
                .component
                .as_ref()
                .filter(|component| component.constant.is_some() == constant)?;
            Some((item, *component.shape.as_ref().filter(|shape| shape.len() == 1)?.first()?))
        })
    };
    let position = lengths(false)
        .find(|(item, _)| item.path.rsplit('/').nth(1) == Some("position"))
        .map(|(_, length)| length);
    position.or_else(|| {
        let mut all: Vec<u64> = lengths(false).map(|(_, length)| length).collect();
        all.sort_unstable();
        let commonest = all.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0]);
        commonest.or_else(|| lengths(true).map(|(_, length)| length).max())
    })
}
