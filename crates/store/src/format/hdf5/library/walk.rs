//! Describing a part of the tree in one pass.

use std::collections::HashMap;
use std::ffi::CString;

use compact_str::CompactString;
use hdf5_sys::h5i::H5I_type_t;

use super::dataset::Dataset;
use super::handle::Handle;
use super::object::{Identity, Link, Object, Target};
use super::shortcut::Shortcut;
use super::{Result, attribute};
use crate::format::join;
use crate::{Cause, Kind, Node, Walk, limits, worker};

/// How many nodes may be described more than once. Links can multiply a tree exponentially.
const REPEATS: usize = 20_000;

pub(super) fn walk(
    file: &Handle,
    shortcut: Option<Shortcut>,
    walk: &Walk,
    is_slow: bool,
) -> Result<Option<Node>> {
    let Some(object) = Object::find(file, &CString::new(&*walk.path).map_err(Cause::damaged)?)?
    else {
        return Ok(None);
    };
    let (home, identity) = (Object::identity(file)?, Object::identity(&object.0)?);
    let mut walker = Walker {
        file,
        walk,
        shortcut,
        is_slow,
        home: home.0,
        ancestors: Vec::new(),
        seen: HashMap::new(),
        repeats: 0,
    };
    // A link to the root leads around in a circle, wherever the walk starts.
    if identity != home {
        walker.ancestors.push((home, "/".into()));
    }
    let name = walk.path.rsplit('/').next().unwrap_or_default();
    walker.describe(name.into(), || Ok(object), identity, &walk.path, 0).map(Some)
}

struct Walker<'a> {
    file: &'a Handle,
    walk: &'a Walk,
    shortcut: Option<Shortcut>,
    /// Whether reads have to wait for the file system.
    is_slow: bool,
    /// The number of the file that the walk started in.
    home: u64,
    ancestors: Vec<(Identity, String)>,
    /// The first path of each group that is done.
    seen: HashMap<Identity, String>,
    repeats: usize,
}

impl Walker<'_> {
    fn describe(
        &mut self,
        name: CompactString,
        open: impl FnOnce() -> Result<Object>,
        identity: Identity,
        path: &str,
        level: usize,
    ) -> Result<Node> {
        worker::progress();
        if let Some(first) = self.repetition(identity) {
            return Ok(Node::new(name, Kind::Link(first.clone())));
        }
        // Whoever wants everything, as `check` does, gets libhdf5's own account.
        let shortcut =
            self.shortcut.as_mut().filter(|_| identity.0 == self.home && !self.walk.storage);
        let (attributes, kind) = match shortcut
            .and_then(|shortcut| shortcut.describe(identity.1, self.walk))
        {
            Some((attributes, Some(array))) => (attributes, Kind::Array(array)),
            Some((attributes, None)) => (attributes, self.group(open, identity, path, level)?),
            None => {
                let object = open()?;
                let attributes = attribute::read_all(&object.0, self.walk);
                let kind = match object.class() {
                    H5I_type_t::H5I_GROUP => self.group(|| Ok(object), identity, path, level)?,
                    H5I_type_t::H5I_DATASET => {
                        let key = if identity.0 == self.home { identity.1 } else { 0 };
                        Kind::Array(Dataset::new(object)?.describe(key, self.walk.storage)?)
                    }
                    _ => Kind::Link("a named type".into()),
                };
                (attributes, kind)
            }
        };
        Ok(Node { name, attributes, kind })
    }

    /// The path at which a group was met before, if it must not be entered again.
    fn repetition(&self, identity: Identity) -> Option<&String> {
        let ancestor =
            self.ancestors.iter().find(|(own, _)| *own == identity).map(|(_, path)| path);
        ancestor.or(self.seen.get(&identity).filter(|_| self.repeats > REPEATS))
    }

    fn group(
        &mut self,
        open: impl FnOnce() -> Result<Object>,
        identity: Identity,
        path: &str,
        level: usize,
    ) -> Result<Kind> {
        limits::check("the nesting of groups", level as u64, limits::NESTING)?;
        if self.walk.shallow.as_deref().is_some_and(|name| path.rsplit('/').nth(1) == Some(name)) {
            return Ok(Kind::Group(Vec::new()));
        }
        // On a slow file system this also fetches ahead what libhdf5 would read node by node.
        let shortcut = self.shortcut.as_mut().filter(|_| identity.0 == self.home);
        let listed = shortcut.and_then(|shortcut| shortcut.links(identity.1, self.is_slow));
        let opened;
        // Hard links lead from anywhere in their file.
        let (group, links) = match listed.filter(|_| !self.walk.storage) {
            Some(links) => (self.file, links),
            None => {
                opened = open()?;
                (&opened.0, opened.links()?)
            }
        };
        if self.seen.contains_key(&identity) {
            self.repeats += links.len();
        }
        let enters = level < self.walk.depth;
        self.ancestors.push((identity, path.to_owned()));
        let member = |link: &Link| {
            let name = CompactString::from_utf8_lossy(link.name.to_bytes());
            if !enters {
                return Node::new(name, Kind::Unvisited);
            }
            let node = self.follow(group, identity, link, &name, &join(path, &name), level + 1);
            node.unwrap_or_else(|cause| Node::new(name, Kind::Broken(cause)))
        };
        let members = links.iter().map(member).collect();
        if let Some((identity, path)) = self.ancestors.pop() {
            self.seen.entry(identity).or_insert(path);
        }
        Ok(Kind::Group(members))
    }

    fn follow(
        &mut self,
        group: &Handle,
        (file, _): Identity,
        link: &Link,
        name: &str,
        path: &str,
        level: usize,
    ) -> Result<Node> {
        if let Target::Hard(address) = link.target {
            return self.describe(
                name.into(),
                || Object::open_at(group, address),
                (file, address),
                path,
                level,
            );
        }
        let Ok(object) = Object::open(group, &link.name) else {
            return Ok(Node::new(name, Kind::Dangling(link.text(group)?)));
        };
        let identity = Object::identity(&object.0)?;
        self.describe(name.into(), || Ok(object), identity, path, level)
    }
}
