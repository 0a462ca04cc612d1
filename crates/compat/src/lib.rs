//! HDF5's `h5ls` and ADIOS2's `bpls`: their flags, their output byte for byte, and their exit status.
//!
//! Both show a file as it is stored, and know nothing of openPMD. They print through a [`Console`].

mod bpls;
mod console;
mod h5ls;
mod printf;

pub use self::bpls::Bpls;
pub use self::console::{Console, Escape, Exit, Output};
pub use self::h5ls::H5ls;

/// Things with a separator between them.
fn join<T: ToString>(things: impl IntoIterator<Item = T>, separator: &str) -> String {
    things.into_iter().map(|thing| thing.to_string()).collect::<Vec<_>>().join(separator)
}
