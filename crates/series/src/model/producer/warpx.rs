//! WarpX.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use store::{Format, Shape};

use super::subject::{self, is_corrected};
use crate::model::item::{Arrangement, Item, Role};
use crate::model::iteration::Iteration;
use crate::model::patch::Patch;
use crate::model::unit::Dimension;

pub(super) const ATTRIBUTES: &[&str] = &["particleShapes"];

/// The release from which weights in 1-D and 2-D state their dimension.
const WEIGHTS_HAVE_UNITS: f64 = 24.03;

pub(super) fn interpret(iteration: &mut Iteration) {
    iteration.filled_by_slices = true;
    if is_corrected(iteration) {
        return;
    }
    // The charge of a species that can be ionised is written as +e.
    subject::each_species(iteration, |iteration, species, info| {
        info.charge_factor = iteration.member(species, "ionizationLevel").map(|level| level.id);
    });
    let release = iteration.series.text("softwareVersion").and_then(|version| version.get(..5));
    if release
        .and_then(|release| release.parse().ok())
        .is_none_or(|own: f64| own < WEIGHTS_HAVE_UNITS)
    {
        weights_per_length(iteration);
    }
    // The other formats record what was not written.
    if iteration.format == Format::Hdf5 {
        mark_patches(iteration);
    }
}

fn weights_per_length(iteration: &mut Iteration) {
    subject::each(iteration, |subject| {
        if subject.record.name() == "weighting"
            && subject.component.scale.unit.is_none()
            && let Some(species) = subject.species()
            && let Some(axes) = reduced_axes(subject.iteration, species)
        {
            subject.component.scale.unit = Dimension::mksa(axes - 3, 0, 0, 0).unit();
            subject.note(format!("in {axes}-D, weights are per unit of the missing lengths"));
        }
    });
}

/// The number of Cartesian axes of a run that has fewer than three.
fn reduced_axes(iteration: &Iteration, species: &Item) -> Option<i8> {
    // Along an axis that the run lacks, the position is missing or a constant.
    let along = |axis| {
        let position = iteration.member(species, &format!("position/{axis}"));
        position.and_then(|item| item.component.as_ref()).is_some_and(|own| own.constant.is_none())
    };
    // Users choose which positions are written, but there is a particle shape for each axis.
    let axes = match (species.attributes.floats("particleShapes").len(), ["x", "y", "z"].map(along))
    {
        (1, _) | (0, [false, false, true]) => 1,
        (2, [_, false, _]) | (0, [true, false, true]) => 2,
        _ => return None,
    };
    // Meshes come before the particles, and all have the geometry of the run.
    let first = iteration.items.iter().find_map(|item| item.component.as_ref());
    let grid = first.and_then(|component| component.grid.as_ref());
    let fits = grid.is_none_or(|grid| grid.axes.len() < 3 && grid.geometry == "cartesian");
    (fits && iteration.member(species, "theta").is_none()).then_some(axes)
}

/// Each finer level spans the whole box, and reads as zeros outside of its patch.
fn mark_patches(iteration: &mut Iteration) {
    let mut levels: BTreeMap<(u32, Shape), Vec<(bool, usize)>> = BTreeMap::new();
    for mesh in iteration.with_role(Role::Mesh) {
        let Some((name, level @ 1..)) = mesh.level() else { continue };
        for item in std::iter::once(mesh).chain(iteration.below(mesh)) {
            let array = item.component.as_ref().and_then(|component| component.array.as_ref());
            let shape = array
                .filter(|array| array.dtype.is_numeric())
                .and_then(|array| array.shape.clone());
            if let Some(shape) = shape.filter(|shape| !shape.is_empty()) {
                levels.entry((level, shape)).or_default().push((name != "E", item.id));
            }
        }
    }
    for mut members in levels.into_values() {
        members.sort_unstable();
        let members = members.into_iter().map(|(_, id)| id).collect();
        let patch = Arc::new(Patch { members, occupancy: OnceLock::new() });
        for &id in &patch.members {
            if let Some(component) = &mut iteration.items[id].component {
                component.arrangement = Arrangement::Patch(patch.clone());
                component.notes.push("HDF5 does not record the refined patch: it is taken to be where this level's fields are not all zero".into());
            }
        }
    }
}
