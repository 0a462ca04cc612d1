//! The field maps of a file that has no iterations, as the meshes of one.

use store::Attributes;

use crate::{Item, Iteration, Role};

/// Makes a mesh of each group whose arrays have a grid. `outside` is all that the file holds.
pub(super) fn as_iteration(mut outside: Iteration) -> Iteration {
    let has_grid = |item: &Item| item.component.as_ref().is_some_and(|own| own.grid.is_some());
    let mut records: Vec<_> =
        outside.items.iter().filter(|item| has_grid(item)).filter_map(|item| item.parent).collect();
    records.dedup();
    let map_of = |&record: &usize| outside.items[record].parent;
    let is_one_map = records.iter().all(|record| map_of(record) == map_of(&records[0]));
    for record in records {
        let item = &outside.items[record];
        let path = match item.parent.filter(|_| !is_one_map) {
            Some(map) => format!("meshes/{}_{}", item.name(), outside.items[map].name()),
            None => format!("meshes/{}", item.name()),
        };
        for component in outside.items.iter_mut().filter(|item| item.parent == Some(record)) {
            (component.path, component.role) =
                (format!("{path}/{}", component.name()), Role::Component);
        }
        (outside.items[record].path, outside.items[record].role) = (path, Role::Mesh);
    }
    // Those are the attributes of the series.
    outside.items[0].attributes = Attributes::default();
    outside
}
