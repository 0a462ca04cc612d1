//! HiPACE++, which may run in units normalised to a plasma density that its output does not give.
//!
//! Its files need not name it, its meshes have no `unitDimension`, and only a beam says whether
//! the units are normalised.

use std::sync::OnceLock;

use store::Attributes;

use super::subject::{self, Subject};
use crate::model::constants::{
    ELECTRON_MASS, ELEMENTARY_CHARGE, SPEED_OF_LIGHT, VACUUM_PERMITTIVITY,
};
use crate::model::item::{Component, Item, Role, Scale};
use crate::model::iteration::{Iteration, Time};
use crate::model::unit::Dimension;

const DENSITY: &str = "HiPACE++_Plasma_Density";
const HAS_FACTORS: &str = "HiPACE++_use_reference_unitSI";
/// A record's factor to SI, for a density of [`DENSITY`].
const FACTOR: &str = "HiPACE++_reference_unitSI";
pub(super) const ATTRIBUTES: &[&str] = &[DENSITY, HAS_FACTORS, FACTOR];

/// The name of the producer once its values are in SI.
pub(super) const IN_SI: &str = "HiPACE++ in SI";

/// The meshes that no other code writes.
const OWN_MESHES: [&str; 4] = ["ExmBy", "EypBx", "rhomjz", "aabs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Units {
    Si,
    Normalised,
}

static ASSUMED_DENSITY: OnceLock<f64> = OnceLock::new();

/// Sets the plasma density in 1/m³ that normalised units stand for, so that all series in such
/// units are read in SI. Only the first call counts.
pub fn assume_density(density: f64) {
    ASSUMED_DENSITY.get_or_init(|| density);
}

/// What [`assume_density`] has set.
pub fn assumed_density() -> Option<f64> {
    ASSUMED_DENSITY.get().copied()
}

/// The name of a mesh without that of its species, level or diagnostic.
fn stem(mesh: &Item) -> &str {
    mesh.name().split('_').next().unwrap_or_default()
}

fn mesh_dimension(mesh: &Item) -> Option<Dimension> {
    Some(match stem(mesh) {
        "Ex" | "Ey" | "Ez" | "ExmBy" | "EypBx" => Dimension::ELECTRIC_FIELD,
        "Bx" | "By" | "Bz" => Dimension::MAGNETIC_FIELD,
        "rho" | "rhomjz" => Dimension::mksa(-3, 0, 1, 1),
        "jx" | "jy" | "jz" => Dimension::mksa(-2, 0, 0, 1),
        "Psi" => Dimension::ELECTRIC_FIELD * Dimension::LENGTH,
        "Sx" | "Sy" => Dimension::MAGNETIC_FIELD / Dimension::LENGTH.pow(2.0),
        "chi" | "laserChi" => Dimension::LENGTH.pow(-2.0),
        "aabs" | "laserEnvelope" => Dimension::NONE,
        _ => return None,
    })
}

fn names_it(series: &Attributes) -> bool {
    series.text("software").is_some_and(|name| name.to_lowercase().starts_with("hipace"))
}

/// False if a glance rules it out: it writes through openPMD-api, and each component as a mesh.
pub(super) fn may_have_written(series: &Attributes, iteration: &Iteration) -> bool {
    names_it(series)
        || series.text("software").is_none_or(|name| name == "openPMD-api")
            && iteration.with_role(Role::Mesh).all(|mesh| !["E", "B"].contains(&mesh.name()))
}

/// The units of a run, if these iterations are from HiPACE++.
pub(super) fn recognise(iterations: impl Iterator<Item = Iteration>) -> Option<Units> {
    let mut by_size = None;
    for iteration in iterations {
        let marked = |name| {
            iteration.with_role(Role::Species).any(|beam| beam.attributes.get(name).is_some())
        };
        if marked(DENSITY) {
            return Some(Units::Normalised);
        } else if marked(HAS_FACTORS) {
            return Some(Units::Si);
        } else if names_it(&iteration.series) || has_its_meshes(&iteration) {
            by_size = Some(units_by_size(&iteration));
        }
    }
    by_size
}

fn has_its_meshes(iteration: &Iteration) -> bool {
    // They are centred on cells, have no unit, and lie along z and around the beam.
    let is_like_its = |mesh: &Item| {
        let plain = mesh.component.as_ref().filter(|own| own.scale.unit.is_none());
        let axes = plain.and_then(|own| own.grid.as_ref()).map_or(&[][..], |grid| &grid.axes);
        matches!(axes, [first, .., last] if first.label == "z" && last.start < 0.0)
            && mesh_dimension(mesh).is_some()
            && mesh.attributes.floats("position").iter().all(|&position| position == 0.5)
    };
    let meshes = || iteration.with_role(Role::Mesh);
    meshes().any(|mesh| OWN_MESHES.contains(&stem(mesh)))
        || iteration.dt.is_none()
            && iteration.with_role(Role::Species).next().is_none()
            && meshes().next().is_some()
            && meshes().all(is_like_its)
}

/// No plasma stage has a box of a metre, or lasts a millisecond.
fn units_by_size(iteration: &Iteration) -> Units {
    let is_huge = |component: &Component| {
        let axes = component.grid.iter().flat_map(|grid| &grid.axes);
        axes.zip(component.shape.iter().flatten())
            .any(|(axis, &cells)| axis.step * cells as f64 >= 1.0)
    };
    let is_late = iteration.time.is_some_and(|time| time.value.abs() >= 1e-3);
    let mut components = iteration.items.iter().flat_map(|item| &item.component);
    if is_late || components.any(is_huge) { Units::Normalised } else { Units::Si }
}

/// The scales of a plasma, of which normalised units are made.
#[derive(Clone, Copy)]
struct Plasma {
    density: f64,
    frequency: f64,
}

