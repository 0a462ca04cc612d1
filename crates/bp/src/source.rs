//! The files of a dataset, and the caller's way to read them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// One file of a dataset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    /// `md.idx`: the steps (BP4, BP5).
    Index,
    /// `mmd.0`: the layouts of the metadata records (BP5).
    Formats,
    /// `md.0`: variables and attributes (BP4, BP5).
    Metadata,
    /// `data.N`: payloads (BP4, BP5).
    Data(u32),
    /// `NAME.bp` itself (BP3).
    Main,
    /// `NAME.bp.dir/NAME.bp.N`: payloads (BP3).
    Subfile(u32),
}

impl Part {
    /// Where this file lies, for the dataset at `dataset`.
    pub fn path(self, dataset: &Path) -> PathBuf {
        match self {
            Self::Main => dataset.to_owned(),
            Self::Subfile(number) => {
                let name = Path::new(dataset.file_name().unwrap_or_default());
                let subfile = name.with_added_extension(number.to_string());
                dataset.with_added_extension("dir").join(subfile)
            }
            _ => dataset.join(self.to_string()),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index => f.write_str("md.idx"),
            Self::Formats => f.write_str("mmd.0"),
            Self::Metadata => f.write_str("md.0"),
            Self::Data(number) => write!(f, "data.{number}"),
            Self::Main => f.write_str("the metadata file"),
            Self::Subfile(number) => write!(f, "subfile {number}"),
        }
    }
}

/// Supplies the files of one dataset.
///
/// A [`Dataset`](crate::Dataset) asks for the size of a file once, and reads in few, large ranges
/// that lie inside that size.
pub trait Source: Send + Sync {
    /// The length of a file in bytes.
    fn size(&self, part: Part) -> io::Result<u64>;

    /// Fills all of `buffer` from `offset` on.
    fn read(&self, part: Part, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// Hears of ranges that are likely to be read next, one by one. They may lie outside the file.
    fn prefetch(&self, _: Part, _ranges: &mut dyn Iterator<Item = Range<u64>>) {}
}
