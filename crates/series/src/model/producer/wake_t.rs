//! Wake-T, which stores its plasma particles slice by slice.

use store::{Shape, cells};

use super::subject;
use crate::model::item::{Arrangement, Item, Role};
use crate::model::iteration::Iteration;

pub(super) fn interpret(iteration: &mut Iteration) {
    let sliced = |species: &Item| {
        let components = iteration.records(species).iter().flat_map(|item| &item.component);
        let mut shapes = components.filter_map(|component| component.array.as_ref()?.shape.clone());
        shapes.find(|shape| shape.len() == 2).map(|shape| (species.id, shape))
    };
    let sliced: Vec<_> = iteration.with_role(Role::Species).filter_map(sliced).collect();
    subject::each(iteration, |subject| {
        let own = subject.species().map(|species| species.id);
        let Some((_, shape)) = sliced.iter().find(|(id, _)| Some(*id) == own) else {
            return;
        };
        if subject.component.constant.is_none() {
            if subject.component.shape.as_ref() != Some(shape) {
                return;
            }
            subject.component.arrangement = Arrangement::Flattened;
            subject.note(format!("stored with the shape {shape:?}, and read as one list"));
        }
        subject.component.shape = Some(Shape::from_slice(&[cells(shape)]));
    });
}
