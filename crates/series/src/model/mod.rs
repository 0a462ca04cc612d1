//! openPMD: series, iterations, meshes, species, records and components.
//!
//! A [`Container`](container::Container) finds the iterations in one file, a [`Series`] joins the
//! files, and `build` reads an iteration's tree as physics, with the help of `dialect`.

mod build;
mod container;
mod coordinates;
mod dialect;
mod found;
mod grid;
mod hierarchy;
mod item;
mod iteration;
mod locate;
mod lookup;
mod names;
mod numbering;
mod paths;
mod pick;
mod room;
mod search;
mod series;
mod steps;
mod timeline;
mod unit;

pub use self::container::{Detail, Entry};
pub use self::coordinates::Coordinates;
pub use self::dialect::Producer;
pub use self::found::{Found, short_names};
pub use self::grid::{Axis, Grid, Modes};
pub use self::item::{Component, Item, Role, Scale};
pub use self::iteration::{Iteration, Time};
pub use self::locate::{locate, locate_around, names_data};
pub use self::lookup::Patterns;
pub use self::numbering::Numbering;
pub(crate) use self::paths::is_openpmd;
pub use self::pick::Pick;
pub use self::room::Room;
pub use self::series::{Seen, Series};
pub use self::unit::{Dimension, parse_quantity};
