//! Expressions over meshes and particles, such as `E/x - c*B/y` or `mean(beam/energy) in MeV`.
//!
//! Everything that is computed from stored values is one: a magnitude, a plane through a thetaMode
//! mesh, a particle's energy. The text becomes `syntax`, `bind` makes that a [`Quantity`] with a
//! tree of nodes, a unit and a frame, and `evaluate` computes the tree. A [`Scope`] does all three.

mod bind;
mod evaluate;
mod filter;
mod follow;
mod frame;
mod ids;
mod node;
mod notes;
mod operation;
mod place;
mod quantity;
mod scope;
mod syntax;
#[cfg(test)]
mod tests;
mod unit;
mod values;

pub use self::bind::{FUNCTIONS, cartesian_paths};
pub use self::evaluate::{Batch, Cache};
pub use self::filter::{Cut, Filter, Held};
pub use self::place::{Coordinates, Place};
pub use self::quantity::Quantity;
pub use self::scope::Scope;
pub use self::syntax::{check_syntax, quoted};
