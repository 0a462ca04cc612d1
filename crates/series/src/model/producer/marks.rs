//! What opmd's own extracts say where version 1.1 of the standard demands a time or a factor to SI.

use super::subject;
use crate::model::iteration::{Iteration, Time};

/// On a component whose `unitSI` does not lead to SI.
pub(crate) const CODE_UNITS_MARK: &str = "opmdCodeUnits";
/// On an iteration whose time is in code units, or is [`NO_TIME`].
pub(crate) const TIME_MARK: &str = "opmdTime";
pub(crate) const NO_TIME: &str = "unknown";

pub(super) const ATTRIBUTES: &[&str] = &[CODE_UNITS_MARK];

pub(super) fn interpret(iteration: &mut Iteration) {
    if let Some(mark) = iteration.items.first().and_then(|root| root.attributes.text(TIME_MARK)) {
        let time = iteration.time.filter(|_| mark != NO_TIME);
        iteration.time = time.map(|time| Time { unit: None, ..time });
    }
    subject::each(iteration, |subject| {
        subject.component.scale.code_units |=
            subject.item.attributes.get(CODE_UNITS_MARK).is_some();
    });
}
