//! From the syntax of an expression to its quantity.

use std::ops::Range;

use store::Mistake;

use super::arithmetic::{Checked, combine, real};
use super::array::Arrays;
use super::names::{self};
use super::records::Species;
use crate::Measure;
use crate::expression::filter::Filter;
use crate::expression::node::Node;
use crate::expression::operation::{Binary, Unary};
use crate::expression::quantity::Quantity;
use crate::expression::syntax::{Form, Syntax};
use crate::expression::unit::Unit;
use crate::{Dimension, Error, Item, Result};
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
            let ids = species.require("id")?.real.walk().find_map(Node::array);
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

    pub(super) fn parse(&self, cut: bool) -> Result<Syntax> {
        let joins = |path: &str, member: &str| {
            names::joins(self.arrays.iteration, self.species, path, member)
        };
        Syntax::parse(self.text, cut, &joins)
    }

    pub(super) fn bind_syntax(&self, syntax: &Syntax) -> Result<Quantity> {
        self.about(syntax).unwrap_or(*self).value(syntax)
    }

    pub(super) fn mistake(&self, span: &Range<usize>, message: String) -> Error {
        Mistake::at(self.text, span.clone(), message)
    }

    pub(super) fn typed(&self, syntax: &Syntax) -> Result<(Quantity, &'a str)> {
        Ok((self.value(syntax)?, &self.text[syntax.span.clone()]))
    }

    pub(super) fn value(&self, syntax: &Syntax) -> Result<Quantity> {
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
}

pub(super) fn number(literal: &Literal) -> Quantity {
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
