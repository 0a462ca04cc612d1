//! How two iterations differ: in structure, attributes and values.

mod mismatch;
mod tolerance;
mod values;

use std::collections::{BTreeMap, HashMap};

use store::{Dtype, Progress, Region, Selection, Shape, Value, parallel};

pub use self::mismatch::{Largest, Mismatch};
pub use self::tolerance::Tolerance;
use crate::{Component, Error, Item, Iteration, Result, Role};

/// Attributes that say when and how a series was stored, and nothing of its content.
const STORAGE_ATTRIBUTES: &[&str] =
    &["date", "iterationEncoding", "iterationFormat", "basePath", "meshesPath", "particlesPath"];
/// Texts that are compared at a time.
const TEXT_WINDOW: u64 = 1 << 16;

/// One of the two things that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the first and the second")]
pub enum Side {
    A,
    B,
}

/// How the items at one path differ.
#[derive(Clone, Debug)]
pub enum Difference {
    /// Only one side has it, or anything below it.
    Only(Side),
    /// One side has values there, and the other a group or a link to somewhere else.
    Kind,
    /// The types of the cells.
    Dtype([Dtype; 2]),
    /// The shapes, so that the values cannot be compared.
    Shape([Option<Shape>; 2]),
    /// An attribute, with its value on each side that has it.
    Attribute(String, Box<[Option<Value>; 2]>),
    /// The values of a numeric component.
    Values(Mismatch),
    /// This many cells of a component that is not numeric.
    Texts(u64),
    /// It cannot be compared, since one side cannot be read.
    Unreadable(Error),
}

/// Compares the chosen items of two iterations, which were read with all their attributes.
/// It fails only for reasons that are not the files'.
pub fn diff<'a>(
    sides: [(&'a Iteration, &[&'a Item]); 2],
    tolerance: Tolerance,
    progress: &Progress,
) -> Result<Vec<(&'a Item, Difference)>> {
    let iterations = sides.map(|(iteration, _)| iteration);
    let by_path = iterations.map(|iteration| {
        iteration.items.iter().map(|item| (key(iteration, item), item)).collect::<HashMap<_, _>>()
    });
    let mut differences = Vec::new();
    for (own, side) in [(0, Side::A), (1, Side::B)] {
        let (iteration, items) = sides[own];
        let alone = |item: &Item| !by_path[1 - own].contains_key(key(iteration, item));
        // Formats differ in whether they keep an empty group.
        let matters = |item: &Item| {
            item.component.is_some()
                || !item.attributes.is_empty()
                || !matches!(
                    item.role,
                    Role::Meshes | Role::Particles | Role::Patches | Role::Other
                )
        };
        let mut covered = 0;
        for &item in items {
            if item.id >= covered && alone(item) && matters(item) {
                covered = item.id + 1 + iteration.below(item).len();
                differences.push((item, Difference::Only(side)));
            }
        }
    }
    let pairs: Vec<_> = sides[0]
        .1
        .iter()
        .filter_map(|&item| Some([item, *by_path[1].get(key(iterations[0], item))?]))
        .collect();
    let compared = parallel::map(&pairs, |&items| {
        let mut found = attributes(items, tolerance);
        match content(iterations, items, tolerance, progress, &mut found) {
            Err(error @ (Error::Cancelled | Error::Resources(_))) => return Err(error),
            outcome => found.extend(outcome.err().map(Difference::Unreadable)),
        }
        Ok(found)
    });
    for (&[item, _], found) in pairs.iter().zip(compared) {
        differences.extend(found?.into_iter().map(|difference| (item, difference)));
    }
    Ok(differences)
}

/// What an item is matched by: its path, without the iteration's group that a stored path starts with.
fn key<'a>(iteration: &Iteration, item: &'a Item) -> &'a str {
    let group =
        iteration.items.first().filter(|root| root.path.is_empty() && root.stored.len() > 1);
    group
        .and_then(|group| item.path.strip_prefix(group.stored.as_str()))
        .filter(|rest| rest.starts_with('/'))
        .unwrap_or(&item.path)
}

fn attributes([a, b]: [&Item; 2], tolerance: Tolerance) -> Vec<Difference> {
    let constant = [a, b]
        .iter()
        .any(|item| item.component.as_ref().is_some_and(|component| component.constant.is_some()));
    let ignored = |name: &str| match a.path.as_str() {
        "/" => STORAGE_ATTRIBUTES.contains(&name),
        "" => ["snapshot", "closed"].contains(&name),
        // Those of a constant are compared as its values and its shape.
        _ => constant && ["value", "shape"].contains(&name),
    };
    let mut by_name = BTreeMap::<_, [_; 2]>::new();
    for (side, item) in [a, b].into_iter().enumerate() {
        for (name, value) in item.attributes.iter().filter(|(name, _)| !ignored(name)) {
            by_name.entry(name).or_default()[side] = Some(value);
        }
    }
    by_name
        .into_iter()
        .filter(|(_, values)| !matches!(values, [Some(a), Some(b)] if alike(a, b, tolerance)))
        .map(|(name, values)| Difference::Attribute(name.into(), values.map(|v| v.cloned()).into()))
        .collect()
}

/// By value: formats differ in the widths of numbers, and in whether a list of one is a list.
fn alike(a: &Value, b: &Value, tolerance: Tolerance) -> bool {
    let same = |(&a, &b)| tolerance.alike(a, b);
    let numbers =
        a.numbers().len() == b.numbers().len() && a.numbers().iter().zip(b.numbers()).all(same);
    numbers
        && a.texts().eq(b.texts())
        && ![a, b].iter().any(|value| matches!(value, Value::Unreadable(_)))
}

fn content(
    iterations: [&Iteration; 2],
    items: [&Item; 2],
    tolerance: Tolerance,
    progress: &Progress,
    found: &mut Vec<Difference>,
) -> Result<()> {
    for side in (0..2).filter(|&side| matches!(items[side].role, Role::Broken(_))) {
        iterations[side].component(items[side])?;
    }
    let [Some(a), Some(b)]: [Option<&Component>; 2] = items.map(|item| item.component.as_ref())
    else {
        let same =
            items.iter().all(|item| item.component.is_none()) && items[0].role == items[1].role;
        found.extend((!same).then_some(Difference::Kind));
        return Ok(());
    };
    found.extend(
        (a.dtype.decoded() != b.dtype.decoded()).then_some(Difference::Dtype([a.dtype, b.dtype])),
    );
    if a.shape != b.shape {
        found.push(Difference::Shape([a.shape.clone(), b.shape.clone()]));
    } else if a.dtype.is_numeric() && b.dtype.is_numeric() {
        match values::compare(iterations, items, tolerance, progress)? {
            None => found.push(Difference::Shape([None, None])),
            Some(mismatch) if mismatch.is_within(tolerance) => {}
            Some(mismatch) => found.push(Difference::Values(mismatch)),
        }
    } else if a.dtype == b.dtype {
        let (all, mut differing) = (Selection::all(a.shape.as_deref().unwrap_or_default()), 0);
        let windows = Region::whole(&all.counts()).tiles(TEXT_WINDOW);
        for window in (0..windows.count()).map(|number| windows.get(number)) {
            progress.check()?;
            let [a, b] =
                [0, 1].map(|side| iterations[side].texts(items[side], &all.narrow(&window)));
            differing += a?.iter().zip(&b?).filter(|(a, b)| a != b).count() as u64;
        }
        found.extend((differing > 0).then_some(Difference::Texts(differing)));
    }
    Ok(())
}
