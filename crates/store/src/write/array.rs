//! An array that is written box by box, from any thread.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::chunks;
use super::error::{Result, WriteError};
use super::plan::ArrayPlan;
use crate::Region;

/// Takes the cells of an array.
pub struct ArrayWriter<'a> {
    pub(super) file: &'a File,
    pub(super) name: &'a Path,
    pub(super) plan: ArrayPlan,
    pub(super) target: Target,
}

pub(super) enum Target {
    /// The cells lie in C order from this byte of the file on.
    Contiguous(u64),
    Chunked(hdf5::Dataset),
}

impl ArrayWriter<'_> {
    /// What the array is like.
    pub fn plan(&self) -> &ArrayPlan {
        &self.plan
    }

    /// Writes the packed cells of a box that is made of [`ArrayPlan::unit`]s.
    pub fn write(&self, region: &Region, bytes: &[u8]) -> Result<()> {
        match &self.target {
            _ if bytes.is_empty() => Ok(()),
            Target::Contiguous(start) => {
                let runs = self.plan.runs(&Region::whole(&self.plan.shape), region);
                runs.offsets()
                    .zip(bytes.chunks(runs.length()))
                    .try_for_each(|(at, run)| self.file.write_all_at(run, start + at))
                    .map_err(|error| WriteError::io(self.name, error))
            }
            Target::Chunked(dataset) => {
                chunks::write(dataset, self.name, &self.plan, region, bytes)
            }
        }
    }
}
