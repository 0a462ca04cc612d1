//! The operands that are computed: coordinates, planes, sums along lines and reductions.

use super::block::{Block, Layout};
use super::program::Loaded;
use super::reader::{Reader, costly_axes, with_span};
use crate::expression::node::{Along, Mirror, Node};
use crate::{Error, Result};
use store::{Order, Region, Selection, Span, parallel};

impl Reader<'_> {
    /// The cells of a computed operand.
    pub(super) fn compute(self, node: &Node, selection: &Selection) -> Result<Block> {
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
}
