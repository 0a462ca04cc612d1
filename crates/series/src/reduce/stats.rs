//! Exact statistics of a selection, from one pass over its cells.

use store::{Cells, Dataset, Number, Part, Progress, Real, Region, Selection, Shape, with_real};

use super::moments::{BATCH, Moments};
use crate::{Batch, Error, Quantity, Result, Scope};

/// What a full scan found. Of complex numbers, it describes the modulus.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    /// The number of finite values.
    pub count: u64,
    /// The lowest and the highest finite value, in the stored type.
    pub range: Option<(Number, Number)>,
    /// The mean of the finite values.
    pub mean: Option<f64>,
    /// Their standard deviation, as a population.
    pub std: Option<f64>,
    /// The number of NaNs.
    pub nan: u64,
    /// The number of infinities of either sign.
    pub inf: u64,
    /// The number of cells that were never written.
    pub unwritten: u64,
    /// The lowest stored index of a NaN.
    pub first_nan: Option<Shape>,
}

impl Stats {
    /// Scans a selection.
    pub fn of(dataset: &Dataset, selection: &Selection, progress: &Progress) -> Result<Self> {
        Self::of_parts([(dataset, selection)], progress)
    }

    /// Scans several selections of one type as if they were one, such as the blocks of a local array.
    pub fn of_parts<'a>(
        parts: impl IntoIterator<Item = (&'a Dataset, &'a Selection)>,
        progress: &Progress,
    ) -> Result<Self> {
        let parts: Vec<_> = parts.into_iter().collect();
        let Some(dtype) = parts.first().map(|(dataset, _)| dataset.dtype()) else {
            return Ok(Self::default());
        };
        with_real!(dtype, T => scan(&parts, progress, |cells| Tally::<T>::of(cells.typed())), else scan(&parts, progress, |cells| {
            let mut moduli = Vec::new();
            cells.widen(Part::Modulus, 1.0, &mut moduli);
            Tally::of(&moduli)
        }))
    }

    /// Scans a quantity: of a species, the particles that count, each once whatever its weight.
    pub fn of_quantity(
        scope: &Scope<'_>,
        quantity: &Quantity,
        progress: &Progress,
    ) -> Result<Self> {
        if let Some((dataset, selection, factor)) = scope.as_stored(quantity)? {
            let stats = Self::of(&dataset, &selection, progress)?;
            return Ok(factor.into_iter().fold(stats, Self::scaled));
        }
        let fold = |(tally, gaps): &mut (Tally<f64>, u64), batch: &Batch<'_>| {
            let (mut own, written) = (Tally::of(batch.values(0)), batch.written(0));
            let missing =
                written.map_or(0, |written| written.iter().filter(|&&own| !own).count() as u64);
            own.nan -= missing;
            if own.nan > 0 && tally.first_nan.is_none() {
                let is_nan = |&(_, at): &(usize, usize)| {
                    batch.values(0)[at].is_nan() && written.is_none_or(|own| own[at])
                };
                tally.first_nan =
                    batch.positions().zip(0..).find(is_nan).map(|(position, _)| position as u64);
            }
            tally.add(&own);
            *gaps += missing;
        };
        let finish = |(tally, gaps): (Tally<f64>, u64), window: &Selection| {
            let index =
                |position| window.stored_index(&Region::whole(&window.counts()).index_at(position));
            (tally.first_nan.map(index), tally, window.cells() - gaps)
        };
        let (mut total, mut first_nan) = (Tally::default(), None::<Shape>);
        let mut unwritten = store::cells(&quantity.shape());
        scope.scan_windows(
            &[quantity.clone().part(Part::Modulus)],
            progress,
            fold,
            finish,
            |(index, tally, written)| {
                total.add(&tally);
                (first_nan, unwritten) =
                    (first_nan.take().into_iter().chain(index).min(), unwritten - written);
                Ok::<_, Error>(())
            },
        )?;
        Ok(Self { unwritten, first_nan, ..total.into() })
    }

    /// The statistics of the values times a factor, as doubles.
    pub fn scaled(self, factor: f64) -> Self {
        let range = self.range.map(|(min, max)| if factor < 0.0 { (max, min) } else { (min, max) });
        Self {
            range: range.map(|(min, max)| (min.scaled(factor), max.scaled(factor))),
            mean: self.mean.map(|mean| mean * factor),
            std: self.std.map(|std| std * factor.abs()),
            ..self
        }
    }
}

