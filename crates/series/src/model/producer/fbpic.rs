//! FBPIC.

use super::subject::Subject;
use crate::model::unit::Dimension;

/// FBPIC gives mass the dimension of a length.
pub(super) fn mass_as_length(subject: &mut Subject<'_>) {
    if subject.component.scale.dimension() == Some(Dimension::LENGTH)
        && subject.record.name() == "mass"
        && subject.component.grid.is_none()
    {
        subject.component.scale.unit = Dimension::MASS.unit();
        subject.note("unitDimension says length; mass is taken to be in kg");
    }
}
