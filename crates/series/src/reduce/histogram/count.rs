//! The passes over the particles: for their extremes, and to fill the bins.

use compact_str::CompactString;
use multiversion::multiversion;
use store::{Progress, Selection, limits};

use super::bins::Bins;
use super::density::Measured;
use super::request::{Extremes, HistogramRequest, wider};
use crate::constants::SPEED_OF_LIGHT;
use crate::reduce::moments::Moments;
use crate::reduce::pair::PairMoments;
use crate::{Batch, Dimension, Error, Quantity, Result, Scope};

const FINITE: (f64, f64) = (f64::MIN, f64::MAX);

/// The quantities behind a histogram.
pub(super) struct Counter<'a> {
    scope: Scope<'a>,
    /// The weight, each axis, and then those that the other fields point at.
    quantities: Vec<Quantity>,
    axes: usize,
    /// What a unit of weight carries, and the dimension of their product.
    charge: Option<(Factor, Dimension)>,
    /// Where the bins lie along the beam, what makes a charge per bin a current.
    speed: Option<Factor>,
    /// The axis that is a position, its name, and the normalised momentum along it.
    pair: Option<(usize, &'static str, Momentum)>,
}

#[derive(Clone, Copy)]
enum Factor {
    Constant(f64),
    Quantity(usize),
}

enum Momentum {
    /// The other axis times a factor.
    OtherAxis(f64),
    Quantity(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Totals {
    pub(super) particles: u64,
    pub(super) beam: PairMoments,
    /// Of a position and its normalised momentum.
    pub(super) pair: PairMoments,
    pub(super) charge: Option<f64>,
}

pub(super) struct Counted {
    pub(super) weights: Vec<f64>,
    pub(super) measured: Option<Measured>,
    pub(super) totals: Totals,
    pub(super) read: u64,
}

/// The particles of a window. They reach their bins in stored order, so that the sums are the same
/// on any number of threads.
#[derive(Default)]
struct Located {
    bins: Vec<u32>,
    weights: Vec<f64>,
    /// Unless it is a multiple of the weight, what each adds to [`Measured`].
    measured: Vec<f64>,
    totals: Totals,
}

impl Totals {
    pub(super) fn merge(self, other: Self) -> Self {
        Self {
            particles: self.particles + other.particles,
            beam: self.beam.merge(other.beam),
            pair: self.pair.merge(other.pair),
            charge: self.charge.into_iter().chain(other.charge).reduce(|a, b| a + b),
        }
    }
}

/// The axis that a quantity is the position along.
pub(super) fn position(name: &str) -> Option<&'static str> {
    ["x", "y", "z"].into_iter().find(|&axis| axis == name.strip_prefix("position/").unwrap_or(name))
}

impl<'a> Counter<'a> {
    pub(super) fn new(species: &Scope<'a>, request: &HistogramRequest) -> Result<Self> {
        let cells =
            request.axes.iter().fold(1u64, |cells, axis| cells.saturating_mul(axis.bins as u64));
        if !(1..=limits::BINS).contains(&cells) || !(1..=2).contains(&request.axes.len()) {
            let most = limits::BINS;
            return Err(Error::Request(format!(
                "a histogram has one or two axes, and 1 to {most} bins in all"
            )));
        }
        let scope =
            request.sample.into_iter().fold(species.clone().filter(&request.filter), Scope::sample);
        let axes = request
            .axes
            .iter()
            .map(|axis| scope.bind(&axis.quantity))
            .collect::<Result<Vec<_>>>()?;
        let weight = scope.weighting(request.weight.as_deref())?;
        let quantities = [vec![weight], axes].concat();
        let mut counter = Self {
            scope,
            quantities,
            axes: request.axes.len(),
            charge: None,
            speed: None,
            pair: None,
        };
        let names: Vec<_> = request.axes.iter().map(|axis| axis.quantity.trim()).collect();
        if request.weight.is_none() {
            counter.charge = counter.find_charge();
            counter.speed = counter
                .charge
                .filter(|_| !request.counts_only)
                .and_then(|_| counter.find_speed(&names));
        }
        counter.pair = counter.find_pair(&names, 0).or_else(|| counter.find_pair(&names, 1));
        Ok(counter)
    }

    pub(super) fn weight(&self) -> &Quantity {
        &self.quantities[0]
    }

