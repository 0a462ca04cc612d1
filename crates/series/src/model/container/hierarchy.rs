//! Iterations in a file whose groups form a tree: HDF5, JSON and TOML.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use compact_str::CompactString;
use parking_lot::Mutex;
use store::format::{Groups, join};
use store::{Attributes, Cause, Format, Kind, Node, Walk};

use super::detail::Detail;
use super::interface::{Container, Tree};
use crate::model::iteration::Entry;
use crate::model::paths::{self, Base};
use crate::{Result, natural_order};

/// The depth of `/data/%T/meshes`, as far as the outline of an ordinary file goes.
const USUAL_OUTLINE: usize = 3;
/// In a root with more members than this, we do not look for a series in each.
const NESTED_CANDIDATES: usize = 32;

pub(super) struct Hierarchy {
    store: Arc<dyn Groups>,
    file: PathBuf,
    format: Format,
    /// What one request has fetched of the file in advance, if anything.
    preloaded: Mutex<Node>,
    attributes: Attributes,
    /// The groups from the root to the one that holds the iterations, each with its path and with
    /// only those members that lie outside of all iterations.
    spine: Vec<(String, Node)>,
    entries: Vec<Entry>,
    /// For each entry, its path.
    groups: Vec<String>,
}

impl Hierarchy {
    pub(super) fn open(
        store: Arc<dyn Groups>,
        file: &Path,
        format: Format,
        only: Option<Detail>,
    ) -> Result<Self> {
        let preloaded =
            only.map(|detail| store.walk(&detail.walk("/", USUAL_OUTLINE))).transpose()?.flatten();
        let preloaded = Mutex::new(preloaded.unwrap_or_default());
        let (attributes, spine, entries, groups) = Default::default();
        let mut hierarchy = Self {
            store,
            file: file.to_owned(),
            format,
            preloaded,
            attributes,
            spine,
            entries,
            groups,
        };
        hierarchy.descend("")?;
        hierarchy.attributes =
            hierarchy.spine.first().map(|(_, root)| root.attributes.clone()).unwrap_or_default();
        if paths::is_openpmd(&hierarchy.attributes) || hierarchy.enter_nested_series()? {
            hierarchy.list_iterations()?;
        }
        Ok(hierarchy)
    }

    fn walk(&self, walk: &Walk) -> Result<Option<Node>> {
        let known = self.preloaded.lock().find_mut(&walk.path).map(|node| match walk.depth {
            // All of a node is asked for only once, so it need not be copied.
            usize::MAX if node.is_complete() => {
                Some(std::mem::replace(node, Node::new(node.name.clone(), Kind::Unvisited)))
            }
            depth => node.excerpt(depth),
        });
        match known {
            Some(None) => self.store.walk(walk),
            known => Ok(known.flatten()),
        }
    }

    fn peek(&self, path: &str) -> Result<Option<Node>> {
        self.walk(&Walk { depth: 0, ..Walk::all(path) })
    }

    fn end_of_spine(&self) -> &str {
        self.spine.last().map_or("", |(path, _)| path)
    }

