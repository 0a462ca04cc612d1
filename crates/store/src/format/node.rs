//! The tree of groups and arrays that a store describes.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::{Attributes, Dtype, Number, Shape};

/// A named member of a group.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Node {
    /// Its name in the group.
    pub name: CompactString,
    /// Those of its attributes that were asked for.
    pub attributes: Attributes,
    /// What it is.
    pub kind: Kind,
}

/// What a [`Node`] is.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Kind {
    /// A group, with its members.
    Group(Vec<Node>),
    /// An array.
    Array(Array),
    /// A link that leads back up the tree, with its target; or a named type.
    Link(String),
    /// A link that leads nowhere, with its target.
    Dangling(String),
    /// Something that cannot be read, with the cause.
    Broken(crate::Cause),
    /// Something below the depth that was asked for.
    #[default]
    Unvisited,
}

/// What the metadata says of an array.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Array {
    /// The type of its cells.
    pub dtype: Dtype,
    /// `None` for a local array of ADIOS2, whose blocks share no index space.
    pub shape: Option<Shape>,
    /// Whatever helps the store to find it again.
    pub key: u64,
    /// How it is stored, if [`Walk::storage`] asked.
    pub storage: Option<Box<Storage>>,
}

/// How an array is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Storage {
    /// The bytes it takes in the file.
    pub bytes: u64,
    /// The number of stored chunks or blocks.
    pub pieces: u64,
    /// The shape of its chunks, if they are all alike.
    pub chunk: Option<Shape>,
    /// Its filters or its operator, in the order they were applied.
    pub codecs: Vec<String>,
    /// The lowest and highest value, if the writer recorded them. They are only a hint.
    pub range: Option<(Number, Number)>,
}

/// Which part of a tree to read, and how much of each node.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Walk {
    /// The absolute path to start at.
    pub path: String,
    /// How many levels below it to describe. The level after that is only named.
    pub depth: usize,
    /// The attributes that are needed, or `None` for all. A name that starts with `_` stands for
    /// all that end with it. A store may give more.
    pub attributes: Option<Vec<CompactString>>,
    /// Whether arrays need their [`Storage`].
    pub storage: bool,
    /// The name of groups whose members are needed without their own members. A store may give those too.
    pub shallow: Option<CompactString>,
}

impl Walk {
    /// All that lies at and below `path`, with every attribute.
    pub fn all(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            depth: usize::MAX,
            attributes: None,
            storage: false,
            shallow: None,
        }
    }

    /// Whether the attribute of that name is needed.
    pub fn wants(&self, attribute: &str) -> bool {
        let fits = |name: &CompactString| {
            name == attribute || name.starts_with('_') && attribute.ends_with(name.as_str())
        };
        self.attributes.as_ref().is_none_or(|names| names.iter().any(fits))
    }
}

/// The path of a member of the group at `parent`.
pub fn join(parent: &str, name: &str) -> String {
    let parent = parent.trim_end_matches('/');
    String::with_capacity(parent.len() + 1 + name.len()) + parent + "/" + name
}

impl Node {
    /// A node without attributes.
    pub fn new(name: impl Into<CompactString>, kind: Kind) -> Self {
        Self { name: name.into(), attributes: Attributes::default(), kind }
    }

    /// Its members, if it is a group.
    pub fn members(&self) -> &[Self] {
        match &self.kind {
            Kind::Group(members) => members,
            _ => &[],
        }
    }

    /// The member of that name.
    pub fn member(&self, name: &str) -> Option<&Self> {
        self.members().iter().find(|member| member.name == name)
    }

    /// The node at a path below this one, or the unvisited node on the way to it.
    pub fn find(&self, path: &str) -> Option<&Self> {
        path.split('/').filter(|name| !name.is_empty()).try_fold(self, |node, name| {
            match node.kind {
                Kind::Unvisited => Some(node),
                _ => node.member(name),
            }
        })
    }

    /// Like [`Node::find`].
    pub fn find_mut(&mut self, path: &str) -> Option<&mut Self> {
        path.split('/').filter(|name| !name.is_empty()).try_fold(self, |node, name| {
            match node.kind {
                Kind::Unvisited => Some(node),
                Kind::Group(ref mut members) => {
                    members.iter_mut().find(|member| member.name == name)
                }
                _ => None,
            }
        })
    }

    /// The number of nodes at and below it.
    pub fn count(&self) -> usize {
        1 + self.members().iter().map(Self::count).sum::<usize>()
    }

    /// Whether nothing at or below it is unvisited.
    pub fn is_complete(&self) -> bool {
        !matches!(self.kind, Kind::Unvisited) && self.members().iter().all(Self::is_complete)
    }

    /// A copy down to `depth`, as in [`Walk::depth`]; `None` if that needs an unvisited node.
    pub fn excerpt(&self, depth: usize) -> Option<Self> {
        let kind = match &self.kind {
            Kind::Unvisited => return None,
            Kind::Group(members) => {
                let member = |member: &Self| match depth.checked_sub(1) {
                    Some(depth) => member.excerpt(depth),
                    None => Some(Self::new(member.name.clone(), Kind::Unvisited)),
                };
                Kind::Group(members.iter().map(member).collect::<Option<_>>()?)
            }
            other => other.clone(),
        };
        Some(Self { name: self.name.clone(), attributes: self.attributes.clone(), kind })
    }
}
