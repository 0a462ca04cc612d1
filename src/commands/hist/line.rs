//! A histogram as a line of JSON.

use serde::Serialize;
use series::{Histogram, Time};

use crate::json::Float;

#[derive(Serialize)]
pub(super) struct Line<'a> {
    iteration: Option<u64>,
    time: Option<Float>,
    time_unit: Option<&'a str>,
    axes: Vec<Axis<'a>>,
    counts: Counts<'a>,
    particles: u64,
    weight: Float,
    weight_unit: Option<&'a str>,
    charge: Option<Float>,
    charge_unit: Option<&'a str>,
    emittance: Option<Float>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct Axis<'a> {
    name: &'a str,
    unit: Option<&'a str>,
    edges: &'a [f64],
    mean: Option<Float>,
    rms: Option<Float>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Counts<'a> {
    Spectrum(&'a [f64]),
    PhaseSpace(Vec<&'a [f64]>),
}

impl<'a> Line<'a> {
    pub(super) fn new(
        iteration: Option<u64>,
        time: Option<Time>,
        histogram: &'a Histogram,
    ) -> Self {
        let axis = |axis: &'a series::HistogramAxis| Axis {
            name: &axis.name,
            unit: axis.unit.as_deref(),
            edges: &axis.edges,
            mean: axis.mean.map(Float),
            rms: axis.rms.map(Float),
        };
        Self {
            iteration,
            time: time.map(|time| Float(time.value)),
            time_unit: time.and_then(|time| time.unit),
            axes: histogram.axes.iter().map(axis).collect(),
            counts: match &histogram.axes[..] {
                [_, inner] => {
                    Counts::PhaseSpace(histogram.counts.chunks(inner.edges.len() - 1).collect())
                }
                _ => Counts::Spectrum(&histogram.counts),
            },
            particles: histogram.particles,
            weight: Float(histogram.weight),
            weight_unit: histogram.weight_unit.as_deref(),
            charge: histogram.charge.map(Float),
            charge_unit: histogram.charge_unit.as_deref(),
            emittance: histogram.emittance.as_ref().map(|&(area, _)| Float(area)),
            notes: &histogram.notes,
        }
    }
}
