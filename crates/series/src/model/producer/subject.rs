//! The components and species of an iteration, as the producers' corrections see them.

use store::Attributes;

use crate::model::grid::Axis;
use crate::model::item::{Component, Item, Role, SpeciesInfo};
use crate::model::iteration::Iteration;

/// The root attribute that marks a copy whose numbers are corrected already. It holds the
/// [`Iteration::producer_name`] of the original, whose conventions still apply.
pub const PRODUCER_MARK: &str = "opmdProducer";

/// Whether shifts and factors were applied when the file was written.
pub(super) fn is_corrected(iteration: &Iteration) -> bool {
    iteration.series.get(PRODUCER_MARK).is_some()
}

/// A component with its surroundings.
pub(super) struct Subject<'a> {
    pub(super) component: &'a mut Component,
    pub(super) item: &'a Item,
    /// Its mesh or record; or else itself.
    pub(super) record: &'a Item,
    pub(super) iteration: &'a Iteration,
}

/// Corrects each component of an iteration.
pub(super) fn each(iteration: &mut Iteration, mut correct: impl FnMut(&mut Subject<'_>)) {
    for id in 0..iteration.items.len() {
        let Some(mut component) = iteration.items[id].component.take() else {
            continue;
        };
        let item = &iteration.items[id];
        let record = iteration.record_of(item).unwrap_or(item);
        correct(&mut Subject { component: &mut component, item, record, iteration });
        iteration.items[id].component = Some(component);
    }
}

/// Corrects what is known of each species of an iteration.
pub(super) fn each_species(
    iteration: &mut Iteration,
    correct: impl Fn(&Iteration, &Item, &mut SpeciesInfo),
) {
    for id in 0..iteration.items.len() {
        if let Some(mut info) = iteration.items[id].species.take() {
            correct(iteration, &iteration.items[id], &mut info);
            iteration.items[id].species = Some(info);
        }
    }
}

impl<'a> Subject<'a> {
    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.component.notes.push(note.into());
    }

    /// The attributes of its record or else its own, whichever have that name.
    pub(super) fn holder(&self, name: &str) -> &'a Attributes {
        let inherited = &self.record.attributes;
        if inherited.get(name).is_some() { inherited } else { &self.item.attributes }
    }

    pub(super) fn float(&self, name: &str) -> Option<f64> {
        self.holder(name).float(name)
    }

    /// The factor that the coordinates of its axes have been multiplied by.
    pub(super) fn grid_factor(&self) -> f64 {
        let factor = self.holder("gridUnitSI").floats("gridUnitSI").first().copied();
        factor.filter(|factor| factor.is_finite() && *factor != 0.0).unwrap_or(1.0)
    }

    pub(super) fn axes(&mut self) -> &mut [Axis] {
        self.component.grid.as_mut().map_or(&mut [], |grid| &mut grid.axes)
    }

    /// The species that it is a record of.
    pub(super) fn species(&self) -> Option<&'a Item> {
        let above = &self.iteration.items[self.record.parent?];
        (above.role == Role::Species).then_some(above)
    }
}