    /// Takes members out of the last group of the spine.
    fn take_members(&mut self, taken: impl Fn(&str) -> bool) -> Vec<CompactString> {
        match self.spine.last_mut() {
            Some((_, Node { kind: Kind::Group(members), .. })) => members
                .extract_if(.., |member| taken(&member.name))
                .map(|member| member.name)
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Extends the spine by a group, and says whether there is one of that name.
    fn descend(&mut self, name: &str) -> Result<bool> {
        let path = join(self.end_of_spine(), name);
        match self.peek(&path)? {
            Some(group @ Node { kind: Kind::Group(_), .. }) => {
                self.take_members(|member| member == name);
                self.spine.push((path, group));
                Ok(true)
            }
            Some(Node { kind: Kind::Broken(cause), .. }) => Err(cause.at(&self.file)),
            _ => Ok(false),
        }
    }

    /// Archives such as lume-impact's keep a series in a group below the root.
    fn enter_nested_series(&mut self) -> Result<bool> {
        let members = self.spine.first().map_or(&[][..], |(_, root)| root.members());
        let holds_series = |member: &Node| {
            let group = self.peek(&join("/", &member.name)).ok()??;
            group.attributes.get("openPMD").and(group.attributes.get("basePath"))?;
            Some(group)
        };
        let candidates = members.iter().filter(|_| members.len() <= NESTED_CANDIDATES);
        let Ok([group]) =
            <[Node; 1]>::try_from(candidates.filter_map(holds_series).collect::<Vec<_>>())
        else {
            return Ok(false);
        };
        self.attributes = group.attributes;
        self.descend(&group.name)
    }

    fn list_iterations(&mut self) -> Result<()> {
        let attributes = self.attributes.clone();
        let base = Base::new(&attributes);
        if base.affixes.is_none() {
            self.list_only_iteration(&base.parents);
            return Ok(());
        }
        for name in &base.parents {
            if !self.descend(name)? {
                return Ok(());
            }
        }
        let mut numbered: Vec<_> = self
            .take_members(|name| base.number(name).is_some())
            .into_iter()
            .map(|name| (base.number(&name).unwrap_or(0), name))
            .collect();
        let labelled = numbered.is_empty();
        if labelled {
            let mut labels = self.take_members(|_| true);
            labels.sort_by(|a, b| natural_order(a, b));
            numbered = (0..).zip(labels).collect();
        }
        numbered.sort_unstable();
        let below = base.below.join("/");
        for copies in numbered.chunk_by(|a, b| a.0 == b.0) {
            let (number, name) = &copies[copies.len() - 1];
            self.entries.push(Entry {
                number: *number,
                label: labelled.then(|| name.clone()),
                copies: copies.len() as u32,
            });
            let group = join(self.end_of_spine(), name);
            self.groups.push(if below.is_empty() { group } else { join(&group, &below) });
        }
        Ok(())
    }

    /// A `basePath` without `%T` is iteration 0.
    fn list_only_iteration(&mut self, names: &[&str]) {
        let (last, parents) =
            names.split_last().map_or((None, names), |(last, parents)| (Some(*last), parents));
        let path =
            names.iter().fold(self.end_of_spine().to_owned(), |path, name| join(&path, name));
        if parents.iter().all(|name| self.descend(name) == Ok(true)) {
            self.take_members(|member| last.is_none_or(|last| last == member));
        }
        self.entries.push(Entry::numbered(0));
        self.groups.push(path);
    }

    fn tree(&self, node: Node, path: &str) -> Tree {
        Tree { node, path: path.to_owned(), store: self.store.clone() }
    }
}

impl Container for Hierarchy {
    fn format(&self) -> Format {
        self.format
    }

    fn attributes(&self) -> &Attributes {
        &self.attributes
    }

    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn unfinished(&self) -> bool {
        self.store.unfinished()
    }

    fn iteration(&self, position: usize, detail: Detail) -> Result<Tree> {
        let path = &self.groups[position];
        let node = self.walk(&detail.walk(path, paths::outline_depth(&self.attributes)))?;
        match node.unwrap_or_else(|| Node::new("", Kind::Group(Vec::new()))) {
            Node { kind: Kind::Broken(cause), .. } => Err(cause.at(&self.file)),
            Node { kind: Kind::Link(target), .. } => {
                Err(Cause::Io(format!("{path} is a link to {target}")).at(&self.file))
            }
            node => Ok(self.tree(node, path)),
        }
    }

    fn outside(&self, detail: Detail) -> Result<Tree> {
        if !paths::is_openpmd(&self.attributes) {
            return Ok(self.tree(self.walk(&detail.walk("/", 0))?.unwrap_or_default(), "/"));
        }
        let mut inner: Option<Node> = None;
        for (path, group) in self.spine.iter().rev() {
            let describe = |member: &Node| {
                let kind = match self.walk(&detail.walk(&join(path, &member.name), 0)) {
                    Ok(Some(node)) => return node,
                    Ok(None) => Kind::Dangling("its target".into()),
                    Err(error) => Kind::Broken(
                        error.cause().cloned().unwrap_or_else(|| Cause::damaged(error)),
                    ),
                };
                Node::new(member.name.clone(), kind)
            };
            let shown =
                inner.filter(|inner| !inner.members().is_empty() || !inner.attributes.is_empty());
            let members = group.members().iter().map(describe).chain(shown).collect();
            inner = Some(Node {
                name: group.name.clone(),
                attributes: group.attributes.clone(),
                kind: Kind::Group(members),
            });
        }
        Ok(self.tree(inner.unwrap_or_default(), "/"))
    }
}
