//! Smilei.

use store::Dtype;

use super::subject::{self, Subject, is_corrected};
use crate::model::item::{Arrangement, Envelope, EnvelopeField, Scale};
use crate::model::iteration::{Iteration, Time};
use crate::model::unit::Dimension;

pub(super) const ATTRIBUTES: &[&str] = &["x_moved"];

pub(super) fn interpret(iteration: &mut Iteration) {
    iteration.beam_axis = "x";
    let corrected = is_corrected(iteration);
    // Without a reference frequency, Smilei computes its SI factors for one of 1/s.
    let lacks_units = match corrected {
        true => iteration.series.text(subject::PRODUCER_MARK) == Some(WITHOUT_UNITS),
        false => {
            let unit = iteration.items[0].attributes.float("timeUnitSI");
            unit.is_none_or(|unit| unit == 1.0 || !unit.is_normal())
        }
    };
    if lacks_units {
        iteration.time = iteration.time.map(|time| Time { unit: None, ..time });
        iteration.producer_name = WITHOUT_UNITS;
    }
    subject::each(iteration, |subject| {
        if !corrected {
            moving_window(subject);
            dual_samples(subject);
            modes(subject);
        }
        // The factors of these three do not depend on the frequency.
        if lacks_units && !["momentum", "charge", "mass"].contains(&subject.record.name()) {
            code_units(subject);
        }
        envelope(subject);
    });
}

const WITHOUT_UNITS: &str = "Smilei in code units";

fn moving_window(subject: &mut Subject<'_>) {
    let moved =
        subject.iteration.items[0].attributes.float("x_moved").filter(|&moved| moved != 0.0);
    let factor = subject.grid_factor();
    if let Some((axis, moved)) = subject.axes().iter_mut().find(|axis| axis.label == "x").zip(moved)
    {
        axis.start += moved * factor;
        subject.note(format!("the window's shift x_moved = {moved} is added to x"));
    }
}

/// A dual sample lies half a cell before the primal one of its index, but `position` says after.
fn dual_samples(subject: &mut Subject<'_>) {
    let (position, axes) = (subject.item.attributes.floats("position"), subject.axes());
    if position.len() == axes.len() && position.contains(&0.5) {
        axes.iter_mut().zip(position).for_each(|(axis, own)| axis.start -= 2.0 * own * axis.step);
        subject.note("position says 0.5, but Smilei's dual samples lie half a cell before");
    }
}

/// In the azimuthal geometry, the axis `y` is r, and real and imaginary parts alternate along it.
fn modes(subject: &mut Subject<'_>) {
    let (name, component) = (subject.record.name(), &mut *subject.component);
    let (Some([_, radial]), Some(grid)) = (component.shape.as_deref_mut(), &mut component.grid)
    else {
        return;
    };
    if !name.contains("_mode_") {
        return;
    }
    grid.axes[1].label = "r".into();
    let complex = match component.dtype {
        // What belongs to the laser's envelope is real.
        _ if name.starts_with("Env_") => return,
        Dtype::Float32 => Dtype::Complex64,
        Dtype::Float64 => Dtype::Complex128,
        _ => return,
    };
    if radial.is_multiple_of(2) && component.array.is_some() {
        (*radial, component.dtype, component.arrangement) =
            (*radial / 2, complex, Arrangement::Paired);
        subject.note(
            "real and imaginary parts alternate in the file: shown as complex numbers over x and r",
        );
    }
}

/// Every field whose name begins with E gets the unit of the electric field, `Env_A_abs` too.
fn envelope(subject: &mut Subject<'_>) {
    let (name, component) = (subject.record.name(), &mut *subject.component);
    let of = |field| Some(Envelope { field, angular_frequency: None });
    if name.starts_with("Env_E_abs") {
        component.envelope = of(EnvelopeField::Electric);
    } else if name.starts_with("Env_A_abs") {
        (component.scale, component.envelope) =
            (Scale::si(1.0, Dimension::NONE), of(EnvelopeField::Potential));
        subject.note("unitSI is that of E, but a normalised vector potential has no unit");
    } else if name.starts_with("Env_Chi") {
        component.scale = Scale { code_units: true, ..Scale::default() };
        subject.note("unitSI is that of E, but this is a susceptibility in code units");
    }
}

fn code_units(subject: &mut Subject<'_>) {
    let factor = subject.grid_factor();
    for axis in subject.axes() {
        axis.scale(factor.recip());
        axis.unit = None;
    }
    subject.component.scale = Scale { code_units: true, ..Scale::default() };
    subject.note("Smilei ran without a reference frequency: values and axes are in code units");
}
