//! openPMD: series, iterations, meshes, species, records and components.
//!
//! A [`Container`](container::Container) finds the iterations in one file, a [`Series`] joins the
//! files, and `build` reads an iteration's tree as physics, which its `producer` then corrects.

mod build;
pub mod constants;
mod container;
mod found;
mod grid;
mod item;
mod iteration;
mod levels;
mod literal;
mod locate;
mod lookup;
mod measure;
mod names;
mod numbering;
mod patch;
mod paths;
mod pick;
mod producer;
mod read;
mod rearrange;
mod search;
mod series;
mod species_type;
mod timeline;
mod unfilled;
mod unit;
mod values;

pub use self::container::Detail;
pub use self::found::{Found, short_names};
pub use self::grid::{Axis, Grid, Modes};
pub use self::item::{
    Component, Envelope, EnvelopeField, Item, Reference, Role, Scale, SpeciesInfo,
};
pub use self::iteration::{Entry, Iteration, Time};
pub use self::levels::Level;
pub(crate) use self::literal::{Literal, Suffix};
pub use self::literal::{parse_range, parse_value};
pub use self::locate::{locate, locate_around, names_data};
pub use self::lookup::Patterns;
pub(crate) use self::measure::Measure;
pub use self::numbering::Numbering;
pub(crate) use self::paths::is_openpmd;
pub use self::pick::Pick;
pub(crate) use self::producer::marks;
pub use self::producer::{PRODUCER_MARK, assume_density, assumed_density};
pub use self::series::{Change, Series, Watched, Watcher};
pub use self::unfilled::PossiblyUnwritten;
pub use self::unit::{Dimension, SiUnit};
