//! Passes over the cells of trees, and the operands that take passes of their own.

use std::sync::Arc;

use store::{Dataset, Order, Progress, Region, Selection, Slab, Span, Windows, parallel};

use super::block::{Block, Layout};
use super::cache::Cache;
use super::program::{Batch, Loaded, Operand, Program};
use super::sizes::{FEWEST_CELLS, MIRROR_BYTES, TABLE_CELLS, WIDE_WINDOW, WINDOW_BYTES};
use super::tally::Tallies;
use crate::expression::node::{Along, Array, Mirror, Node, Reduction, Transform};
use crate::expression::notes::Notes;
use crate::{Error, Iteration, Result};

/// Reads and computes values of one iteration.
#[derive(Clone, Copy)]
pub(in crate::expression) struct Reader<'a> {
    pub(in crate::expression) iteration: &'a Iteration,
    pub(in crate::expression) cache: &'a Cache,
    pub(in crate::expression) notes: &'a Notes,
    pub(in crate::expression) progress: &'a Progress,
}

/// Some trees, ready to be computed for a selection or for any part of it.
pub(in crate::expression) struct Pass<'a> {
    reader: Reader<'a>,
    program: Program<'a>,
    pub(in crate::expression) selection: Selection,
    /// For each operand, all of its cells and their indices, if it was computed ahead.
    tables: Vec<Option<(Block, Selection)>>,
}

/// What the engine needs to plan windows.
#[derive(Default)]
struct Needs {
    operands: Vec<(Arc<Dataset>, Selection)>,
    whole: Vec<usize>,
    /// Whether some operand takes a pass of its own, or has cells where no stored one does.
    wide: bool,
    everywhere: bool,
}

fn with_span(selection: &Selection, axis: usize, span: Span) -> Selection {
    let mut selection = selection.clone();
    selection.spans[axis] = span;
    selection
}

/// The axes that an operand is computed over in a pass of its own, if it is such a one.
fn costly_axes(node: &Node) -> Option<&[usize]> {
    match node {
        Node::Reduction(reduction) => reduction.axes.as_deref(),
        Node::Along(along) if !matches!(along.transform, Transform::Blend(_)) => {
            Some(std::slice::from_ref(&along.axis))
        }
        _ => None,
    }
}

/// The cells of an operand that a selection needs: one along each axis that it does not vary along.
fn own_cells(node: &Node, selection: &Selection) -> Selection {
    let varies = |axis: usize| match node {
        Node::Coordinate(own, _) => axis == *own,
        Node::Reduction(reduction) => !reduction.axes.iter().flatten().any(|&own| own == axis),
        _ => true,
    };
    let span = |(axis, &span): (usize, &Span)| {
        if varies(axis) { Span { reversed: false, ..span } } else { Span::index(0) }
    };
    selection.spans.iter().enumerate().map(span).collect()
}

/// The `wanted` cells, from a block that holds them or, along an axis with one cell, stands for them.
fn spread(block: &Block, held: &Selection, wanted: &Selection) -> Block {
    let mut layout = Layout::whole(&held.counts());
    for ((stride, held), wanted) in layout.strides.iter_mut().zip(&held.spans).zip(&wanted.spans) {
        let position = |at| {
            if held.count > 1 {
                (wanted.at(at).saturating_sub(held.start) / held.step) as isize
            } else {
                0
            }
        };
        layout.first += position(0) * *stride;
        *stride *= if wanted.count > 1 { position(1) - position(0) } else { 0 };
    }
    block.gather(&Layout { counts: wanted.counts(), ..layout })
}

impl<'a> Reader<'a> {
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

