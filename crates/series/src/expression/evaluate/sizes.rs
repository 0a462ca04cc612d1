//! How much is worked on at a time.

/// Unit tests take small sizes, so that small arrays have many batches and windows.
const fn size(usual: u64, tested: u64) -> u64 {
    if cfg!(test) { tested } else { usual }
}

/// Cells that are computed at a time, so that all steps stay in a core's cache.
pub(super) const BATCH: usize = size(1024, 7) as usize;
/// The stored bytes in a window, which fit in a core's cache too.
pub(super) const WINDOW_BYTES: u64 = size(1 << 20, 200);
/// But a window has no fewer cells, or its reads would be too small for a slow file system.
pub(super) const FEWEST_CELLS: u64 = size(32 << 10, 16);
/// The cells in a window whose operands take passes of their own.
pub(super) const WIDE_WINDOW: u64 = size(1 << 20, 40);
/// Up to this many cells, such an operand is computed once for all windows.
pub(super) const TABLE_CELLS: u64 = size(1 << 21, 12);
/// The decoded pieces that an array keeps for the two halves of a plane.
pub(super) const MIRROR_BYTES: u64 = 64 << 20;
