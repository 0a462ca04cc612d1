//! Describing ordinary groups and datasets from their headers, without opening them.
//!
//! libhdf5 copies a property list for each dataset and registers three identifiers for each
//! attribute, which is two thirds of the time that a listing takes. It still interprets every
//! type, follows every soft or external link, and describes all that is at all unusual.

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::CompactString;
use hdf5_sys::h5t::H5Tdecode2;
use parking_lot::Mutex;

use super::datatype::{Bytes, Datatype};
use super::object::{Link, Target};
use crate::format::hdf5::header::{self, Attribute, Header};
use crate::format::hdf5::members;
use crate::format::hdf5::pages::Pages;
use crate::hdf5::Space;
use crate::{Array, Attributes, Dtype, Value, Walk, cells};

const REMEMBERED_TYPES: usize = 1024;

pub(super) struct Shortcut {
    file: Arc<Mutex<Pages>>,
    header: Header,
}

impl Shortcut {
    pub(super) fn new(file: Arc<Mutex<Pages>>) -> Self {
        Self { file, header: Header::default() }
    }

    fn read(&mut self, address: u64) -> Option<&Header> {
        self.header.read(&mut self.file.lock(), address).map(|()| &self.header)
    }

    /// The members of the group at an address, by name.
    pub(super) fn links(&mut self, address: u64, is_slow: bool) -> Option<Vec<Link>> {
        self.read(address)?;
        let members = members::list(&mut self.file.lock(), &self.header, is_slow)?;
        Some(
            members.into_iter().map(|(name, at)| Link { name, target: Target::Hard(at) }).collect(),
        )
    }

    /// The dataspace of the dataset at an address, and the number of hard links to it.
    pub(super) fn space(&mut self, address: u64) -> Option<(Space, u32)> {
        let header = self.read(address)?;
        header::space(header.dataspace()?).zip(header.links())
    }

    /// The attributes of the object at an address, and its array unless it is a group.
    pub(super) fn describe(
        &mut self,
        address: u64,
        walk: &Walk,
    ) -> Option<(Attributes, Option<Array>)> {
        let header = self.read(address)?;
        let array = if header.is_group() {
            None
        } else {
            let (dtype, _) = element(header.first(header::DATATYPE)?)?;
            Some(Array {
                dtype,
                shape: Some(header::shape(header.dataspace()?)?),
                key: address,
                storage: None,
            })
        };
        header.all(header::ATTRIBUTE_INFO).all(header::has_only_own_attributes).then_some(())?;
        let mut attributes = Attributes::default();
        for message in header.all(header::ATTRIBUTE) {
            let attribute = Attribute::parse(message)?;
            let name = str::from_utf8(attribute.name).ok()?;
            if walk.wants(name) {
                attributes.push(name, value(&attribute)?);
            }
        }
        attributes.sort();
        Some((attributes, array))
    }
}

fn value(attribute: &Attribute<'_>) -> Option<Value> {
    let ((dtype, size), shape) =
        (element(attribute.datatype)?, header::shape(attribute.dataspace)?);
    let data = attribute.data.get(..(cells(&shape) as usize).checked_mul(size)?)?;
    if dtype.is_numeric() {
        return Some(Value::from_cells(dtype, shape, data));
    }
    let text = |cell: &[u8]| {
        str::from_utf8(cell.split(|&byte| byte == 0).next()?).ok().map(CompactString::from)
    };
    if shape.is_empty() {
        text(data).map(Value::Text)
    } else {
        data.chunks_exact(size).map(text).collect::<Option<_>>().map(Value::Texts)
    }
}

/// The type and size of cells that can be taken as they are stored, for a datatype message.
fn element(message: &[u8]) -> Option<(Dtype, usize)> {
    type Known = BTreeMap<Box<[u8]>, Option<(Dtype, usize)>>;
    static KNOWN: Mutex<Known> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock();
    if let Some(&element) = known.get(message) {
        return element;
    }
    // An encoded type is the kind of message, a version, and the message.
    let encoded = [&[header::DATATYPE as u8, 0], message].concat();
    // SAFETY: the buffer has the length that is passed.
    let datatype =
        Datatype::new(unsafe { H5Tdecode2(encoded.as_ptr().cast(), encoded.len()) }).ok();
    let plain = |datatype: &Datatype| match datatype.dtype {
        Dtype::Text => datatype.size > 0 && !datatype.is_variable_string(),
        dtype => {
            dtype.is_numeric() && datatype.bytes == Bytes::Same && datatype.size == dtype.size()
        }
    };
    let element = datatype.filter(plain).map(|datatype| (datatype.dtype, datatype.size));
    if known.len() < REMEMBERED_TYPES {
        known.insert(message.into(), element);
    }
    element
}
