//! The way in: an iteration, and what its expressions mean there.

use std::sync::Arc;

use store::Dataset;

use super::bind::{Arrays, Binder, combine, find_species};
use super::evaluate::Cache;
use super::filter::Filter;
use super::frame::View;
use super::node::Array;
use super::notes::Notes;
use super::operation::Binary;
use super::place::Place;
use super::quantity::Quantity;
use crate::{Error, Item, Iteration, Result, Role};

/// An iteration, with the place and the filter that its expressions are taken in.
#[derive(Clone)]
pub struct Scope<'a> {
    pub(super) iteration: &'a Iteration,
    place: Place,
    filter: Filter,
    pub(super) species: Option<&'a Item>,
    level: Option<u32>,
    pub(super) sample: Option<u64>,
    pub(super) cache: Arc<Cache>,
    pub(super) notes: Arc<Notes>,
}

impl<'a> Scope<'a> {
    /// All cells, and all particles that are alive.
    pub fn new(iteration: &'a Iteration) -> Self {
        let (place, filter, cache, notes) = Default::default();
        Self { iteration, place, filter, species: None, level: None, sample: None, cache, notes }
    }

    /// Takes only that part of each array.
    pub fn at(self, place: &Place) -> Self {
        Self { place: place.clone(), ..self }
    }

    /// Takes only the particles that pass.
    pub fn filter(self, filter: &Filter) -> Self {
        Self { filter: filter.clone(), ..self }
    }

    /// Shares open arrays and reduced numbers with other scopes of the same iteration.
    pub fn cache(self, cache: &Arc<Cache>) -> Self {
        Self { cache: cache.clone(), ..self }
    }

    /// Lets the quantities of a species go by their bare names.
    pub fn species(self, name: &str) -> Result<Self> {
        Ok(Self { species: Some(find_species(self.iteration, name)?), ..self })
    }

    /// Lets the path of a mesh stand for that level of its refinement.
    pub fn level(self, number: u32) -> Self {
        Self { level: Some(number), ..self }
    }

    /// Makes [`Scope::scan`] read only about that many particles, from all over the arrays.
    pub fn sample(self, particles: u64) -> Self {
        Self { sample: Some(particles), ..self }
    }

    /// Its iteration.
    pub fn iteration(&self) -> &'a Iteration {
        self.iteration
    }

    /// The species that [`Scope::species`] found.
    pub fn species_item(&self) -> Option<&'a Item> {
        self.species
    }

    /// How many macroparticles that species has, whether they pass or not.
    pub fn particle_count(&self) -> u64 {
        self.species.and_then(|species| self.iteration.particle_count(species)).unwrap_or(0)
    }

    /// The quantities that a table of its particles shows unless told otherwise.
    pub fn columns(&self) -> Vec<String> {
        let species = self.species.and_then(|species| self.binder("").open(species).ok());
        species.map(|species| species.columns()).unwrap_or_default()
    }

    /// The arrays and quantities that an expression can name, as they are typed.
    pub fn names(&self) -> Vec<String> {
        self.binder("").names()
    }

    /// All that was assumed, corrected or left out so far.
    pub fn notes(&self) -> Vec<String> {
        self.notes.all()
    }

    /// The quantity that an expression stands for, in SI. No values are read.
    pub fn bind(&self, expression: &str) -> Result<Quantity> {
        self.binder(expression).bind()
    }

    /// The array at a path, as it is stored. Its modes are summed only if the place has an angle.
    pub fn stored(&self, path: &str) -> Result<Quantity> {
        self.array(path, false)
    }

    /// Like [`Scope::stored`], in SI.
    pub fn scaled(&self, path: &str) -> Result<Quantity> {
        self.array(path, true)
    }

    /// The names of the species whose particles some words, each a species or an expression, take.
    pub fn species_in(&self, words: &[impl AsRef<str>]) -> Vec<&'a str> {
        let mut ids = Vec::new();
        for word in words {
            ids.extend(find_species(self.iteration, word.as_ref()).ok().map(|species| species.id));
            let items =
                self.bind(word.as_ref()).map(|quantity| quantity.items()).unwrap_or_default();
            ids.extend(
                items
                    .iter()
                    .flat_map(|&id| self.iteration.ancestry(&self.iteration.items[id]))
                    .map(|item| item.id),
            );
        }
        self.iteration
            .with_role(Role::Species)
            .filter(|species| ids.contains(&species.id))
            .map(Item::name)
            .collect()
    }

    /// An item opened for reading, or as it was opened before.
    pub fn dataset(&self, item: &Item) -> Result<Arc<Dataset>> {
        self.cache.dataset(self.iteration, Array { item: item.id, block: None })
    }

    /// The stored weights of the species, which are real particles or in BeamPhysics their charge,
    /// times an expression.
    pub fn weighting(&self, factor: Option<&str>) -> Result<Quantity> {
        let weight = self.binder("").open(self.named_species()?)?.weight()?;
        let Some(text) = factor else { return Ok(weight) };
        combine((weight, "the weight"), Binary::Multiply, (self.bind(text)?, text), &self.notes)
            .map_err(Error::Request)
    }

    pub(super) fn named_species(&self) -> Result<&'a Item> {
        self.species.ok_or_else(|| Error::Request("no species is named".into()))
    }

    fn array(&self, path: &str, si: bool) -> Result<Quantity> {
        let binder = self.binder(path);
        let view = self.place.theta.map_or(View::Stored, View::Plane);
        Binder { arrays: Arrays { view, si, ..binder.arrays }, ..binder }.array()
    }

    pub(super) fn binder<'b>(&'b self, text: &'b str) -> Binder<'b> {
        let Self { iteration, place, filter, species, notes, .. } = self;
        let view = if place.names_modes() {
            View::Stored
        } else {
            View::Plane(place.theta.unwrap_or(0.0))
        };
        let arrays =
            Arrays { iteration, place, notes, view, si: true, level: self.level, whole: 0 };
        Binder { arrays, filter, species: *species, array: None, text }
    }
}
