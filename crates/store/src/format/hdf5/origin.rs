//! Checking that a dataset is still where it was found.
//!
//! A running job adds to a file without moving what is there, while a restarted one may put another
//! dataset at the same address. Only following the path again tells the two apart.

use super::request::{Address, Client};
use crate::format::Origin;
use crate::system::Revision;
use crate::{Array, DataFile, Kind, Layout, Node, Result, Walk};

pub(super) struct DatasetOrigin {
    client: Client,
    path: String,
    array: Array,
    /// The file, and the one that an external link led to.
    revisions: Vec<Revision>,
    locate: Locate,
}

/// Finds the layout of an array in a file.
type Locate = fn(Client, Address, &Array) -> Result<Layout>;

impl DatasetOrigin {
    pub(super) fn new(
        client: Client,
        path: &str,
        array: &Array,
        layout: &Layout,
        locate: Locate,
    ) -> Self {
        let linked = layout.pieces.first().and_then(|piece| Some(&piece.extent()?.file));
        let linked = linked.filter(|file| file.id() != client.file.id() && file.length().is_ok());
        let revisions =
            linked.into_iter().chain([&client.file]).cloned().map(Revision::new).collect();
        Self { client, path: path.to_owned(), array: array.clone(), revisions, locate }
    }

    fn still_has(&self, layout: &Layout) -> Result<bool> {
        let client = Client { file: DataFile::new(self.client.file.path()), ..self.client };
        let walk = Walk { depth: 0, attributes: Some(Vec::new()), ..Walk::all(&self.path) };
        let Some(Node { kind: Kind::Array(now), .. }) = client.walk(walk)? else {
            return Ok(false);
        };
        let old = &self.array;
        if (now.key, now.dtype, &now.shape) != (old.key, old.dtype, &old.shape) {
            return Ok(false);
        }
        let address = Address { path: self.path.clone().into(), key: now.key };
        (self.locate)(client, address, &now)?
            .lies_like(layout, now.shape.as_deref().unwrap_or_default())
    }
}

impl Origin for DatasetOrigin {
    fn verify(&self, layout: &Layout) -> Result<()> {
        let verify = |revision: &Revision| revision.verify(|| self.still_has(layout) == Ok(true));
        self.revisions.iter().try_for_each(verify)
    }
}
