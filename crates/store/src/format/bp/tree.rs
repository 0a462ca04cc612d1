//! Grows a tree from BP's flat names.

use crate::{Kind, Node};

/// So many members are quicker to go through than to bisect.
const FEW: usize = 12;

/// A tree under construction, whose groups keep their members sorted by name.
pub struct Outline {
    root: Node,
    /// As in [`Walk::depth`](crate::Walk::depth).
    depth: usize,
}

impl Outline {
    /// An empty tree that grows to that depth.
    pub fn new(depth: usize) -> Self {
        Self { root: group(""), depth }
    }

    /// The root of the tree.
    pub fn finish(self) -> Node {
        self.root
    }

    /// The node at a path below the root, made a group if it is new; `None` below the depth.
    pub fn place(&mut self, path: &str) -> Option<&mut Node> {
        self.descend(path, true)
    }

    /// The node at a path, if it has been placed.
    pub fn find(&mut self, path: &str) -> Option<&mut Node> {
        self.descend(path, false)
    }

    fn descend(&mut self, mut path: &str, grow: bool) -> Option<&mut Node> {
        let mut node = &mut self.root;
        for level in 0.. {
            if path.is_empty() {
                break;
            }
            let Kind::Group(members) = &mut node.kind else {
                return None;
            };
            let search = |name: &str| {
                let near = members.iter().take(FEW).position(|member| member.name == name);
                // Names are short and differ early, so to order them `memcmp` costs more than it saves.
                near.map_or_else(
                    || members.binary_search_by(|member| member.name.bytes().cmp(name.bytes())),
                    Ok,
                )
            };
            let (mut name, mut rest) = split(path, level);
            let mut found = search(name);
            // Both `a` and `a/b` can be variables. An array has no members, so they become siblings.
            if !rest.is_empty()
                && found
                    .is_ok_and(|at| matches!(members[at].kind, Kind::Array(_) | Kind::Broken(_)))
            {
                (name, rest, found) = (path, "", search(path));
            }
            let too_deep = level >= self.depth;
            if let (Err(at), true) = (found, grow) {
                members.insert(
                    at,
                    if too_deep { Node::new(name, Kind::Unvisited) } else { group(name) },
                );
            } else if found.is_err() {
                return None;
            }
            if too_deep {
                return None;
            }
            let (Ok(at) | Err(at)) = found;
            (node, path) = (&mut members[at], rest);
        }
        Some(node)
    }
}

fn group(name: &str) -> Node {
    Node::new(name, Kind::Group(Vec::new()))
}

/// The first name of a path, and the rest. Joining them with `/` always gives the path back: the
/// first name keeps a leading slash, and a path with an empty name in it is one name.
fn split(path: &str, level: usize) -> (&str, &str) {
    let slash = path.bytes().skip(1).position(|byte| byte == b'/').map(|at| at + 1);
    let is_odd = || level == 0 && (path.ends_with('/') || path.contains("//"));
    match slash {
        Some(at) if (level as u64) < crate::limits::NESTING && !is_odd() => {
            (&path[..at], &path[at + 1..])
        }
        _ => (path, ""),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Cause;
    use crate::format::join;

    fn leaves(node: &Node, path: &str, found: &mut Vec<String>) {
        if matches!(node.kind, Kind::Broken(_)) {
            found.push(path.to_owned());
        }
        for member in node.members() {
            leaves(
                member,
                &if path.is_empty() { member.name.to_string() } else { join(path, &member.name) },
                found,
            );
        }
    }

    proptest! {
        #![proptest_config(crate::region::tests::seeded())]

        #[test]
        fn every_name_comes_back_as_it_was(names in prop::collection::btree_set("[ab/.]{1,6}", 1..12)) {
            let mut outline = Outline::new(usize::MAX);
            for name in &names {
                outline.place(name).unwrap().kind = Kind::Broken(Cause::Empty);
            }
            let mut found = Vec::new();
            leaves(&outline.finish(), "", &mut found);
            found.sort();
            prop_assert_eq!(found, Vec::from_iter(names));
        }
    }
}
