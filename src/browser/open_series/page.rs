//! One iteration as the browser holds it: its items, and their rows in the tree.

use std::collections::HashMap;
use std::sync::Arc;

use series::{Detail, Item, Iteration, Result, Role};
use store::Progress;
use widgets::{Kind, Node};

use super::snapshot::Snapshot;
use crate::browser::loader::{Job, Uncompared};
use crate::text;
use crate::view::Reader;

const DETAIL: Detail = Detail { attributes: true, ..Detail::PHYSICS };

/// Reads the metadata of an iteration.
#[derive(Clone, PartialEq)]
pub struct ReadPage {
    pub snapshot: Uncompared<Arc<Snapshot>>,
    /// `None` in a file that has no iterations.
    pub number: Option<u64>,
    pub revision: u64,
}

pub struct Page {
    /// The iteration, and perhaps what lies outside of it.
    readers: Vec<Arc<Reader>>,
    /// Each path's reader and its position there.
    places: HashMap<String, (usize, usize)>,
    /// The paths of the components x and y that thetaMode meshes do not store.
    derived: Vec<String>,
    pub nodes: Arc<[Node]>,
}

impl Job for ReadPage {
    type Output = Page;

    fn run(&self, _: &Progress, _: &dyn Fn(Page)) -> Result<Page> {
        let (snapshot, series) = (&self.snapshot.0, &self.snapshot.0.series);
        let Some(number) = self.number else {
            return Ok(Page::new(vec![Reader::new(series.outside(DETAIL)?).into()]));
        };
        let main = Reader::new(snapshot.open(number, DETAIL)?).into();
        let read_outside = || {
            let outside = series.outside(DETAIL).ok().filter(|outside| outside.items.len() > 1)?;
            Some(Reader::new(outside).into())
        };
        let outside =
            (series.files().len() == 1).then(|| snapshot.outside.get_or_init(read_outside).clone());
        Ok(Page::new([main].into_iter().chain(outside.flatten()).collect()))
    }
}

impl Page {
    fn new(readers: Vec<Arc<Reader>>) -> Self {
        let (mut places, mut nodes, mut derived) = (HashMap::new(), Vec::new(), Vec::new());
        for (number, reader) in readers.iter().enumerate() {
            let iteration = &reader.iteration;
            for (position, item) in iteration.items.iter().enumerate().skip(number) {
                places.insert(item.path.clone(), (number, position));
                let own = node(iteration, item);
                let paths = series::cartesian_paths(iteration, item);
                let below = paths.iter().map(|path| Node {
                    path: path.clone(),
                    name: path.rsplit('/').take(1).collect(),
                    detail: "computed".into(),
                    depth: own.depth + 1,
                    kind: Kind::Data,
                });
                nodes.extend([own.clone()].into_iter().chain(below));
                derived.extend(paths);
            }
        }
        Self { readers, places, derived, nodes: nodes.into() }
    }

    pub fn main(&self) -> &Arc<Reader> {
        &self.readers[0]
    }

    /// The item with exactly this path, and its reader.
    pub fn get(&self, path: &str) -> Option<(&Arc<Reader>, &Item)> {
        let &(reader, position) = self.places.get(path)?;
        Some((&self.readers[reader], &self.readers[reader].iteration.items[position]))
    }

    /// The reader that has a path, or else that of the iteration.
    pub fn reader_of(&self, path: &str) -> &Arc<Reader> {
        self.get(path).map_or(self.main(), |(reader, _)| reader)
    }

    pub fn is_derived(&self, path: &str) -> bool {
        self.derived.iter().any(|own| own == path)
    }

    /// Its nodes, and beneath them those of expressions.
    pub fn nodes_with(&self, expressions: &[String]) -> Arc<[Node]> {
        if expressions.is_empty() {
            return self.nodes.clone();
        }
        let node = |expression: &String| Node {
            path: expression.clone(),
            name: format!("= {}", text::escape(expression)),
            detail: String::new(),
            depth: 0,
            kind: Kind::Mesh,
        };
        self.nodes.iter().cloned().chain(expressions.iter().map(node)).collect()
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.readers.iter().flat_map(|reader| &reader.iteration.items)
    }

    /// The path of what a user would call `typed`.
    pub fn resolve(&self, typed: &str) -> Result<&str> {
        if let Some(path) =
            self.derived.iter().find(|&own| own == typed || text::short_path(own) == typed)
        {
            return Ok(path);
        }
        let holder = self.readers.iter().find(|reader| reader.iteration.contains(typed));
        Ok(&holder.unwrap_or(self.main()).iteration.find(typed)?.path)
    }

    /// What to show of a series that was opened at no path.
    pub fn highlight(&self) -> &str {
        // The accelerating field has other names in some codes.
        let liked = ["E/z", "electricField/z", "rho"].map(|path| self.resolve(path).ok());
        if let Some(path) = liked.into_iter().flatten().next() {
            return path;
        }
        let rank = |item: &Item| match item.role {
            Role::Mesh => 0,
            Role::Species => 1,
            _ if item.component.as_ref().is_some_and(|component| component.cells() > 1) => 2,
            _ => 3,
        };
        self.items().min_by_key(|item| rank(item)).map_or("", |item| &item.path)
    }
}

fn node(iteration: &Iteration, item: &Item) -> Node {
    let parent = item.parent.map(|parent| &iteration.items[parent]);
    let name = match parent {
        None if iteration.number.is_some() => "iteration",
        None => "file",
        Some(parent) if parent.parent.is_none() && !item.path.starts_with('/') => &item.path,
        Some(_) => item.name(),
    };
    let shape = |item: &Item| {
        let component = item.component.as_ref()?;
        Some(component.shape.as_deref().map_or_else(|| "blocks".into(), text::shape))
    };
    let (kind, detail) = match item.role {
        Role::Broken(_) => (Kind::Broken, Some("unreadable".into())),
        Role::Link(_) => (Kind::Data, Some("link".into())),
        Role::Species => (Kind::Species, iteration.particle_count(item).map(text::count)),
        Role::Mesh => {
            (Kind::Mesh, shape(item).or_else(|| iteration.below(item).iter().find_map(shape)))
        }
        _ if item.component.as_ref().is_some_and(|component| component.constant.is_some()) => {
            (Kind::Data, Some("constant".into()))
        }
        Role::Record | Role::Component => (Kind::Data, shape(item)),
        _ if item.component.is_some() => (Kind::Data, shape(item)),
        _ => (Kind::Group, None),
    };
    let depth = iteration.ancestry(item).count().saturating_sub(2);
    Node {
        path: item.path.clone(),
        name: text::escape(name).into(),
        detail: detail.unwrap_or_default(),
        depth,
        kind,
    }
}
