//! What `stat` says of a file.
//!
//! The standard library asks for the birth time too, through `statx`. That is a further request on
//! network file systems, and some FUSE servers never answer it. So `clippy.toml` rules those calls out.

use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustix::fs::FileType;

/// The facts about a file that opmd needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    /// Its device and inode.
    pub identity: (u64, u64),
    /// Its bytes.
    pub length: u64,
    /// When it was last written to.
    pub modified: SystemTime,
    /// Its type and permissions.
    pub mode: u32,
}

impl Stat {
    /// Of what `path` leads to.
    pub fn of(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(Self::new(&rustix::fs::stat(path.as_ref())?))
    }

    pub(crate) fn of_open(file: impl AsFd) -> io::Result<Self> {
        Ok(Self::new(&rustix::fs::fstat(file)?))
    }

    fn new(stat: &rustix::fs::Stat) -> Self {
        let since_1970 = Duration::new(stat.st_mtime.max(0) as u64, stat.st_mtime_nsec as u32);
        let modified =
            SystemTime::UNIX_EPOCH.checked_add(since_1970).unwrap_or(SystemTime::UNIX_EPOCH);
        Self {
            identity: (stat.st_dev, stat.st_ino),
            length: stat.st_size as u64,
            modified,
            mode: stat.st_mode,
        }
    }

    /// Whether it is a regular file.
    pub fn is_file(self) -> bool {
        FileType::from_raw_mode(self.mode) == FileType::RegularFile
    }

    /// Whether it is a folder.
    pub fn is_folder(self) -> bool {
        FileType::from_raw_mode(self.mode) == FileType::Directory
    }
}
