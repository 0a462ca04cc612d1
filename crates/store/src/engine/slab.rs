//! A selection's cells in memory, with a record of those that were never written.

use crate::cell::Buffer;
use crate::region::Runs;
use crate::{Cause, Cells, Dtype, Part, Region, Result, Selection, Shape, cells};

/// Written cells that fill a box.
#[derive(Clone, Copy, Debug)]
pub struct Tile<'a> {
    /// The box among the selected cells, counted from the lowest index up.
    pub region: &'a Region,
    /// Its cells, in C order.
    pub cells: Cells<'a>,
}

/// The cells of a selection, in C order.
#[derive(Clone, Debug)]
pub struct Slab {
    dtype: Dtype,
    counts: Shape,
    bytes: Buffer,
    written: Option<Vec<bool>>,
}

impl Default for Slab {
    fn default() -> Self {
        Self {
            dtype: Dtype::Float64,
            counts: [0].into_iter().collect(),
            bytes: Buffer::default(),
            written: None,
        }
    }
}

impl Slab {
    /// Computed cells: `dtype` is [`Dtype::Float64`], or [`Dtype::Complex128`] with two values each.
    pub fn computed(
        dtype: Dtype,
        counts: Shape,
        values: Vec<f64>,
        written: Option<Vec<bool>>,
    ) -> Self {
        debug_assert_eq!(size_of_val(&values[..]) as u64, cells(&counts) * dtype.size() as u64);
        Self { dtype, counts, bytes: values.into(), written }
    }

    /// The cells. Those that are unwritten hold zeros, which are not data.
    pub fn cells(&self) -> Cells<'_> {
        Cells::new(self.dtype, &self.bytes)
    }

    /// For each cell, whether it was written; `None` if all were.
    pub fn written(&self) -> Option<&[bool]> {
        self.written.as_deref()
    }

    /// The number of unwritten cells.
    pub fn unwritten(&self) -> u64 {
        self.written()
            .map_or(0, |written| written.iter().filter(|&&written| !written).count() as u64)
    }

    /// Like [`Cells::widen`], with NaN for unwritten cells.
    pub fn widen(&self, part: Part, factor: f64, out: &mut Vec<f64>) {
        self.cells().widen(part, factor, out);
        for (value, _) in
            out.iter_mut().zip(self.written().unwrap_or_default()).filter(|(_, written)| !**written)
        {
            *value = f64::NAN;
        }
    }

    pub(super) fn reset(
        &mut self,
        dtype: Dtype,
        counts: Shape,
        complete: bool,
    ) -> Result<(), Cause> {
        let cells = cells(&counts) as usize;
        let bytes = self.bytes.reset(cells * dtype.size())?;
        self.written = None;
        if !complete {
            self.written =
                Some(bytemuck::try_zeroed_vec(cells).map_err(|()| Cause::out_of_memory())?);
            bytes.fill(0);
        }
        (self.dtype, self.counts) = (dtype, counts);
        Ok(())
    }

    pub(super) fn buffer(&mut self) -> &mut Buffer {
        &mut self.bytes
    }

    pub(super) fn place(&mut self, tile: Tile<'_>) {
        let (whole, target) =
            (Region::whole(&self.counts), Selection::all(&self.counts).narrow(tile.region));
        Runs::new(&whole, &target, self.dtype.size()).scatter(tile.cells.bytes(), &mut self.bytes);
        if let Some(written) = &mut self.written {
            Runs::new(&whole, &target, 1).for_each_mut(written, |_, run| run.fill(true));
        }
    }

    pub(super) fn flip(&mut self, axis: usize) {
        let (extent, inner) =
            (self.counts[axis] as usize, cells(&self.counts[axis + 1..]) as usize);
        flip(&mut self.bytes, extent, inner * self.dtype.size());
        if let Some(written) = &mut self.written {
            flip(written, extent, inner);
        }
    }
}

/// Reverses the order of each `extent` consecutive rows of `row` items.
fn flip<T>(items: &mut [T], extent: usize, row: usize) {
    for rows in items.chunks_exact_mut((extent * row).max(1)) {
        let (low, high) = rows.split_at_mut(extent / 2 * row);
        low.chunks_exact_mut(row)
            .zip(high.rchunks_exact_mut(row))
            .for_each(|(a, b)| a.swap_with_slice(b));
    }
}
