//! Places in a mesh as people type them.

use std::str::FromStr;

use store::{Selection, Span};

use super::grid::Grid;
use super::unit::parse_quantity;
use crate::{Error, Result};

/// A place given by axis labels, such as `y=0,x=1.5um`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coordinates(Vec<(String, String)>);

impl Coordinates {
    /// Narrows each named axis of `selection` to its nearest sample.
    pub fn apply(&self, grid: &Grid, shape: &[u64], selection: &mut Selection) -> Result<()> {
        for (label, text) in &self.0 {
            let number = grid.axis(label)?;
            let (axis, extent) = (&grid.axes[number], shape[number]);
            let unit = axis.unit.as_deref();
            let coordinate =
                if unit.is_some() { parse_quantity(text, unit) } else { text.parse().ok() };
            let unit = unit.unwrap_or("code units");
            let coordinate = coordinate.ok_or_else(|| {
                Error::Request(format!(
                    "'{text}' is no coordinate along {label}, which is in {unit}"
                ))
            })?;
            let index = axis.nearest(coordinate, extent).ok_or_else(|| {
                let (first, last) = (axis.coordinate(0), axis.coordinate(extent.saturating_sub(1)));
                Error::Request(format!("{label}={text} is outside the mesh, which runs from {first:.4e} to {last:.4e} {unit}"))
            })?;
            selection.spans[number] = Span::index(index);
        }
        Ok(())
    }
}

impl FromStr for Coordinates {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let pair = |pair: &str| match pair.rsplit_once('=') {
            Some((label, value)) => Ok((label.trim().to_owned(), value.trim().to_owned())),
            None => {
                Err(Error::Request(format!("'{pair}' is not LABEL=COORDINATE, as in y=0,x=1.5um")))
            }
        };
        text.split_terminator(',').map(pair).collect::<Result<_>>().map(Self)
    }
}
