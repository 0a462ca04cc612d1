//! Computing the cells of a tree, a window at a time.
//!
//! Reductions to a number are worked out first, in as few passes as their nesting allows. What is
//! left becomes a program whose operands are read or computed for each window. The engine plans
//! the windows from the stored pieces of all operands.

mod block;
mod cache;
mod lines;
mod operands;
mod program;
mod reader;
mod reduce;
mod sizes;
mod tally;

pub(super) use self::block::Block;
pub use self::cache::Cache;
pub use self::program::Batch;
pub(super) use self::reader::Reader;
