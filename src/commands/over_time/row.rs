//! What was measured in one iteration, and where it goes.

use anyhow::Result;
use serde::Deserialize;
use series::{Column, Iteration, Table, Values};

use crate::json::Float;

/// The columns that every row begins with.
#[derive(Clone, Deserialize)]
pub struct When {
    pub series: String,
    pub iteration: Option<u64>,
    pub time: Option<Float>,
    /// `s`, or `m` for a path length; `None` for code units.
    pub time_unit: Option<String>,
    /// The name of the beam line that the series is a monitor of, which is no column.
    #[serde(skip)]
    pub beam_line: Option<String>,
}

impl When {
    pub const NAMES: [&str; 4] = ["series", "iteration", "time", "time_unit"];

    pub fn of(series: &str, iteration: &Iteration) -> Self {
        Self {
            series: series.into(),
            beam_line: None,
            iteration: iteration.number,
            time: iteration.time.map(|time| Float(time.value)),
            time_unit: iteration.time.and_then(|time| time.unit).map(Into::into),
        }
    }

    /// Some rows with these columns in front.
    pub fn before(&self, rows: Table) -> Table {
        let [series, iteration, time, time_unit] = Self::NAMES;
        let own = [
            Column::new(series, None, Values::Text(vec![self.series.clone()])),
            Column::counts(iteration, [self.iteration]),
            Column::floats(time, self.time_unit.as_deref(), [self.time.map(|time| time.0)]),
            Column::nullable(time_unit, None, [self.time_unit.clone()], Values::Text),
        ];
        Table { columns: own.into_iter().chain(rows.columns).collect(), along: None, ..rows }
    }
}

/// An iteration in a message, with its series if there are `several`.
pub fn place(series: &str, iteration: Option<u64>, several: bool) -> String {
    match iteration {
        Some(number) if several => format!("iteration {number} of {series}"),
        Some(number) => format!("iteration {number}"),
        None => series.into(),
    }
}

/// The rows of one iteration.
pub struct Measured {
    pub when: When,
    pub rows: Table,
}

/// One row with the columns of others, all null.
pub fn nulls(like: &Table) -> Table {
    let null = |column: &Column| {
        let values = match column.values {
            Values::Int(_) => Values::Int(vec![0]),
            Values::UInt(_) => Values::UInt(vec![0]),
            _ => Values::F64(vec![0.0]),
        };
        let column = Column::new(column.name.as_str(), column.unit.as_deref(), values);
        Column { present: Some(vec![false]), ..column }
    };
    Table { along: like.along, ..Table::new(like.columns.iter().map(null).collect()) }
}

/// A table or a picture, which takes the iterations in order, series by series.
pub trait Destination {
    fn add(&mut self, measured: Measured) -> Result<()>;

    /// `notes` say how the numbers are to be read.
    fn finish(self: Box<Self>, notes: &[String]) -> Result<()>;
}
