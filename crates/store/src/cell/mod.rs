//! The cells of an array in memory: their types, single values, and packed runs of them.

mod buffer;
mod cells;
mod number;

pub(crate) use self::buffer::Buffer;
pub use self::cells::{Cells, Part};
pub use self::number::{Dtype, Number, Real};
