//! Shapes, and the kinds of variables that have them.

use smallvec::SmallVec;

/// A number for each axis: a shape, or an index.
pub type Shape = SmallVec<[u64; 4]>;

/// How the blocks of a variable relate to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Boxes in a common shape.
    GlobalArray,
    /// Laid end to end along one axis. Shape and starts are given as for a global array.
    JoinedArray,
    /// Unrelated arrays, with no shape and no start.
    LocalArray,
    /// A single value, repeated by each rank that wrote it.
    GlobalValue,
    /// A value per rank (BP5) or per block (BP3, BP4), given as an array with one axis.
    LocalValue,
}
