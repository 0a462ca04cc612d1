//! From the syntax of an expression to its quantity.

use std::ops::Range;
use std::sync::Arc;

use store::{Mistake, suggest};

use super::arithmetic::{Checked, combine, real};
use super::array::{Arrays, Cylinder};
use super::axes::{self, Weights};
use super::functions::{self, FUNCTIONS};
use super::names::{self, CONSTANTS, Target};
use super::records::Species;
use crate::Measure;
use crate::expression::filter::Filter;
use crate::expression::frame::{Frame, Kind, View};
use crate::expression::node::{Node, Reducer};
use crate::expression::operation::{Binary, Unary};
use crate::expression::quantity::Quantity;
use crate::expression::syntax::{Form, Syntax, quoted};
use crate::expression::unit::Unit;
use crate::{Dimension, Error, Item, Result, Role};
use crate::{Literal, Suffix};

/// The most operations, which complex arithmetic and chained comparisons multiply.
const NODES: usize = 1 << 16;

/// What gives the names of an expression their meaning.
#[derive(Clone, Copy)]
pub(in crate::expression) struct Binder<'a> {
    pub(in crate::expression) arrays: Arrays<'a>,
    pub(in crate::expression) filter: &'a Filter,
    /// The species whose quantities go by their bare names.
    pub(in crate::expression) species: Option<&'a Item>,
    /// The first array that is named, whose axes go by their labels.
    pub(in crate::expression) array: Option<&'a Item>,
    pub(in crate::expression) text: &'a str,
}

impl<'a> Binder<'a> {
    /// Binds a whole expression. A text that is a name means that, however odd it is.
    pub(in crate::expression) fn bind(self) -> Result<Quantity> {
        let (iteration, name) = (self.arrays.iteration, self.text.trim());
        let is_name = match self.species {
            Some(species) => self.open(species)?.component(name).is_some(),
            None => iteration.contains(name) && name != "t",
        };
        let whole = Syntax { span: 0..self.text.len(), form: Form::Name(name.into()) };
        self.bind_syntax(&if is_name { whole } else { self.parse(false)? })
    }

    /// The array at a path, whatever species it belongs to.
    pub(in crate::expression) fn array(&self) -> Result<Quantity> {
        let iteration = self.arrays.iteration;
        match Target::cartesian(iteration, self.text).filter(|_| !iteration.contains(self.text)) {
            Some(Target::Cartesian(polar, x)) => self.arrays.cartesian(polar, x),
            _ => self.arrays.item(iteration.find(self.text)?),
        }
    }

    pub(in crate::expression) fn open(&self, species: &'a Item) -> Result<Species<'a>> {
        // A slice that is meant for a mesh beside it would not fit.
        let slice = self
            .arrays
            .place
            .slice
            .as_ref()
            .filter(|slice| slice.resolve(&[u64::MAX >> 1]).is_ok());
        Species::new(self.arrays.iteration, species, slice, self.arrays.notes)
    }

    /// All that can be named, as it is typed.
    pub(in crate::expression) fn names(&self) -> Vec<String> {
        let iteration = self.arrays.iteration;
        let members = |item| self.open(item).map(|species| species.names()).unwrap_or_default();
        let paths = match self.species {
            Some(species) => members(species),
            None => {
                let of = |item: &'a Item| {
                    members(item).into_iter().map(|name| format!("{}/{name}", item.name()))
                };
                let particles = iteration.with_role(Role::Species).flat_map(of);
                names::array_paths(iteration).into_iter().chain(particles).collect()
            }
        };
        paths.iter().map(|path| quoted(path)).collect()
    }

    /// 1 for the particles of a species that count, unless all do.
    pub(in crate::expression) fn keep(&self, item: &'a Item) -> Result<Option<Node>> {
        let (species, mut conditions) = (self.open(item)?, Vec::new());
        // A reduction within a cut is over all that are alive, and not over what passes the cut.
        let alive = &Filter { lost: self.filter.lost, ..Filter::default() };
        for cut in &self.filter.cuts {
            let binder = Binder { filter: alive, species: Some(item), text: cut.as_str(), ..*self };
            let condition = binder.bind_syntax(&binder.parse(true)?)?;
            if let Some(frame) = &condition.frame {
                species
                    .frame
                    .join(frame)
                    .map_err(|message| binder.mistake(&(0..binder.text.len()), message))?;
            }
            conditions.push(condition.real);
        }
        if let Some(held) = &self.filter.held {
            let ids = species.require("id")?.real.walk().flat_map(Node::arrays).next();
            conditions.push(
                ids.zip(held.ids(item.name()))
                    .map_or(Node::Constant(0.0), |(ids, held)| Node::Among(ids, held)),
            );
        }
        let asks_status =
            self.filter.cuts.iter().any(|cut| cut.as_str().contains("particleStatus"));
        if !self.filter.lost && !asks_status {
            conditions.extend(species.alive()?);
        }
        Ok(conditions.into_iter().reduce(|all, one| all.binary(Binary::And, one)))
    }

