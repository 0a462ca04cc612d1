//! The statistics of one component in one iteration: a line of JSON, and all that the text needs.

use serde::{Deserialize, Serialize};
use series::{Axis, Iteration, Stats};

use crate::commands::shard::Origin;
use crate::json::{Exact, Float};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Line {
    pub(super) iteration: Option<u64>,
    #[serde(default)]
    pub(super) time: Option<Float>,
    #[serde(default)]
    pub(super) time_unit: Option<String>,
    pub(super) path: String,
    pub(super) count: u64,
    pub(super) min: Option<Exact>,
    pub(super) max: Option<Exact>,
    pub(super) mean: Option<Float>,
    pub(super) std: Option<Float>,
    pub(super) nan: u64,
    pub(super) inf: u64,
    pub(super) unwritten: u64,
    pub(super) first_nan: Option<Vec<u64>>,
    /// Where that is, for a mesh.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) first_nan_at: Vec<Coordinate>,
    /// For the coefficients of azimuthal modes, the extremes of their sum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) summed_min: Option<Float>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) summed_max: Option<Float>,
    /// The unit that the numbers are in, if they are in one.
    pub(super) unit: Option<String>,
    /// What they are worth instead, if they are not: `×4 V/m` or `code units`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) scale: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) shard: Option<Origin>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Coordinate {
    pub(super) label: String,
    pub(super) value: Float,
    pub(super) unit: Option<String>,
}

impl Line {
    /// A line without a unit. `axes` are those that the indices of `stats` count along, if any.
    pub(super) fn new(
        iteration: &Iteration,
        path: &str,
        stats: Stats,
        factor: Option<f64>,
        axes: &[Axis],
        complex: bool,
    ) -> Self {
        let stats = factor.into_iter().fold(stats, Stats::scaled);
        let coordinate = |(axis, &index): (&Axis, &u64)| Coordinate {
            label: axis.label.to_string(),
            value: Float(axis.coordinate(index)),
            unit: axis.unit.as_deref().map(Into::into),
        };
        let modulus = complex.then(|| "complex: these are statistics of the modulus".into());
        Self {
            iteration: iteration.number,
            time: iteration.time.map(|time| Float(time.value)),
            time_unit: iteration.time.and_then(|time| time.unit).map(Into::into),
            path: path.into(),
            count: stats.count,
            min: stats.range.map(|(min, _)| Exact(min)),
            max: stats.range.map(|(_, max)| Exact(max)),
            mean: stats.mean.map(Float),
            std: stats.std.map(Float),
            nan: stats.nan,
            inf: stats.inf,
            unwritten: stats.unwritten,
            first_nan_at: axes
                .iter()
                .zip(stats.first_nan.iter().flatten())
                .map(coordinate)
                .collect(),
            first_nan: stats.first_nan.map(|index| index.to_vec()),
            notes: Vec::from_iter(modulus),
            ..Self::default()
        }
    }
}
