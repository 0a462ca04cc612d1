//! External storage: a dataset's cells in plain files. libhdf5 pads a short one with zeros.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use hdf5_sys::h5d::H5Dget_access_plist;
use hdf5_sys::h5p;

use super::Result;
use super::dataset::Dataset;
use super::handle::{Handle, name};
use crate::{Cause, Stat, cells};

pub(super) fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// Whether libhdf5 should look for external storage beside the dataset's file.
pub(super) fn is_beside(dataset: &Dataset) -> Result<bool> {
    let Some(first) = dataset.properties.segments()?.into_iter().next() else {
        return Ok(false);
    };
    let beside = path(&dataset.handle.file_name()?).with_file_name(path(&first.file));
    Ok(Stat::of(beside).is_ok())
}

/// Whether the storage is external. It is an error if that does not hold every cell.
pub(super) fn require(dataset: &Dataset) -> Result<bool> {
    let segments = dataset.properties.segments()?;
    let mut left = cells(&dataset.shape).saturating_mul(dataset.datatype.size as u64);
    for segment in &segments {
        // SAFETY: the dataset is open, and the buffer has the size that is passed.
        let folder = unsafe {
            let access = Handle::new(H5Dget_access_plist(dataset.handle.id()))?;
            name(|buffer, size| h5p::H5Pget_efile_prefix(access.id(), buffer, size))?
        };
        let length = segment.length.min(left);
        let needed = segment.offset.saturating_add(length);
        let fault = match Stat::of(path(&folder).join(path(&segment.file))) {
            _ if length == 0 => continue,
            Ok(stat) if !stat.is_file() => Cause::Io("not a regular file".into()),
            Ok(Stat { length: found, .. }) if found < needed => Cause::Short { found, needed },
            Ok(_) => {
                left -= length;
                continue;
            }
            Err(error) => error.into(),
        };
        return Err(Cause::Io(format!(
            "{}, its external storage: {fault}",
            segment.file.as_bstr()
        )));
    }
    Ok(!segments.is_empty())
}
