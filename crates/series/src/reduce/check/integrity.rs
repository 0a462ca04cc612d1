//! Whether the data is all there, and agrees with itself.

use store::{Dataset, Format, Number, Progress, Selection, parallel};

use super::{Findings, Loss};
use crate::{Error, Item, Iteration, Result, Role};

/// With more patches than this, their sizes are not added up.
const MOST_PATCHES: u64 = 1 << 24;

pub(super) fn check(
    iteration: &Iteration,
    deep: bool,
    progress: &Progress,
    findings: &mut Findings,
) -> Result<()> {
    let items: Vec<_> = iteration
        .items
        .iter()
        .filter(|item| item.component.is_some() || matches!(item.role, Role::Broken(_)))
        .collect();
    let mut unwritten = vec![0; iteration.items.len()];
    for (item, outcome) in
        items.iter().zip(parallel::map(&items, |item| pieces(iteration, item, deep, progress)))
    {
        unwritten[item.id] = findings.attempt(&item.path, outcome)?.unwrap_or(0);
    }
    let gaps = |item: &Item| unwritten[item.id];
    for item in items.into_iter().filter(|item| gaps(item) > 0) {
        let cells = item.component.as_ref().map_or(0, |component| component.cells());
        let species = iteration
            .ancestry(item)
            .find(|above| matches!(above.role, Role::Species | Role::Patches));
        let has_data = |other: &Item| {
            other.component.as_ref().is_some_and(|component| {
                component.constant.is_none() && component.cells() > gaps(other)
            })
        };
        if iteration.format == Format::Json {
            findings.warn(
                item,
                format!(
                    "{} of {cells} cells are null, which is NaN, infinite or never written",
                    gaps(item)
                ),
            );
        } else if species.is_some_and(|species| {
            species.role == Role::Species && iteration.records(species).iter().any(has_data)
        }) {
            findings.error(
                item,
                format!(
                    "{} of {cells} particles were never written, unlike others of the species",
                    gaps(item)
                ),
            );
        } else if iteration.record_of(item).is_some_and(|mesh| mesh.level().is_some()) {
            findings.warn(
                item,
                format!(
                    "{} of {cells} cells were never written, as is usual on a refinement level",
                    gaps(item)
                ),
            );
        } else {
            findings.gap(
                item,
                Loss::Certain,
                format!("{} of {cells} cells were never written", gaps(item)),
            );
        }
    }
    // A mesh that cannot be read has its finding already.
    if deep && let Ok(Some(range)) = iteration.possibly_unwritten(progress) {
        let why = "every mesh is zero there, and HDF5 does not record whether it was filled";
        findings.gap(&iteration.items[0], Loss::Possible, format!("{range}: {why}"));
    }
    for species in iteration.with_role(Role::Species) {
        lengths(iteration, species, findings);
        let outcome = patches(iteration, species, progress, findings);
        // A patch array that cannot be read has its finding already.
        outcome.or_else(|error| if error == Error::Cancelled { Err(error) } else { Ok(()) })?;
    }
    Ok(())
}

/// Fails unless each piece lies in its file, and with `deep` decodes. Returns the unwritten cells.
fn pieces(iteration: &Iteration, item: &Item, deep: bool, progress: &Progress) -> Result<u64> {
    progress.check()?;
    let component = iteration.component(item)?;
    if component.constant.is_some() {
        return Ok(0);
    }
    if !component.dtype.is_numeric() {
        return iteration
            .layout(item)?
            .pieces
            .iter()
            .filter_map(|piece| piece.extent())
            .try_for_each(|extent| extent.require())
            .map(|()| 0);
    }
    let datasets = if component.shape.is_some() {
        vec![iteration.stored_dataset(item)?]
    } else {
        iteration.blocks(item)?
    };
    datasets.iter().try_fold(0, |unwritten, dataset| {
        dataset.require()?;
        let all = Selection::all(dataset.shape());
        if deep {
            dataset.map(&all, progress, |_| (), drop)?;
        }
        Ok(unwritten + all.cells() - dataset.cost(&all)?.written)
    })
}

fn lengths(iteration: &Iteration, species: &Item, findings: &mut Findings) {
    let Some(length) = iteration.particle_count(species) else {
        return;
    };
    for item in iteration.records(species) {
        let shape = item.component.as_ref().and_then(|component| component.shape.as_deref());
        if let Some(shape) = shape.filter(|&shape| shape != [length]) {
            findings.error(item, format!("its shape is {shape:?}, but the species has {length} particles; openPMD-api skips such a species"));
        }
    }
}

/// Whether the patches, by their sizes and offsets, hold each particle once.
fn patches(
    iteration: &Iteration,
    species: &Item,
    progress: &Progress,
    findings: &mut Findings,
) -> Result<()> {
    let record = |name: &str| {
        let path = format!("{}/particlePatches/{name}", species.path);
        iteration.below(species).iter().find(|item| item.path == path)
    };
    let (Some(length), Some(counts_item)) =
        (iteration.particle_count(species), record("numParticles"))
    else {
        return Ok(());
    };
    let Some(counts) = integers(&iteration.dataset(counts_item)?, progress)? else {
        return Ok(());
    };
    let total = counts.iter().fold(0i128, |total, &count| total.saturating_add(count));
    if total != length.into() {
        findings.error(
            counts_item,
            format!("the patches hold {total} particles, but the species has {length}"),
        );
        return Ok(());
    }
    let Some(offsets_item) = record("numParticlesOffset") else {
        return Ok(());
    };
    let Some(offsets) = integers(&iteration.dataset(offsets_item)?, progress)? else {
        return Ok(());
    };
    let mut patches: Vec<_> = offsets
        .iter()
        .copied()
        .zip(counts.iter().copied())
        .filter(|&(_, count)| count != 0)
        .collect();
    patches.sort_unstable();
    let end = patches
        .into_iter()
        .try_fold(0, |end, (offset, count)| (offset == end).then(|| offset.saturating_add(count)));
    if end != Some(total) || offsets.len() != counts.len() {
        findings.error(offsets_item, "the patches overlap, or leave particles out");
    }
    Ok(())
}

/// All values, if they are few enough, written and whole.
fn integers(dataset: &Dataset, progress: &Progress) -> Result<Option<Vec<i128>>> {
    let all = Selection::all(dataset.shape());
    if all.cells() > MOST_PATCHES || dataset.cost(&all)?.written < all.cells() {
        return Ok(None);
    }
    Ok(dataset.read(&all, progress)?.cells().numbers().map(Number::to_integer).collect())
}
