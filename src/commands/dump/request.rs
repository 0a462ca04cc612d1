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

    /// What a number in one of its columns is worth: `V/m`, `×4 V/m` or `code units`.
    pub fn unit_of(&self, quantity: &Quantity) -> String {
        match (self.stored, quantity) {
            (Some(component), _) => text::unit(&component.scale),
            (None, quantity) if quantity.code_units() => "code units".into(),
            (None, quantity) => quantity.unit().unwrap_or_default().into(),
        }
    }

    /// That of the first column.
    pub fn unit(&self) -> String {
        self.unit_of(self.quantity())
    }

    /// Whether its numbers are stored ones that a factor would make SI.
    pub fn has_factor(&self) -> bool {
        self.stored.is_some_and(|own| own.scale.factor() != 1.0 && !own.scale.code_units)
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
        let item = iteration.find(&self.words[0]).ok();
        match (item, &self.words[1..]) {
            (Some(Item { role: Role::Species, .. }), quantities) | (None, quantities @ [_, ..]) => {
                self.particles(scope, quantities)
            }
            (_, []) => self.array(scope, item),
            (Some(item), _) => Err(Error::Request(format!(
                "{} is no species, so it takes no quantities",
                item.path
            ))),
        }
    }

    fn refuse_mesh_flags(&self) -> Result<()> {
        if self.place.at.is_empty() && self.place.theta.is_none() {
            return Ok(());
        }
        let message = "--at and --theta are for meshes; choose particles with --where 'z>1um'";
        Err(Error::Request(message.into()))
    }

    fn particles<'a>(&'a self, scope: Scope<'a>, quantities: &[String]) -> Result<Bound<'a>> {
        let scope = scope.species(&self.words[0])?;
        self.refuse_mesh_flags()?;
        let names = if quantities.is_empty() { scope.columns() } else { quantities.to_vec() };
        let bind = |name: String| scope.bind(&name).map(|quantity| (name, quantity));
        let columns = names.into_iter().map(bind).collect::<Result<Vec<_>>>()?;
        if columns.is_empty() {
            return Err(Error::Absent(format!("{} has no records", self.words[0])));
        }
        Ok(Bound {
            scope,
            columns,
            item: None,
            stored: None,
            place: &self.place,
            is_particle_table: true,
        })
    }

    fn array<'a>(&'a self, scope: Scope<'a>, item: Option<&'a Item>) -> Result<Bound<'a>> {
        let (what, iteration) = (&self.words[0], scope.iteration());
        let refuse = |reason: &str| Err(Error::Request(format!("{what} {reason}")));
        let component = item.map(|item| iteration.component(item)).transpose()?;
        let has_modes =
            |own: &Component| own.grid.as_ref().is_some_and(|grid| grid.modes.is_some());
        let is_cartesian = item.is_none() && names_cartesian(iteration, what);
        match self.place.theta {
            Some(_) if component.is_some_and(|own| !has_modes(own)) => {
                return refuse("has no azimuthal modes over r and z; leave out --theta");
            }
            None if is_cartesian => {
                return refuse("is not stored, but follows from r and t; add --theta 0");
            }
            _ => {}
        }
        let is_cut = self.filter != Filter::default();
        let species =
            item.and_then(|item| iteration.ancestry(item).find(|own| own.role == Role::Species));
        let scope = match species.filter(|_| is_cut) {
            Some(species) => scope.species(species.name())?,
            None => scope,
        };
        let quantity = match (item.is_some() || is_cartesian, self.si) {
            (true, true) => scope.scaled(what)?,
            (true, false) => scope.stored(what)?,
            (false, _) => scope.bind(what)?,
        };
        if self.si && quantity.code_units() {
            return refuse("is in code units, so it has no SI values; leave out --si");
        }
        let reduces_particles = item.is_none() && !scope.species_in(&self.words).is_empty();
        if is_cut && quantity.species().is_none() && !reduces_particles {
            return refuse("is not of particles, which is what cuts choose among");
        }
        if quantity.species().is_some() {
            self.refuse_mesh_flags()?;
        }
        Ok(Bound {
            is_particle_table: is_cut && quantity.species().is_some(),
            scope,
            columns: vec![(what.clone(), quantity)],
            item,
            stored: component.filter(|_| !self.si),
            place: &self.place,
        })
    }
}

/// Whether a word is the path of a component x or y that a thetaMode mesh has only at an angle.
fn names_cartesian(iteration: &Iteration, word: &str) -> bool {
    let exact = Patterns::new([glob::Pattern::escape(word)]);
    let mut paths =
        iteration.with_role(Role::Mesh).flat_map(|mesh| series::cartesian_paths(iteration, mesh));
    paths.any(|path| exact.fits(&path))
}
