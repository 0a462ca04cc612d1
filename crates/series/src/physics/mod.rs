//! Values that no file stores, but that follow from those it does.

mod theta;

pub(crate) use self::theta::ModeSum;