impl Plasma {
    fn new(density: f64) -> Self {
        let square = density * ELEMENTARY_CHARGE.powi(2) / (VACUUM_PERMITTIVITY * ELECTRON_MASS);
        Self { density, frequency: square.sqrt() }
    }

    fn skin_depth(self) -> f64 {
        SPEED_OF_LIGHT / self.frequency
    }

    /// The unit of a mesh. Lengths are in c/ωp, times in 1/ωp, masses in mₑ and charges in e;
    /// but the sources are counted in the plasma's density, not per cubic skin depth.
    fn unit(self, dimension: Dimension) -> f64 {
        let [length, mass, time, current, ..] = dimension.0;
        let particles = if current > 0.0 { self.density * self.skin_depth().powi(3) } else { 1.0 };
        particles
            * self.skin_depth().powf(length)
            * ELECTRON_MASS.powf(mass)
            * self.frequency.powf(current - time)
            * ELEMENTARY_CHARGE.powf(current)
    }
}

pub(super) fn interpret(iteration: &mut Iteration, units: Units) {
    if units == Units::Si {
        return subject::each(iteration, name_unit);
    }
    let plasma = assumed_density().map(Plasma::new);
    if iteration.items[0].attributes.float("timeUnitSI").is_none_or(|unit| unit == 1.0) {
        let (factor, unit) =
            plasma.map_or((1.0, None), |plasma| (plasma.frequency.recip(), Some("s")));
        iteration.time =
            iteration.time.map(|time| Time { value: time.value * factor, unit, ..time });
        iteration.dt = iteration.dt.map(|dt| dt * factor);
    }
    subject::each(iteration, |subject| match subject.species() {
        Some(species) => normalised_record(subject, species, plasma),
        None if subject.record.role == Role::Mesh => normalised_mesh(subject, plasma),
        None => {}
    });
    if plasma.is_some() {
        iteration.producer_name = IN_SI;
    }
}

fn name_unit(subject: &mut Subject<'_>) {
    let scale = &mut subject.component.scale;
    let dimension = mesh_dimension(subject.record).filter(|_| subject.record.role == Role::Mesh);
    if let (Some(dimension), None) = (dimension, scale.dimension()) {
        *scale = Scale::si(scale.factor(), dimension);
        subject.note("HiPACE++ writes no unitDimension: the unit follows from the name");
    }
}

fn normalised_mesh(subject: &mut Subject<'_>, plasma: Option<Plasma>) {
    if subject.grid_factor() == 1.0 {
        for axis in subject.axes() {
            match plasma {
                Some(plasma) => {
                    axis.scale(plasma.skin_depth());
                    axis.unit = Dimension::LENGTH.unit();
                }
                None => axis.unit = None,
            }
        }
    }
    // The frequency is 2πc over a wavelength that is itself in skin depths.
    if let Some(envelope) = &mut subject.component.envelope {
        let known = envelope.angular_frequency.zip(plasma);
        envelope.angular_frequency = known.map(|(own, plasma)| own / plasma.skin_depth());
    }
    match mesh_dimension(subject.record) {
        Some(Dimension::NONE) => name_unit(subject),
        dimension => rescale(subject, plasma, |plasma| Some((plasma.unit(dimension?), dimension?))),
    }
}

fn normalised_record(subject: &mut Subject<'_>, species: &Item, plasma: Option<Plasma>) {
    let (given, stated) = (subject.float(FACTOR), subject.component.scale.factor());
    let (factor, dimension) = match subject.record.name() {
        "position" | "positionOffset" => {
            return rescale(subject, plasma, |plasma| {
                Some((plasma.skin_depth(), Dimension::LENGTH))
            });
        }
        // A weight counts the plasma particles of one cell, whose size only its factor gives.
        "weighting" => {
            let known = given.zip(species.attributes.float(DENSITY));
            return rescale(subject, plasma, |plasma| {
                known.map(|(given, own)| (given * (own / plasma.density).sqrt(), Dimension::NONE))
            });
        }
        // The rest needs no density, unless it is in SI already.
        _ if stated < 1e-10 => return,
        "mass" => (ELECTRON_MASS, Dimension::MASS),
        "charge" => (ELEMENTARY_CHARGE, Dimension::CHARGE),
        // It is p/(mc), with a unitSI of m or of mc in electron masses.
        "momentum" => {
            let mass = subject
                .iteration
                .member(species, "mass")
                .and_then(|mass| mass.component.as_ref()?.constant);
            (
                mass.map_or(1.0, |mass| mass.to_f64()) * ELECTRON_MASS * SPEED_OF_LIGHT,
                Dimension::MOMENTUM,
            )
        }
        _ => return,
    };
    subject.component.scale = Scale::si(factor, dimension);
    subject.note("HiPACE++ ran in normalised units: the factor to SI replaces unitSI");
}

/// Gives values that depend on the density their factor and dimension, or else code units.
fn rescale(
    subject: &mut Subject<'_>,
    plasma: Option<Plasma>,
    unit: impl Fn(Plasma) -> Option<(f64, Dimension)>,
) {
    if subject.component.scale.factor() != 1.0 {
        return;
    }
    match plasma.and_then(|plasma| Some((plasma.density, unit(plasma)?))) {
        Some((density, (factor, dimension))) => {
            subject.component.scale = Scale::si(factor, dimension);
            subject
                .note(format!("converted from normalised units for a density of {density:e} /m³"));
        }
        None => {
            let scale = &mut subject.component.scale;
            (scale.unit, scale.code_units) = (None, true);
            subject.note(
                "HiPACE++ ran in normalised units: without the density, values are in code units",
            );
        }
    }
}
