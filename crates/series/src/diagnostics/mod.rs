//! What physicists ask of a beam and of a laser, as a [`Table`](crate::Table) for each iteration.

mod beam;
mod laser;

pub use self::beam::{BeamRequest, beam, beam_columns};
pub use self::laser::{LASER_COLUMNS, laser, laser_meshes};
