//! Refined meshes: each place is drawn from the finest level that has data there.

use series::{Iteration, Result};
use store::Region;
use widgets::{Chart, Plot, State};

use super::section::Section;
use super::slice::{Slice, Source, twin_of};
use super::values::{Field, Reading};
use crate::view::reader::Reader;

impl Field {
    /// The level of its own values, if the mesh has several.
    pub fn level(&self, iteration: &Iteration) -> Option<u32> {
        let id = *self.operands.first().filter(|_| !self.levels.is_empty())?;
        let levels = iteration.levels(&iteration.items[id]);
        levels.iter().find(|level| level.item.id == id).map(|level| level.number)
    }

    /// What is drawn from `Ez_lev0` and `Ez_lev1` is called `Ez`.
    pub(super) fn drop_level_from_label(&mut self, iteration: &Iteration) {
        let meshes =
            self.operands.iter().filter_map(|&id| iteration.record_of(&iteration.items[id]));
        for (mesh, (base, _)) in meshes.filter_map(|mesh| Some((mesh, mesh.level()?))) {
            self.label.name = self.label.name.replace(mesh.name(), base);
        }
    }

    /// The field on each of the finer levels that are drawn into it. A reduction or a transform of
    /// a patch is not that of the mesh, so those have none.
    pub(in crate::view) fn finer(&self, iteration: &Iteration) -> Result<Vec<Self>> {
        let is_composed = self.reading.level.is_none()
            && self.level(iteration).as_ref() == self.levels.first()
            && self.reading.block.is_none()
            && self.is_cellwise
            && self.place.at.is_empty();
        let on = |&level| {
            Self::of(iteration, &self.path, Reading { level: Some(level), ..self.reading })
        };
        self.levels.iter().skip(1).filter(|_| is_composed).map(on).collect()
    }

    /// The box of its cells around all that a finer level has written, if that is anything.
    pub(super) fn patch(&self, finer: &Self, reader: &Reader) -> Result<Option<Region>> {
        let Some(item) = finer.operands.first().map(|&id| &reader.iteration.items[id]) else {
            return Ok(None);
        };
        let dataset = reader.scope().dataset(item)?;
        let written = dataset.written(&Region::whole(dataset.shape()))?;
        let grid = reader.iteration.component(item)?.grid.as_ref();
        let cells = |(axis, own): (usize, &series::Axis)| {
            let (stored, its) =
                grid?.axes.iter().enumerate().find(|(_, its)| its.label == own.label)?;
            let first = written.iter().map(|region| region.range(stored).start).min()?;
            let last =
                written.iter().map(|region| region.range(stored).end).max()?.checked_sub(1)?;
            let ends = [first, last].map(|index| its.coordinate(index));
            let is_mirrored = self.reading.theta.is_some() && own.label == "r";
            self.cells_between(axis, if is_mirrored { [-ends[1], ends[1]] } else { ends })
        };
        Ok(self.axes.iter().enumerate().map(cells).collect())
    }
}

impl Source<'_> {
    /// Draws the finer levels into the slice of the coarsest, and gives those that show in it.
    pub fn refine(&self, slice: &mut Slice, field: &Field, section: &Section) -> Result<Vec<u32>> {
        let mut drawn = Vec::new();
        for finer in field.finer(&self.reader.iteration)? {
            // Runs that are refined differently are compared on the levels that they share.
            if self.less.is_some_and(|other| twin_of(&finer, other).is_err()) {
                break;
            }
            let Some(section) = section.carried(field, &finer) else { continue };
            let patch = self.slice(&finer, &section, None)?;
            slice.share = slice.share.min(patch.share);
            if patch.unwritten == 1.0 {
                continue;
            }
            (slice.nan, slice.inf) = (slice.nan + patch.nan, slice.inf + patch.inf);
            match (&mut slice.plot, &patch.plot) {
                (Plot::Heatmap(coarse), Plot::Heatmap(fine)) => {
                    coarse.refine(fine, self.budget.size)
                }
                (Plot::Chart(coarse), Plot::Chart(fine)) => refine_line(coarse, fine),
                _ => continue,
            }
            drawn.extend(finer.reading.level);
        }
        Ok(drawn)
    }
}

/// Puts the points of `fine` that have values in place of those of `coarse` that they cover.
fn refine_line(coarse: &mut Chart, fine: &Chart) {
    let (x, points, finer) = (&coarse.x, &mut coarse.curves[0].points, &fine.curves[0].points);
    let is_inside =
        |axis: &widgets::Axis, place: f64| (place - axis.start) * (place - axis.end) <= 0.0;
    points.retain(|&(place, _)| {
        let under = (fine.x.fraction(place) * finer.len() as f64) as usize;
        !is_inside(&fine.x, place) || finer[under.min(finer.len() - 1)].1.state < State::Finite
    });
    points.extend(
        finer
            .iter()
            .filter(|&&(place, sample)| sample.state >= State::Finite && is_inside(x, place)),
    );
    points.sort_by(|a, b| x.fraction(a.0).total_cmp(&x.fraction(b.0)));
}
