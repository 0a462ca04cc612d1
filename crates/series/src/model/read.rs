//! Reading an iteration from its container, as it was written.

use std::path::PathBuf;

use super::build::Builder;
use super::container::{Container, Detail};
use super::iteration::{Iteration, Time};
use crate::Result;

/// What to read of a container.
pub(super) struct Parts {
    /// The position of an entry.
    pub(super) iteration: Option<usize>,
    pub(super) outside: bool,
}

/// The iteration as the standard alone reads it, without the corrections for its producer.
pub(super) fn iteration(
    container: &dyn Container,
    file: PathBuf,
    number: Option<u64>,
    parts: Parts,
    detail: Detail,
) -> Result<Iteration> {
    let (mut builder, mut stores) = (Builder::default(), Vec::new());
    let series = container.attributes().clone();
    if let Some(position) = parts.iteration {
        let tree = container.iteration(position, detail)?;
        builder.iteration(tree.node, &tree.path, &series);
        stores.push(tree.store);
    }
    if parts.outside {
        let tree = container.outside(detail)?;
        builder.store = stores.len();
        builder.outside(tree.node, &tree.path);
        stores.push(tree.store);
    }
    let items = builder.items;
    let own = items.first().map(|root| &root.attributes).filter(|_| parts.iteration.is_some());
    let float = |name: &str| own?.float(name);
    let unit = float("timeUnitSI").filter(|unit| unit.is_finite() && *unit != 0.0);
    let factor = unit.unwrap_or(1.0);
    let time = |value| Time { symbol: "t", value: value * factor, unit: unit.map(|_| "s") };
    // 1 s is what openPMD-api writes when a code, such as WarpX, sets no step.
    let dt = float("dt").filter(|&dt| (dt, factor) != (1.0, 1.0));
    Ok(Iteration {
        number,
        entry: parts.iteration.map(|position| container.entries()[position].clone()),
        file,
        in_file: container.entries().len(),
        format: container.format(),
        unfinished: container.unfinished(),
        series,
        time: float("time").map(time),
        dt: dt.map(|dt| dt * factor),
        producer_name: "",
        beam_axis: "z",
        own_rules: false,
        filled_by_slices: false,
        items,
        stores,
    })
}

/// The first iteration of one container and the last of another, as far as they can be read.
pub(super) fn ends<'a>(
    first: &'a dyn Container,
    last: &'a dyn Container,
) -> impl Iterator<Item = Iteration> + 'a {
    let count = last.entries().len();
    let is_only = std::ptr::addr_eq(first, last) && count == 1;
    let ends = [
        (first, (!first.entries().is_empty()).then_some(0)),
        (last, count.checked_sub(1).filter(|_| !is_only)),
    ];
    ends.into_iter().filter_map(|(container, position)| {
        let parts = Parts { iteration: Some(position?), outside: false };
        iteration(
            container,
            PathBuf::new(),
            None,
            parts,
            Detail { own_steps_only: true, ..Detail::PHYSICS },
        )
        .ok()
    })
}
