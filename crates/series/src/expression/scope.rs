//! The way in: binding expressions to an iteration, and reading their values.

use std::sync::Arc;

use store::{Dataset, Dtype, Order, Part, Progress, Region, Selection, Slab, Windows};

use super::bind::{Arrays, Binder, combine, find_species, joined};
use super::evaluate::{Batch, Block, Cache, Reader};
use super::filter::{Cut, Filter, Held};
use super::frame::{Kind, View};
use super::node::{Ids, Node};
use super::notes::Notes;
use super::operation::Binary;
use super::place::Place;
use super::quantity::Quantity;
use super::unit::Unit;
use crate::{Error, Item, Iteration, Result, Role};

/// The cells in a window of an array that is handed out as it is stored.
const WINDOW: u64 = 1 << 18;

/// An iteration, with the place and the filter that its expressions are taken in.
#[derive(Clone)]
pub struct Scope<'a> {
    iteration: &'a Iteration,
    place: Place,
    filter: Filter,
    species: Option<&'a Item>,
    level: Option<u32>,
    sample: Option<u64>,
    cache: Arc<Cache>,
    notes: Arc<Notes>,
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
        self.cache.dataset(self.iteration, super::node::Array { item: item.id, block: None })
    }

    /// The stored weights of the species, which are real particles or in BeamPhysics their charge,
    /// times an expression.
    pub fn weighting(&self, factor: Option<&str>) -> Result<Quantity> {
        let weight = self.binder("").open(self.named_species()?)?.weight()?;
        let Some(text) = factor else { return Ok(weight) };
        combine((weight, "the weight"), Binary::Multiply, (self.bind(text)?, text), &self.notes)
            .map_err(Error::Request)
    }

    /// Works out quantities that are numbers; `None` where there was nothing to reduce.
    pub fn numbers(
        &self,
        quantities: &[Quantity],
        progress: &Progress,
    ) -> Result<Vec<Option<f64>>> {
        if quantities.iter().any(|quantity| !quantity.is_number() || quantity.imaginary.is_some()) {
            return Err(Error::Request(
                "expected one real number; reduce it, as with max(abs(...))".into(),
            ));
        }
        let (reader, mut nodes): (_, Vec<_>) =
            (self.reader(progress), quantities.iter().map(|own| own.real.clone()).collect());
        reader.settle(&mut nodes)?;
        let number = |(node, quantity): (&Node, &Quantity)| match node.constant() {
            Some(value) => Ok(Some(value)),
            None => {
                let cell = reader.pass(&[node], None, quantity.selection())?.assemble(1)?.remove(0);
                Ok(cell.written.is_none().then_some(cell.values[0]))
            }
        };
        nodes.iter().zip(quantities).map(number).collect()
    }

    /// Reads some cells of a quantity into memory. Go through many by [`Scope::windows`].
    pub fn read(
        &self,
        quantity: &Quantity,
        selection: &Selection,
        progress: &Progress,
    ) -> Result<Slab> {
        let cells = quantity.narrow(selection);
        if let Some((array, _)) = quantity.exact {
            return self.cache.dataset(self.iteration, array)?.read(&cells, progress);
        }
        let parts = self.settled(quantity.parts(), progress)?;
        let pass = self.reader(progress).pass(&parts.iter().collect::<Vec<_>>(), None, cells)?;
        Ok(slab(pass.assemble(parts.len())?, &selection.counts()))
    }

    /// Maps some cells of a quantity window by window in parallel, and hands the results to `sink`.
    ///
    /// A window is a box among the selected cells. Unless they come in rows, those that hold nothing
    /// written may be passed over.
    pub fn windows<R: Send, E: From<Error>>(
        &self,
        quantity: &Quantity,
        selection: &Selection,
        order: Order,
        progress: &Progress,
        work: impl Fn(&Region, &Slab) -> R + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        self.sample_windows(quantity, selection, order, progress, work, sink).map(drop)
    }

    /// The same, and whether the order's budget was enough for all that is written.
    pub(crate) fn sample_windows<R: Send, E: From<Error>>(
        &self,
        quantity: &Quantity,
        selection: &Selection,
        order: Order,
        progress: &Progress,
        work: impl Fn(&Region, &Slab) -> R + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<bool, E> {
        let (cells, all) = (quantity.narrow(selection), quantity.selection());
        let outside = |window: &Region| -> Region {
            (0..window.rank())
                .filter(|&axis| !all.spans[axis].dropped)
                .map(|axis| window.range(axis))
                .collect()
        };
        if let Some((array, _)) = quantity.exact {
            let dataset = self.cache.dataset(self.iteration, array)?;
            let read = |slab: &mut Slab, window: &Region| {
                dataset.read_into(&cells.narrow(window), progress, slab)?;
                Ok(store::parallel::compute(|| work(&outside(window), slab)))
            };
            let operands = [(&*dataset, cells.clone())];
            let windows = Windows::new(&cells.counts(), &operands, order, &[], WINDOW)?;
            return windows.run(progress, read, sink).map(|()| windows.is_whole());
        }
        let parts = self.settled(quantity.parts(), progress)?;
        let pass = self.reader(progress).pass(&parts.iter().collect::<Vec<_>>(), None, cells)?;
        let compute = |loaded: &mut _, window: &Region| {
            let slab = slab(pass.blocks(loaded, window, parts.len())?, &window.count);
            Ok(store::parallel::compute(|| work(&outside(window), &slab)))
        };
        pass.sample_windows(order, None, compute, sink)
    }

    /// Goes through real quantities side by side: over the particles that count, in stored order,
    /// or over the cells of a mesh.
    ///
    /// Each window is folded into an `A` of its own and then finished, in parallel.
    pub fn scan<A: Default, R: Send, E: From<Error>>(
        &self,
        quantities: &[Quantity],
        progress: &Progress,
        fold: impl Fn(&mut A, &Batch<'_>) + Sync,
        finish: impl Fn(A) -> R + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        self.scan_windows(quantities, progress, fold, |folded, _| finish(folded), sink)
    }

    /// Like [`Scope::scan`], with the indices of each window.
    pub(crate) fn scan_windows<A: Default, R: Send, E: From<Error>>(
        &self,
        quantities: &[Quantity],
        progress: &Progress,
        fold: impl Fn(&mut A, &Batch<'_>) + Sync,
        finish: impl Fn(A, &Selection) -> R + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let binder = self.binder("");
        let frame = self
            .species
            .map(|species| binder.open(species))
            .transpose()?
            .map(|species| species.frame);
        let mut all = Quantity::new(Node::Missing, Unit::Bare, frame);
        for quantity in quantities {
            if quantity.imaginary.is_some() && quantity.exact.is_none() {
                return Err(Error::Request(
                    "a quantity is complex; take abs, real, imag or phase of it".into(),
                )
                .into());
            }
            all.frame = joined(&all, quantity, &self.notes).map_err(Error::Request)?;
        }
        let (keep, mut order) = match all.frame.as_ref().map(|frame| &frame.kind) {
            Some(&Kind::Particles(id)) => (binder.keep(&self.iteration.items[id])?, Order::Rows),
            _ => (None, Order::Any),
        };
        let mut nodes =
            self.settled(quantities.iter().map(|quantity| &quantity.real).chain(&keep), progress)?;
        let keep = keep.and_then(|_| nodes.pop());
        let mut pass = self.reader(progress).pass(
            &nodes.iter().collect::<Vec<_>>(),
            keep.as_ref(),
            all.selection(),
        )?;
        pass.set_exact(quantities.iter().map(|quantity| quantity.exact.is_some()));
        if let Some(sample) = self.sample.filter(|&sample| sample < pass.selection.cells()) {
            order = Order::Scattered { budget: sample.saturating_mul(pass.cell_bytes()?) };
        }
        let work = |loaded: &mut _, window: &Region| {
            let mut folded = A::default();
            pass.batches(loaded, window, |batch| fold(&mut folded, batch))?;
            Ok(store::parallel::compute(|| finish(folded, &pass.selection.narrow(window))))
        };
        pass.windows(order, None, work, sink)
    }

    /// The array that a quantity is, with its cells and its factor, if it is no more than that.
    pub(crate) fn as_stored(
        &self,
        quantity: &Quantity,
    ) -> Result<Option<(Arc<Dataset>, Selection, Option<f64>)>> {
        match quantity.real {
            Node::Stored(array, Part::Real, factor) if quantity.species().is_none() => {
                let dataset = self.cache.dataset(self.iteration, array)?;
                let whole = !dataset.dtype().is_complex()
                    || quantity.imaginary == Some(Node::Stored(array, Part::Imaginary, factor));
                let factor = if dataset.dtype().is_complex() { factor.abs() } else { factor };
                Ok(whole.then(|| {
                    (dataset, quantity.selection(), quantity.exact.is_none().then_some(factor))
                }))
            }
            _ => Ok(None),
        }
    }

    fn named_species(&self) -> Result<&'a Item> {
        self.species.ok_or_else(|| Error::Request("no species is named".into()))
    }

    fn array(&self, path: &str, si: bool) -> Result<Quantity> {
        let binder = self.binder(path);
        let view = self.place.theta.map_or(View::Stored, View::Plane);
        Binder { arrays: Arrays { view, si, ..binder.arrays }, ..binder }.array()
    }

    fn binder<'b>(&'b self, text: &'b str) -> Binder<'b> {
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

    fn reader<'b>(&'b self, progress: &'b Progress) -> Reader<'b> {
        Reader { iteration: self.iteration, cache: &self.cache, notes: &self.notes, progress }
    }

    fn settled<'n>(
        &self,
        nodes: impl Iterator<Item = &'n Node>,
        progress: &Progress,
    ) -> Result<Vec<Node>> {
        let mut nodes: Vec<_> = nodes.cloned().collect();
        self.reader(progress).settle(&mut nodes)?;
        Ok(nodes)
    }
}

/// From the real parts, and any imaginary ones.
fn slab(mut parts: Vec<Block>, counts: &[u64]) -> Slab {
    let real = parts.remove(0);
    let Some(imaginary) = parts.pop() else {
        return Slab::computed(Dtype::Float64, counts.into(), real.values, real.written);
    };
    let values =
        real.values.iter().zip(imaginary.values).flat_map(|(&real, imaginary)| [real, imaginary]);
    Slab::computed(Dtype::Complex128, counts.into(), values.collect(), real.written)
}

impl Held {
    /// Chooses the particles of a species that pass the cuts in an iteration.
    pub fn of(
        iteration: &Iteration,
        species: &str,
        cuts: &[Cut],
        progress: &Progress,
    ) -> Result<Self> {
        let scope = Scope::new(iteration)
            .filter(&Filter { cuts: cuts.to_vec(), ..Filter::default() })
            .species(species)?;
        let name = scope.named_species()?.name();
        let refuse = |reason: String| {
            Error::Request(format!("the particles of {name} cannot be followed: {reason}"))
        };
        let id = scope.bind("id").ok().filter(|id| matches!(id.real, Node::Stored(_, _, 1.0)));
        let id = id.ok_or_else(|| refuse("they have no id".into()))?;
        let mut held = Ids::default();
        scope.scan(
            &[id],
            progress,
            |ids, batch| batch.append_ids(0, ids),
            |ids| ids,
            |ids: Vec<u64>| match ids.into_iter().find(|&id| !held.insert(id)) {
                Some(id) => Err(refuse(format!("more than one of those chosen has the id {id}"))),
                None => Ok(()),
            },
        )?;
        Ok(Self(vec![(name.into(), Arc::new(held))]))
    }
}
