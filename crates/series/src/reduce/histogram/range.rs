//! The ends of a histogram's axes: as they were typed, or from a pass over the particles.

use store::Progress;

use super::bins::Bins;
use super::cut::parse_limit;
use super::plan::{FINITE, Plan};
use super::{AxisRequest, HistogramRequest};
use crate::physics::{Batch, Particles};
use crate::reduce::moments::Moments;
use crate::{Error, Result};

/// The lowest and the highest value, if there is any.
type Extremes = Option<(f64, f64)>;

impl Plan {
    pub(super) fn bins(
        &self,
        request: &HistogramRequest,
        particles: &Particles,
        progress: &Progress,
    ) -> Result<Vec<Bins>> {
        let mut given = Vec::new();
        for (axis, quantity) in request.axes.iter().zip(&self.axes) {
            let parse = |end: &String| parse_limit(end, &axis.quantity, quantity.unit.as_deref());
            let [low, high] = axis.range.each_ref().map(|end| end.as_ref().map(parse).transpose());
            given.push([low?, high?]);
        }
        let open = given.iter().flatten().any(Option::is_none);
        progress.plan(particles.bytes() * (1 + u64::from(open)));
        let extremes = if open { self.extremes(particles, progress)? } else { [None; 2] };
        request
            .axes
            .iter()
            .zip(given)
            .zip(extremes)
            .map(|((axis, given), extremes)| bins(axis, given, extremes))
            .collect()
    }

    fn extremes(&self, particles: &Particles, progress: &Progress) -> Result<[Extremes; 2]> {
        let wider = |a: [Extremes; 2], b: [Extremes; 2]| {
            [0, 1].map(|axis| {
                a[axis].into_iter().chain(b[axis]).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            })
        };
        let of_batch = |batch: Batch<'_>| {
            let (_, _, values) = self.keep(&batch, &[FINITE; 2]);
            [0, 1].map(|axis| Moments::extremes(values.get(axis)?))
        };
        let mut all = [None; 2];
        particles.scan(
            progress,
            |batches| batches.map(of_batch).fold([None; 2], wider),
            |more| all = wider(all, more),
        )?;
        Ok(all)
    }
}

fn bins(axis: &AxisRequest, given: [Option<f64>; 2], extremes: Extremes) -> Result<Bins> {
    let (min, max) = extremes.unwrap_or((0.0, 1.0));
    // Particles that all share a value still need a bin around it.
    let margin = |value: f64| if value == 0.0 { 0.5 } else { value.abs() / 2.0 };
    let (low, high) = match given {
        [Some(low), Some(high)] => (low, high),
        [Some(low), None] => (low, if max > low { max } else { low + margin(low) }),
        [None, Some(high)] => (if min < high { min } else { high - margin(high) }, high),
        [None, None] if min < max => (min, max),
        [None, None] => (min - margin(min), max + margin(max)),
    };
    if !(low < high && low.is_finite() && high.is_finite()) {
        return Err(Error::Request(format!(
            "the range of {} must rise from one finite value to another",
            axis.quantity
        )));
    }
    Ok(Bins::new(low, high, axis.bins))
}
