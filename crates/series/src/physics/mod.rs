//! Values that no file stores, but that follow from those it does.

mod formula;
mod particles;
mod quantity;
mod theta;

pub(crate) use self::formula::Formula;
pub(crate) use self::particles::{Batch, Particles};
pub(crate) use self::quantity::Quantity;
pub use self::quantity::Species;
pub(crate) use self::theta::ModeSum;
