//! Finding the pieces that touch a box, without looking at all of them.

use std::ops::Range;

use crate::Region;

const LEAF_PIECES: usize = 8;

/// A hierarchy of bounding boxes.
pub(super) struct Index {
    /// Numbers of pieces, so arranged that each node's are consecutive.
    order: Vec<usize>,
    /// Each node is followed by its descendants.
    nodes: Vec<IndexNode>,
}

struct IndexNode {
    bounds: Region,
    pieces: Range<usize>,
    /// The node after the last descendant.
    next: usize,
}

impl Index {
    pub(super) fn new<'a>(regions: impl Iterator<Item = &'a Region>) -> Self {
        let mut pieces: Vec<_> =
            regions.enumerate().filter(|(_, region)| region.cells() > 0).collect();
        let mut nodes = Vec::new();
        split(&mut pieces, 0, &mut nodes);
        Self { order: pieces.into_iter().map(|(number, _)| number).collect(), nodes }
    }

    /// The pieces that may overlap `region`, which include all that do, in no order.
    pub(super) fn near(&self, region: &Region) -> Vec<usize> {
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(node) = self.nodes.get(at) {
            let hit = node.bounds.overlaps(region);
            if hit && node.next == at + 1 {
                found.extend(&self.order[node.pieces.clone()]);
            }
            at = if hit { at + 1 } else { node.next };
        }
        found
    }
}

fn split(pieces: &mut [(usize, &Region)], first: usize, nodes: &mut Vec<IndexNode>) {
    let Some(rank) = pieces.first().map(|(_, region)| region.rank()) else {
        return;
    };
    let along = |axis: usize| pieces.iter().map(move |(_, region)| region.range(axis));
    let hull = |a: Range<u64>, b: Range<u64>| a.start.min(b.start)..a.end.max(b.end);
    let bounds: Region = (0..rank).filter_map(|axis| along(axis).reduce(hull)).collect();
    let widest = (0..rank)
        .max_by_key(|&axis| along(axis).map(|range| range.start - bounds.start[axis]).max());
    let own = nodes.len();
    nodes.push(IndexNode { bounds, pieces: first..first + pieces.len(), next: 0 });
    if let Some(axis) = widest.filter(|_| pieces.len() > LEAF_PIECES) {
        let half = pieces.len() / 2;
        pieces.select_nth_unstable_by_key(half, |(_, region)| region.start[axis]);
        let (low, high) = pieces.split_at_mut(half);
        split(low, first, nodes);
        split(high, first + half, nodes);
    }
    nodes[own].next = nodes.len();
}
