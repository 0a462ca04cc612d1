//! An HDF5 file in HDF5's own terms: links, objects, datatypes and values of any type.
//!
//! The model smooths these over. They are for tools that show a file as it is stored.

mod datatype;
mod file;
mod object;
mod scope;
mod values;

pub use self::datatype::ReferenceKind;
pub use self::datatype::{Bits, Class, Field, Float, Normalization, Order, Pad, Padding, Type};
pub use self::file::File;
pub use self::object::{
    Attribute, Dataset, Details, Entry, Filter, Kind, Link, Lookup, Member, Object, Resolution,
    Segment, Space, Storage,
};
pub use self::scope::Scope;
pub use self::values::{Datum, Packed, Record, Reference, Referent, Selected, Values};
pub use super::request::Address;
