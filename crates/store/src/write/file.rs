//! The groups and arrays of a new file.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;

use hdf5::dataset::{AllocTime, FillTime};
use hdf5::file::LibraryVersion;

use super::array::{ArrayWriter, Target};
use super::error::{Result, locked};
use super::plan::ArrayPlan;
use super::{attribute, chunks};
use crate::Attributes;

/// Up to this many attributes stay in their object's header, which is smaller and quicker than an index.
const COMPACT_ATTRIBUTES: u32 = 128;

/// An HDF5 file that is being written, in the format of release 1.8. Call [`Writer::close`].
pub struct Writer<'a> {
    hdf5: hdf5::File,
    file: &'a File,
    name: &'a Path,
}

impl<'a> Writer<'a> {
    /// Starts to write into an empty file, which messages call `name`.
    pub fn new(file: &'a File, name: &'a Path) -> Result<Self> {
        let hdf5 = locked(name, || {
            hdf5::File::with_options()
                .with_fapl(|access| {
                    access
                        .libver_bounds(LibraryVersion::V18, LibraryVersion::V18)
                        .file_locking(false)
                        .chunk_cache(1, 0, 1.0)
                })
                .create(format!("/proc/self/fd/{}", file.as_raw_fd()))
        })?;
        Ok(Self { hdf5, file, name })
    }

    /// Adds attributes to the root.
    pub fn annotate_root(&self, attributes: &Attributes) -> Result<()> {
        locked(self.name, || attribute::write_all(&self.hdf5, attributes))
    }

    /// Adds a group, and those above it that are missing.
    pub fn group(&self, path: &str, attributes: &Attributes) -> Result<()> {
        locked(self.name, || {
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
        locked(self.name, || {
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
                    (dataset.clone(), Target::Chunked(dataset))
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
            Ok(ArrayWriter { file: self.file, name: self.name, plan, target })
        })
    }

    /// Takes a group out again. Its bytes stay in the file.
    pub fn remove(&self, path: &str) -> Result<()> {
        locked(self.name, || self.hdf5.unlink(path))
    }

    /// Writes what libhdf5 still holds. Network file systems report a full quota only now.
    pub fn close(self) -> Result<()> {
        locked(self.name, || self.hdf5.flush())?;
        locked(self.name, || self.hdf5.close())
    }
}
