//! How large an input may be. Each limit lies well above what simulations write.

use crate::Cause;

/// Axes of an array; also HDF5's own limit.
pub const RANK: u64 = 32;
/// Levels of groups inside each other.
pub const NESTING: u64 = 100;
/// Virtual datasets that are each other's sources.
pub const VIRTUAL_NESTING: u64 = 8;
/// Separate boxes that the written cells of a virtual dataset make up.
pub const BOXES: u64 = 1 << 20;
/// Bytes in one attribute.
pub const ATTRIBUTE_BYTES: u64 = 64 << 20;
/// Bytes in a JSON file, which is held in memory.
pub const JSON_BYTES: u64 = 2 << 30;
/// Bytes in a TOML file, whose parser needs many times the file's size.
pub const TOML_BYTES: u64 = 64 << 20;
/// Decoded bytes in a compressed piece that can only be decoded whole.
pub const PIECE_BYTES: u64 = 4 << 30;
/// Cells of an array, so that byte offsets fit in 64 bits.
pub const CELLS: u64 = 1 << 58;
/// Macroparticles in a species that a histogram goes through.
pub const PARTICLES: u64 = 1 << 42;
/// Bins of a histogram, over both axes.
pub const BINS: u64 = 1 << 22;

/// Refuses a size that is past its limit.
pub fn check(what: &str, found: u64, limit: u64) -> Result<(), Cause> {
    if found > limit {
        return Err(Cause::Limit { what: what.to_owned(), found, limit });
    }
    Ok(())
}
