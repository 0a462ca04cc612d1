//! What the words after the series stand for in an iteration.

use series::{
    Component, Detail, Error, Filter, Item, Iteration, Patterns, Place, Quantity, Result, Role,
    Scope, Series,
};
use store::Selection;

use crate::{arguments, text};

/// What to dump.
pub struct Request {
    /// A path or an expression; or a species, and any of its quantities.
    pub words: Vec<String>,
    pub place: Place,
    pub filter: Filter,
    /// Whether a component is wanted in SI, as expressions and particles always are.
    pub si: bool,
}

/// A request in one iteration.
pub struct Bound<'a> {
    pub iteration: &'a Iteration,
    pub scope: Scope<'a>,
    /// At least one, each with its name as typed.
    pub columns: Vec<(String, Quantity)>,
    /// The component, if that is what the only column is.
    pub item: Option<&'a Item>,
    /// That component, if its values are the stored ones.
    stored: Option<&'a Component>,
    place: &'a Place,
    /// Whether it has a row for each particle that passes, and so no shape.
    pub is_particle_table: bool,
}

impl Bound<'_> {
    /// The first column.
    pub fn quantity(&self) -> &Quantity {
        &self.columns[0].1
    }

    /// What the first column is called in messages.
    pub fn name(&self) -> &str {
        self.item.map_or(&self.columns[0].0, |item| &item.path)
    }

    /// What one of its numbers is worth: `V/m`, `×4 V/m` or `code units`.
    pub fn unit(&self) -> String {
        match (self.stored, self.quantity()) {
            (Some(component), _) => text::unit(&component.scale),
            (None, quantity) if quantity.code_units() => "code units".into(),
            (None, quantity) => quantity.unit().unwrap_or_default().into(),
        }
    }

    /// Which stored cells it is. If it is no plain part of a component, all of its own.
    pub fn stored_selection(&self) -> Selection {
        let shape = self.quantity().shape();
        let is_plain =
            self.place.block.is_none() && self.place.theta.is_none() && !self.place.interpolate;
        let component = self.item.and_then(|item| item.component.as_ref()).filter(|_| is_plain);
        let stored = component
            .and_then(|own| self.place.select(own.grid.as_ref(), own.shape.as_deref()?).ok());
        stored.filter(|stored| stored.shape() == shape).unwrap_or_else(|| Selection::all(&shape))
    }

    /// What was assumed or left out in working it out. Those of a stored component are in `ls`.
    pub fn notes(&self) -> Vec<String> {
        if self.item.is_some() { Vec::new() } else { self.scope.notes() }
    }

    /// How many values there are before any cut.
    pub fn values(&self) -> u64 {
        store::cells(&self.quantity().shape()).saturating_mul(self.columns.len() as u64)
    }
}

impl Request {
    /// The last of the iterations that can be dumped, which sets the columns for all.
    pub fn model(&self, series: &Series, positions: &[usize]) -> Result<Iteration> {
        let open = |position| arguments::holder(series, position, &self.words[0], Detail::PHYSICS);
        let [earlier @ .., _, last] = positions else { return open(positions.last().copied()) };
        let usable = |&position: &usize| {
            let iteration = open(Some(position))?;
            if self.strings(&iteration).is_none() {
                self.bind(&iteration)?;
            }
            Ok(iteration)
        };
        usable(last).or_else(|error| match error {
            Error::Mistake(_) if !error.is_absent() => Err(error),
            _ => {
                positions[..=earlier.len()].iter().rev().find_map(|at| usable(at).ok()).ok_or(error)
            }
        })
    }

    /// The component, if it is one of strings or the like.
    pub fn strings<'a>(&self, iteration: &'a Iteration) -> Option<&'a Item> {
        let item = iteration.find(&self.words[0]).ok()?;
        (!item.component.as_ref()?.dtype.is_numeric()).then_some(item)
    }

    pub fn bind<'a>(&'a self, iteration: &'a Iteration) -> Result<Bound<'a>> {
        let scope = Scope::new(iteration).at(&self.place).filter(&self.filter);
        let (what, quantities) = (&self.words[0], &self.words[1..]);
        let item = iteration.find(what).ok();
        if item.is_some_and(|item| item.role == Role::Species)
            || item.is_none() && !quantities.is_empty()
        {
            let scope = scope.species(what)?;
            let names = if quantities.is_empty() { scope.columns() } else { quantities.to_vec() };
            let bind = |name: String| scope.bind(&name).map(|quantity| (name, quantity));
            let columns = names.into_iter().map(bind).collect::<Result<Vec<_>>>()?;
            if columns.is_empty() {
                return Err(Error::Absent(format!("{what} has no records")));
            }
            return Ok(Bound {
                iteration,
                scope,
                columns,
                item: None,
                stored: None,
                place: &self.place,
                is_particle_table: true,
            });
        }
        if !quantities.is_empty() {
            return Err(Error::Request(format!("{what} is no species, so it takes no quantities")));
        }
        let cartesian = |mesh| series::cartesian_paths(iteration, mesh);
        let pattern = Patterns::new([what.clone()]);
        let is_path = item.is_some()
            || iteration.with_role(Role::Mesh).flat_map(cartesian).any(|path| pattern.fits(&path))
                && !what.contains('*');
        if is_path && item.is_none() && self.place.theta.is_none() {
            return Err(Error::Request(format!(
                "{what} is not stored, but follows from r and t; add --theta 0"
            )));
        }
        let quantity = match is_path {
            true if self.si => scope.scaled(what)?,
            true => scope.stored(what)?,
            false => scope.bind(what)?,
        };
        if self.si && quantity.code_units() {
            let message =
                format!("{what} is in code units, so it has no SI values; leave out --si");
            return Err(Error::Request(message));
        }
        let is_particle_table = quantity.species().is_some() && self.filter != Filter::default();
        let stored = item.and_then(|item| item.component.as_ref()).filter(|_| !self.si);
        Ok(Bound {
            iteration,
            scope,
            columns: vec![(what.clone(), quantity)],
            item,
            stored,
            place: &self.place,
            is_particle_table,
        })
    }
}
