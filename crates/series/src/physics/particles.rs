//! Reading the same particles from several columns, window by window in parallel.

use std::borrow::Cow;
use std::ops::Range;

use store::{
    Cells, Dataset, Dtype, Number, Part, Progress, Region, Selection, Slab, parallel, windows,
};

use super::{Formula, Species};
use crate::Result;

/// Particles that are read at a time; the columns of a window fit in a core's cache together.
const WINDOW: u64 = 32 << 10;
const DISTANT_WINDOW: u64 = 128 << 10;
const MOST_WINDOWS: u64 = 1 << 16;
/// Particles that are computed at a time.
const BATCH: usize = 1024;

/// The columns that some formulas need, ready to be read.
pub(crate) struct Particles {
    /// Positions of items, ascending, and their datasets.
    items: Vec<usize>,
    datasets: Vec<Dataset>,
    all: Selection,
    windows: Vec<Region>,
}

/// Some consecutive particles.
pub(crate) struct Batch<'a> {
    items: &'a [usize],
    blocks: &'a [Slab],
    range: Range<usize>,
}

impl Particles {
    /// With `sample`, only about that many particles are read, in stretches from all over the arrays.
    pub(crate) fn open<'f>(
        species: &Species<'_>,
        formulas: impl IntoIterator<Item = &'f Formula>,
        sample: Option<u64>,
    ) -> Result<Self> {
        let mut items = Vec::new();
        formulas.into_iter().for_each(|formula| formula.columns(&mut items));
        items.sort_unstable();
        items.dedup();
        let iteration = species.iteration;
        let datasets = parallel::map(&items, |&item| iteration.dataset(&iteration.items[item]))
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        let all = Selection::all(&[species.len()]);
        let window = if store::high_latency() { DISTANT_WINDOW } else { WINDOW }
            .max(species.len() / MOST_WINDOWS);
        let windows: Vec<_> = windows(&datasets.iter().collect::<Vec<_>>(), &all, window).collect();
        let stride = sample
            .map_or(1, |sample| species.len().div_ceil(sample.max(1)))
            .clamp(1, windows.len().max(1) as u64) as usize;
        Ok(Self {
            items,
            datasets,
            all,
            windows: windows.into_iter().skip(stride / 2).step_by(stride).collect(),
        })
    }

    /// How many particles a scan reads.
    pub(crate) fn len(&self) -> u64 {
        self.windows.iter().map(Region::cells).sum()
    }

    /// The decoded bytes of a scan.
    pub(crate) fn bytes(&self) -> u64 {
        self.len() * self.particle_bytes()
    }

    fn particle_bytes(&self) -> u64 {
        self.datasets.iter().map(|dataset| dataset.dtype().size() as u64).sum()
    }

    /// Maps the batches of each window, and hands the windows' results to `sink` in order.
    pub(crate) fn scan<R: Send>(
        &self,
        progress: &Progress,
        map: impl Fn(&mut dyn Iterator<Item = Batch<'_>>) -> R + Sync,
        mut sink: impl FnMut(R),
    ) -> Result<()> {
        let work = |blocks: &mut Vec<Slab>, window: u64| {
            progress.check()?;
            let window = &self.windows[window as usize];
            blocks.resize_with(self.datasets.len(), Slab::default);
            for (dataset, block) in self.datasets.iter().zip(blocks.iter_mut()) {
                dataset.read_into(&self.all.narrow(window), progress, block)?;
            }
            let (length, blocks) = (window.cells() as usize, &**blocks);
            Ok(map(&mut (0..length).step_by(BATCH).map(|first| Batch {
                items: &self.items,
                blocks,
                range: first..length.min(first + BATCH),
            })))
        };
        let largest =
            self.windows.iter().map(Region::cells).max().unwrap_or(0) * self.particle_bytes();
        let needs = parallel::Needs { bytes: largest, ..Default::default() };
        parallel::ordered_with(self.windows.len() as u64, needs, work, |result: Result<R>| {
            result.map(&mut sink)
        })
    }
}

impl<'a> Batch<'a> {
    pub(crate) fn len(&self) -> usize {
        self.range.len()
    }

    /// A column's cells, and which are written unless all are.
    fn cells(&self, item: usize) -> (Cells<'a>, Option<&'a [bool]>) {
        let block = &self.blocks[self.items.partition_point(|&own| own < item)];
        (
            block.cells().slice(self.range.clone()),
            block.written().map(|written| &written[self.range.clone()]),
        )
    }

    pub(super) fn column(&self, item: usize) -> Cow<'a, [f64]> {
        let (cells, written) = self.cells(item);
        if cells.dtype() == Dtype::Float64 && written.is_none() {
            return cells.typed().into();
        }
        let mut values = Vec::new();
        cells.widen(Part::Modulus, 1.0, &mut values);
        masked(values, written).into()
    }

    pub(super) fn excess(&self, item: usize, limit: i128) -> Vec<f64> {
        let (cells, written) = self.cells(item);
        let excess = |number: Number| {
            number
                .to_integer()
                .map_or(number.to_f64() - limit as f64, |value| value.saturating_sub(limit) as f64)
        };
        masked(cells.numbers().map(excess).collect(), written)
    }
}

fn masked(mut values: Vec<f64>, written: Option<&[bool]>) -> Vec<f64> {
    let gaps = values.iter_mut().zip(written.unwrap_or_default()).filter(|(_, written)| !**written);
    gaps.for_each(|(value, _)| *value = f64::NAN);
    values
}
