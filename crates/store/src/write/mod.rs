//! Writing HDF5 files.
//!
//! libhdf5 lays out groups, attributes and arrays under its one lock. The cells go past it, so that
//! all cores can compress and write them.

mod array;
mod attribute;
mod chunks;
mod copy;
mod raw;

use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use hdf5::dataset::{AllocTime, FillTime};
use hdf5::file::LibraryVersion;

use self::array::Target;
pub use self::array::{ArrayPlan, ArrayWriter};
use self::chunks::Chunks;
pub use self::copy::Excerpt;
use crate::{Attributes, Cause, Error};

/// Up to this many attributes stay in their object's header, which is smaller and quicker than an index.
const COMPACT_ATTRIBUTES: u32 = 128;

/// Why a file could not be written.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WriteError {
    /// What was to go into it cannot be had.
    #[error(transparent)]
    Source(#[from] Error),
    /// The file itself is at fault.
    #[error("{}: {reason}", path.display())]
    Target {
        /// The file.
        path: PathBuf,
        /// The system's words, or else the library's.
        reason: String,
    },
}

type Result<T> = std::result::Result<T, WriteError>;

/// An HDF5 file that is being written, in the format of release 1.8. Call [`Writer::close`].
pub struct Writer<'a> {
    hdf5: hdf5::File,
    file: &'a File,
    name: &'a Path,
}

impl<'a> Writer<'a> {
    /// Starts to write into an empty file, which messages call `name`.
    pub fn new(file: &'a File, name: &'a Path) -> Result<Self> {
        let hdf5 = hdf5::File::with_options()
            .with_fapl(|access| {
                access
                    .libver_bounds(LibraryVersion::V18, LibraryVersion::V18)
                    .file_locking(false)
                    .chunk_cache(1, 0, 1.0)
            })
            .create(format!("/proc/self/fd/{}", file.as_raw_fd()));
        Ok(Self { hdf5: hdf5.map_err(|error| blame(name, &error))?, file, name })
    }

    /// Adds attributes to the root.
    pub fn annotate_root(&self, attributes: &Attributes) -> Result<()> {
        self.locked(|| attribute::write_all(&self.hdf5, attributes))
    }

    /// Adds a group, and those above it that are missing.
    pub fn group(&self, path: &str, attributes: &Attributes) -> Result<()> {
        self.locked(|| {
            let group = self
                .hdf5
                .create_group_builder()
                .with_gcpl(|create| create.attr_phase_change(COMPACT_ATTRIBUTES, 0))
                .create(path)?;
            attribute::write_all(&group, attributes)
        })
    }

    /// Adds an array, whose cells are then to be written.
    pub fn array(
        &self,
        path: &str,
        plan: ArrayPlan,
        attributes: &Attributes,
    ) -> Result<ArrayWriter<'_>> {
        let extents = |shape: &[u64]| shape.iter().map(|&n| n as usize).collect::<Vec<_>>();
        self.locked(|| {
            let builder = self
                .hdf5
                .new_dataset_builder()
                .empty_as(attribute::descriptor(plan.dtype)?)
                .shape(extents(&plan.shape))
                .attr_phase_change(COMPACT_ATTRIBUTES, 0);
            let (dataset, target) = match &plan.chunk {
                Some(chunk) => {
                    let builder = chunks::configure(builder.chunk(extents(chunk)), &plan);
                    let dataset = builder.create(path)?;
                    (dataset.clone(), Target::Chunked(Chunks(dataset)))
                }
                None => {
                    let builder = builder.no_chunk().alloc_time(Some(AllocTime::Early));
                    let dataset = builder.fill_time(FillTime::Never).create(path)?;
                    let empty = plan.shape.contains(&0).then_some(0);
                    let start = dataset.offset().or(empty).ok_or("an array got no room")?;
                    (dataset, Target::Contiguous(start))
                }
            };
            attribute::write_all(&dataset, attributes)?;
            Ok(ArrayWriter { writer: self, plan, target })
        })
    }

    /// Takes a group out again. Its bytes stay in the file.
    pub fn remove(&self, path: &str) -> Result<()> {
        self.locked(|| self.hdf5.unlink(path))
    }

    /// Writes what libhdf5 still holds. Network file systems report a full quota only now.
    pub fn close(self) -> Result<()> {
        self.locked(|| self.hdf5.flush())?;
        self.hdf5.close().map_err(|error| blame(self.name, &error))
    }

    /// Takes the library's lock once for many calls. Its error stack is read under it too.
    fn locked<T>(&self, calls: impl FnOnce() -> hdf5::Result<T>) -> Result<T> {
        hdf5::sync::sync(|| calls().map_err(|error| blame(self.name, &error)))
    }
}

impl WriteError {
    /// A failure of the system on the file at `path`.
    fn io(path: &Path, error: std::io::Error) -> Self {
        Self::Target { path: path.to_owned(), reason: Cause::from(error).to_string() }
    }
}

/// libhdf5 quotes the system's message amid a line of addresses.
fn blame(path: &Path, error: &hdf5::Error) -> WriteError {
    let text = error.to_string();
    let quoted = text.split("error message = '").nth(1).and_then(|rest| rest.split('\'').next());
    WriteError::Target { path: path.to_owned(), reason: quoted.unwrap_or(&text).to_owned() }
}

#[cfg(test)]
mod tests;
