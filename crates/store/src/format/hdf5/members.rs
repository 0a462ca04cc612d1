//! Fetching the index of a large group ahead. libhdf5 reads its nodes one by one, and each of them
//! names at most eight members and lies among the objects that were written at the time.

use super::header::{self, Header};
use super::pages::{Pages, number};

/// As many as a million members take.
const MOST_NODES: usize = 1 << 18;

/// Brings the nodes of a group's B-tree into the system's cache, a level at a time.
pub(super) fn prefetch(file: &mut Pages, group: &Header) -> Option<()> {
    let (mut nodes, mut above) = (vec![number(group.first(header::SYMBOL_TABLE)?, 0, 8)?], u8::MAX);
    while above > 0 {
        let (mut children, mut level) = (Vec::new(), 0);
        for &address in &nodes {
            // The usual node has up to 32 children, each behind its key.
            let mut node = [0; 24 + 32 * 16];
            file.read(address, &mut node).ok()?;
            level = Some(node[5]).filter(|&level| node.starts_with(b"TREE\0") && level < above)?;
            children.extend(
                (0..number(&node, 6, 2)? as usize).map_while(|at| number(&node, 32 + 16 * at, 8)),
            );
            (children.len() <= MOST_NODES).then_some(())?;
        }
        file.prefetch(&children);
        (nodes, above) = (children, level);
    }
    Some(())
}