    pub(super) fn axes(&self) -> &[Quantity] {
        &self.quantities[1..=self.axes]
    }

    pub(super) fn plane(&self) -> Option<&'static str> {
        self.pair.as_ref().map(|&(_, plane, _)| plane)
    }

    pub(super) fn charge_unit(&self) -> Option<CompactString> {
        self.charge?.1.unit().map(Into::into)
    }

    fn add(&mut self, quantity: Quantity) -> usize {
        self.quantities.push(quantity);
        self.quantities.len() - 1
    }

    fn factor(&mut self, quantity: Quantity) -> Factor {
        quantity.constant().map_or_else(|| Factor::Quantity(self.add(quantity)), Factor::Constant)
    }

    fn find_charge(&mut self) -> Option<(Factor, Dimension)> {
        let charge = self.scope.bind("q").ok().filter(|charge| !charge.code_units());
        match self.weight().dimension()? {
            // The weight is the charge already, though mostly without its sign.
            Dimension::CHARGE => {
                let sign =
                    self.scope.bind("(q*w > 0) - (q*w < 0)").ok().filter(|_| charge.is_some());
                Some((
                    sign.map_or(Factor::Constant(1.0), |sign| self.factor(sign)),
                    Dimension::CHARGE,
                ))
            }
            weight => Some((self.factor(charge?), Dimension::CHARGE * weight)),
        }
    }

    fn find_speed(&mut self, names: &[&str]) -> Option<Factor> {
        let (along, &[name]) = (self.scope.iteration().beam_axis, names) else { return None };
        let comoving = name.replace(' ', "") == format!("{along}-c*t");
        match self.axes()[0].unit()?.as_str() {
            "s" if name == "t" || name == "time" => Some(Factor::Constant(1.0)),
            "m" if name == "t" || name == "position/t" => Some(Factor::Constant(SPEED_OF_LIGHT)),
            "m" if comoving || position(name) == Some(along) => {
                Some(self.factor(self.scope.bind(&format!("c*u{along}/gamma")).ok()?))
            }
            _ => None,
        }
    }

    fn find_pair(
        &mut self,
        names: &[&str],
        axis: usize,
    ) -> Option<(usize, &'static str, Momentum)> {
        let along = position(names.get(axis)?)?;
        let momentum = match names.get(1 - axis)?.strip_suffix(along)? {
            "u" => Momentum::OtherAxis(1.0),
            "p" | "momentum/" => {
                let u = self.scope.bind(&format!("u{along}")).ok()?;
                let is_si = self.axes()[1 - axis].dimension() == Some(Dimension::MOMENTUM);
                match self.scope.bind("m").ok()?.constant().filter(|_| is_si) {
                    Some(mass) => Momentum::OtherAxis(1.0 / (mass * SPEED_OF_LIGHT)),
                    None => Momentum::Quantity(self.add(u)),
                }
            }
            _ => return None,
        };
        Some((axis, along, momentum))
    }

    /// Shows `take` the first `count` quantities of the particles whose weight is finite and whose
    /// values lie in `ranges`.
    fn within(
        batch: &Batch<'_>,
        count: usize,
        ranges: &[(f64, f64)],
        take: impl FnOnce(&[&[f64]]),
    ) {
        let all: Vec<_> = (0..count).map(|quantity| batch.values(quantity)).collect();
        let limited = || all.iter().zip([FINITE].iter().chain(ranges));
        if limited().all(|(values, &(low, high))| all_within(values, low, high)) {
            return take(&all);
        }
        let inside = |&at: &usize| {
            limited().all(|(values, &(low, high))| (low..=high).contains(&values[at]))
        };
        let kept: Vec<_> = (0..batch.len()).filter(inside).collect();
        let picked: Vec<Vec<_>> =
            all.iter().map(|values| kept.iter().map(|&at| values[at]).collect()).collect();
        take(&picked.iter().map(Vec::as_slice).collect::<Vec<_>>());
    }