/// The statistics of some cells.
struct Tally<T> {
    moments: Option<Moments<T>>,
    nan: u64,
    inf: u64,
    /// Its position among these cells.
    first_nan: Option<u64>,
}

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self { moments: None, nan: 0, inf: 0, first_nan: None }
    }
}

impl<T: Real> From<Tally<T>> for Stats {
    fn from(Tally { moments, nan, inf, .. }: Tally<T>) -> Self {
        Self {
            count: moments.map_or(0, |moments| moments.count),
            range: moments.map(|moments| (moments.min.number(), moments.max.number())),
            mean: moments.map(|moments| moments.mean()),
            std: moments.map(|moments| moments.deviation()),
            nan,
            inf,
            ..Self::default()
        }
    }
}

impl<T: Real> Tally<T> {
    fn of(cells: &[T]) -> Self {
        let (mut tally, mut finite) = (Self::default(), Vec::new());
        for (number, batch) in cells.chunks(BATCH).enumerate() {
            let moments = Moments::of(batch).or_else(|| {
                finite.clear();
                finite.extend(batch.iter().filter(|cell| cell.to_f64().is_finite()));
                let nan = batch.iter().filter(|cell| cell.to_f64().is_nan()).count();
                if nan > 0 && tally.first_nan.is_none() {
                    tally.first_nan = batch
                        .iter()
                        .position(|cell| cell.to_f64().is_nan())
                        .map(|at| (number * BATCH + at) as u64);
                }
                tally.nan += nan as u64;
                tally.inf += (batch.len() - finite.len() - nan) as u64;
                Moments::of(&finite)
            });
            tally.include(moments);
        }
        tally
    }

    fn add(&mut self, more: &Self) {
        self.include(more.moments);
        (self.nan, self.inf) = (self.nan + more.nan, self.inf + more.inf);
    }

    fn include(&mut self, moments: Option<Moments<T>>) {
        self.moments = self.moments.into_iter().chain(moments).reduce(Moments::merge);
    }

    /// The tally of one cell that occurs `count` times.
    fn repeated(self, count: u64) -> Self {
        Self {
            moments: self.moments.map(|moments| moments.repeated(count)),
            nan: self.nan * count,
            inf: self.inf * count,
            ..self
        }
    }
}

fn scan<T: Real>(
    parts: &[(&Dataset, &Selection)],
    progress: &Progress,
    tally: impl Fn(Cells<'_>) -> Tally<T> + Sync,
) -> Result<Stats> {
    let (mut total, mut first_nan, mut cells) = (Tally::default(), None::<Shape>, 0);
    for &(dataset, selection) in parts {
        let (mut ascending, mut repeats) = (selection.ascending(), 1);
        cells += selection.cells();
        if dataset.constant().is_some() && selection.cells() > 0 {
            // One cell speaks for all.
            repeats = selection.cells();
            ascending = ascending.narrow(&Region::whole(&selection.counts()).tiles(1).get(0));
        }
        let summarise = |tile: store::Tile<'_>| {
            let tally =
                if repeats > 1 { tally(tile.cells).repeated(repeats) } else { tally(tile.cells) };
            let first_nan = tally
                .first_nan
                .map(|position| ascending.stored_index(&tile.region.index_at(position)));
            (tally, first_nan)
        };
        dataset.map(&ascending, progress, summarise, |(tally, index)| {
            total.add(&tally);
            first_nan = first_nan.take().into_iter().chain(index).min();
        })?;
    }
    let stats = Stats::from(total);
    Ok(Stats { unwritten: cells - stats.count - stats.nan - stats.inf, first_nan, ..stats })
}
