//! The formulas behind a histogram, and the particles that they let through.

use super::HistogramRequest;
use super::cut::Relation;
use super::kept::{Kept, Values};
use crate::constants::SPEED_OF_LIGHT;
use crate::physics::{Batch, Formula, Quantity};
use crate::{Result, Species};

pub(super) struct Plan {
    pub(super) axes: Vec<Quantity>,
    pub(super) weight: Quantity,
    cuts: Vec<(Formula, Relation, f64)>,
    pub(super) charge: Option<Formula>,
    /// The axis that is a position, and the normalised momentum along it.
    pub(super) pair: Option<(usize, Momentum)>,
}

pub(super) enum Momentum {
    /// The other axis times a factor.
    OtherAxis(f64),
    Own(Formula),
}

pub(super) const FINITE: (f64, f64) = (f64::MIN, f64::MAX);

impl Plan {
    pub(super) fn new(species: &Species<'_>, request: &HistogramRequest) -> Result<Self> {
        let axes = request
            .axes
            .iter()
            .map(|axis| species.quantity(&axis.quantity))
            .collect::<Result<Vec<_>>>()?;
        let mut cuts: Vec<_> =
            species.status()?.map(|status| (status, Relation::EQUAL, 1.0)).into_iter().collect();
        for condition in request.cuts.iter().flat_map(|cut| &cut.conditions) {
            let quantity = species.quantity(&condition.quantity)?;
            cuts.push(match (quantity.formula, condition.large_integer()) {
                (Formula::Column(item), Some(limit)) => {
                    (Formula::Excess(item, limit), condition.relation, 0.0)
                }
                (formula, _) => {
                    (formula, condition.relation, condition.limit(quantity.unit.as_deref())?)
                }
            });
        }
        let pair = |position: usize| {
            let (along, other) =
                (&request.axes.get(position)?.quantity, &request.axes.get(1 - position)?.quantity);
            let along = Some(along.strip_prefix("position/").unwrap_or(along))
                .filter(|along| ["x", "y", "z"].contains(along))?;
            let momentum = match other.strip_suffix(along)? {
                "u" => Momentum::OtherAxis(1.0),
                "p" | "momentum/" => {
                    let u = species.quantity(&format!("u{along}")).ok()?.formula;
                    let mass = species
                        .quantity("mass")
                        .ok()
                        .filter(|mass| !mass.code_units)
                        .and_then(|mass| mass.formula.constant());
                    mass.map_or(Momentum::Own(u), |mass| {
                        Momentum::OtherAxis(1.0 / (mass * SPEED_OF_LIGHT))
                    })
                }
                _ => return None,
            };
            Some((position, momentum))
        };
        Ok(Self {
            axes,
            weight: species.weight()?,
            cuts,
            charge: species.charge(),
            pair: pair(0).or_else(|| pair(1)),
        })
    }

    pub(super) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let momentum = self.pair.iter().filter_map(|(_, momentum)| {
            if let Momentum::Own(u) = momentum { Some(u) } else { None }
        });
        let quantities = self.axes.iter().chain([&self.weight]).map(|quantity| &quantity.formula);
        quantities
            .chain(self.cuts.iter().map(|(formula, ..)| formula))
            .chain(&self.charge)
            .chain(momentum)
    }

    /// The weights and the values along each axis of the particles that pass and lie in `ranges`.
    pub(super) fn keep<'a>(
        &self,
        batch: &Batch<'a>,
        ranges: &[(f64, f64)],
    ) -> (Kept, Values<'a>, Vec<Values<'a>>) {
        let mut kept = Kept::default();
        for (formula, relation, limit) in &self.cuts {
            kept.require(&formula.evaluate(batch), |value| relation.holds(value, *limit));
        }
        let weights = self.weight.formula.evaluate(batch);
        kept.require_within(&weights, FINITE);
        let values: Vec<_> = self.axes.iter().map(|axis| axis.formula.evaluate(batch)).collect();
        values.iter().zip(ranges).for_each(|(values, &range)| kept.require_within(values, range));
        let (weights, values) =
            (kept.select(weights), values.into_iter().map(|values| kept.select(values)).collect());
        (kept, weights, values)
    }
}
