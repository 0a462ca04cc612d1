//! Reads openPMD series from HDF5, ADIOS2, JSON and TOML files.
//!
//! Data flows one way. A *store* describes a file as groups, attributes and arrays of stored
//! pieces. The *model* reads that as a [`Series`] of [`Iteration`]s and is the only part that knows
//! openPMD. The *engine* reads a [`Dataset`] in parallel, and a *reduction* such as [`Stats`] folds
//! it into a few numbers. Every call blocks.
//!
//! ```
//! use series::{Detail, Selection, Stats, Watch};
//!
//! series::init();
//! let demo = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/demo");
//! let series = series::locate(&[demo.into()])?.remove(0).open()?;
//! let iteration = series.iteration(series.entries().len() - 1, Detail::PHYSICS)?;
//! let dataset = iteration.dataset(iteration.find("E/z")?)?;
//! let stats = Stats::of(&dataset, &Selection::all(dataset.shape()), &Watch::default())?;
//! assert_eq!(stats.nan, 0);
//! # Ok::<(), series::Error>(())
//! ```

mod buffer;
mod codec;
mod engine;
mod error;
mod files;
pub mod limits;
mod model;
mod natural;
mod number;
pub mod parallel;
mod physics;
mod reduce;
mod region;
mod runs;
mod selection;
mod slice;
mod stat;
mod store;
mod value;
mod versions;
mod watch;
mod worker;

#[doc(hidden)]
pub use half::f16;

pub use self::engine::{Block, Cells, Cost, Dataset, Part, Tile, windows};
pub use self::error::{Cause, Error, Result};
pub use self::files::DataFile;
pub use self::model::*;
pub use self::natural::natural_order;
pub use self::number::{Dtype, Number, Real};
pub use self::physics::Species;
pub use self::reduce::*;
pub use self::region::{Region, Shape, Tiles, cells};
pub use self::selection::{Selection, Span};
pub use self::slice::Slice;
pub use self::stat::Stat;
pub use self::store::bp::Bp;
pub use self::store::hdf5::inspect as hdf5;
pub(crate) use self::store::{Array, Kind, Node, Walk};
pub use self::store::{Extent, Format, Layout, Piece, Storage};
pub use self::value::{Attributes, Value};
pub use self::versions::libraries;
pub use self::watch::Watch;

/// Call this first in `main`, before any thread starts. It lets HDF5 files be read in parallel and
/// safely, by copies of the program, in which it does not return.
pub fn init() {
    worker::init();
    files::reserve_descriptors();
}
