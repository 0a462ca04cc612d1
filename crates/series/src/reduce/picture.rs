//! A line or plane of cells, shrunk to the size of a screen without losing an extreme or a NaN.

use std::ops::Range;
use std::time::{Duration, Instant};

use store::{Cells, Dataset, Part, Progress, Region, Selection, Slab, windows};

use crate::{Error, Result};

/// How often an unfinished picture is shown.
const REFRESH: Duration = Duration::from_millis(100);
/// Cells that are widened at a time, so that they stay in the cache.
const BATCH: usize = 4096;
/// Cells in a window of a picture that is computed from several arrays.
const WINDOW: u64 = 1 << 18;

/// The cells that share a place in a [`Picture`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bin {
    /// The least finite value, or infinity.
    pub min: f64,
    /// The greatest finite value, or minus infinity.
    pub max: f64,
    /// Whether there is a NaN or an infinity among them.
    pub not_finite: bool,
}

impl Bin {
    const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY, not_finite: false };

    fn merge(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            not_finite: self.not_finite || other.not_finite,
        }
    }
}

/// What to make a [`Picture`] of, and at what cost.
#[derive(Clone, Copy)]
pub struct PictureRequest<'a> {
    /// The cells, with at most two axes that are not dropped.
    pub selection: &'a Selection,
    /// The most rows and columns.
    pub size: [usize; 2],
    /// About how many bytes to read before giving up on the rest.
    pub budget: u64,
    /// Follows and cancels the reading.
    pub progress: &'a Progress,
    /// Is shown the unfinished picture several times a second.
    pub preview: &'a dyn Fn(&Picture),
}

/// Bins in rows along the slower axis of a selection, from the lowest indices up.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The number of NaNs that were read.
    pub nan: u64,
    /// The number of infinities that were read.
    pub inf: u64,
    /// The number of cells that are known never to have been written.
    pub unwritten: u64,
    rulers: [Ruler; 2],
    bins: Vec<Bin>,
    /// The written cells that are in it.
    read: u64,
}

/// How the cells along one axis of the picture fall into bins.
#[derive(Clone, Copy, Debug)]
struct Ruler {
    axis: Option<usize>,
    cells: u64,
    bins: usize,
}

impl Ruler {
    fn cells_of(self, region: &Region) -> Range<u64> {
        self.axis.map_or(0..1, |axis| region.range(axis))
    }

    /// The bin that holds the centre of a cell.
    fn bin(self, cell: u64) -> usize {
        ((2 * u128::from(cell) + 1) * self.bins as u128 / (2 * u128::from(self.cells))) as usize
    }

    /// Each bin that a box reaches, with the number of its cells along this axis in there.
    fn shares(self, region: &Region) -> Vec<(usize, usize)> {
        let Range { start, end } = self.cells_of(region);
        let (cells, bins) = (u128::from(self.cells), self.bins as u128);
        let first_of = |bin: usize| {
            (((2 * bin as u128 * cells + bins - 1) / (2 * bins)) as u64).clamp(start, end)
        };
        (self.bin(start)..=self.bin(end - 1))
            .map(|bin| (bin, (first_of(bin + 1) - first_of(bin)) as usize))
            .collect()
    }
}

/// The bins of one box of cells.
#[derive(Default)]
struct Patch {
    bins: Vec<(usize, Bin)>,
    nan: u64,
    inf: u64,
    unwritten: u64,
    cells: u64,
}

impl Patch {
    /// `part` and `factor` are as for [`Cells::widen`].
    fn fold(
        [rows, columns]: [Ruler; 2],
        region: &Region,
        cells: Cells<'_>,
        written: Option<&[bool]>,
        part: Part,
        factor: f64,
    ) -> Self {
        let mut patch = Self { cells: region.cells(), ..Self::default() };
        let (across, mut values, mut next) = (columns.shares(region), Vec::new(), 0);
        let mut loaded = 0..0;
        for (row, height) in rows.shares(region) {
            let mut bins = vec![Bin::EMPTY; across.len()];
            for _ in 0..height {
                for (bin, &(_, width)) in bins.iter_mut().zip(&across) {
                    let end = next + width;
                    while next < end {
                        if next == loaded.end {
                            loaded = next..cells.len().min(next + BATCH);
                            cells.slice(loaded.clone()).widen(part, factor, &mut values);
                        }
                        let run = next..end.min(loaded.end);
                        next = run.end;
                        patch.add(
                            bin,
                            &values[run.start - loaded.start..][..run.len()],
                            written.map(|written| &written[run]),
                        );
                    }
                }
            }
            patch.bins.extend(
                across
                    .iter()
                    .zip(bins)
                    .map(|(&(column, _), bin)| (row * columns.bins + column, bin)),
            );
        }
        patch
    }

