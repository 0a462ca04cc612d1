//! What a name stands for, given what else the expression names.

use super::arithmetic::{Checked, combine};
use super::axes::{self};
use super::binder::{Binder, number};
use super::functions::{self};
use super::names::{self, CONSTANTS, Target};
use crate::Measure;
use crate::expression::frame::Frame;
use crate::expression::node::Node;
use crate::expression::operation::Binary;
use crate::expression::quantity::Quantity;
use crate::expression::syntax::{Form, Syntax, quoted};
use crate::expression::unit::Unit;
use crate::{Error, Item, Result, Role};
use crate::{Literal, Suffix};
use std::sync::Arc;

impl<'a> Binder<'a> {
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

    /// The array at a path, whatever species it belongs to.
    pub(in crate::expression) fn array(&self) -> Result<Quantity> {
        let iteration = self.arrays.iteration;
        match Target::cartesian(iteration, self.text).filter(|_| !iteration.contains(self.text)) {
            Some(Target::Cartesian(polar, x)) => self.arrays.cartesian(polar, x),
            _ => self.item(iteration.find(self.text)?),
        }
    }

    /// A record of the named species is one of its particles, so that it can be scanned with them.
    fn item(&self, item: &'a Item) -> Result<Quantity> {
        let (iteration, place) = (self.arrays.iteration, self.arrays.place);
        let holds =
            |species: &&Item| iteration.records(species).iter().any(|own| own.id == item.id);
        match self.species.filter(holds).filter(|_| place.block.is_none()) {
            Some(species) => self.open(species)?.values(item, self.arrays.si),
            None => self.arrays.item(item),
        }
    }

    /// The binder for an expression whose first array or species, outside of any reduction to a
    /// number, gives bare names their meaning.
    pub(super) fn about(&self, syntax: &Syntax) -> Option<Self> {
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

    /// The quantity of the species at hand that has this name.
    pub(super) fn member(&self, name: &str) -> Option<Result<Quantity>> {
        self.open(self.species?)
            .map_or_else(|error| Some(Err(error)), |species| species.quantity(name))
    }

    /// The frame of the array at hand.
    pub(super) fn frame(&self) -> Result<Option<Arc<Frame>>> {
        match (self.array, self.species) {
            (Some(array), _) => Ok(self.arrays.item(array)?.frame),
            (_, Some(species)) => Ok(Some(self.open(species)?.frame)),
            _ => Ok(None),
        }
    }

    /// The file's own names come first, then the constants, and last what is short for a path.
    pub(super) fn name(&self, path: &str) -> Result<Quantity> {
        let iteration = self.arrays.iteration;
        if let Some(member) = self.member(path) {
            return member;
        }
        if let Some(target) = Target::of(iteration, path, false)? {
            return self.target(target);
        }
        if let Some(known) = self.coordinate(path)?.or_else(|| self.constant(path)) {
            return Ok(known);
        }
        // Inside an expression, x is never short for E/x: whoever types it means the coordinate.
        let is_label = path.len() == 1 && path != self.text.trim();
        if is_label && self.species.is_none() && iteration.contains(path) {
            return Err(Error::Request(format!(
                "{path} is a coordinate only beside a mesh that has this axis, or a species"
            )));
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

    /// An axis of the array at hand, or of a spectrum of it.
    fn coordinate(&self, name: &str) -> Result<Option<Quantity>> {
        let array = self.array.map(|array| self.arrays.item(array)).transpose()?;
        let Some(Quantity { frame: Some(frame), imaginary, .. }) = array else { return Ok(None) };
        let mut spectra =
            (0..frame.sides.len()).map(|side| axes::spectral(&frame, side, imaginary.is_some()));
        let of = |frame: &Frame| axes::coordinate(frame, name, self.arrays.whole);
        Ok(of(&frame).or_else(|| spectra.find_map(|frame| of(&frame))))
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
    pub(super) fn magnitude(&self, syntax: &Syntax) -> Option<Result<Quantity>> {
        let (iteration, Form::Name(path)) = (self.arrays.iteration, &syntax.form) else {
            return None;
        };
        let vector = match self.species.and_then(|species| iteration.member(species, path)) {
            Some(record) => record,
            None => iteration.contains(path).then(|| iteration.find(path).ok())??,
        };
        // A field map is no openPMD mesh, but its components are named alike.
        let is_direction = |item: &Item| ["x", "y", "z", "r", "theta"].contains(&item.name());
        let is_vector = matches!(vector.role, Role::Mesh | Role::Record)
            || iteration.below(vector).iter().all(is_direction);
        if vector.component.is_some() || !is_vector {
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
}
