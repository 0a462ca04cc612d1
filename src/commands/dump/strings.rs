//! Arrays of strings, compounds and the like, whose cells the store gives as text.

use std::io::Write;

use anyhow::{Result, bail};
use series::{Item, Iteration, Place};
use store::Region;

use super::grid::Grid;
use crate::output::Output;
use crate::table::Format;
use crate::text;

/// Cells that are in memory at a time.
const WINDOW: u64 = 1 << 16;

pub fn write(
    iteration: &Iteration,
    item: &Item,
    place: &Place,
    format: Format,
    mut out: Output,
) -> Result<()> {
    let component = iteration.component(item)?;
    let selection =
        place.select(component.grid.as_ref(), component.shape.as_deref().unwrap_or_default())?;
    let shape = selection.shape();
    match format {
        Format::Text => writeln!(out, "# {}, {}", text::escape(&item.path), text::shape(&shape))?,
        Format::Json => write!(out, "{{\"shape\":[{}],\"values\":", text::join(&shape, ","))?,
        Format::Csv => {}
        Format::Npy | Format::Parquet => {
            bail!("{} holds no numbers; use --format text, csv or json", item.path)
        }
    }
    let (grid, mut first) = (Grid::new(format, &selection), 0);
    let windows = Region::whole(&selection.counts()).tiles(WINDOW);
    for window in (0..windows.count()).map(|number| windows.get(number)) {
        let texts = iteration.texts(item, &selection.narrow(&window))?;
        // The store gives them from the lowest index up.
        let ascending = |position: usize| {
            let index = Region::whole(&window.count).index_at(position as u64);
            let axes = index.iter().zip(&window.count).zip(&selection.spans);
            axes.fold(0, |flat, ((&at, &count), span)| {
                flat * count + if span.reversed { count - 1 - at } else { at }
            })
        };
        let in_order = (0..texts.len()).filter_map(|at| texts.get(ascending(at) as usize));
        out.write_all(&grid.texts(first, in_order))?;
        first += window.cells();
    }
    grid.end(|bytes| Ok(out.write_all(bytes)?))?;
    out.finish()
}
