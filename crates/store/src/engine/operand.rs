//! An array in a job: how its stored cells and pieces map to the cells of the job.

use super::{Cost, Dataset};
use crate::{Piece, Region, Result, Selection, Shape, Span};

/// An array that a job reads.
pub(super) struct Operand<'a> {
    pub(super) dataset: &'a Dataset,
    selection: Selection,
    /// The counts of the job, and the axes along which every window needs all of this array.
    counts: Shape,
    whole: Vec<usize>,
    pub(super) cost: Cost,
    /// Whether some piece can only be decoded whole.
    pub(super) indivisible: bool,
    /// How many pieces it touches, and the stored box of the first.
    pieces: u64,
    first: Option<Region>,
}

impl<'a> Operand<'a> {
    pub(super) fn new(dataset: &'a Dataset, selection: &Selection, counts: &[u64]) -> Result<Self> {
        let plan = dataset.plan(selection)?;
        let differs = |&axis: &usize| selection.spans[axis].count != counts[axis];
        Ok(Self {
            dataset,
            selection: selection.clone(),
            counts: counts.into(),
            whole: (0..counts.len()).filter(differs).collect(),
            cost: plan.cost,
            indivisible: plan.indivisible,
            pieces: plan.shares.len() as u64,
            first: plan.shares.first().map(|share| dataset.piece(share.piece).region.clone()),
        })
    }

    /// The cells that a box of the job needs of it.
    pub(super) fn narrow(&self, region: &Region) -> Selection {
        self.selection.narrow(&widen(region.clone(), &self.whole, &self.selection.counts()))
    }

    /// The box of the job that needs cells of a stored box.
    fn needing(&self, stored: &Region) -> Option<Region> {
        Some(widen(self.selection.locate(stored)?, &self.whole, &self.counts))
    }

    /// How many cells in a box of the job need a piece.
    pub(super) fn cells_needing(&self, number: usize, piece: &Piece, region: &Region) -> u64 {
        let parts = self.dataset.visible(number, piece);
        parts.iter().filter_map(|part| Some(self.needing(part)?.intersect(region)?.cells())).sum()
    }

    /// The stored box around the cells of a piece that a box of the job needs.
    pub(super) fn stored_box(&self, piece: &Piece, region: &Region) -> Option<Region> {
        self.narrow(region).bounds().intersect(&piece.region)
    }

    pub(super) fn reads(&self, dataset: &Dataset) -> bool {
        std::ptr::eq(self.dataset, dataset)
    }

    /// Whether at most one in `few` of its cells is written.
    pub(super) fn is_sparse(&self, few: u64) -> bool {
        self.cost.written <= self.selection.cells() / few
    }

    pub(super) fn cell_size(&self) -> u64 {
        self.dataset.stored.size() as u64
    }

    pub(super) fn decoded_bytes(&self) -> f64 {
        self.cost.written as f64 * self.dataset.dtype().size() as f64
    }

    pub(super) fn is_complete(&self) -> bool {
        self.cost.written == self.selection.cells()
    }

    pub(super) fn cells_per_piece(&self) -> u64 {
        self.cost.written / self.pieces.max(1)
    }

    /// How many of its cells take about `bytes` to read, or those of a piece that decodes only whole.
    pub(super) fn cells_for(&self, bytes: u64) -> u64 {
        let cells =
            (u128::from(self.cost.written) * u128::from(bytes)).checked_div(self.cost.bytes.into());
        let least = if self.indivisible { self.cells_per_piece() } else { 1 };
        cells.map_or(u64::MAX, |cells| (cells as u64).max(least))
    }

    /// The boxes of the job that its written cells lie in. They may overlap.
    pub(super) fn boxes(&self, whole: &[usize]) -> Result<Vec<Region>> {
        let written = self.dataset.written(&self.selection.bounds())?;
        let boxes = written.iter().filter_map(|stored| self.needing(stored));
        Ok(boxes.map(|region| widen(region, whole, &self.counts)).collect())
    }

    /// One box of the lattice that its pieces make in the job, if they are all like the first.
    pub(super) fn unit(&self) -> Option<Region> {
        let stored = self.first.as_ref()?;
        let located = self.selection.locate(stored)?;
        let along = |(axis, span): (usize, &Span)| {
            let (side, seen) = (stored.count[axis].div_ceil(span.step), located.range(axis));
            // The selection may cut off a side of the piece, so go by a border inside the job.
            let border = if seen.start > 0 { seen.start } else { seen.end };
            if seen == (0..span.count) { seen } else { border..border + side }
        };
        Some(widen(
            self.selection.spans.iter().enumerate().map(along).collect(),
            &self.whole,
            &self.counts,
        ))
    }

    /// The selected bytes of the compressed pieces that a box needs: of all, and of the largest.
    pub(super) fn held_bytes(&self, region: &Region) -> Result<(u64, u64)> {
        let (mut all, mut largest, bounds) = (0u64, 0, self.selection.bounds());
        for number in self.dataset.touching(&self.narrow(region).bounds())? {
            let piece = self.dataset.piece(number);
            let held = piece.region.intersect(&bounds).filter(|_| piece.indivisible());
            let bytes = held.map_or(0, |held| held.cells() * self.cell_size());
            (all, largest) = (all.saturating_add(bytes), largest.max(bytes));
        }
        Ok((all, largest))
    }
}

/// The same box with all indices below `counts` along some axes.
pub(super) fn widen(mut region: Region, axes: &[usize], counts: &[u64]) -> Region {
    for &axis in axes {
        (region.start[axis], region.count[axis]) = (0, counts[axis]);
    }
    region
}