    pub(super) fn extremes(&self, mut all: Extremes, progress: &Progress) -> Result<Extremes> {
        let fold = |own: &mut Extremes, batch: &Batch<'_>| {
            Self::within(batch, 1 + self.axes, &[FINITE; 2], |values| {
                *own = wider(*own, [1, 2].map(|quantity| Moments::extremes(values.get(quantity)?)));
            });
        };
        self.scope.scan(
            &self.quantities[..=self.axes],
            progress,
            fold,
            |own| own,
            |more| {
                all = wider(all, more);
                Ok::<_, Error>(())
            },
        )?;
        Ok(all)
    }

    pub(super) fn count(&self, bins: &[Bins], progress: &Progress) -> Result<Counted> {
        let ranges: Vec<_> = bins.iter().map(Bins::range).collect();
        let fold = |located: &mut Located, batch: &Batch<'_>| {
            Self::within(batch, self.quantities.len(), &ranges, |values| {
                self.locate(bins, values, located)
            });
        };
        let (cells, constant) = (bins.iter().map(Bins::count).product(), self.constant_measure());
        let varies = self.charge.is_some() && constant.is_none();
        let (mut weights, mut sums) = (vec![0.0; cells], vec![0.0; if varies { cells } else { 0 }]);
        let (mut totals, mut read) =
            (Totals { charge: self.charge.map(|_| 0.0), ..Totals::default() }, 0);
        let finish = |located, window: &Selection| (located, window.cells());
        self.scope.scan_windows(
            &self.quantities,
            progress,
            fold,
            finish,
            |(located, cells): (Located, u64)| {
                for (sums, more) in
                    [(&mut weights, &located.weights), (&mut sums, &located.measured)]
                {
                    located
                        .bins
                        .iter()
                        .zip(more)
                        .for_each(|(&bin, more)| sums[bin as usize] += more);
                }
                (totals, read) = (totals.merge(located.totals), read + cells);
                Ok::<_, Error>(())
            },
        )?;
        let sums =
            constant.map_or(sums, |factor| weights.iter().map(|weight| weight * factor).collect());
        let measured = self.charge_unit().map(|unit| Measured {
            sums,
            is_current: self.speed.is_some(),
            unit,
        });
        Ok(Counted { weights, measured, totals, read })
    }

    /// What a unit of weight adds to [`Measured`], if that is the same for all particles.
    fn constant_measure(&self) -> Option<f64> {
        match (self.charge?.0, self.speed.unwrap_or(Factor::Constant(1.0))) {
            (Factor::Constant(charge), Factor::Constant(speed)) => Some(charge * speed),
            _ => None,
        }
    }

    fn locate(&self, bins: &[Bins], values: &[&[f64]], located: &mut Located) {
        let (weights, mut inner) = (values[0], Vec::new());
        let first = located.bins.len();
        located.bins.resize(first + weights.len(), 0);
        for (bins, values) in bins.iter().zip(&values[1..]) {
            bins.locate(values, &mut inner);
            located.bins[first..]
                .iter_mut()
                .zip(&inner)
                .for_each(|(own, inner)| *own = *own * bins.count() as u32 + inner);
        }
        located.weights.extend_from_slice(weights);

        let beam = PairMoments::of(weights, values[1], values[self.axes]);
        let of = |factor: Factor, at: usize| match factor {
            Factor::Constant(value) => value,
            Factor::Quantity(quantity) => values[quantity][at],
        };
        let charges =
            |charge| weights.iter().enumerate().map(move |(at, weight)| weight * of(charge, at));
        if let Some((charge, _)) = self.charge.filter(|_| self.constant_measure().is_none()) {
            let speed = self.speed.unwrap_or(Factor::Constant(1.0));
            located
                .measured
                .extend(charges(charge).enumerate().map(|(at, charge)| charge * of(speed, at)));
        }
        located.totals = located.totals.merge(Totals {
            particles: weights.len() as u64,
            beam,
            pair: match self.pair {
                Some((axis, _, Momentum::OtherAxis(factor))) => beam.scaled(1 - axis, factor),
                Some((axis, _, Momentum::Quantity(u))) => {
                    PairMoments::of(weights, values[1 + axis], values[u])
                }
                None => PairMoments::default(),
            },
            charge: self.charge.map(|(charge, _)| match charge {
                Factor::Constant(charge) => charge * beam.weight,
                varying => charges(varying).sum(),
            }),
        });
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn all_within(values: &[f64], low: f64, high: f64) -> bool {
    values.iter().fold(true, |within, &value| within & (value >= low) & (value <= high))
}
