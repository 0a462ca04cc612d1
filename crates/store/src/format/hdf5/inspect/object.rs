//! Links and objects as plain data. Names are bytes, since HDF5 does not check their encoding.

use serde::{Deserialize, Serialize};

use super::{Address, Type, Values};
use crate::{Cause, Dtype, Shape, cells};

/// What lies at a path.
#[derive(Debug, Serialize, Deserialize)]
pub struct Lookup {
    /// The link at its end, unless that is a hard one.
    pub link: Option<Link>,
    /// Where it leads.
    pub resolution: Resolution,
    /// The file that the object is in, if that is another one.
    pub elsewhere: Option<Vec<u8>>,
    /// How often a file is opened on the way to the last link.
    pub opens_to_link: u64,
    /// How often a file is opened on the whole way.
    pub opens: u64,
}

/// Where a path leads.
#[derive(Debug, Serialize, Deserialize)]
pub enum Resolution {
    /// To this.
    Found(Box<Object>),
    /// To nothing, or to a link that was not followed.
    Missing,
    /// Through too many links, or through something that is no group.
    Astray,
    /// To an object that cannot be read.
    Broken(Cause),
}

/// A link that names its target.
#[derive(Debug, Serialize, Deserialize)]
pub enum Link {
    /// A path in the same file.
    Soft(Vec<u8>),
    /// A file, and a path in it.
    External(Vec<u8>, Vec<u8>),
    /// One that only its writer can follow.
    UserDefined,
}

/// A member of a group.
#[derive(Debug, Serialize, Deserialize)]
pub struct Member {
    /// Its name.
    pub name: Vec<u8>,
    /// What it is.
    pub entry: Entry,
}

/// What a [`Member`] is.
#[derive(Debug, Serialize, Deserialize)]
pub enum Entry {
    /// An object, or why it cannot be read.
    Object(Box<Result<Object, Cause>>),
    /// The address of an object that is left to [`File::describe`](super::File::describe).
    Pending(u64),
    /// A link.
    Link(Link),
}

/// A group, dataset or committed type.
#[derive(Debug, Serialize, Deserialize)]
pub struct Object {
    /// Its address in its file.
    pub address: u64,
    /// How many hard links lead to it.
    pub links: u32,
    /// What it is.
    pub kind: Kind,
    /// More about it, if that was asked for.
    pub details: Option<Details>,
    /// Whether an external link led to it.
    pub(crate) elsewhere: bool,
}

impl Object {
    /// How to find it again, given the path that led to it.
    pub fn at(&self, path: &[u8]) -> Address {
        Address { path: path.to_owned(), key: if self.elsewhere { 0 } else { self.address } }
    }
}

/// What an [`Object`] is.
#[derive(Debug, Serialize, Deserialize)]
pub enum Kind {
    /// A group, with its members by name if it was entered. Below the objects that were asked
    /// for, a group with several links is not, since it may lead around in a circle.
    Group(Option<Vec<Member>>),
    /// A dataset.
    Dataset(Box<Dataset>),
    /// A committed type.
    Type(Box<Type>),
}

/// What any object may have.
#[derive(Debug, Serialize, Deserialize)]
pub struct Details {
    /// Its attributes by name, or why they cannot be read.
    pub attributes: Vec<Result<Attribute, Cause>>,
    /// When it last changed, in seconds since 1970.
    pub modified: Option<i64>,
    /// Its comment; mostly empty.
    pub comment: Vec<u8>,
}

/// An attribute.
#[derive(Debug, Serialize, Deserialize)]
pub struct Attribute {
    /// Its name.
    pub name: Vec<u8>,
    /// Its shape.
    pub space: Space,
    /// Its type.
    pub datatype: Type,
    /// Its values, if they were asked for.
    pub values: Option<Box<Result<Values, Cause>>>,
}

/// A dataspace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Space {
    /// The extent of each axis; a scalar has none.
    pub shape: Shape,
    /// How far each may grow, up to [`Space::UNLIMITED`].
    pub maximum: Shape,
    /// Whether it has neither axes nor a value.
    pub null: bool,
}

impl Space {
    /// Stands for an extent or a size without a bound.
    pub const UNLIMITED: u64 = u64::MAX;

    /// The number of values.
    pub fn cells(&self) -> u64 {
        if self.null { 0 } else { cells(&self.shape) }
    }
}

/// A dataset.
#[derive(Debug, Serialize, Deserialize)]
pub struct Dataset {
    /// Its shape.
    pub space: Space,
    /// Its type, if details or values were asked for.
    pub datatype: Option<Type>,
    /// How it is stored, if details were asked for.
    pub storage: Option<Storage>,
    /// The type as which the engine reads it, if that keeps every bit.
    pub(crate) dtype: Option<Dtype>,
    /// Its values, if they are too few to be worth another request.
    pub(crate) values: Option<Values>,
}

/// How a dataset is stored.
#[derive(Debug, Serialize, Deserialize)]
pub struct Storage {
    /// The bytes that are allocated for it.
    pub bytes: u64,
    /// The shape of its chunks.
    pub chunk: Option<Shape>,
    /// Its filters, in the order they were applied.
    pub filters: Vec<Filter>,
    /// The parts of plain files that hold it.
    pub external: Vec<Segment>,
    /// The file and the dataset of each source, if it is virtual.
    pub sources: Vec<(Vec<u8>, Vec<u8>)>,
    /// Where its bytes or chunks lie, as the lines that libhdf5 prints for that.
    pub addresses: Vec<u8>,
}

/// One step of a pipeline.
#[derive(Debug, Serialize, Deserialize)]
pub struct Filter {
    /// Its registered number.
    pub id: u32,
    /// What the file or libhdf5 calls it; perhaps nothing.
    pub name: String,
    /// Whether a chunk may do without it.
    pub optional: bool,
    /// Its settings.
    pub parameters: Vec<u32>,
}

/// A range of bytes in a plain file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Segment {
    /// The file's name.
    pub file: Vec<u8>,
    /// Where the bytes start.
    pub offset: u64,
    /// How many there are, up to [`Space::UNLIMITED`].
    pub length: u64,
}
