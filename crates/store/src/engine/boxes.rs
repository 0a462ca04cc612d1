//! Cutting the cells of a job into boxes that follow the pieces of its operands, and those into
//! windows.

use super::index::disjoint;
use super::operand::{Operand, widen};
use super::scatter::Scatter;
use crate::{Region, Result, Shape, Tiles};

/// In C order, the decoded cells that may wait for their turn. Where a row of pieces has more, it
/// is read in bands, and each band decodes the pieces again.
const BAND_BYTES: u64 = 128 << 20;
/// What a scattered window may take to read, so that a thin slice of a vast array still has many.
const SAMPLE_BYTES: u64 = 8 << 20;
/// Windows follow single pieces if these have at least this part of a window's cells, or if less
/// than this part of all cells is written.
const FEW: u64 = 4;

/// The order in which windows come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Whichever is cheapest. Cells that are unwritten in every operand may be left out.
    Any,
    /// Whichever is cheapest, with every cell.
    Everywhere,
    /// C order, with every cell.
    Rows,
    /// Like [`Order::Any`], with the early windows spread evenly over all cells.
    Scattered {
        /// The windows end after about so many bytes are read.
        budget: u64,
    },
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
    Tiles(Box<Tiles>),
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
        let mut operands: Vec<_> = operands.iter().collect();
        // The last one leads: the pieces that are the costliest to hold are not cut.
        operands.sort_by_key(|operand| {
            (operand.indivisible, operand.dataset.constant().is_none(), operand.cells_per_piece())
        });
        let cells = match order {
            Order::Scattered { .. } => {
                operands.iter().map(|operand| operand.cells_for(SAMPLE_BYTES)).fold(cells, u64::min)
            }
            _ => cells,
        };
        let all = Region::whole(counts);
        let unit = widen(Region::whole(&Shape::from_elem(1, counts.len())), whole, counts);
        let list = List::Tiles(all.tiles_of(&unit, cells).into());
        let mut boxes = Self { list, scatter: None, all, banded: false, unit, cells };
        match order {
            _ if boxes.all.cells() == 0 => {}
            Order::Rows => boxes.cut_bands(&operands)?,
            Order::Any | Order::Scattered { .. }
                if !operands.is_empty()
                    && operands.iter().all(|operand| operand.is_sparse(FEW)) =>
            {
                let written = operands.iter().map(|operand| operand.boxes(whole));
                boxes.list = List::Pieces(disjoint(&written.collect::<Result<Vec<_>>>()?.concat()));
            }
            // A sample takes a compressed piece whole or not at all, and any other in small parts.
            Order::Scattered { .. } if !operands.iter().any(|operand| operand.indivisible) => {}
            _ => operands.last().map_or(Ok(()), |lead| boxes.follow_pieces(lead, whole))?,
        }
        if let Order::Scattered { budget } = order {
            let costs = operands.iter().map(|operand| operand.cost.bytes);
            boxes.scatter =
                Some(Scatter::new(boxes.count(), budget, costs.fold(0, u64::saturating_add)));
        }
        Ok(boxes)
    }

    fn cut_bands(&mut self, operands: &[&Operand<'_>]) -> Result<()> {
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
            self.list =
                List::Tiles(self.all.tiles_of(&self.unit, limit / cell_bytes.max(1)).into());
            self.banded = true;
        }
        Ok(())
    }

    /// Makes a box of each large piece, or of each few small ones.
    fn follow_pieces(&mut self, lead: &Operand<'_>, whole: &[usize]) -> Result<()> {
        if lead.is_complete() && lead.cells_per_piece() >= self.cells / FEW {
            self.list = List::Pieces(disjoint(&lead.boxes(whole)?));
        } else if let Some(unit) = lead.unit() {
            self.list = List::Tiles(
                self.all.tiles_of(&widen(unit, whole, &self.all.count), self.cells).into(),
            );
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
