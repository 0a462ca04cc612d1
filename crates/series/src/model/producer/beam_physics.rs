//! Codes that write the BeamPhysics extension, such as Bmad, Astra and openPMD-beamphysics.

use store::Attributes;

use super::subject::{self, Subject, is_corrected};
use crate::model::constants::ELEMENTARY_CHARGE;
use crate::model::grid::{Axis, Grid};
use crate::model::item::Item;
use crate::model::iteration::Iteration;
use crate::model::unit::Dimension;

pub(super) const ATTRIBUTES: &[&str] = &[
    "totalCharge",
    "fieldScale",
    "RFphase",
    "gridGeometry",
    "gridOriginOffset",
    "gridLowerBound",
    "gridDataOrder",
];

pub(super) fn is_declared(series: &Attributes) -> bool {
    let mut extensions = series.get("openPMDextension").into_iter().flat_map(|all| all.texts());
    extensions.any(|extension| extension.to_lowercase().contains("beamphysics"))
}

pub(super) fn interpret(iteration: &mut Iteration) {
    iteration.own_rules = true;
    let corrected = is_corrected(iteration);
    subject::each(iteration, |subject| {
        // The extension itself puts `unitDimension` on components.
        subject.component.notes.retain(|note| !note.starts_with("unitDimension"));
        let has_total = |species: &Item| species.attributes.get("totalCharge").is_some();
        if subject.record.name() == "weight"
            && subject.component.scale.unit.is_none()
            && subject.species().is_some_and(has_total)
        {
            subject.component.scale.unit = Dimension::CHARGE.unit();
            subject
                .note("weight has no unitDimension; beside totalCharge it is taken to be a charge");
        }
        if !corrected {
            field_map(subject);
        }
    });
    subject::each_species(iteration, |iteration, species, info| {
        let weight = iteration.member(species, "weight").and_then(|item| item.component.as_ref());
        info.unclear_weight = weight.is_some_and(|weight| weight.scale.unit.is_none())
            && iteration.member(species, "weighting").is_none();
        if let (Some(state), None) =
            (iteration.member(species, "chargeState"), iteration.member(species, "charge"))
        {
            (info.charge, info.charge_factor) = (Some(ELEMENTARY_CHARGE), Some(state.id));
        }
    });
}

/// A field map keeps its grid and its scale in the group above its records.
fn field_map(subject: &mut Subject<'_>) {
    let mut above = subject.iteration.ancestry(subject.item).map(|item| &item.attributes);
    let Some(map) = above.nth(2).filter(|map| map.get("gridOriginOffset").is_some()) else {
        return;
    };
    if let Some(factor) =
        map.float("fieldScale").filter(|&factor| factor != 1.0 && factor.is_finite())
    {
        let scale = &mut subject.component.scale;
        scale.unit_si = Some(scale.factor() * factor);
        subject.note(format!("the factor to SI includes fieldScale = {factor:e}"));
    }
    if let Some(phase) = map.float("RFphase").filter(|&phase| phase != 0.0) {
        subject.note(format!("RFphase = {phase} turns is not applied to the complex values"));
    }
    if subject.component.shape.as_ref().is_some_and(|shape| shape.len() == 3) {
        subject.component.grid = grid(map, &subject.item.attributes);
    }
}

/// The lists of a map are in the order x, y, z or r, theta, z, however its arrays are stored.
fn grid(map: &Attributes, component: &Attributes) -> Option<Grid> {
    let cylindrical = map.text("gridGeometry") == Some("cylindrical");
    let labels = if cylindrical { ["r", "theta", "z"] } else { ["x", "y", "z"] };
    let [origin, spacing, lowest] =
        ["gridOriginOffset", "gridSpacing", "gridLowerBound"].map(|name| map.floats(name));
    let axis = |(number, label): (usize, &str)| {
        let step = *spacing.get(number)?;
        let start = origin.get(number)? + lowest.get(number).unwrap_or(&0.0) * step;
        let unit = Dimension::LENGTH.unit().filter(|_| label != "theta");
        (start + step).is_finite().then(|| Axis { start, step, unit, ..Axis::indices(label) })
    };
    let mut axes: Vec<_> = labels.into_iter().enumerate().map(axis).collect::<Option<_>>()?;
    let slowest = map.get("axisLabels").and_then(|labels| labels.texts().next());
    if slowest == Some("z") || component.text("gridDataOrder") == Some("F") {
        axes.reverse();
    }
    let geometry = if cylindrical { "cylindrical" } else { "cartesian" };
    Some(Grid { geometry: geometry.into(), axes, modes: None })
}
