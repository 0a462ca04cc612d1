//! What a worker can be asked about an HDF5 file.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::inspect::Scope;
use crate::worker::{self, Reads};
use crate::{DataFile, Node, Region, Result, Selection, Walk};

/// Each says what it is answered with.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// `Option<Node>`. The flag says whether reads have to wait for the file system.
    Walk(Walk, bool),
    /// `Placement`
    Placement(Address),
    /// `Vec<Chunk>`: those in a box of places, or all, in order.
    Chunks(Address, Option<Region>),
    /// `&[u8]`: cells in the byte order that the `Placement` states.
    Read(Address, Selection),
    /// `Vec<String>`
    Texts(Address, Selection),
    /// `Values`, as they are stored or not.
    Values(Address, Selection, bool),
    /// `Lookup` of a path, following a link at its end or not.
    Lookup(Vec<u8>, bool, Scope),
    /// `Vec<Result<Object, Cause>>`: those at some addresses in an object's file.
    Describe(Address, Vec<u64>, Scope),
}

/// Where an object is: at a key in the file, or at its path if that is 0.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address {
    pub(super) path: Vec<u8>,
    pub(super) key: u64,
}

/// Sends requests about one file.
#[derive(Clone)]
pub(super) struct Client {
    pub(super) file: Arc<DataFile>,
    pub(super) reads: Reads,
}

impl Client {
    pub(super) fn walk(&self, walk: Walk) -> Result<Option<Node>> {
        self.ask(Request::Walk(walk, self.reads == Reads::Uncached && crate::high_latency()))
    }

    pub(super) fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<T> {
        worker::ask(&self.file, self.reads, &request)
    }
}
