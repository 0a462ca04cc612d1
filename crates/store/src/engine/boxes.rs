//! Cutting the cells of a job into boxes that follow the pieces of its operands, and those into
//! windows.

use super::index::disjoint;
use super::plan::Merge;
use super::scatter::Scatter;
use super::{Cost, Dataset};
use crate::{Region, Result, Selection, Shape, Span, Tiles};

/// In C order, the decoded cells that may wait for their turn. Where a row of pieces has more, it
/// is read in bands, and each band decodes the pieces again.
const BAND_BYTES: u64 = 128 << 20;
/// Windows follow single pieces if these have at least this part of a window's cells, or if less
/// than this part of all cells is written.
const FEW: u64 = 4;

/// The order in which windows come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Whichever is cheapest. Cells that are unwritten in every operand may be left out.
    Any,
    /// C order, with every cell.
    Rows,
    /// Like [`Order::Any`], with the early windows spread evenly over all cells.
    Scattered {
        /// The windows end after about so many bytes are read.
        budget: u64,
    },
}

/// An array that a job reads.
pub(super) struct Operand<'a> {
    pub(super) dataset: &'a Dataset,
    selection: Selection,
    /// The counts of the job, and the axes along which every window needs all of this array.
    counts: Shape,
    whole: Vec<usize>,
    cost: Cost,
    /// Whether some piece can only be decoded whole.
    pub(super) indivisible: bool,
    /// How many pieces it touches, and the stored box of the first.
    pieces: u64,
    first: Option<Region>,
}

