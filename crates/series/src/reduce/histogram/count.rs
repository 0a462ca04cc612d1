//! The pass that fills the bins.

use parking_lot::Mutex;
use store::Progress;

use super::beam::Beam;
use super::bins::Bins;
use super::kept::{Kept, Values};
use super::plan::{Momentum, Plan};
use crate::Result;
use crate::physics::{Batch, Particles};

#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub(super) particles: u64,
    pub(super) beam: Beam,
    pub(super) pair: Beam,
    pub(super) charge: f64,
}

impl Totals {
    fn merge(self, other: Self) -> Self {
        Self {
            particles: self.particles + other.particles,
            beam: self.beam.merge(other.beam),
            pair: self.pair.merge(other.pair),
            charge: self.charge + other.charge,
        }
    }
}

impl Plan {
    pub(super) fn count(
        &self,
        bins: &[Bins],
        particles: &Particles,
        progress: &Progress,
    ) -> Result<(Vec<f64>, Totals)> {
        let (cells, ranges) = (
            bins.iter().map(Bins::count).product(),
            bins.iter().map(Bins::range).collect::<Vec<_>>(),
        );
        let idle = Mutex::new(Vec::new());
        let window = |batches: &mut dyn Iterator<Item = Batch<'_>>| {
            let taken = idle.lock().pop();
            let (mut counts, mut located) =
                (taken.unwrap_or_else(|| vec![0.0; cells]), [Vec::new(), Vec::new()]);
            let totals = batches.map(|batch| {
                let (kept, weights, values) = self.keep(&batch, &ranges);
                bins.iter()
                    .zip(&values)
                    .zip(&mut located)
                    .for_each(|((bins, values), located)| bins.locate(values, located));
                match bins {
                    [_, inner] => located[0].iter().zip(&located[1]).zip(&*weights).for_each(
                        |((&x, &y), weight)| {
                            counts[x as usize * inner.count() + y as usize] += weight
                        },
                    ),
                    _ => located[0]
                        .iter()
                        .zip(&*weights)
                        .for_each(|(&x, weight)| counts[x as usize] += weight),
                }
                self.totals(&batch, &kept, &weights, &values)
            });
            let totals = totals.fold(Totals::default(), Totals::merge);
            idle.lock().push(counts);
            totals
        };
        let mut totals = Totals::default();
        particles.scan(progress, window, |more| totals = totals.merge(more))?;
        let add = |mut all: Vec<f64>, more: Vec<f64>| {
            all.iter_mut().zip(more).for_each(|(all, more)| *all += more);
            all
        };
        Ok((idle.into_inner().into_iter().reduce(add).unwrap_or_else(|| vec![0.0; cells]), totals))
    }

    fn totals(
        &self,
        batch: &Batch<'_>,
        kept: &Kept,
        weights: &[f64],
        values: &[Values<'_>],
    ) -> Totals {
        let varying_charge = self.charge.as_ref().filter(|charge| charge.constant().is_none());
        Totals {
            particles: weights.len() as u64,
            beam: Beam::of(weights, &values[0], &values[values.len() - 1]),
            pair: match &self.pair {
                Some((position, Momentum::Own(u))) => {
                    Beam::of(weights, &values[*position], &kept.select(u.evaluate(batch)))
                }
                _ => Beam::default(),
            },
            charge: varying_charge.map_or(0.0, |charge| {
                kept.select(charge.evaluate(batch))
                    .iter()
                    .zip(weights)
                    .map(|(charge, weight)| charge * weight)
                    .sum()
            }),
        }
    }
}
