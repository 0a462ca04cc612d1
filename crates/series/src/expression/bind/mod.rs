//! Holding an expression against an iteration, which reads no values.

mod arithmetic;
mod array;
mod axes;
mod binder;
mod calls;
mod functions;
mod lookup;
mod names;
mod records;
mod species;

pub(super) use self::arithmetic::{combine, joined};
pub(super) use self::array::Arrays;
pub use self::array::cartesian_paths;
pub(super) use self::binder::Binder;
pub use self::functions::FUNCTIONS;
pub(super) use self::records::find as find_species;
