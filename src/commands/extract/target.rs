//! The names of an extract's files, and whether there is room for them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Resource, getrlimit};
use series::Estimate;

use crate::{output, text};

/// The file or files to write.
pub(super) struct Target<'a> {
    path: &'a Path,
    /// The file's name, if it has a place for the iteration.
    pub(super) pattern: Option<&'a str>,
}

impl<'a> Target<'a> {
    pub(super) fn new(path: &'a Path) -> Result<Self> {
        let is_hdf5 = path.extension().is_some_and(|ending| ending == "h5" || ending == "hdf5");
        ensure!(is_hdf5, "{}: an extract is HDF5, so its name ends in .h5", path.display());
        let name = path.file_name().and_then(|name| name.to_str());
        Ok(Self { path, pattern: name.filter(|name| numbered(name, 0).is_some()) })
    }

    pub(super) fn name(&self, number: u64) -> PathBuf {
        let name = self.pattern.and_then(|pattern| numbered(pattern, number));
        name.map_or_else(|| self.path.into(), |name| self.path.with_file_name(name))
    }

    /// Fails if any of the names is taken.
    pub(super) fn check(&self, mut numbers: impl Iterator<Item = u64>) -> Result<()> {
        match self.pattern {
            Some(_) => {
                numbers.try_for_each(|number| output::check_target(&self.name(number), "h5"))
            }
            None => output::check_target(self.path, "h5"),
        }
    }

    /// Fails if the disk, or the limit on a file's size, is sure to be too small.
    pub(super) fn require_room(&self, estimate: &Estimate) -> Result<()> {
        let path = std::path::absolute(self.path)?;
        let folder = path.parent().unwrap_or(&path);
        let disk = rustix::fs::statvfs(folder).with_context(|| folder.display().to_string())?;
        // Some file systems in user space report no size at all.
        let free = (disk.f_blocks > 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize));
        let one_file =
            if self.pattern.is_some() { estimate.largest_iteration } else { estimate.least_bytes };
        for (needed, room, what) in [
            (estimate.least_bytes, free, "its disk has room for"),
            (one_file, getrlimit(Resource::Fsize).current, "`ulimit -f` allows"),
        ] {
            if let Some(room) = room.filter(|&room| room < needed) {
                let (name, needed, room) =
                    (self.path.display(), text::bytes(needed), text::bytes(room));
                bail!(
                    "{name} needs at least {needed}, but {what} {room}; choose less, or try --compress"
                );
            }
        }
        Ok(())
    }
}

/// A name with a number in the place of its `%T` or `%06T`, if it has one.
fn numbered(pattern: &str, number: u64) -> Option<String> {
    let (before, rest) = pattern.rsplit_once('%')?;
    let (digits, after) = rest.split_once('T')?;
    let width = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() };
    Some(format!("{before}{number:0width$}{after}"))
}
