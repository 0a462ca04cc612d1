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
        // Whoever wants everything, as `check` does, gets libhdf5's own account.
        let shortcut =
            self.shortcut.as_mut().filter(|_| identity.0 == self.home && !self.walk.storage);
        let known = match shortcut.and_then(|shortcut| shortcut.describe(identity.1, self.walk)) {
            Some((attributes, Some(array))) => {
                return Ok(Node { name, attributes, kind: Kind::Array(array) });
            }
            group => group.map(|(attributes, _)| attributes),
        };
        let object = open()?;
        let class = object.class();
        if class == H5I_type_t::H5I_GROUP {
            let ancestor =
                self.ancestors.iter().find(|(own, _)| *own == identity).map(|(_, path)| path);
            if let Some(first) =
                ancestor.or(self.seen.get(&identity).filter(|_| self.repeats > REPEATS))
            {
                return Ok(Node::new(name, Kind::Link(first.clone())));
            }
        }
        let attributes = known.unwrap_or_else(|| attribute::read_all(&object.0, self.walk));
        let kind = match class {
            H5I_type_t::H5I_GROUP => Kind::Group(self.members(&object, identity, path, level)?),
            H5I_type_t::H5I_DATASET => {
                let key = if identity.0 == self.home { identity.1 } else { 0 };
                Kind::Array(Dataset::new(object)?.describe(key, self.walk.storage)?)
            }
            _ => Kind::Link("a named type".into()),
        };
        Ok(Node { name, attributes, kind })
    }

    fn members(
        &mut self,
        group: &Object,
        identity: Identity,
        path: &str,
        level: usize,
    ) -> Result<Vec<Node>> {
        limits::check("the nesting of groups", level as u64, limits::NESTING)?;
        if self.walk.shallow.as_deref().is_some_and(|name| path.rsplit('/').nth(1) == Some(name)) {
            return Ok(Vec::new());
        }
        if let Some(shortcut) =
            self.shortcut.as_mut().filter(|_| self.is_slow && identity.0 == self.home)
        {
            shortcut.prefetch_members(identity.1);
        }
        let links = group.links()?;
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
        Ok(members)
    }

    fn follow(
        &mut self,
        group: &Object,
        (file, _): Identity,
        link: &Link,
        name: &str,
        path: &str,
        level: usize,
    ) -> Result<Node> {
        if let Target::Hard(address) = link.target {
            return self.describe(
                name.into(),
                || Object::open_at(&group.0, address),
                (file, address),
                path,
                level,
            );
        }
        let Ok(object) = Object::open(&group.0, &link.name) else {
            return Ok(Node::new(name, Kind::Dangling(group.link_text(link)?)));
        };
        let identity = Object::identity(&object.0)?;
        self.describe(name.into(), || Ok(object), identity, path, level)
    }
}
