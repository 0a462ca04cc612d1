//! Reductions, of which all that can share a pass do.

use super::block::Layout;
use super::program::{Batch, Loaded};
use super::reader::Reader;
use super::tally::Tallies;
use crate::expression::node::{Node, Reduction};
use crate::{Error, Result};
use std::sync::Arc;
use store::{Order, Region, Selection};

impl Reader<'_> {
    /// Replaces each reduction to a number with its result.
    pub(in crate::expression) fn settle(self, nodes: &mut [Node]) -> Result<()> {
        let total = |node: &Node| match node {
            Node::Reduction(reduction) if reduction.axes.is_none() => Some(reduction.clone()),
            _ => None,
        };
        loop {
            let is_innermost = |node: &&Node| {
                total(node).is_some() && !node.walk().skip(1).any(|below| total(below).is_some())
            };
            let ready = nodes.iter().flat_map(Node::walk).filter(is_innermost).filter_map(total);
            let (known, mut pending): (Vec<_>, Vec<_>) = ready
                .map(|reduction| (self.cache.number(&reduction), reduction))
                .partition(|(known, _)| known.is_some());
            let mut results: Vec<_> = known
                .into_iter()
                .filter_map(|(known, reduction)| Some((reduction, known?)))
                .collect();
            while let Some((_, first)) = pending.first().cloned() {
                let alike = |own: &Arc<Reduction>| {
                    Arc::ptr_eq(own, &first)
                        || (&own.selection, &own.keep) == (&first.selection, &first.keep)
                };
                let together: Vec<_> =
                    pending.extract_if(.., |(_, own)| alike(own)).map(|(_, own)| own).collect();
                for (reduction, tallies) in
                    together.iter().zip(self.reduce(&together, &first.selection)?)
                {
                    let (gaps, result) = (tallies.gaps, tallies.finish());
                    let number = if result.is_written(0) {
                        Node::Constant(result.values[0])
                    } else {
                        Node::Missing
                    };
                    self.cache.remember(reduction.clone(), number.clone(), gaps);
                    results.push((reduction.clone(), (number, gaps)));
                }
            }
            if results.is_empty() {
                return Ok(());
            }
            for (_, (_, gaps)) in results.iter().filter(|(_, (_, gaps))| *gaps > 0) {
                self.notes.add(format!("{gaps} unwritten values are left out of a reduction"));
            }
            let result = |node: &Node| {
                let reduction = total(node)?;
                results
                    .iter()
                    .find(|(own, _)| Arc::ptr_eq(own, &reduction))
                    .map(|(_, (number, _))| number.clone())
            };
            nodes.iter_mut().for_each(|node| *node = node.replace(&result));
        }
    }

    /// Several reductions over the same axes of the same cells, in one pass.
    pub(super) fn reduce(
        self,
        reductions: &[Arc<Reduction>],
        selection: &Selection,
    ) -> Result<Vec<Tallies>> {
        let (first, counts) = (&reductions[0], selection.counts());
        let reduced: Vec<_> = (0..counts.len())
            .map(|axis| first.axes.as_ref().is_none_or(|axes| axes.contains(&axis)))
            .collect();
        let result = |region: &Region| -> Region {
            (0..counts.len())
                .map(|axis| if reduced[axis] { 0..1 } else { region.range(axis) })
                .collect()
        };
        let nodes = reductions
            .iter()
            .flat_map(|own| [&own.value, own.weight.as_ref().unwrap_or(&own.value)]);
        let pass = self.pass(&nodes.collect::<Vec<_>>(), first.keep.as_ref(), selection.clone())?;
        let start = |cells: u64| {
            reductions
                .iter()
                .map(|own| Tallies::new(own.reducer, cells as usize))
                .collect::<Vec<_>>()
        };
        let window = |loaded: &mut Vec<Loaded>, window: &Region| {
            let (part, mut tallies) = (result(window), start(result(window).cells()));
            let mut cells = Layout { counts: window.count.clone(), ..Layout::whole(&part.count) };
            cells
                .strides
                .iter_mut()
                .zip(&reduced)
                .for_each(|(stride, &reduced)| *stride *= isize::from(!reduced));
            pass.batches(loaded, window, |batch| {
                for (number, (tallies, own)) in tallies.iter_mut().zip(reductions).enumerate() {
                    tally(tallies, &cells, batch, 2 * number, own.weight.is_some());
                }
            })?;
            Ok((part, tallies, window.cells()))
        };
        let whole = result(&Region::whole(&counts));
        let (mut totals, mut skipped) = (start(whole.cells()), selection.cells());
        let is_stored = |own: &Arc<Reduction>| own.value.walk().any(|node| node.array().is_some());
        let order = if reductions.iter().all(is_stored) { Order::Any } else { Order::Everywhere };
        pass.windows(order, None, window, |(part, tallies, cells)| {
            let layout = Layout::within(&whole.count, &part);
            totals.iter_mut().zip(&tallies).for_each(|(total, more)| total.include(&layout, more));
            skipped -= cells;
            Ok::<_, Error>(())
        })?;
        totals.iter_mut().for_each(|total| total.gaps += skipped);
        Ok(totals)
    }
}

/// Adds a batch's quantity, with the next as its weights, to the `cells` that its window maps to.
fn tally(
    tallies: &mut Tallies,
    cells: &Layout,
    batch: &Batch<'_>,
    quantity: usize,
    weighted: bool,
) {
    let (values, weights) = (batch.values(quantity), weighted.then(|| batch.values(quantity + 1)));
    let gaps = [batch.written(quantity), batch.written(quantity + 1)];
    let is_written = |at: usize| gaps.iter().flatten().all(|written| written[at]);
    let mut at = 0;
    while at < values.len() {
        let (cell, stride, left) = cells.run_at(batch.range.start + at);
        let mut end = values.len().min(at.saturating_add(left));
        if gaps != [None, None] {
            end = (at..end).find(|&own| is_written(own) != is_written(at)).unwrap_or(end);
        }
        let (values, weights) = (&values[at..end], weights.map(|weights| &weights[at..end]));
        match stride {
            _ if !is_written(at) => tallies.gaps += values.len() as u64,
            0 => tallies.add_to_one(cell, values, weights),
            _ => tallies.add_to_each(cell, values, weights),
        }
        at = end;
    }
}
