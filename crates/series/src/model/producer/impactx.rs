//! ImpactX, which steps along a beam line and tracks particles relative to a reference particle.

use super::subject;
use crate::model::item::{Reference, Role, Scale};
use crate::model::iteration::{Iteration, Time};
use crate::model::unit::Dimension;

pub(super) const ATTRIBUTES: &[&str] = &["s_ref", "beta_gamma_ref", "mass_ref", "charge_ref"];

pub(super) fn interpret(iteration: &mut Iteration) {
    // Early releases leave the time at 0.
    let s = iteration.with_role(Role::Species).find_map(|beam| beam.attributes.float("s_ref"));
    iteration.time = iteration.time.map(|time| Time {
        symbol: "s",
        value: s.filter(|_| time.value == 0.0).unwrap_or(time.value),
        unit: Some("m"),
    });
    iteration.dt = None;
    subject::each_species(iteration, |_, species, info| {
        // Lost particles have a reference particle of zeros and NaN.
        let known = |name| species.attributes.float(name).filter(|value| value.is_normal());
        info.relative = true;
        info.reference = known("beta_gamma_ref").map(|beta_gamma| Reference { beta_gamma });
        (info.mass, info.charge) = (known("mass_ref"), known("charge_ref"));
        info.source = "the reference particle".into();
    });
    subject::each(iteration, |subject| {
        let (dimension, note) = match (subject.record.name(), subject.item.name()) {
            ("position", "t") => {
                (Dimension::LENGTH, Some("t is c times the delay behind the reference particle"))
            }
            ("position" | "positionOffset", _) | ("s", "lost") => (Dimension::LENGTH, None),
            ("momentum", "t") => (
                Dimension::NONE,
                Some("pt is minus the energy deviation, over c times the reference momentum"),
            ),
            ("momentum", _) => {
                (Dimension::NONE, Some("px and py are in units of the reference momentum"))
            }
            _ => return,
        };
        subject.component.scale = Scale::si(subject.component.scale.factor(), dimension);
        subject.component.notes.extend(note.map(String::from));
    });
}
