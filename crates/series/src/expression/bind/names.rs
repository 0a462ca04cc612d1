//! What the names in an expression stand for.

use std::f64::consts::PI;

use store::suggest;

use super::array::{cartesian_paths, polar};
use super::records;
use crate::constants::*;
use crate::{Error, Item, Iteration, Result, Role};

/// With their units.
pub(super) const CONSTANTS: [(&str, f64, &str); 8] = [
    ("c", SPEED_OF_LIGHT, "m/s"),
    ("q_e", ELEMENTARY_CHARGE, "C"),
    ("m_e", ELECTRON_MASS, "kg"),
    ("m_p", PROTON_MASS, "kg"),
    ("eps0", VACUUM_PERMITTIVITY, "F/m"),
    ("mu0", VACUUM_PERMEABILITY, "H/m"),
    ("pi", PI, ""),
    ("inf", f64::INFINITY, ""),
];

/// Something in the file.
#[derive(Clone, Copy)]
pub(super) enum Target<'a, 'p> {
    Item(&'a Item),
    /// A species, and the name of what may be one of its quantities.
    Member(&'a Item, &'p str),
    /// The components r and t of a thetaMode mesh, and whether x is wanted of them, or else y.
    Cartesian([&'a Item; 2], bool),
}

impl<'a, 'p> Target<'a, 'p> {
    /// What a path names. Unless it may be a `tail`, a single word is only a whole mesh or array,
    /// since `x` is a coordinate before it is short for `E/x`.
    pub(super) fn of(iteration: &'a Iteration, path: &'p str, tail: bool) -> Result<Option<Self>> {
        let member =
            |(at, _)| Some(Self::Member(records::named(iteration, &path[..at])?, &path[at + 1..]));
        if let Some(member) = path.match_indices('/').find_map(member) {
            return Ok(Some(member));
        }
        if !tail && !path.contains('/') {
            let whole =
                |item: &&Item| item.name() == path && matches!(item.role, Role::Mesh | Role::Other);
            return Ok(iteration.items.iter().find(whole).map(Self::Item));
        }
        if !iteration.contains(path) {
            return Ok(Self::cartesian(iteration, path));
        }
        Ok(Some(Self::Item(iteration.find(path)?)))
    }

    pub(super) fn cartesian(iteration: &'a Iteration, path: &str) -> Option<Self> {
        let mesh = path.strip_suffix(['x', 'y'])?.trim_end_matches('/');
        let mesh = iteration.contains(mesh).then(|| iteration.find(mesh).ok())??;
        Some(Self::Cartesian(polar(iteration, mesh)?, path.ends_with('x')))
    }
}

/// Whether the slash after a path leads to a member. A group has no value that could be divided.
pub(super) fn joins(
    iteration: &Iteration,
    species: Option<&Item>,
    path: &str,
    member: &str,
) -> bool {
    let is_group = |item: &Item| item.component.is_none() && !iteration.below(item).is_empty();
    let record = species.and_then(|species| iteration.member(species, path));
    let is_known = iteration.contains(path);
    record.is_some_and(is_group)
        || is_known && iteration.find(path).is_ok_and(is_group)
        || iteration.contains(&format!("{path}/{member}"))
}

/// The paths of all meshes and plain arrays, as short as they can be typed.
pub(super) fn array_paths(iteration: &Iteration) -> Vec<String> {
    let is_array = |item: &&Item| {
        (item.component.is_some() || item.role == Role::Mesh)
            && iteration.ancestry(item).all(|above| above.role != Role::Species)
    };
    let paths =
        iteration.items.iter().filter(is_array).flat_map(|item| {
            [item.path.clone()].into_iter().chain(cartesian_paths(iteration, item))
        });
    paths.map(|path| path.strip_prefix("meshes/").unwrap_or(&path).into()).collect()
}

/// The error for a path that is none of `names`.
pub(super) fn absent(iteration: &Iteration, path: &str, names: &[String]) -> Error {
    let place = match iteration.number {
        Some(number) => format!("iteration {number}"),
        None => iteration.file.display().to_string(),
    };
    Error::Absent(format!(
        "{place} has no {path}{}",
        suggest(path, names.iter().map(String::as_str))
    ))
}
