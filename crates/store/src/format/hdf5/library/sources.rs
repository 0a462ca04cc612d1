//! Which cells of a dataset are written, and reading them, even if they lie in other files.

use super::dataset::Dataset;
use super::mapping::Mapping;
use super::selection::Selected;
use super::{Result, external};
use crate::{Region, Selection, cells, limits};

/// Whether the dataset is virtual, or its storage external.
pub(super) fn are_elsewhere(dataset: &Dataset) -> Result<bool> {
    Ok(dataset.is_virtual() || !dataset.properties.segments()?.is_empty())
}

/// Disjoint boxes that cover the written cells. It is an error if a file that should hold some does not.
pub(super) fn written(dataset: &Dataset) -> Result<Vec<Region>> {
    let Some(selected) = select_written(dataset, 0)? else {
        return Ok(Vec::new());
    };
    let whole = Region::whole(&dataset.shape);
    Ok(selected.boxes()?.iter().filter_map(|region| region.intersect(&whole)).collect())
}

/// `level` counts the virtual datasets that led to this one.
fn select_written(dataset: &Dataset, level: u64) -> Result<Option<Selected>> {
    limits::check("the nesting of virtual datasets", level, limits::VIRTUAL_NESTING)?;
    let shape = &dataset.shape;
    if dataset.is_virtual() {
        let written = |mapping: &Mapping| {
            mapping.source.read(dataset, |source| {
                let project = |own| mapping.cells(source)?.project(&own, &mapping.target);
                select_written(source, level + 1)?.map(project).transpose()
            })
        };
        let mappings = Mapping::all(dataset)?;
        return Selected::union(
            mappings.iter().filter_map(|own| written(own).transpose()).collect::<Result<_>>()?,
        );
    }
    let is_written = match dataset.index()? {
        Some(index) => {
            let chunks = index.list(None)?;
            if (chunks.len() as u64) < cells(&index.grid.counts) {
                let boxes = chunks
                    .iter()
                    .map(|chunk| Selected::of_box(shape, &index.grid.region(chunk.number)));
                let some = Selected::union(boxes.collect::<Result<_>>()?)?;
                return some.map(|some| some.clip(&Region::whole(shape))).transpose();
            }
            true
        }
        None => external::require(dataset)? || dataset.stored_bytes() > 0,
    };
    (is_written && cells(shape) > 0).then(|| Selected::whole(shape)).transpose()
}

/// Reads written numbers of a virtual dataset from its sources.
pub(super) fn read(
    dataset: &Dataset,
    mappings: &[Mapping],
    selection: &Selection,
    file_length: u64,
) -> Result<Vec<u8>> {
    let (wanted, memory) = dataset.select(selection, file_length)?;
    let (mut cells, bounds) = (dataset.room_for(selection)?, selection.bounds());
    for mapping in mappings.iter().filter(|mapping| mapping.bounds.overlaps(&bounds)) {
        let places = wanted.project(&mapping.target, &memory)?;
        if places.is_empty() {
            continue;
        }
        mapping.source.read(dataset, |source| {
            let stored = mapping.target.project(&wanted, &mapping.cells(source)?)?;
            source.allow(selection, file_length)?;
            // SAFETY: `places` lies in `memory`, for which there is room in that type.
            unsafe { source.read_numbers(dataset.datatype.memory(), &stored, &places, &mut cells) }
        })?;
    }
    Ok(cells)
}
