//! Writing HDF5 files.
//!
//! libhdf5 lays out groups, attributes and arrays under its one lock. The cells go past it, so that
//! all cores can compress and write them.

mod array;
mod attribute;
mod chunks;
mod copy;
mod error;
mod file;
mod plan;
mod raw;
#[cfg(test)]
mod tests;

pub use self::array::ArrayWriter;
pub use self::copy::Excerpt;
pub use self::error::WriteError;
pub use self::file::Writer;
pub use self::plan::ArrayPlan;
