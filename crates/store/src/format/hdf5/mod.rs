//! HDF5. Workers ask libhdf5 for the metadata and for where the pieces lie; the engine reads them.
//!
//! What is ordinary and asked for by the thousand is read here instead, from object headers.

mod checksum;
pub(crate) mod fuzz;
mod gaps;
mod header;
pub mod inspect;
mod layout;
mod library;
mod locate;
mod members;
mod origin;
mod pages;
mod placement;
mod request;
mod store;
pub(super) mod superblock;

pub use self::gaps::{GAP_F32, GAP_F64};
pub(crate) use self::request::Request;
pub use self::store::Hdf5;
