//! A pass over the cells of trees: its windows, and the operands of each.

use std::sync::Arc;

use store::{Dataset, Order, Progress, Region, Selection, Slab, Span, Windows, parallel};

use super::block::{Block, Layout};
use super::cache::Cache;
use super::program::{Batch, Loaded, Operand, Program};
use super::sizes::{FEWEST_CELLS, MIRROR_BYTES, TABLE_CELLS, WIDE_WINDOW, WINDOW_BYTES};
use crate::expression::node::{Array, Node, Transform};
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

pub(super) fn with_span(selection: &Selection, axis: usize, span: Span) -> Selection {
    let mut selection = selection.clone();
    selection.spans[axis] = span;
    selection
}

/// The axes that an operand is computed over in a pass of its own, if it is such a one.
pub(super) fn costly_axes(node: &Node) -> Option<&[usize]> {
    match node {
        Node::Reduction(reduction) => reduction.axes.as_deref(),
        Node::Along(along) if !matches!(along.transform, Transform::Blend(_)) => {
            Some(std::slice::from_ref(&along.axis))
        }
        _ => None,
    }
}

/// The cells of an operand that a selection needs: one along each axis that it does not vary along.
pub(super) fn own_cells(node: &Node, selection: &Selection) -> Selection {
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

impl<'a> Reader<'a> {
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
        let order = if needs.everywhere && order == Order::Any { Order::Everywhere } else { order };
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
                for array in node.walk().filter_map(Node::array) {
                    self.dataset(array)?.keep_decoded(MIRROR_BYTES);
                }
            }
            _ => {
                if let Some(array) = node.array() {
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
                    *loaded = Loaded::Computed(block.spread(held, &wanted))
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
                        block.spread(&own, &wanted)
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
