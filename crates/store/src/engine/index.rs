//! Finding the boxes that touch a box or hide a part of it, without looking at all of them.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::Region;

const LEAF_BOXES: usize = 8;

/// A hierarchy of bounding boxes over a list, which its methods take again.
pub(super) struct Index {
    /// Positions in the list, so arranged that each node's are consecutive.
    order: Vec<usize>,
    /// Each node is followed by its descendants.
    nodes: Vec<Node>,
}

struct Node {
    bounds: Region,
    members: Range<usize>,
    /// The highest position among its members.
    latest: usize,
    /// The node after the last descendant.
    next: usize,
}

impl Index {
    pub(super) fn new(list: &[impl AsRef<Region>]) -> Self {
        let regions = list.iter().map(AsRef::as_ref).enumerate();
        let mut members: Vec<_> = regions.filter(|(_, region)| region.cells() > 0).collect();
        let mut nodes = Vec::new();
        split(&mut members, 0, &mut nodes);
        Self { order: members.into_iter().map(|(position, _)| position).collect(), nodes }
    }

    /// The positions from `first` on whose boxes overlap `region`, in no order.
    pub(super) fn touching<'a>(
        &'a self,
        list: &'a [impl AsRef<Region>],
        region: &'a Region,
        first: usize,
    ) -> impl Iterator<Item = usize> + 'a {
        let mut at = 0;
        let leaves = std::iter::from_fn(move || {
            loop {
                let node = self.nodes.get(at)?;
                let hit = node.latest >= first && node.bounds.overlaps(region);
                at = if hit { at + 1 } else { node.next };
                if hit && node.next == at {
                    return Some(&self.order[node.members.clone()]);
                }
            }
        });
        let overlaps =
            move |&other: &usize| other >= first && list[other].as_ref().overlaps(region);
        leaves.flatten().copied().filter(overlaps)
    }

    /// Disjoint boxes that cover what no later box hides of the one at `position`.
    pub(super) fn visible(
        &self,
        list: &[impl AsRef<Region>],
        position: usize,
    ) -> SmallVec<[Region; 1]> {
        let mut doubtful: SmallVec<[Region; 1]> = smallvec![list[position].as_ref().clone()];
        let mut visible = SmallVec::new();
        while let Some(part) = doubtful.pop() {
            // Where many boxes overlap, the very next one tends to hide the most.
            let next =
                list.get(position + 1).map(AsRef::as_ref).filter(|next| next.overlaps(&part));
            let any = || Some(list[self.touching(list, &part, position + 1).next()?].as_ref());
            match next.or_else(any) {
                Some(later) => doubtful.extend(part.subtract(later)),
                None => visible.push(part),
            }
        }
        visible
    }
}

/// Disjoint boxes that cover the same cells. The later ones stay whole.
pub(super) fn disjoint(regions: &[Region]) -> Vec<Region> {
    let index = Index::new(regions);
    (0..regions.len()).flat_map(|position| index.visible(regions, position)).collect()
}

fn split(members: &mut [(usize, &Region)], first: usize, nodes: &mut Vec<Node>) {
    let Some(latest) = members.iter().map(|&(position, _)| position).max() else {
        return;
    };
    let bounds = members.iter().fold(members[0].1.clone(), |all, (_, region)| all.hull(region));
    let spread = |&axis: &usize| {
        members.iter().map(|(_, region)| region.start[axis] - bounds.start[axis]).max()
    };
    let widest = (0..bounds.rank()).max_by_key(spread);
    let own = nodes.len();
    nodes.push(Node { bounds, members: first..first + members.len(), latest, next: 0 });
    if members.len() > LEAF_BOXES {
        let half = members.len() / 2;
        members.select_nth_unstable_by_key(half, |(position, region)| {
            (widest.map(|axis| region.start[axis]), *position)
        });
        let (low, high) = members.split_at_mut(half);
        split(low, first, nodes);
        split(high, first + half, nodes);
    }
    nodes[own].next = nodes.len();
}
