//! The passes over a beam's particles.

use store::Progress;

use super::moments::{Moments, Sample, Variable};
use super::particles::Particles;
use crate::{Batch, Error, Result};

/// For each quantity, its values for some particles.
type Columns = Vec<Vec<f64>>;

/// What a first pass over all particles finds.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) moments: Moments,
    /// The least and the greatest value of each of the [`BUNCH_AXES`].
    ends: [Option<[f64; 2]>; 2],
}

/// A bunch at one time extends along the beam, and a bunch at one place in time.
const BUNCH_AXES: [Variable; 2] = [Variable::Along, Variable::Time];

/// Equal bins along a bunch.
#[derive(Clone, Copy)]
pub(super) struct Bins {
    start: f64,
    pub(super) width: f64,
    count: usize,
}

impl Particles<'_> {
    /// The moments of the whole beam, and the ends of its bunch.
    pub(super) fn survey(&self, progress: &Progress) -> Result<Survey> {
        let fold = |survey: &mut Survey, batch: &Batch<'_>| {
            let mut written = Columns::new();
            let has_gaps = (0..self.quantities.len()).any(|slot| batch.written(slot).is_some());
            if has_gaps {
                self.append(&mut written, batch);
            }
            let sample =
                self.sample(|slot| if has_gaps { &written[slot] } else { batch.values(slot) });
            let ends = BUNCH_AXES.map(|axis| extremes(sample.values[axis as usize]));
            survey.join(&Survey { moments: Moments::of(&sample), ends });
        };
        let mut survey = Survey::default();
        self.scope.scan(
            &self.quantities,
            progress,
            fold,
            |own| own,
            |own| {
                survey.join(&own);
                Ok::<_, Error>(())
            },
        )?;
        Ok(survey)
    }

    /// The moments in each bin along an axis.
    pub(super) fn slices(
        &self,
        axis: Variable,
        bins: Bins,
        progress: &Progress,
    ) -> Result<Vec<Moments>> {
        let slot = self.slots[axis as usize].clone().map_err(Error::Request)?;
        let summarise = |mut columns: Columns| -> Vec<(usize, Moments)> {
            let places = columns.get(slot).into_iter().flatten();
            let mut order: Vec<_> =
                places.map(|&place| bins.nearest(place) as u32).zip(0u32..).collect();
            order.sort_by_key(|&(slice, _)| slice);
            for column in &mut columns {
                *column = order.iter().map(|&(_, at)| column[at as usize]).collect();
            }
            let mut end = 0;
            let of_slice = |members: &[(u32, u32)]| {
                end += members.len();
                let sample = self.sample(|slot| &columns[slot][end - members.len()..end]);
                (members[0].0 as usize, Moments::of(&sample))
            };
            order.chunk_by(|a, b| a.0 == b.0).map(of_slice).collect()
        };
        let mut slices = vec![Moments::default(); bins.count];
        let append = |columns: &mut Columns, batch: &Batch<'_>| self.append(columns, batch);
        self.scope.scan(&self.quantities, progress, append, summarise, |window| {
            window.iter().for_each(|(slice, moments)| slices[*slice].join(moments));
            Ok::<_, Error>(())
        })?;
        Ok(slices)
    }

    /// The charge in each bin along an axis, without its sign. It reads nothing else.
    pub(super) fn line_charge(
        &self,
        axis: Variable,
        bins: Bins,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let needed =
            [self.quantities.first(), self.quantity(Variable::Charge), self.quantity(axis)];
        let needed: Vec<_> = needed.into_iter().flatten().cloned().collect();
        let fold = |charges: &mut Vec<f64>, batch: &Batch<'_>| {
            charges.resize(bins.count, 0.0);
            let each = batch
                .values(0)
                .iter()
                .zip(batch.values(1))
                .map(|(weight, charge)| (weight * charge).abs());
            for (charge, &place) in each.zip(batch.values(2)) {
                if bins.contains(place) && !charge.is_nan() {
                    charges[bins.nearest(place)] += charge;
                }
            }
        };
        let mut charges = vec![0.0; bins.count];
        self.scope.scan(
            &needed,
            progress,
            fold,
            |own| own,
            |own| {
                charges.iter_mut().zip(own).for_each(|(sum, charge)| *sum += charge);
                Ok::<_, Error>(())
            },
        )?;
        Ok(charges)
    }

    /// Appends the particles that are written in every record.
    fn append(&self, columns: &mut Columns, batch: &Batch<'_>) {
        columns.resize(self.quantities.len(), Vec::new());
        let masks: Vec<_> = (0..columns.len()).filter_map(|slot| batch.written(slot)).collect();
        let written = (0..batch.len()).filter(|&at| masks.iter().all(|mask| mask[at]));
        for (slot, column) in columns.iter_mut().enumerate() {
            match batch.values(slot) {
                values if masks.is_empty() => column.extend_from_slice(values),
                values => column.extend(written.clone().map(|at| values[at])),
            }
        }
    }

    /// The variables, from the values of each quantity.
    fn sample<'b>(&self, column: impl Fn(usize) -> &'b [f64]) -> Sample<'b> {
        let values =
            self.slots.each_ref().map(|slot| slot.as_ref().map_or(&[][..], |&slot| column(slot)));
        Sample { weights: column(0), values }
    }
}

fn extremes(values: &[f64]) -> Option<[f64; 2]> {
    let finite = values.iter().filter(|value| value.is_finite());
    let widen = |[low, high]: [f64; 2], &value: &f64| {
        [if value < low { value } else { low }, if value > high { value } else { high }]
    };
    Some(finite.fold([f64::INFINITY, f64::NEG_INFINITY], widen)).filter(|[low, high]| low <= high)
}

impl Survey {
    fn join(&mut self, other: &Self) {
        self.moments.join(&other.moments);
        for (own, other) in self.ends.iter_mut().zip(other.ends) {
            *own = own.iter().copied().chain(other).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        }
    }

    /// The axis along which the bunch extends, with its ends.
    pub(super) fn bunch_axis(&self) -> Option<(Variable, [f64; 2])> {
        let extended = |(axis, ends): (Variable, Option<[f64; 2]>)| {
            // At a screen, positions differ by rounding alone.
            Some((axis, ends.filter(|[low, high]| high - low > 1e-14 * high.abs())?))
        };
        BUNCH_AXES.into_iter().zip(self.ends).find_map(extended)
    }
}

impl Bins {
    pub(super) fn new([start, end]: [f64; 2], count: usize) -> Self {
        Self { start, width: (end - start) / count as f64, count }
    }

    pub(super) fn center(self, bin: usize) -> f64 {
        self.start + (bin as f64 + 0.5) * self.width
    }

    fn contains(self, place: f64) -> bool {
        (self.start..=self.center(self.count)).contains(&place)
    }

    fn nearest(self, place: f64) -> usize {
        (((place - self.start) / self.width) as usize).min(self.count - 1)
    }
}
