//! What every kind of container offers.

use std::sync::Arc;

use store::format::Store;
use store::{Attributes, Format, Node};

use super::detail::Detail;
use crate::model::iteration::Entry;
use crate::{Error, Result};

/// A part of a file's tree, with the store that can read its arrays.
pub(crate) struct Tree {
    pub(crate) node: Node,
    /// The node's stored path. If it is empty, the names of its members are their whole paths.
    pub(crate) path: String,
    pub(crate) store: Arc<dyn Store>,
}

pub(crate) trait Container: Send + Sync {
    fn format(&self) -> Format;

    /// The series' attributes. Without `openPMD` or `basePath` among them, the file is plain.
    fn attributes(&self) -> &Attributes;

    /// The iterations, ascending.
    fn entries(&self) -> &[Entry];

    /// The tree of one of the [`Container::entries`].
    fn iteration(&self, position: usize, detail: Detail) -> Result<Tree>;

    /// What belongs to no iteration, under the file's root.
    fn outside(&self, detail: Detail) -> Result<Tree>;

    /// Why some of its steps cannot be read, so that iterations may be missing from the entries.
    fn lost(&self) -> &[(usize, Error)] {
        &[]
    }

    /// Whether the file says that its writer has not closed it.
    fn unfinished(&self) -> bool {
        false
    }

    /// Why openPMD-api cannot open it, if that is for how it is stored.
    fn refusal_elsewhere(&self) -> Option<&'static str> {
        None
    }
}
