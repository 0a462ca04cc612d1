//! Parts of a mesh as people type them.

use std::fmt;
use std::str::FromStr;

use store::{Selection, Slice, Span};

use crate::{Axis, Error, Grid, Result};
use crate::{parse_range, parse_value};

/// Which cells of each array an expression takes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// Indices along the stored axes, or along those of the plane at `theta`.
    pub slice: Option<Slice>,
    /// Coordinates, which win over the slice along their axes.
    pub at: Coordinates,
    /// Whether a coordinate means the line between its two nearest samples, not the nearest.
    pub interpolate: bool,
    /// The angle in radians at which to sum the modes of a thetaMode mesh.
    pub theta: Option<f64>,
    /// One stored piece, as an array of its own.
    pub block: Option<usize>,
}

impl Place {
    /// The cells that its slice and its coordinates choose in an array.
    pub fn select(&self, grid: Option<&Grid>, shape: &[u64]) -> Result<Selection> {
        Ok(self.resolve(grid, shape)?.0)
    }

    /// Those cells, and each axis that is to be interpolated, with the coordinate.
    pub fn resolve(
        &self,
        grid: Option<&Grid>,
        shape: &[u64],
    ) -> Result<(Selection, Vec<(usize, f64)>)> {
        let mut selection = self.slice.clone().unwrap_or_default().resolve(shape)?;
        let mut points = Vec::new();
        for (label, text) in &self.at.0 {
            let grid = grid.ok_or_else(|| {
                Error::Request(format!("it is no mesh, so it has no axis {label}; use a slice"))
            })?;
            let number = grid.axis(label)?;
            let (axis, extent) = (&grid.axes[number], shape[number]);
            let wrong = |error| Error::Request(format!("along {label}, {error}"));
            let span = if text.contains(':') {
                within(axis, extent, parse_range(text, axis.unit.as_deref()).map_err(wrong)?)
            } else {
                let coordinate = parse_value(text, axis.unit.as_deref()).map_err(wrong)?;
                points.extend(self.interpolate.then_some((number, coordinate)));
                axis.nearest(coordinate, extent).map(Span::index)
            };
            selection.spans[number] = span.ok_or_else(|| {
                let (first, last) = (axis.coordinate(0), axis.coordinate(extent.saturating_sub(1)));
                let fault = if text.contains(':') { "holds no sample of" } else { "is outside" };
                // A moving window may hold it at another time.
                Error::Absent(format!(
                    "{label}={text} {fault} the mesh, which runs from {first:.4e} to {last:.4e} {}",
                    axis.unit.as_deref().unwrap_or("code units")
                ))
            })?;
        }
        Ok((selection, points))
    }

    /// Whether it counts along the stored axes of a thetaMode mesh, modes included.
    pub fn names_modes(&self) -> bool {
        self.theta.is_none()
            && (self.slice.is_some() || self.block.is_some() || self.at.fixes("mode"))
    }
}

/// The samples between two coordinates. One that misses an end only by rounding is kept.
fn within(axis: &Axis, extent: u64, [low, high]: [Option<f64>; 2]) -> Option<Span> {
    let (low, high) = (low.unwrap_or(f64::NEG_INFINITY), high.unwrap_or(f64::INFINITY));
    let slack = 1e-6 * axis.step.abs();
    let (low, high) = (low.min(high) - slack, low.max(high) + slack);
    let first_where = |reached: &dyn Fn(f64) -> bool| {
        let mut range = 0..extent;
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            range = if reached(axis.coordinate(middle)) {
                range.start..middle
            } else {
                middle + 1..range.end
            };
        }
        range.start
    };
    let range = if axis.step < 0.0 {
        first_where(&|own| own <= high)..first_where(&|own| own < low)
    } else {
        first_where(&|own| own >= low)..first_where(&|own| own > high)
    };
    (!range.is_empty()).then(|| Span::range(range))
}

/// Points and ranges by axis label, such as `y=0,z=2:10um`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coordinates(Vec<(String, String)>);

impl Coordinates {
    /// Adds a point, in the unit of its axis.
    pub fn push(&mut self, label: &str, coordinate: f64) {
        self.0.push((label.into(), format!("{coordinate:e}")));
    }

    /// Whether it names no axis.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it has a point along an axis.
    pub fn fixes(&self, label: &str) -> bool {
        self.0.iter().any(|(own, text)| own == label && !text.contains(':'))
    }
}

impl FromStr for Coordinates {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let pair = |pair: &str| match pair.rsplit_once('=') {
            Some((label, value)) => Ok((label.trim().to_owned(), value.trim().to_owned())),
            None => Err(Error::Request(format!(
                "'{pair}' is not LABEL=COORDINATE or LABEL=LOW:HIGH, as in y=0,z=2:10um"
            ))),
        };
        text.split_terminator(',').map(pair).collect::<Result<_>>().map(Self)
    }
}

impl fmt::Display for Coordinates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs: Vec<_> = self.0.iter().map(|(label, text)| format!("{label}={text}")).collect();
        f.write_str(&pairs.join(","))
    }
}
