//! The members of a group that has a symbol table: a B-tree of nodes with their addresses, and a
//! heap with their names.
//!
//! Anything unusual, such as a soft link or damage, gives `None`, and is then left to libhdf5.

use std::ffi::{CStr, CString};

use super::header::{self, Header};
use super::pages::{Pages, number};

/// As many as a million members take.
const MOST_NODES: usize = 1 << 18;
const MOST_NAME_BYTES: u64 = 64 << 20;
const ENTRY: usize = 40;
const SOFT_LINK: u64 = 2;

/// The name and address of each member, by name. With `is_slow`, each level is fetched at once.
pub(super) fn list(file: &mut Pages, group: &Header, is_slow: bool) -> Option<Vec<(CString, u64)>> {
    let table = group.first(header::SYMBOL_TABLE)?;
    let nodes = leaves(file, number(table, 0, 8)?, is_slow)?;
    let (names, mut members) = (heap(file, number(table, 8, 8)?)?, Vec::<(CString, u64)>::new());
    for address in nodes {
        // The usual node has room for 8.
        let mut node = [0; 8 + 8 * ENTRY];
        file.read(address, &mut node).ok().filter(|()| node.starts_with(b"SNOD\x01"))?;
        for entry in node[8..].as_chunks::<ENTRY>().0.get(..number(&node, 6, 2)? as usize)? {
            let name =
                CStr::from_bytes_until_nul(names.get(number(entry, 0, 8)? as usize..)?).ok()?;
            let is_next = members.last().map_or(c"", |(last, _)| last) < name;
            let address = number(entry, 8, 8).filter(|_| is_next)?;
            (number(entry, 16, 4)? < SOFT_LINK).then(|| members.push((name.into(), address)))?;
        }
    }
    Some(members)
}

/// The nodes below a B-tree, in order. They lie among the objects that were written at the time.
fn leaves(file: &mut Pages, root: u64, is_slow: bool) -> Option<Vec<u64>> {
    let (mut nodes, mut above) = (vec![root], None);
    while above != Some(0) {
        let (mut children, mut level) = (Vec::new(), 0);
        for &address in &nodes {
            // The usual node has up to 32 children, each behind its key.
            let mut node = [0; 24 + 32 * 16];
            file.read(address, &mut node).ok().filter(|()| node.starts_with(b"TREE\0"))?;
            level = Some(node[5]).filter(|&level| above.is_none_or(|above| level == above - 1))?;
            for child in 0..number(&node, 6, 2)? as usize {
                children.push(number(&node, 32 + 16 * child, 8)?);
            }
            (children.len() <= MOST_NODES).then_some(())?;
        }
        if is_slow {
            file.prefetch(&children);
        }
        (nodes, above) = (children, Some(level));
    }
    Some(nodes)
}

fn heap(file: &mut Pages, address: u64) -> Option<Vec<u8>> {
    let mut head = [0; 32];
    file.read(address, &mut head).ok().filter(|()| head.starts_with(b"HEAP\0"))?;
    let (length, start) = (number(&head, 8, 8)?, number(&head, 24, 8)?);
    (length <= MOST_NAME_BYTES && start.checked_add(length)? <= file.length).then_some(())?;
    let mut names = vec![0; length as usize];
    file.read(start, &mut names).ok().map(|()| names)
}
