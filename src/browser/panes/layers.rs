//! Choosing what lies over a plane.

use series::Role;

use crate::browser::context::Context;
use crate::browser::dialog::{Action, Choice, Dialog, describe};
use crate::text;
use crate::view::usual_layers;

/// Offers the usual ones together, and then each that there is, to add or to take away.
pub fn dialog(shown: &[String], context: &Context) -> Option<Dialog> {
    let (iteration, path) = (&context.reader()?.iteration, &context.cursor.path);
    let (usual, layers) = (usual_layers(iteration, path), shown.to_vec());
    let toggle = move |name: &str, detail: &str| {
        let mut next = layers.clone();
        next.retain(|own| own != name);
        let is_new = next.len() == layers.len();
        next.extend(is_new.then(|| name.into()));
        Choice::new(name, if is_new { detail } else { "take it away" }, Action::Layers(next))
    };
    let all = Choice::new(&usual.join(" + "), "all together", Action::Layers(usual.clone()));
    let none = Choice::new("none", "", Action::Layers(Vec::new()));
    let first = if shown.is_empty() { (usual.len() > 1).then_some(all) } else { Some(none) };
    let items = iteration
        .items
        .iter()
        .filter(|item| matches!(item.role, Role::Mesh | Role::Species) && item.path != *path);
    let others = items
        .map(|item| item.name())
        .filter(|name| !usual.iter().any(|own| text::short_path(own) == *name));
    let offers = first
        .into_iter()
        .chain(usual.iter().map(String::as_str).chain(others).map(|name| toggle(name, "")));
    let dialog = context.vocabulary()?.dialog(
        "Lay over this plane",
        offers.collect(),
        move |scope, text| Ok(toggle(text.trim(), &describe(&scope.bind(text)?))),
    );
    Some(dialog)
}
