//! Writing the particles that pass the cuts and the sample.
//!
//! A first pass counts them, so that each array can be made at its final size.

use parking_lot::Mutex;
use store::write::{ArrayPlan, ArrayWriter, WriteError, Writer};
use store::{Cause, Dtype, Number, Progress, Region, Selection, Value};

use super::node::{Column, Content, Node, Source};
use super::plan::Plan;
use super::sample::Sample;
use super::species::Species;
use crate::{Batch, Filter, Item, Iteration, Quantity, Result, Scope};

/// The particles of one species that an extract keeps.
pub(super) struct Particles<'a> {
    species: &'a Species,
    scope: Scope<'a>,
    sample: Sample,
    compress: bool,
}

/// A column on its way into the file.
struct Output<'a> {
    quantity: Quantity,
    factor: f64,
    array: ArrayWriter<'a>,
}

/// Cells of a column that are in order and not yet written.
#[derive(Clone, Default)]
struct Stretch {
    first: u64,
    bytes: Vec<u8>,
}

impl<'a> Particles<'a> {
    pub(super) fn count(
        plan: &'a Plan<'_>,
        species: &'a Species,
        progress: &Progress,
    ) -> Result<Self> {
        let (iteration, options) = (&plan.iteration, plan.options);
        let filter =
            Filter { lost: options.filter.lost || !options.has_cuts(), ..options.filter.clone() };
        let scope =
            Scope::new(iteration).filter(&filter).species(&iteration.items[species.item].path)?;
        let sample = match options.drops_particles() {
            true => Sample::take(&scope, options.sample, progress)?,
            false => Sample::whole(species.length),
        };
        Ok(Self { species, scope, sample, compress: options.compress })
    }

    /// The nodes of the species, with the number that is kept.
    pub(super) fn nodes(&self) -> Vec<Node> {
        let mut nodes = self.species.nodes.clone();
        for node in nodes.iter_mut().filter(|node| matches!(node.content, Content::Constant)) {
            node.set_shape(&[self.sample.count]);
        }
        let attributes = &mut nodes[0].attributes;
        if self.sample.count != self.species.length && attributes.get("numParticles").is_some() {
            attributes
                .set("numParticles", Value::scalar(Dtype::UInt64, Number::UInt(self.sample.count)));
        }
        nodes.extend_from_slice(&self.species.patches);
        nodes
    }

    /// Adds the arrays that are no plain copies, below the group `base`.
    pub(super) fn write_columns(
        &self,
        writer: &Writer<'_>,
        base: &str,
        progress: &Progress,
    ) -> Result<(), WriteError> {
        let mut outputs = Vec::new();
        for node in &self.species.nodes {
            if let Content::Column(column) = &node.content {
                let (quantity, plan) = self.open(column)?;
                let array =
                    writer.array(&node.path_below(base), plan, &node.attributes.to_attributes())?;
                outputs.push(Output { quantity, factor: column.factor, array });
            }
        }
        if outputs.is_empty() || self.sample.count == 0 {
            return Ok(());
        }
        let quantities = outputs.iter().map(|output| output.quantity.clone());
        let quantities: Vec<_> = quantities.chain(self.sample.ids.clone()).collect();
        let gather = |columns: &mut Vec<Vec<u8>>, batch: &Batch<'_>| {
            let kept = self.sample.holds(batch, outputs.len());
            columns.resize(outputs.len(), Vec::new());
            for (number, (output, bytes)) in outputs.iter().zip(columns).enumerate() {
                output.append(batch, number, kept.as_deref(), bytes);
            }
        };
        // Only the one thread that sees the windows in order knows where they go. It leaves the
        // compressing and writing to those that finish later windows.
        let due = Mutex::new(Vec::<(&Output<'_>, Stretch)>::new());
        let write_due = || {
            std::iter::from_fn(|| due.lock().pop())
                .try_for_each(|(output, stretch)| output.write(&stretch))
        };
        let mut rests = vec![Stretch::default(); outputs.len()];
        let changed = || Cause::Replaced.at(&self.scope.iteration().file);
        self.scope.scan(
            &quantities,
            progress,
            gather,
            |columns| write_due().map(|()| columns),
            |columns| {
                for ((output, rest), bytes) in outputs.iter().zip(&mut rests).zip(columns?) {
                    rest.bytes.extend(bytes);
                    if output.end(rest) > self.sample.count {
                        return Err(WriteError::from(changed()));
                    }
                    due.lock().extend(
                        output.split_off(rest, self.sample.count).map(|whole| (output, whole)),
                    );
                }
                Ok(())
            },
        )?;
        write_due()?;
        if rests.iter().all(|rest| rest.first == self.sample.count) {
            Ok(())
        } else {
            Err(changed().into())
        }
    }

    fn open(&self, column: &Column) -> Result<(Quantity, ArrayPlan)> {
        let iteration = self.scope.iteration();
        let (quantity, sources) = match &column.source {
            Source::Stored(item) => {
                let item = &iteration.items[*item];
                (self.scope.stored(&item.path)?, std::slice::from_ref(item))
            }
            Source::Expression(text) => {
                (self.scope.bind(text)?, iteration.records(&iteration.items[self.species.item]))
            }
        };
        let gaps = sources.iter().any(|item| has_gaps(iteration, item));
        Ok((
            quantity,
            ArrayPlan::new(column.dtype, [self.sample.count][..].into(), gaps, self.compress),
        ))
    }
}

/// An array that cannot be opened has its say when it is read.
fn has_gaps(iteration: &Iteration, item: &Item) -> bool {
    iteration.dataset(item).is_ok_and(|dataset| {
        let all = Selection::all(dataset.shape());
        dataset.cost(&all).is_ok_and(|cost| cost.written < all.cells())
    })
}

impl Output<'_> {
    fn cell_size(&self) -> usize {
        self.array.plan().dtype().size()
    }

    /// Adds the cells of the quantity at `column`, for all particles or those that are `kept`.
    fn append(&self, batch: &Batch<'_>, column: usize, kept: Option<&[bool]>, out: &mut Vec<u8>) {
        let (plan, mut cells) = (self.array.plan(), Vec::new());
        if plan.dtype() == self.quantity.dtype() && self.factor == 1.0 {
            batch.append_cells(column, &mut cells);
        } else {
            cells.extend(
                batch.values(column).iter().flat_map(|value| (value * self.factor).to_ne_bytes()),
            );
        }
        plan.mark_gaps(&mut cells, batch.written(column).unwrap_or_default());
        match kept {
            None => out.extend(cells),
            Some(kept) => {
                let chosen = cells.chunks(self.cell_size()).zip(kept).filter(|(_, is)| **is);
                chosen.for_each(|(cell, _)| out.extend_from_slice(cell));
            }
        }
    }

    fn end(&self, stretch: &Stretch) -> u64 {
        stretch.first + (stretch.bytes.len() / self.cell_size()) as u64
    }

    /// Takes out what can be written: whole chunks, or all at the end of the array.
    fn split_off(&self, rest: &mut Stretch, length: u64) -> Option<Stretch> {
        let end = self.end(rest);
        let end = if end == length { end } else { end - end % self.array.plan().unit()[0] };
        let bytes = rest.bytes.split_off((end - rest.first) as usize * self.cell_size());
        Some(std::mem::replace(rest, Stretch { first: end, bytes }))
            .filter(|whole| !whole.bytes.is_empty())
    }

    fn write(&self, stretch: &Stretch) -> Result<(), WriteError> {
        self.array.write(
            &Region::from_iter(std::iter::once(stretch.first..self.end(stretch))),
            &stretch.bytes,
        )
    }
}
