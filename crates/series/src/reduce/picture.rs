//! A line or plane of cells, shrunk to the size of a screen without losing an extreme or a NaN.

use std::ops::Range;
use std::time::{Duration, Instant};

use store::{Dtype, Order, Part, Progress, Region, Selection, Slab};

use crate::{Error, Quantity, Result, Scope};

/// How often an unfinished picture is shown.
const REFRESH: Duration = Duration::from_millis(100);
/// Cells that are widened at a time, so that they stay in the cache.
const BATCH: usize = 4096;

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
    /// A quantity of the same shape, from anywhere, whose values are taken off.
    pub less: Option<(&'a Scope<'a>, &'a Quantity)>,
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
    /// The cells that have been gone through, written or not.
    visited: u64,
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
struct Binned {
    bins: Vec<(usize, Bin)>,
    nan: u64,
    inf: u64,
    unwritten: u64,
    cells: u64,
}

impl Binned {
    fn of([rows, columns]: [Ruler; 2], region: &Region, slab: &Slab) -> Self {
        let (cells, written) = (slab.cells(), slab.written());
        let mut binned = Self { cells: region.cells(), ..Self::default() };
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
                            cells.slice(loaded.clone()).widen(Part::Real, 1.0, &mut values);
                        }
                        let run = next..end.min(loaded.end);
                        next = run.end;
                        binned.add(
                            bin,
                            &values[run.start - loaded.start..][..run.len()],
                            written.map(|written| &written[run]),
                        );
                    }
                }
            }
            binned.bins.extend(
                across
                    .iter()
                    .zip(bins)
                    .map(|(&(column, _), bin)| (row * columns.bins + column, bin)),
            );
        }
        binned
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
    /// The picture of a real quantity. It is read in an order that covers the whole of it early.
    pub fn of(scope: &Scope<'_>, quantity: &Quantity, request: PictureRequest<'_>) -> Result<Self> {
        let PictureRequest { selection, less, budget, progress, .. } = request;
        let mut picture = Self::blank(&request)?;
        let (rulers, mut shown) = (picture.rulers, Instant::now());
        let fold = |window: &Region, slab: &Slab| match less {
            None => Ok(Binned::of(rulers, window, slab)),
            Some((scope, quantity)) => {
                let other = scope.read(quantity, &selection.narrow(window), progress)?;
                Ok(Binned::of(rulers, window, &difference(window, slab, &other)))
            }
        };
        let add = |binned: Result<Binned>| {
            picture.add(binned?);
            if shown.elapsed() >= REFRESH {
                (request.preview)(&picture);
                shown = Instant::now();
            }
            Ok::<_, Error>(())
        };
        let is_whole =
            scope.windows(quantity, selection, Order::Scattered { budget }, progress, fold, add)?;
        if is_whole {
            // No window is made where nothing is written.
            picture.unwritten += selection.cells() - picture.visited;
            picture.visited = selection.cells();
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

    /// The share of the cells that is in it, which is 1 only if they all are.
    pub fn share(&self) -> f64 {
        let cells = self.rulers[0].cells * self.rulers[1].cells;
        if self.visited == cells {
            1.0
        } else {
            (self.visited as f64 / cells as f64).min(1f64.next_down())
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
            visited: 0,
        })
    }

    fn add(&mut self, binned: Binned) {
        for (at, bin) in binned.bins {
            self.bins[at] = self.bins[at].merge(bin);
        }
        self.nan += binned.nan;
        self.inf += binned.inf;
        self.unwritten += binned.unwritten;
        self.visited += binned.cells;
    }
}

/// A cell is written if it is in both.
fn difference(window: &Region, own: &Slab, other: &Slab) -> Slab {
    let mut values = own.cells().doubles(1.0);
    values.iter_mut().zip(other.cells().doubles(1.0)).for_each(|(value, other)| *value -= other);
    let written = [own, other].into_iter().filter_map(Slab::written).map(<[bool]>::to_vec);
    let written = written.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a && b).collect());
    Slab::computed(Dtype::Float64, window.count.clone(), values, written)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_bin_keeps_the_extremes_of_its_cells_whatever_the_windows(
            shape in [1..30u64, 1..30u64],
            size in [1..9usize, 1..9usize],
            window in [1..20u64, 1..20u64],
            cells in prop::collection::vec(prop::option::weighted(0.8, -99..99i32), 900),
        ) {
            let cell = |row: u64, column: u64| cells[(row * shape[1] + column) as usize].map(f64::from);
            let places = |region: &Region| {
                let columns = region.range(1);
                region.range(0).flat_map(move |row| columns.clone().map(move |column| (row, column)))
            };
            let (all, progress) = (Region::whole(&shape), &Progress::default());
            let selection = &Selection::all(&shape);
            let request = PictureRequest { selection, less: None, size, budget: 0, progress, preview: &|_| {} };
            let mut picture = Picture::blank(&request).unwrap();
            let stretches = |side: usize| {
                let starts = (0..shape[side]).step_by(window[side] as usize);
                starts.map(move |start| start..shape[side].min(start + window[side]))
            };
            let windows = stretches(0).flat_map(|rows| stretches(1).map(move |columns| [rows.clone(), columns]));
            for window in windows.map(Region::from_iter) {
                let found = places(&window).map(|(row, column)| cell(row, column));
                let (values, written) = found.map(|cell| (cell.unwrap_or(1e9), cell.is_some())).unzip();
                let slab = Slab::computed(Dtype::Float64, window.count.clone(), values, Some(written));
                picture.add(Binned::of(picture.rulers, &window, &slab));
            }

            let (mut expected, [rows, columns]) = (HashMap::new(), picture.size());
            let bin = |cell: u64, cells: u64, bins: usize| (2 * cell + 1) as usize * bins / (2 * cells as usize);
            for (row, column) in places(&all) {
                let Some(value) = cell(row, column) else { continue };
                let place = (bin(row, shape[0], rows), bin(column, shape[1], columns));
                let (min, max) = expected.entry(place).or_insert((value, value));
                (*min, *max) = (value.min(*min), value.max(*max));
            }
            let unwritten = places(&all).filter(|&(row, column)| cell(row, column).is_none()).count();
            prop_assert_eq!((picture.share(), picture.unwritten), (1.0, unwritten as u64));
            for place in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
                let found = picture.bin(place.0, place.1).map(|bin| (bin.min, bin.max));
                prop_assert_eq!(found, expected.get(&place).copied());
            }
        }
    }
}