    fn add(&mut self, bin: &mut Bin, values: &[f64], written: Option<&[bool]>) {
        for (at, &value) in values.iter().enumerate() {
            if written.is_some_and(|written| !written[at]) {
                self.unwritten += 1;
            } else if value.is_finite() {
                bin.min = if value < bin.min { value } else { bin.min };
                bin.max = if value > bin.max { value } else { bin.max };
            } else {
                bin.not_finite = true;
                *if value.is_nan() { &mut self.nan } else { &mut self.inf } += 1;
            }
        }
    }
}

impl Picture {
    /// The picture of an array's cells times `factor`; `part` applies to complex ones.
    ///
    /// Pieces are read in an order that covers the whole picture early.
    pub fn of(
        dataset: &Dataset,
        part: Part,
        factor: f64,
        request: PictureRequest<'_>,
    ) -> Result<Self> {
        let mut picture = Self::blank(&request)?;
        picture.unwritten = request.selection.cells() - dataset.cost(request.selection)?.written;
        let (rulers, mut shown) = (picture.rulers, Instant::now());
        let fold = |tile: store::Tile<'_>| {
            Patch::fold(rulers, tile.region, tile.cells, None, part, factor)
        };
        dataset.sample(request.selection, request.budget, request.progress, fold, |patch| {
            picture.add(patch, &request, &mut shown)
        })?;
        Ok(picture)
    }

    /// The picture of a [`Slab::magnitude`].
    pub fn of_magnitude(
        components: &[(&Dataset, f64)],
        request: PictureRequest<'_>,
    ) -> Result<Self> {
        let datasets: Vec<_> = components.iter().map(|&(dataset, _)| dataset).collect();
        let cost = datasets
            .iter()
            .map(|dataset| Ok(dataset.cost(request.selection)?.bytes as f64))
            .sum::<Result<f64>>()?;
        let (mut picture, mut shown) = (Self::blank(&request)?, Instant::now());
        let selection = request.selection.ascending();
        // Unwritten cells cost nothing to read, but they do to go through.
        let affordable = request.budget as f64 / cost.max(selection.cells() as f64);
        let mut visited = 0;
        for window in windows(&datasets, &selection, WINDOW) {
            request.progress.check()?;
            if visited as f64 > affordable * selection.cells() as f64 {
                break;
            }
            visited += window.cells();
            let block = Slab::magnitude(components, &selection.narrow(&window), request.progress)?;
            let patch = Patch::fold(
                picture.rulers,
                &window,
                block.cells(),
                block.written(),
                Part::default(),
                1.0,
            );
            picture.unwritten += patch.unwritten;
            picture.add(patch, &request, &mut shown);
        }
        Ok(picture)
    }

    /// The number of rows and of columns. A line has one row.
    pub fn size(&self) -> [usize; 2] {
        self.rulers.map(|ruler| ruler.bins)
    }

    /// The bin in a place; `None` if nothing in it is written or, short of a full
    /// [`share`](Self::share), has been read.
    pub fn bin(&self, row: usize, column: usize) -> Option<Bin> {
        self.bins.get(row * self.rulers[1].bins + column).copied().filter(|&bin| bin != Bin::EMPTY)
    }

    /// The least and the greatest finite value that was read.
    pub fn range(&self) -> Option<(f64, f64)> {
        let all = self.bins.iter().copied().fold(Bin::EMPTY, Bin::merge);
        (all.min <= all.max).then_some((all.min, all.max))
    }

    /// The share of the written cells that is in it, which is 1 only if they all are.
    pub fn share(&self) -> f64 {
        let written = self.rulers[0].cells * self.rulers[1].cells - self.unwritten;
        if self.read == written {
            1.0
        } else {
            (self.read as f64 / written as f64).min(1f64.next_down())
        }
    }

    fn blank(request: &PictureRequest<'_>) -> Result<Self> {
        let spans = &request.selection.spans;
        let axes = match (0..spans.len()).filter(|&axis| !spans[axis].dropped).collect::<Vec<_>>()[..]
        {
            [] => [None, None],
            [line] => [None, Some(line)],
            [slower, faster] => [Some(slower), Some(faster)],
            _ => return Err(Error::Request("a picture has at most two axes".into())),
        };
        let rulers = [0, 1].map(|side| {
            let cells = axes[side].map_or(1, |axis| spans[axis].count);
            Ruler {
                axis: axes[side],
                cells,
                bins: cells.min(request.size[side].max(1) as u64) as usize,
            }
        });
        Ok(Self {
            nan: 0,
            inf: 0,
            unwritten: 0,
            rulers,
            bins: vec![Bin::EMPTY; rulers[0].bins * rulers[1].bins],
            read: 0,
        })
    }

    fn add(&mut self, patch: Patch, request: &PictureRequest<'_>, shown: &mut Instant) {
        for (at, bin) in patch.bins {
            self.bins[at] = self.bins[at].merge(bin);
        }
        (self.nan, self.inf) = (self.nan + patch.nan, self.inf + patch.inf);
        self.read += patch.cells - patch.unwritten;
        if shown.elapsed() >= REFRESH {
            (request.preview)(self);
            *shown = Instant::now();
        }
    }
}
