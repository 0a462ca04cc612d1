//! The files of one dataset, within the budget of descriptors.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bp::Part;
use parking_lot::Mutex;

use crate::format::Origin;
use crate::system::Revision;
use crate::{Cause, DataFile, Error, Layout, Result};

/// How much of each metadata file is compared, to tell a file that grew from a new one.
const TAIL_BYTES: usize = 512;
/// A writer changes flags in the header of a file when it closes it.
const HEADER_BYTES: u64 = 64;

pub(super) struct Files {
    path: PathBuf,
    named: Mutex<BTreeMap<Part, Arc<DataFile>>>,
    /// The index, or the only file: a writer adds to it last, and empties it when it starts anew.
    revision: Revision,
    /// The last bytes that were read of each metadata file, with their offset. Writers only append,
    /// and these bytes hold positions that depend on all before them.
    tails: Mutex<BTreeMap<Part, (u64, Vec<u8>)>>,
}

impl Files {
    /// `file` is `part`, and open already.
    pub(super) fn new(path: &Path, part: Part, file: Arc<DataFile>) -> Self {
        Self {
            path: path.to_owned(),
            named: Mutex::new([(part, file.clone())].into()),
            revision: Revision::new(file),
            tails: Mutex::default(),
        }
    }

    /// Fails unless the dataset has only grown since it was opened.
    fn require_same(&self) -> Result<()> {
        self.revision.verify(|| {
            let tails = self.tails.lock().clone();
            tails.iter().all(|(&part, (offset, bytes))| {
                self.get(part).read(*offset, bytes.len() as u64).is_ok_and(|now| now == *bytes)
            })
        })
    }

    fn remember_tail(&self, part: Part, offset: u64, bytes: &[u8]) {
        let skipped = bytes
            .len()
            .saturating_sub(TAIL_BYTES)
            .max(HEADER_BYTES.saturating_sub(offset) as usize);
        let (start, tail) = (offset + skipped as u64, bytes.get(skipped..).unwrap_or_default());
        let mut tails = self.tails.lock();
        let known = tails.entry(part).or_default();
        if start + tail.len() as u64 > known.0 + known.1.len() as u64 && !tail.is_empty() {
            *known = (start, tail.to_vec());
        }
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

impl Origin for Files {
    fn verify(&self, _: &Layout) -> Result<()> {
        self.require_same()
    }
}

impl bp::Source for Files {
    fn size(&self, part: Part) -> io::Result<u64> {
        self.get(part).length().map_err(io::Error::other)
    }

    fn prefetch(&self, part: Part, ranges: &mut dyn Iterator<Item = Range<u64>>) {
        self.get(part).prefetch(ranges);
    }

    fn read(&self, part: Part, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let file = self.get(part);
        let outcome = file.read_into(offset, buffer);
        // The first read has nothing to contradict.
        if !self.tails.lock().is_empty() {
            self.require_same().map_err(io::Error::other)?;
        }
        outcome.map_err(io::Error::other)?;
        self.remember_tail(part, offset, buffer);
        // What was read whole is not asked for again, and each open file is a load on the server.
        if file.length().is_ok_and(|length| length == buffer.len() as u64) {
            file.close();
        }
        Ok(())
    }
}
