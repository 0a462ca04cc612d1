//! The strength, size and energy of a laser pulse, from its envelope or from resolved fields.

mod carrier;
mod lines;
mod pulse;
mod source;

use std::f64::consts::TAU;

use store::Progress;

use self::lines::Lines;
use self::pulse::{Pulse, Search};
pub use self::source::laser_meshes;
use self::source::{Source, envelope};
use crate::constants::{ELECTRON_MASS, ELEMENTARY_CHARGE, SPEED_OF_LIGHT, VACUUM_PERMITTIVITY};
use crate::{
    Axis, Column, Component, Dimension, Envelope, EnvelopeField, Iteration, Result, Table,
};

/// The columns of [`laser`].
pub const LASER_COLUMNS: &[&str] =
    &["a0", "peak_field", "wavelength", "waist", "duration", "energy", "center"];

/// One row on the laser in a mesh, by default the first of the [`laser_meshes`].
pub fn laser(iteration: &Iteration, mesh: Option<&str>, progress: &Progress) -> Result<Table> {
    let source =
        mesh.map_or_else(|| Source::usual(iteration), |name| Source::named(iteration, name))?;
    let (lines, component) =
        (Lines::open(iteration, &source)?, iteration.component(source.items[0])?);
    let mut notes = Vec::from_iter(source.note);
    if lines.has_gaps()? {
        notes.push("unwritten cells count as zeros".into());
    }
    // Metres for each cell along the beam, if that is known.
    let cell = match lines.axis().dimension() {
        Some(Dimension::LENGTH) => Some(lines.axis().step.abs()),
        Some(Dimension::TIME) => Some(lines.axis().step.abs() * SPEED_OF_LIGHT),
        _ => None,
    };
    let search = match envelope(component) {
        Some(envelope) => Pulse::of_envelope(&lines, progress)?.map(|pulse| (pulse, envelope)),
        None => Pulse::search(&lines, progress)?.map(|(pulse, wave_number)| {
            let angular_frequency = cell.map(|cell| SPEED_OF_LIGHT * wave_number / cell);
            (pulse, Envelope { field: EnvelopeField::Electric, angular_frequency })
        }),
    };
    let values = match search {
        Search::Found((pulse, envelope)) => {
            values(&lines, component, &pulse, envelope, cell, &mut notes)
        }
        Search::NotFinite => {
            notes.push("the field holds NaN or infinity".into());
            [Some(f64::NAN); 7]
        }
        Search::Nothing => {
            notes.push(format!("no laser is found that travels along {}", lines.axis().label));
            [None; 7]
        }
    };
    Ok(table(&lines, values, notes))
}

/// The numbers of the [`LASER_COLUMNS`].
fn values(
    lines: &Lines,
    component: &Component,
    pulse: &Pulse,
    Envelope { field, angular_frequency }: Envelope,
    cell: Option<f64>,
    notes: &mut Vec<String>,
) -> [Option<f64>; 7] {
    // The field at which a is 1.
    let unit_field =
        angular_frequency.map(|own| ELECTRON_MASS * SPEED_OF_LIGHT * own / ELEMENTARY_CHARGE);
    let scale = &component.scale;
    let is_electric =
        !scale.code_units && scale.dimension().is_none_or(|own| own == Dimension::ELECTRIC_FIELD);
    let (to_field, to_potential) = match field {
        EnvelopeField::Potential => (unit_field, Some(1.0)),
        EnvelopeField::Electric if is_electric => (Some(1.0), unit_field.map(f64::recip)),
        EnvelopeField::Electric => (None, None),
    };
    let axes = lines.transverse_axes();
    let reasons = [
        (
            cell.is_none(),
            "lengths are in code units, so there is no wavelength, duration or energy",
        ),
        (
            cell.is_some() && angular_frequency.is_none(),
            "the mesh has no angularFrequency to link a0 and the field",
        ),
        (
            to_field.or(to_potential).is_none(),
            "the mesh is no electric field in SI, so there is no a0, field or energy",
        ),
        (axes < 2, "a slice, or a run of fewer than three axes, gives no energy"),
        (axes == 0, "a line gives no waist"),
        (pulse.has_others, "of several pulses, the foremost strong one is measured"),
        (
            pulse.is_cut_off(),
            "where the pulse reaches an end of the box, only the part inside is measured",
        ),
    ];
    notes.extend(reasons.iter().filter(|(holds, _)| *holds).map(|(_, reason)| (*reason).into()));
    let peak = pulse.peak.sqrt();
    let widths = (0..axes).map(|axis| 2.0 * pulse.across.rms(axis));
    let energy = |(cell, factor): (f64, f64)| {
        VACUUM_PERMITTIVITY / 2.0 * factor * factor * pulse.along.weight * cell
    };
    [
        to_potential.map(|factor| factor * peak),
        to_field.map(|factor| factor * peak),
        angular_frequency.map(|own| TAU * SPEED_OF_LIGHT / own),
        (axes > 0).then(|| widths.sum::<f64>() / axes as f64),
        cell.map(|cell| pulse.along.rms(0) * cell / SPEED_OF_LIGHT),
        cell.zip(to_field).filter(|_| axes == 2).map(energy),
        Some(center(lines.axis(), pulse.along.mean[0])),
    ]
}

/// The coordinate of a fractional index. What is left where the two cancel is rounding.
fn center(axis: &Axis, index: f64) -> f64 {
    let center = axis.start + index * axis.step;
    if center.abs() < 1e-9 * axis.step.abs() { 0.0 } else { center }
}

fn table(lines: &Lines, values: [Option<f64>; 7], notes: Vec<String>) -> Table {
    let across = lines.transverse_axis().unwrap_or(lines.axis()).unit.as_deref();
    let units =
        [None, Some("V/m"), Some("m"), across, Some("s"), Some("J"), lines.axis().unit.as_deref()];
    let columns = LASER_COLUMNS.iter().zip(units).zip(values);
    let columns = columns.map(|((&name, unit), value)| Column::floats(name, unit, [value]));
    Table { notes, ..Table::new(columns.collect()) }
}
