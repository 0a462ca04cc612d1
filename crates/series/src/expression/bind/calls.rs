//! Calls of functions and reductions.

use super::arithmetic::{combine, real};
use super::array::{Arrays, Cylinder};
use super::axes::{self, Weights};
use super::binder::Binder;
use super::functions::{self, FUNCTIONS};
use crate::Result;
use crate::expression::frame::{Kind, View};
use crate::expression::node::Reducer;
use crate::expression::operation::Binary;
use crate::expression::quantity::Quantity;
use crate::expression::syntax::{Form, Syntax};
use std::ops::Range;
use store::suggest;

impl Binder<'_> {
    pub(super) fn call(
        &self,
        name: &str,
        arguments: &[Syntax],
        span: &Range<usize>,
    ) -> Result<Quantity> {
        let fail = |message| self.mistake(span, message);
        match (name, arguments, functions::reducer(name)) {
            (_, [value, sides @ ..], Some(reducer)) => self.reduction(reducer, value, sides, span),
            ("envelope" | "spectrum", [value, side], _) => {
                let (whole, label) = (self.arrays.whole, self.label(side)?);
                let frame = self.frame()?.ok_or_else(|| fail(format!("{name} needs a mesh")))?;
                let number = axes::side_named(&frame, label)
                    .map_err(|message| self.mistake(&side.span, message))?;
                let value =
                    Self { arrays: Arrays { whole: whole | 1 << number, ..self.arrays }, ..*self }
                        .value(value)?;
                let frame = value
                    .frame
                    .clone()
                    .filter(|own| own.side(label) == Some(number) && value.species().is_none());
                let frame =
                    frame.ok_or_else(|| fail(format!("{name} needs a mesh along {label}")))?;
                match name {
                    "envelope" => axes::envelope(value, &frame, number, whole >> number & 1 == 0),
                    _ => axes::spectrum(value, &frame, number),
                }
                .map_err(fail)
            }
            ("envelope" | "spectrum", ..) => {
                Err(fail(format!("{name} takes a value and an axis, as in {name}(E/x, z)")))
            }
            ("atan2", [y, x], _) => {
                combine(self.typed(y)?, Binary::Atan2, self.typed(x)?, self.arrays.notes)
                    .map_err(fail)
            }
            _ if !FUNCTIONS.contains(&name) => Err(self.mistake(
                &(span.start..span.start + 1),
                format!("there is no function {name}{}", suggest(name, FUNCTIONS)),
            )),
            (_, [value], _) => match (name == "abs").then(|| self.magnitude(value)).flatten() {
                Some(magnitude) => magnitude,
                None => functions::apply(name, self.typed(value)?).map_err(fail),
            },
            _ => Err(fail(format!(
                "{name} takes {}",
                if name == "atan2" { "y and x" } else { "one argument" }
            ))),
        }
    }

    fn label<'s>(&self, syntax: &'s Syntax) -> Result<&'s str> {
        match &syntax.form {
            Form::Name(label) => Ok(label),
            _ => Err(self.mistake(&syntax.span, "expected the label of an axis".into())),
        }
    }

    /// How a reduction sees a thetaMode mesh: whole, unless the place or its axes pick a plane.
    fn view_for(&self, reducer: Reducer, labels: &[&str]) -> View {
        let place = self.arrays.place;
        let cylinder = self.array.and_then(|array| Cylinder::of(array.component.as_ref()?));
        let turns = labels.is_empty() || labels.contains(&"theta");
        match cylinder.filter(|_| {
            turns && place.theta.is_none() && !place.names_modes() && !place.at.fixes("r")
        }) {
            Some(_) if !labels.is_empty() && matches!(self.arrays.view, View::Volume(_)) => {
                self.arrays.view
            }
            // An extreme is found to about a thousandth.
            Some(own) if matches!(reducer, Reducer::Min | Reducer::Max) => {
                View::Volume((64 * own.modes.count - 56).min(512))
            }
            // Enough for a quadratic in the Cartesian components, times x².
            Some(own) => View::Volume(2 * own.modes.count + 4),
            None => self.arrays.view,
        }
    }

    fn reduction(
        &self,
        reducer: Reducer,
        value: &Syntax,
        sides: &[Syntax],
        span: &Range<usize>,
    ) -> Result<Quantity> {
        let labels = sides.iter().map(|side| self.label(side)).collect::<Result<Vec<_>>>()?;
        let own = self.about(value);
        let mut inner = own.unwrap_or(*self);
        inner.arrays.view = inner.view_for(reducer, &labels);
        inner.arrays.whole = if labels.is_empty() { 0 } else { self.arrays.whole };
        let (mut quantity, text) = inner.typed(value)?;
        if matches!(reducer, Reducer::Std | Reducer::Min | Reducer::Max) {
            quantity =
                real((quantity, text)).map_err(|message| self.mistake(&value.span, message))?;
        }
        // What names no array, such as z alone, runs over all of the one around it.
        let around = if own.is_none() { inner.frame()? } else { None };
        let Some(frame) = around.or(quantity.frame.clone()) else {
            return Err(self.mistake(&value.span, format!("{text} is a single number already")));
        };
        let named = sides.iter().zip(&labels).map(|(side, label)| {
            axes::side_named(&frame, label).map_err(|message| self.mistake(&side.span, message))
        });
        let sides = if labels.is_empty() {
            (0..frame.sides.len()).collect()
        } else {
            named.collect::<Result<Vec<_>>>()?
        };
        if quantity.wide_integers().is_some() {
            self.arrays.notes.add(format!(
                "a reduction of {text} is a double, which rounds integers above 2^53"
            ));
        }
        let mut weights = Weights::default();
        if let Kind::Particles(id) = frame.kind {
            if reducer == Reducer::Integral {
                return Err(self.mistake(
                    span,
                    "particles have no cells to integrate over; take their sum".into(),
                ));
            }
            let species = self.open(&self.arrays.iteration.items[id])?;
            let weight = match reducer {
                Reducer::Min | Reducer::Max => None,
                Reducer::Sum => Some(species.real_particles()?),
                _ => Some(species.real_particles().or_else(|_| species.weight())?),
            };
            if let Some(weight) = weight.as_ref().filter(|own| {
                reducer == Reducer::Sum && own.code_units() && quantity.unit.has_dimension()
            }) {
                let unit = quantity.unit.describe();
                return Err(self.mistake(
                    span,
                    format!("{text} {unit}, but the weight {}", weight.unit.describe()),
                ));
            }
            if reducer == Reducer::Sum
                && weight.as_ref().is_some_and(|own| own.real == quantity.real)
            {
                self.arrays.notes.add(format!("a sum is weighted by w already; the number of real particles is sum({text} > 0)"));
            }
            weights = Weights { weight, keep: self.keep(species.item)? };
        }
        Ok(axes::reduce(reducer, quantity, &frame, &sides, weights))
    }
}
