//! Reading the values of quantities.

use super::bind::joined;
use super::evaluate::{Batch, Block, Reader};
use super::frame::Kind;
use super::node::Node;
use super::quantity::Quantity;
use super::scope::Scope;
use super::unit::Unit;
use crate::{Error, Result};
use std::sync::Arc;
use store::{Dataset, Dtype, Order, Part, Progress, Region, Selection, Slab, Windows};

/// The cells in a window of an array that is handed out as it is stored.
const WINDOW: u64 = 1 << 18;

/// An array, some of its cells, and their factor unless they are handed out as stored.
type Stored = (Arc<Dataset>, Selection, Option<f64>);

impl Scope<'_> {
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
    /// written may be passed over. It returns whether the order's budget was enough for all.
    pub fn windows<R: Send, E: From<Error>>(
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
    pub(crate) fn as_stored(&self, quantity: &Quantity) -> Result<Option<Stored>> {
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

    pub(super) fn reader<'b>(&'b self, progress: &'b Progress) -> Reader<'b> {
        Reader { iteration: self.iteration, cache: &self.cache, notes: &self.notes, progress }
    }

    pub(super) fn settled<'n>(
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