    /// Prepares trees that are settled.
    pub(in crate::expression) fn pass(
        self,
        nodes: &[&'a Node],
        keep: Option<&'a Node>,
        selection: Selection,
    ) -> Result<Pass<'a>> {
        let program = Program::new(nodes, keep);
        let table = |operand: &Operand<'_>| match *operand {
            Operand::Computed(node) if costly_axes(node).is_some() && selection.cells() > 0 => {
                let own = own_cells(node, &selection);
                (own.cells() <= TABLE_CELLS)
                    .then(|| Ok((self.compute(node, &own)?, own)))
                    .transpose()
            }
            _ => Ok(None),
        };
        let tables = program.operands.iter().map(table).collect::<Result<_>>()?;
        Ok(Pass { reader: self, program, selection, tables })
    }

    /// The cells of a computed operand.
    fn compute(self, node: &Node, selection: &Selection) -> Result<Block> {
        match node {
            Node::Coordinate(number, axis) => {
                let span = selection.spans[*number];
                Ok(Block {
                    values: (0..span.count).map(|at| axis.coordinate(span.at(at))).collect(),
                    written: None,
                })
            }
            Node::Along(along) if costly_axes(node).is_some() => self.transform(along, selection),
            Node::Along(along) => {
                let from = with_span(selection, along.axis, along.from);
                let parts = self.blocks(&along.parts, &from)?;
                Ok(parallel::compute(|| {
                    along.apply(&parts, &from.counts(), selection.spans[along.axis])
                }))
            }
            Node::Mirror(mirror) => self.mirror(mirror, selection),
            Node::Reduction(reduction) => {
                let spans = selection.spans.iter().zip(&reduction.selection.spans).enumerate();
                let reduced = |axis| reduction.axes.iter().flatten().any(|&own| own == axis);
                let over =
                    spans.map(|(axis, (&kept, &all))| if reduced(axis) { all } else { kept });
                let tallies =
                    self.reduce(std::slice::from_ref(reduction), &over.collect())?.remove(0);
                if tallies.gaps > 0 {
                    self.notes.add("unwritten values are left out of a reduction");
                }
                Ok(tallies.finish())
            }
            _ => Ok(Block::unwritten(selection.cells())),
        }
    }

    /// The cells of trees in a selection that is no larger than a window.
    fn blocks(self, nodes: &[Node], selection: &Selection) -> Result<Vec<Block>> {
        let pass = self.pass(&nodes.iter().collect::<Vec<_>>(), None, selection.clone())?;
        pass.blocks(&mut Vec::new(), &Region::whole(&selection.counts()), nodes.len())
    }

    fn mirror(self, mirror: &Mirror, selection: &Selection) -> Result<Block> {
        let (across, along) = (selection.spans[0], selection.spans[1]);
        let below =
            mirror.radii.saturating_sub(across.start).div_ceil(across.step).min(across.count);
        let mut plane = Block::default();
        for (half, rows) in [(0, 0..below), (1, below..across.count)]
            .into_iter()
            .filter(|(_, rows)| !rows.is_empty())
        {
            let start = if half == 0 {
                mirror.radii - 1 - across.at(rows.end - 1)
            } else {
                across.at(rows.start) - mirror.radii
            };
            let radii = Span { start, count: rows.end - rows.start, reversed: half == 0, ..across };
            let [first, second] = if mirror.z_first { [along, radii] } else { [radii, along] };
            let halves = std::slice::from_ref(&mirror.halves);
            let mut block = self
                .blocks(halves, &[Span::index(half), first, second].into_iter().collect())?
                .remove(0);
            if mirror.z_first {
                let counts = [radii.count, along.count][..].into();
                block = block.gather(&Layout {
                    counts,
                    first: 0,
                    strides: vec![1, radii.count as isize],
                });
            }
            plane.extend(&block.values, block.written.as_deref());
        }
        Ok(plane)
    }

    /// An envelope or a spectrum, from windows that hold whole lines.
    fn transform(self, along: &Along, selection: &Selection) -> Result<Block> {
        let (parts, wanted): (Vec<_>, _) =
            (along.parts.iter().collect(), selection.spans[along.axis]);
        let pass = self.pass(&parts, None, with_span(selection, along.axis, along.from))?;
        let lines = |loaded: &mut Vec<Loaded>, window: &Region| {
            let parts = pass.blocks(loaded, window, parts.len())?;
            if parts[0].written.as_ref().is_some_and(|written| written.contains(&true)) {
                self.notes.add("unwritten cells count as 0 in a Fourier transform");
            }
            let lines = parallel::compute(|| along.apply(&parts, &window.count, wanted));
            Ok((window.with_range(along.axis, 0..wanted.count), lines))
        };
        let (counts, mut all) = (selection.counts(), Block::unwritten(selection.cells()));
        pass.windows(Order::Any, Some(along.axis), lines, |(region, lines)| {
            all.scatter(&Layout::within(&counts, &region), &lines);
            Ok::<_, Error>(())
        })?;
        Ok(all.tidy())
    }

    /// Several reductions over the same axes of the same cells, in one pass.
    fn reduce(self, reductions: &[Arc<Reduction>], selection: &Selection) -> Result<Vec<Tallies>> {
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
        let is_stored =
            |own: &Arc<Reduction>| own.value.walk().any(|node| !node.arrays().is_empty());
        let order = if reductions.iter().all(is_stored) { Order::Any } else { Order::Rows };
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

impl Pass<'_> {
    /// Runs `work` on each window in parallel, and hands the results to `sink` in a fixed order.
    pub(in crate::expression) fn windows<R: Send, E: From<Error>>(
        &self,
        order: Order,
        whole: Option<usize>,
        work: impl Fn(&mut Vec<Loaded>, &Region) -> Result<R> + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        self.sample_windows(order, whole, work, sink).map(drop)
    }

    /// The same, and whether the order's budget was enough for all.
    pub(in crate::expression) fn sample_windows<R: Send, E: From<Error>>(
        &self,
        order: Order,
        whole: Option<usize>,
        work: impl Fn(&mut Vec<Loaded>, &Region) -> Result<R> + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut needs = Needs::default();
        self.open()?;
        for (operand, table) in self.program.operands.iter().zip(&self.tables) {
            match (operand, table) {
                (_, Some(_)) => needs.everywhere = true,
                (&Operand::Stored(array), _) => {
                    needs.operands.push((self.dataset(array)?, self.selection.clone()))
                }
                (Operand::Computed(node), _) => self.plan(node, &self.selection, &mut needs)?,
            }
        }
        if order == Order::Rows {
            needs.whole.clear();
        }
        needs.whole.extend(whole);
        if needs.everywhere && order == Order::Any {
            // Otherwise windows in which these are all unwritten would be passed over.
            needs.operands.retain(|(dataset, own)| {
                dataset.cost(own).is_ok_and(|cost| cost.written == own.cells())
            });
        }
        let bytes: u64 =
            needs.operands.iter().map(|(dataset, _)| dataset.dtype().size() as u64).sum();
        let cells = match (needs.wide, whole) {
            (true, _) => WIDE_WINDOW,
            (_, Some(_)) => WIDE_WINDOW / 4,
            _ => (WINDOW_BYTES / bytes.max(4)).max(FEWEST_CELLS),
        };
        let operands: Vec<_> =
            needs.operands.iter().map(|(dataset, own)| (&**dataset, own.clone())).collect();
        let windows =
            Windows::new(&self.selection.counts(), &operands, order, &needs.whole, cells)?;
        windows.run(self.reader.progress, work, sink).map(|()| windows.is_whole())
    }

    /// Says of each tree whether it is an array that is handed out as it is stored.
    pub(in crate::expression) fn set_exact(&mut self, exact: impl Iterator<Item = bool>) {
        self.program.set_exact(exact);
    }

    /// The stored bytes behind each cell.
    pub(in crate::expression) fn cell_bytes(&self) -> Result<u64> {
        let sizes =
            self.stored().into_iter().map(|array| Ok(self.dataset(array)?.dtype().size() as u64));
        sizes.sum::<Result<u64>>().map(|bytes| bytes.max(1))
    }

    fn stored(&self) -> Vec<Array> {
        let stored = |operand: &Operand<'_>| {
            if let Operand::Stored(array) = *operand { Some(array) } else { None }
        };
        self.program.operands.iter().filter_map(stored).collect()
    }

    fn dataset(&self, array: Array) -> Result<Arc<Dataset>> {
        self.reader.cache.dataset(self.reader.iteration, array)
    }

    /// Opens all stored operands at once, since each may take a request to the file system.
    fn open(&self) -> Result<()> {
        parallel::map(&self.stored(), |&array| self.dataset(array).map(drop)).into_iter().collect()
    }

    /// Finds what a computed operand reads for a selection.
    fn plan(&self, node: &Node, selection: &Selection, needs: &mut Needs) -> Result<()> {
        match (node, costly_axes(node)) {
            (_, Some(axes)) => {
                needs.whole.extend(axes);
                (needs.wide, needs.everywhere) = (true, true);
            }
            (Node::Along(along), _) => {
                needs.whole.push(along.axis);
                self.plan(&along.parts[0], &with_span(selection, along.axis, along.from), needs)?;
            }
            (Node::Mirror(_), _) => {
                needs.everywhere = true;
                for array in node.walk().flat_map(Node::arrays) {
                    self.dataset(array)?.keep_decoded(MIRROR_BYTES);
                }
            }
            _ => {
                for array in node.arrays() {
                    needs.operands.push((self.dataset(array)?, selection.clone()));
                }
                node.children()
                    .into_iter()
                    .try_for_each(|child| self.plan(child, selection, needs))?;
            }
        }
        Ok(())
    }

    /// Computes a window, and shows it to `take` a batch at a time. `loaded` is memory to use again.
    pub(in crate::expression) fn batches(
        &self,
        loaded: &mut Vec<Loaded>,
        window: &Region,
        take: impl FnMut(&Batch<'_>),
    ) -> Result<()> {
        let wanted = self.selection.narrow(window);
        if wanted.cells() == 0 {
            return Ok(());
        }
        loaded.resize_with(self.tables.len(), || Loaded::Stored(Slab::default()));
        for ((operand, table), loaded) in
            self.program.operands.iter().zip(&self.tables).zip(&mut *loaded)
        {
            match (operand, table, &mut *loaded) {
                (_, Some((block, held)), _) => {
                    *loaded = Loaded::Computed(spread(block, held, &wanted))
                }
                (&Operand::Stored(array), _, Loaded::Stored(slab)) => {
                    self.dataset(array)?.read_into(&wanted, self.reader.progress, slab)?
                }
                (&Operand::Stored(array), ..) => {
                    *loaded =
                        Loaded::Stored(self.dataset(array)?.read(&wanted, self.reader.progress)?)
                }
                (Operand::Computed(node), ..) => {
                    let own = own_cells(node, &wanted);
                    let block = self.reader.compute(node, &own)?;
                    *loaded = Loaded::Computed(if own == wanted {
                        block
                    } else {
                        spread(&block, &own, &wanted)
                    });
                }
            }
        }
        let first = wanted.spans.first().map_or((0, 1), |span| {
            (span.at(0), span.step as i64 * if span.reversed { -1 } else { 1 })
        });
        parallel::compute(|| self.program.run(loaded, window.cells() as usize, first, take));
        Ok(())
    }

    /// The cells of the first `trees` trees in a window.
    pub(in crate::expression) fn blocks(
        &self,
        loaded: &mut Vec<Loaded>,
        window: &Region,
        trees: usize,
    ) -> Result<Vec<Block>> {
        let empty =
            |_| Block { values: Vec::with_capacity(window.cells() as usize), written: None };
        let mut blocks: Vec<_> = (0..trees).map(empty).collect();
        self.batches(loaded, window, |batch| {
            blocks
                .iter_mut()
                .enumerate()
                .for_each(|(tree, block)| block.extend(batch.values(tree), batch.written(tree)));
        })?;
        Ok(blocks)
    }

    /// All cells of the first `trees` trees.
    pub(in crate::expression) fn assemble(&self, trees: usize) -> Result<Vec<Block>> {
        let (counts, mut all) =
            (self.selection.counts(), vec![Block::unwritten(self.selection.cells()); trees]);
        let work = |loaded: &mut Vec<Loaded>, window: &Region| {
            Ok((Layout::within(&counts, window), self.blocks(loaded, window, trees)?))
        };
        self.windows(Order::Any, None, work, |(layout, blocks)| {
            all.iter_mut().zip(&blocks).for_each(|(all, block)| all.scatter(&layout, block));
            Ok::<_, Error>(())
        })?;
        Ok(all.into_iter().map(Block::tidy).collect())
    }
}
