//! The statistics of one component in one iteration: a line of JSON, and all that the text needs.

use serde::{Deserialize, Serialize};
use series::{Component, Item, Iteration, Stats};

use crate::commands::shard::Origin;
use crate::json::{Exact, Float};
use crate::text;

#[derive(Serialize, Deserialize)]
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
    /// `located` says whether the indices of `stats` are those of the component's grid.
    pub(super) fn new(
        iteration: &Iteration,
        item: &Item,
        component: &Component,
        stats: Stats,
        si: bool,
        located: bool,
    ) -> Self {
        let si = si && !component.scale.code_units;
        let stats = if si { stats.scaled(component.scale.factor()) } else { stats };
        let axes = component.grid.iter().flat_map(|grid| &grid.axes).filter(|_| located);
        let coordinate = |(axis, &index): (&series::Axis, &u64)| Coordinate {
            label: axis.label.to_string(),
            value: Float(axis.coordinate(index)),
            unit: axis.unit.as_deref().map(Into::into),
        };
        let unit = if si { component.scale.unit.as_deref() } else { component.scale.stored_unit() };
        let modulus = component
            .dtype
            .is_complex()
            .then(|| "complex: these are statistics of the modulus".into());
        Self {
            iteration: iteration.number,
            time: iteration.time.map(|time| Float(time.value)),
            time_unit: iteration.time.and_then(|time| time.unit).map(Into::into),
            shard: None,
            path: item.path.clone(),
            count: stats.count,
            min: stats.range.map(|(min, _)| Exact(min)),
            max: stats.range.map(|(_, max)| Exact(max)),
            mean: stats.mean.map(Float),
            std: stats.std.map(Float),
            nan: stats.nan,
            inf: stats.inf,
            unwritten: stats.unwritten,
            first_nan_at: axes.zip(stats.first_nan.iter().flatten()).map(coordinate).collect(),
            first_nan: stats.first_nan.map(|index| index.to_vec()),
            unit: unit.map(Into::into),
            scale: Some(text::unit(&component.scale))
                .filter(|scale| !si && unit.is_none() && !scale.is_empty()),
            notes: component.notes.iter().cloned().chain(modulus).collect(),
        }
    }
}
