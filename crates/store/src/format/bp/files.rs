//! The files of one dataset, within the budget of descriptors.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bp::Part;
use parking_lot::Mutex;

use crate::{Cause, DataFile, Error};

pub(super) struct Files {
    path: PathBuf,
    named: Mutex<BTreeMap<Part, Arc<DataFile>>>,
}

impl Files {
    /// `file` is `part`, and open already.
    pub(super) fn new(path: &Path, part: Part, file: Arc<DataFile>) -> Self {
        Self { path: path.to_owned(), named: Mutex::new([(part, file)].into()) }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Names a file without touching it.
    pub(super) fn get(&self, part: Part) -> Arc<DataFile> {
        Arc::clone(
            self.named.lock().entry(part).or_insert_with(|| DataFile::new(part.path(&self.path))),
        )
    }

    pub(super) fn blame(&self, error: bp::Error) -> Error {
        let cause = match error.cause {
            bp::Cause::Io(error) => match error.downcast::<Error>() {
                Ok(own) => return own,
                Err(error) => error.into(),
            },
            // Unlike any other empty file, this one is known to be part of a series.
            bp::Cause::Empty => Cause::Unfinished("its first step has not ended".into()),
            bp::Cause::Short { size, needed } => Cause::Short { found: size, needed },
            cause @ bp::Cause::Unsupported(_) => Cause::Unsupported(cause.to_string()),
            bp::Cause::Damaged(damage) => Cause::damaged(damage),
        };
        cause.at(error.part.path(&self.path))
    }
}

impl bp::Source for Files {
    fn size(&self, part: Part) -> io::Result<u64> {
        self.get(part).length().map_err(io::Error::other)
    }

    fn read(&self, part: Part, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let file = self.get(part);
        file.read_into(offset, buffer).map_err(io::Error::other)?;
        // What was read whole is not asked for again, and each open file is a load on the server.
        if file.length().is_ok_and(|length| length == buffer.len() as u64) {
            file.close();
        }
        Ok(())
    }
}
