//! What opmd takes from the machine: files, threads and memory, all within one [`Budget`].

mod budget;
mod cores;
pub(crate) mod extent;
pub(crate) mod files;
pub(crate) mod memory;
pub mod parallel;
mod prefetch;
mod progress;
mod revision;
mod stat;

pub(crate) use self::budget::ledger;
pub use self::budget::{Budget, Latency, Traffic, high_latency};
pub(crate) use self::cores::is_computing;
pub use self::extent::Extent;
pub use self::files::DataFile;
pub(crate) use self::prefetch::prefetch;
pub use self::progress::Progress;
pub(crate) use self::revision::Revision;
pub use self::stat::Stat;

#[cfg(test)]
mod tests;
