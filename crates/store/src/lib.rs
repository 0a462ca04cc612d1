//! Arrays in HDF5, ADIOS2, JSON and TOML files. Nothing here knows openPMD.
//!
//! A [`format`](mod@format) describes a file as groups, attributes and arrays of stored pieces. The
//! engine reads such an array as a [`Dataset`], on all allowed cores. Every call blocks.

mod cell;
mod codec;
mod engine;
mod error;
pub mod format;
#[doc(hidden)]
pub mod fuzz;
pub mod limits;
mod region;
mod system;
mod versions;
mod worker;
pub mod write;

#[doc(hidden)]
pub use half::f16;

pub use self::cell::{Cells, Dtype, Number, Part, Real};
pub use self::engine::{Cost, Dataset, Order, Slab, Tile, Windows};
pub use self::error::{Cause, Error, Mistake, Result, suggest};
pub use self::format::bp::Bp;
pub use self::format::hdf5::{GAP_F32, GAP_F64, inspect as hdf5};
pub use self::format::{
    Array, Attributes, Format, Kind, Layout, Node, Piece, Storage, Value, Walk,
};
pub use self::region::{Region, Selection, Shape, Slice, Span, Tiles, cells};
pub use self::system::{
    Budget, DataFile, Extent, Latency, Progress, Stat, Traffic, high_latency, parallel,
};
pub use self::versions::libraries;
use self::worker::Service;

/// Call this first in `main`, before any thread starts. It lets HDF5 files be read in parallel and
/// safely, by copies of the program, in which it does not return.
pub fn init() {
    worker::init(&[
        Service::of::<format::hdf5::Request>(),
        Service::of::<format::bp::library::Request>(),
    ]);
    system::files::reserve_descriptors();
}
