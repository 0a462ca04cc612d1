//! What opmd takes from the machine: files, threads and time.

pub(crate) mod files;
pub mod parallel;
mod progress;
mod stat;

pub use self::files::DataFile;
pub use self::progress::Progress;
pub use self::stat::Stat;