impl<'a> Operand<'a> {
    pub(super) fn new(dataset: &'a Dataset, selection: &Selection, counts: &[u64]) -> Result<Self> {
        let plan = dataset.plan(selection, Merge::Nothing)?;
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
    pub(super) fn needing(&self, stored: &Region) -> Option<Region> {
        Some(widen(self.selection.locate(stored)?, &self.whole, &self.counts))
    }

    pub(super) fn cell_size(&self) -> u64 {
        self.dataset.stored.size() as u64
    }

    pub(super) fn decoded_bytes(&self) -> f64 {
        self.cost.written as f64 * self.dataset.dtype().size() as f64
    }

    fn is_complete(&self) -> bool {
        self.cost.written == self.selection.cells()
    }

    fn cells_per_piece(&self) -> u64 {
        self.cost.written / self.pieces.max(1)
    }

    /// The boxes of the job that its written cells lie in. They may overlap.
    fn boxes(&self, whole: &[usize]) -> Result<Vec<Region>> {
        let written = self.dataset.written(&self.selection.bounds())?;
        let boxes = written.iter().filter_map(|stored| self.needing(stored));
        Ok(boxes.map(|region| widen(region, whole, &self.counts)).collect())
    }

    /// One box of the lattice that its pieces make in the job, if they are all like the first.
    fn unit(&self) -> Option<Region> {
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
    fn held_bytes(&self, region: &Region) -> Result<(u64, u64)> {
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
fn widen(mut region: Region, axes: &[usize], counts: &[u64]) -> Region {
    for &axis in axes {
        (region.start[axis], region.count[axis]) = (0, counts[axis]);
    }
    region
}

/// Disjoint boxes, in the order in which a job goes through them.
pub(super) struct Boxes {
    list: List,
    scatter: Option<Scatter>,
    all: Region,
    /// Whether what is decoded for a box serves that box alone.
    banded: bool,
    /// The smallest window, and the cells of a usual one.
    unit: Region,
    cells: u64,
}

enum List {
    Pieces(Vec<Region>),
    Tiles(Tiles),
}

/// A part of a job that one thread reads at once.
pub(super) struct Window {
    pub(super) region: Region,
    /// The part of the job that shares what is decoded for this window.
    pub(super) band: Region,
}

impl Boxes {
    pub(super) fn new(
        counts: &[u64],
        operands: &[Operand<'_>],
        order: Order,
        whole: &[usize],
        cells: u64,
    ) -> Result<Self> {
        let all = Region::whole(counts);
        let unit = widen(Region::whole(&Shape::from_elem(1, counts.len())), whole, counts);
        let list = List::Tiles(all.tiles_of(&unit, cells));
        let mut boxes = Self { list, scatter: None, all, banded: false, unit, cells };
        match order {
            _ if boxes.all.cells() == 0 => {}
            Order::Rows => boxes.cut_bands(operands)?,
            Order::Any => boxes.follow_pieces(operands, whole, true)?,
            Order::Scattered { budget } => {
                // A sample takes a compressed piece whole or not at all.
                boxes.follow_pieces(
                    operands,
                    whole,
                    operands.iter().any(|operand| operand.indivisible),
                )?;
                let costs = operands.iter().map(|operand| operand.cost.bytes);
                boxes.scatter =
                    Some(Scatter::new(boxes.count(), budget, costs.fold(0, u64::saturating_add)));
            }
        }
        Ok(boxes)
    }

    fn cut_bands(&mut self, operands: &[Operand<'_>]) -> Result<()> {
        let Some(axis) = self.all.count.iter().position(|&count| count > 1) else {
            return Ok(());
        };
        let (mut row, mut largest, mut cell_bytes) = (0u64, 0u64, 0);
        for operand in operands.iter().filter(|operand| operand.indivisible) {
            let (own_row, own_largest) = operand.held_bytes(&self.all.with_range(axis, 0..1))?;
            (row, largest) = (row.saturating_add(own_row), largest.saturating_add(own_largest));
            cell_bytes += operand.cell_size() * operand.narrow(&self.all.tiles(1).get(0)).cells();
        }
        // Decoding a piece takes its size in any case.
        let limit = BAND_BYTES.max(largest.saturating_mul(2));
        if row > limit {
            self.list = List::Tiles(self.all.tiles_of(&self.unit, limit / cell_bytes.max(1)));
            self.banded = true;
        }
        Ok(())
    }

    /// Leaves out what a sparse job lacks. With `always`, a dense one follows the pieces too.
    fn follow_pieces(
        &mut self,
        operands: &[Operand<'_>],
        whole: &[usize],
        always: bool,
    ) -> Result<()> {
        let counts = &self.all.count;
        let mut operands: Vec<_> = operands.iter().collect();
        // The last one leads: the pieces that are the costliest to hold are not cut.
        operands.sort_by_key(|operand| {
            (operand.indivisible, operand.dataset.constant().is_none(), operand.cells_per_piece())
        });
        let Some(lead) = operands.last() else {
            return Ok(());
        };
        if operands.iter().all(|operand| operand.cost.written <= operand.selection.cells() / FEW) {
            let boxes = operands.iter().map(|operand| operand.boxes(whole));
            self.list = List::Pieces(disjoint(&boxes.collect::<Result<Vec<_>>>()?.concat()));
        } else if always && lead.is_complete() && lead.cells_per_piece() >= self.cells / FEW {
            self.list = List::Pieces(disjoint(&lead.boxes(whole)?));
        } else if always && let Some(unit) = lead.unit() {
            self.list = List::Tiles(self.all.tiles_of(&widen(unit, whole, counts), self.cells));
        }
        Ok(())
    }

    fn count(&self) -> u64 {
        match &self.list {
            List::Pieces(regions) => regions.len() as u64,
            List::Tiles(tiles) => tiles.count(),
        }
    }

    /// The part of all boxes that a job goes through.
    pub(super) fn share(&self) -> f64 {
        self.scatter.map_or(1.0, Scatter::share)
    }

    pub(super) fn windows(&self) -> impl Iterator<Item = Window> {
        (0..self.scatter.map_or(self.count(), Scatter::count)).flat_map(|position| {
            let position = self.scatter.map_or(position, |scatter| scatter.get(position));
            let region = match &self.list {
                List::Pieces(regions) => regions[position as usize].clone(),
                List::Tiles(tiles) => tiles.get(position),
            };
            let tiles = region.tiles_of(&self.unit, self.cells);
            let band = if self.banded { region } else { self.all.clone() };
            (0..tiles.count())
                .map(move |tile| Window { region: tiles.get(tile), band: band.clone() })
        })
    }
}