    fn parse(&self, cut: bool) -> Result<Syntax> {
        let joins = |path: &str, member: &str| {
            names::joins(self.arrays.iteration, self.species, path, member)
        };
        Syntax::parse(self.text, cut, &joins)
    }

    fn bind_syntax(&self, syntax: &Syntax) -> Result<Quantity> {
        self.about(syntax).unwrap_or(*self).value(syntax)
    }

    /// The binder for an expression whose first array or species, outside of any reduction to a
    /// number, gives bare names their meaning.
    fn about(&self, syntax: &Syntax) -> Option<Self> {
        match &syntax.form {
            Form::Number(_) => None,
            Form::Name(path) if self.member(path).is_some() => Some(*self),
            Form::Name(path) => {
                let iteration = self.arrays.iteration;
                let target = Target::of(iteration, path, false).ok()?;
                let array = |item: &'a Item| {
                    let mut arrays = [item].into_iter().chain(iteration.below(item));
                    Some(Self {
                        array: Some(arrays.find(|item| item.component.is_some())?),
                        species: None,
                        ..*self
                    })
                };
                match target.or_else(|| Target::of(iteration, path, path.len() > 1).ok()?)? {
                    Target::Member(species, _) => {
                        Some(Self { species: Some(species), array: None, ..*self })
                    }
                    Target::Item(item) | Target::Cartesian([item, _], _) => array(item),
                }
            }
            Form::Unary(_, operand) | Form::Convert(operand, _) => self.about(operand),
            Form::Chain(first, more) => {
                self.about(first).or_else(|| more.iter().find_map(|(_, own)| self.about(own)))
            }
            Form::Call(name, arguments)
                if functions::reducer(name).is_some() && arguments.len() == 1 =>
            {
                None
            }
            Form::Call(name, arguments) => arguments
                .iter()
                .take(if name == "atan2" { 2 } else { 1 })
                .find_map(|own| self.about(own)),
        }
    }

    fn mistake(&self, span: &Range<usize>, message: String) -> Error {
        Mistake::at(self.text, span.clone(), message)
    }

    fn typed(&self, syntax: &Syntax) -> Result<(Quantity, &'a str)> {
        Ok((self.value(syntax)?, &self.text[syntax.span.clone()]))
    }

    fn value(&self, syntax: &Syntax) -> Result<Quantity> {
        let checked =
            |checked: Checked| checked.map_err(|message| self.mistake(&syntax.span, message));
        let value = match &syntax.form {
            Form::Number(literal) => number(literal),
            Form::Name(path) => self
                .name(path)
                .map_err(|error| Mistake::around(error, self.text, syntax.span.clone()))?,
            Form::Unary(Unary::Not, operand) => {
                let operand = checked(real(self.typed(operand)?))?;
                Quantity::new(operand.real.unary(Unary::Not), Unit::NONE, operand.frame)
            }
            Form::Unary(operation, operand) => {
                self.value(operand)?.map(|node| node.unary(*operation))
            }
            Form::Chain(first, more) => self.chain(first, more)?,
            Form::Call(name, arguments) => self.call(name, arguments, &syntax.span)?,
            Form::Convert(operand, target) => checked(convert(self.typed(operand)?, target))?,
        };
        self.check_size(value, &syntax.span)
    }

    fn check_size(&self, value: Quantity, span: &Range<usize>) -> Result<Quantity> {
        if value.parts().flat_map(Node::walk).nth(NODES).is_some() {
            return Err(self.mistake(span, format!("this takes more than {NODES} operations")));
        }
        Ok(value)
    }

    fn chain(&self, first: &Syntax, more: &[(Binary, Syntax)]) -> Result<Quantity> {
        let (mut total, mut previous) = (self.value(first)?, None);
        let (start, mut end) = (first.span.start, first.span.end);
        for (operation, syntax) in more {
            let (right, span) = (self.typed(syntax)?, start..syntax.span.end);
            let join = |left, operation, right| {
                combine(left, operation, right, self.arrays.notes)
                    .map_err(|message| self.mistake(&span, message))
            };
            let left = (total, &self.text[start..end]);
            total = match previous.replace(right.clone()).filter(|_| operation.compares()) {
                Some(middle) => join(left, Binary::And, (join(middle, *operation, right)?, ""))?,
                None => join(left, *operation, right)?,
            };
            (total, end) = (self.check_size(total, &span)?, span.end);
        }
        Ok(total)
    }

    /// The quantity of the species at hand that has this name.
    fn member(&self, name: &str) -> Option<Result<Quantity>> {
        self.open(self.species?)
            .map_or_else(|error| Some(Err(error)), |species| species.quantity(name))
    }

    /// The frame of the array at hand.
    fn frame(&self) -> Result<Option<Arc<Frame>>> {
        match (self.array, self.species) {
            (Some(array), _) => Ok(self.arrays.item(array)?.frame),
            (_, Some(species)) => Ok(Some(self.open(species)?.frame)),
            _ => Ok(None),
        }
    }

    /// The file's own names come first, then the constants, and last what is short for a path.
    fn name(&self, path: &str) -> Result<Quantity> {
        let iteration = self.arrays.iteration;
        if let Some(member) = self.member(path) {
            return member;
        }
        if let Some(target) = Target::of(iteration, path, false)? {
            return self.target(target);
        }
        let frame = self.array.and(self.frame()?);
        let own = frame.and_then(|frame| axes::coordinate(&frame, path, self.arrays.whole));
        if let Some(known) = own.or_else(|| self.constant(path)) {
            return Ok(known);
        }
        let tail = Target::of(iteration, path, self.species.is_none())?;
        match (tail, Measure::symbol(path).filter(|_| path.len() > 1), self.species) {
            (Some(target), ..) => self.target(target),
            (_, Some(unit), _) => {
                Ok(number(&Literal { value: 1.0, integer: None, suffix: Suffix::Unit(unit) }))
            }
            (.., Some(species))
                if !path.contains('/')
                    || iteration
                        .member(species, path.split('/').next().unwrap_or(path))
                        .is_some() =>
            {
                self.open(species)?.require(path)
            }
            _ => Err(names::absent(iteration, path, &Self { species: None, ..*self }.names())),
        }
    }

    fn constant(&self, name: &str) -> Option<Quantity> {
        let (value, unit) =
            match self.arrays.iteration.time.filter(|time| name == "t" || name == time.symbol) {
                Some(time) => (time.value, time.dimension().map_or(Unit::Code, Unit::si)),
                None => {
                    let &(_, value, unit) = CONSTANTS.iter().find(|(own, ..)| *own == name)?;
                    (
                        value,
                        Measure::parse(unit).map_or(Unit::Bare, |unit| Unit::si(unit.dimension)),
                    )
                }
            };
        Some(Quantity::new(Node::Constant(value), unit, None))
    }

    fn target(&self, target: Target<'a, '_>) -> Result<Quantity> {
        match target {
            Target::Member(species, name) => self.open(species)?.require(name),
            Target::Cartesian(polar, x) => self.arrays.cartesian(polar, x),
            Target::Item(item) if item.role == Role::Mesh && self.components(item).len() > 1 => {
                let (name, paths) = (item.name(), self.components(item).join(", "));
                Err(Error::Request(format!(
                    "{name} is a vector; take abs({name}) or one of {paths}"
                )))
            }
            Target::Item(item) => self.arrays.item(item),
        }
    }

    /// The paths of the components of a vector.
    fn components(&self, vector: &Item) -> Vec<&'a str> {
        let below = self.arrays.iteration.below(vector).iter();
        below.map(|item| item.path.strip_prefix("meshes/").unwrap_or(&item.path)).collect()
    }

    /// The length of a vector, if a name is that of one.
    fn magnitude(&self, syntax: &Syntax) -> Option<Result<Quantity>> {
        let (iteration, Form::Name(path)) = (self.arrays.iteration, &syntax.form) else {
            return None;
        };
        let vector = match self.species.and_then(|species| iteration.member(species, path)) {
            Some(record) => record,
            None => iteration.contains(path).then(|| iteration.find(path).ok())??,
        };
        if vector.component.is_some() || !matches!(vector.role, Role::Mesh | Role::Record) {
            return None;
        }
        let checked =
            |checked: Checked| checked.map_err(|message| self.mistake(&syntax.span, message));
        let sizes = self
            .components(vector)
            .into_iter()
            .map(|path| Ok((checked(functions::apply("abs", (self.name(path)?, path)))?, path)));
        let norm = sizes.reduce(|a: Result<_>, b| {
            let (a, b) = (a?, b?);
            let nodes = a.0.real.clone().binary(Binary::Norm, b.0.real.clone());
            // Their sum has the same grid and unit.
            let sum = checked(combine(a.clone(), Binary::Add, b, self.arrays.notes))?;
            Ok((Quantity { real: nodes, ..sum }, a.1))
        });
        Some(norm?.map(|(norm, _)| norm))
    }

    fn call(&self, name: &str, arguments: &[Syntax], span: &Range<usize>) -> Result<Quantity> {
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
            weights = Weights { weight, keep: self.keep(species.item)? };
        }
        Ok(axes::reduce(reducer, quantity, &frame, &sides, weights))
    }
}

fn number(literal: &Literal) -> Quantity {
    let (target, unit) = match &literal.suffix {
        Suffix::Unit(own) => (own.usual(), Unit::Known(own.usual())),
        _ => (Measure::si(Dimension::NONE), Unit::Bare),
    };
    let node = match literal.integer.filter(|integer| integer >> f64::MANTISSA_DIGITS != 0) {
        Some(integer) => Node::Integer(integer),
        None => Node::Constant(literal.value_in(&target).unwrap_or(literal.value)),
    };
    Quantity::new(node, unit, None)
}

fn convert((value, text): (Quantity, &str), target: &Measure) -> Checked {
    let value =
        if value.unit == Unit::Bare { Quantity { unit: Unit::NONE, ..value } } else { value };
    if value.unit.measure().is_some_and(|own| own.is_like(target)) {
        return Ok(value.converted(target));
    }
    let name = target.name.as_deref().unwrap_or_default();
    Err(format!("{text} {}, so it cannot be given in {name}", value.unit.describe()))
}
