//! Going through a large selection in order, a bounded part at a time.

use super::Dataset;
use crate::{Region, Selection};

/// How far a window grows so that it does not cut through compressed pieces.
const STRETCHED_BYTES: u64 = 64 << 20;

/// Cuts a selection into boxes of about `cells` cells, which follow each other in C order.
///
/// [`Selection::narrow`] turns one into a selection to read. Where it can, a box ends with the
/// compressed pieces of `datasets`, so that none is decoded more than twice.
pub fn windows<'a>(
    datasets: &'a [&'a Dataset],
    selection: &'a Selection,
    cells: u64,
) -> impl Iterator<Item = Region> + 'a {
    let whole = Region::whole(&selection.counts());
    let axis = whole.count.iter().position(|&count| count > 1);
    let rows = axis.map_or(whole.cells(), |axis| whole.count[axis]);
    let row_cells = whole.cells().checked_div(rows).filter(|&cells| cells > 0);
    let cell_size: u64 = datasets.iter().map(|dataset| dataset.dtype().size() as u64).sum();
    let compressed: Vec<_> =
        datasets.iter().filter(|dataset| dataset.has_indivisible_pieces()).collect();

    let mut start = 0;
    let slabs = std::iter::from_fn(move || {
        let row_cells = row_cells.filter(|_| start < rows)?;
        let Some(axis) = axis else {
            start = rows;
            return Some(whole.tiles(1));
        };
        let plain = (start + (cells / row_cells).max(1)).min(rows);
        let last_row = selection.narrow(&whole.with_range(axis, plain - 1..plain)).bounds();
        let cut = compressed.iter().flat_map(|dataset| {
            dataset.touching(&last_row).into_iter().flatten().map(|piece| dataset.piece(piece))
        });
        let ends = cut.filter_map(|piece| selection.project(&piece.region)).map(|share| {
            if selection.spans[axis].reversed {
                rows - share.start[axis]
            } else {
                share.range(axis).end
            }
        });
        let most = STRETCHED_BYTES / cell_size.max(1);
        let (end, cells) = match ends.max() {
            Some(end) => (end.min(start + most / row_cells).max(plain), most.max(cells)),
            None => (plain, cells),
        };
        let slab = whole.with_range(axis, start..end);
        start = end;
        Some(slab.tiles(cells))
    });
    slabs.flat_map(|tiles| (0..tiles.count()).map(move |position| tiles.get(position)))
}
