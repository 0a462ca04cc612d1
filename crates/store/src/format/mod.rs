//! File formats behind one interface: groups, attributes, and arrays made of stored pieces.

mod attributes;
pub mod bp;
pub mod hdf5;
pub mod json;
mod node;
mod piece;
mod recognise;

use std::sync::Arc;

pub use attributes::{Attributes, Value};
pub use node::{Array, Kind, Node, Storage, Walk, join};
pub use piece::{ChunkGrid, Delegate, Origin, Source};
pub use piece::{Layout, Piece};
pub use recognise::{Content, Format, recognise};

use crate::{Result, Selection};

/// A store whose groups are in the file. BP has only names, of which the model makes a tree.
pub trait Groups: Store {
    /// The part of the tree that `walk` asks for; `None` if its path does not exist.
    fn walk(&self, walk: &Walk) -> Result<Option<Node>>;

    /// Whether the file says that its writer has not closed it.
    fn unfinished(&self) -> bool {
        false
    }
}

/// An open file, or some steps of it. Every call blocks.
pub trait Store: Send + Sync {
    /// Where the cells of the array at `path` lie.
    fn layout(self: Arc<Self>, path: &str, array: &Array) -> Result<Layout>;

    /// The cells of an array that is not numeric, as text, from the lowest index up.
    fn texts(&self, path: &str, array: &Array, selection: &Selection) -> Result<Vec<String>>;
}
