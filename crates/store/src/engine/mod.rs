//! Reading, decoding and folding an array's pieces on all allowed cores.
//!
//! A [`Dataset`] plans a selection into tasks of about a megabyte, which run in parallel through
//! reused buffers. Only written cells ever reach the caller as data. A job on several arrays goes
//! through [`Windows`], which sees to it that each compressed piece is decoded once.

mod block;
mod boxes;
mod cache;
mod dataset;
mod demand;
mod index;
mod operand;
mod pieces;
mod plan;
mod read;
mod scatter;
mod slab;
mod stages;
mod task;
mod windows;

pub use self::boxes::Order;
pub use self::dataset::Dataset;
pub use self::plan::Cost;
pub use self::slab::{Slab, Tile};
pub use self::windows::Windows;

#[cfg(test)]
mod tests;
