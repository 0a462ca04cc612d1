//! Values of any type, packed as libhdf5 hands them out, and taken apart on demand.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use bp::long_double::{from_x87, quadruple};

use super::{Class, Field, Padding, Type};
use crate::{Dtype, Number, Shape};

/// Values in native byte order. Where libhdf5 has a pointer, they have a position in a list.
#[derive(Debug, Serialize, Deserialize)]
pub struct Values {
    pub(crate) datatype: Type,
    #[serde(with = "serde_bytes")]
    pub(crate) bytes: Vec<u8>,
    /// A sequence is its length and its offset here. A string is its offset plus 1, or 0 if unset.
    #[serde(with = "serde_bytes")]
    pub(crate) heap: Vec<u8>,
    /// A reference is its position here plus 1, or 0 if it is null.
    pub(crate) references: Vec<Reference>,
}

/// What a reference points to.
#[derive(Debug, Serialize, Deserialize)]
pub struct Reference {
    /// The name of the object's file.
    pub file: Vec<u8>,
    /// A path to the object.
    pub path: Vec<u8>,
    /// Its address.
    pub address: u64,
    /// What it is.
    pub referent: Referent,
}

/// What a [`Reference`] points to.
#[derive(Debug, Serialize, Deserialize)]
pub enum Referent {
    /// A group.
    Group,
    /// A dataset.
    Dataset,
    /// A committed type.
    Type,
    /// A part of a dataset.
    Region(Selected),
    /// The object's attribute of this name.
    Attribute(Vec<u8>),
}

/// A part of a dataset.
#[derive(Debug, Serialize, Deserialize)]
pub enum Selected {
    /// The first and last index of each box.
    Blocks(Vec<[Shape; 2]>),
    /// Single cells.
    Points(Vec<Shape>),
    /// All of it, or nothing.
    Trivial,
}

/// One value.
#[derive(Clone, Copy, Debug)]
pub enum Datum<'a> {
    /// An integer, or a float of at most 64 bits.
    Number(Number),
    /// The 80 bits of an x87 long double.
    Extended(u128),
    /// A real and an imaginary part.
    Complex(Packed<'a>),
    /// A string, with its padding unless it is terminated.
    Text(&'a [u8]),
    /// The name that an enumeration has for its value.
    Name(&'a [u8]),
    /// Opaque data, a bit field, or a value that its enumeration has no name for.
    Bytes(&'a [u8]),
    /// A compound.
    Record(Record<'a>),
    /// An array, in C order.
    Array(Packed<'a>),
    /// A sequence.
    Sequence(Packed<'a>),
    /// A reference.
    Reference(&'a Reference),
    /// A string or a reference that was never set.
    Null,
}

/// Values of one type that follow each other.
#[derive(Clone, Copy, Debug)]
pub struct Packed<'a> {
    owner: &'a Values,
    datatype: &'a Type,
    bytes: &'a [u8],
}

/// The members of a compound value.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    whole: Packed<'a>,
    fields: &'a [Field],
}

impl Values {
    pub(crate) fn new(datatype: Type, bytes: Vec<u8>) -> Self {
        Self { datatype, bytes, heap: Vec::new(), references: Vec::new() }
    }

    /// All of them.
    pub fn all(&self) -> Packed<'_> {
        Packed { owner: self, datatype: &self.datatype, bytes: &self.bytes }
    }
}

impl<'a> Record<'a> {
    /// Names and values.
    pub fn iter(self) -> impl Iterator<Item = (&'a [u8], Datum<'a>)> {
        self.fields.iter().map(move |field| {
            let bytes = self.whole.bytes.get(field.offset..).unwrap_or_default();
            (&field.name[..], self.whole.part(&field.datatype, bytes).get(0))
        })
    }
}

impl<'a> Packed<'a> {
    /// How many there are.
    pub fn count(self) -> usize {
        self.bytes.len() / self.datatype.size.max(1)
    }

    /// Each in turn.
    pub fn iter(self) -> impl Iterator<Item = Datum<'a>> {
        (0..self.count()).map(move |position| self.get(position))
    }

    /// The one at a position; past the end, [`Datum::Null`].
    pub fn get(self, position: usize) -> Datum<'a> {
        let size = self.datatype.size;
        let cell = self.bytes.get(position * size..(position + 1) * size);
        cell.and_then(|cell| self.part(self.datatype, cell).decode()).unwrap_or(Datum::Null)
    }

    fn part(self, datatype: &'a Type, bytes: &'a [u8]) -> Self {
        Self { datatype, bytes, ..self }
    }

    /// The value that takes all of `bytes`.
    fn decode(self) -> Option<Datum<'a>> {
        let Self { owner, bytes, .. } = self;
        let word = |number: usize| Some(usize::from_ne_bytes(*bytes.as_chunks().0.get(number)?));
        let terminated = |text: &'a [u8]| text.split(|&byte| byte == 0).next().map(Datum::Text);
        match &self.datatype.class {
            Class::Float(_, float) if float.mantissa == 64 => {
                Some(Datum::Extended(u128::from_ne_bytes(bytes.try_into().ok()?)))
            }
            Class::Float(_, float) if float.mantissa == 112 => {
                let bits = u128::from_ne_bytes(bytes.try_into().ok()?);
                Some(Datum::Extended(quadruple(bits).unwrap_or_default()))
            }
            Class::Integer { .. } | Class::Float(..) => {
                Some(self.number().map_or(Datum::Bytes(bytes), Datum::Number))
            }
            Class::Complex(part) => Some(Datum::Complex(self.part(part, bytes))),
            Class::Text { variable: true, .. } => {
                terminated(owner.heap.get(word(0)?.checked_sub(1)?..)?)
            }
            Class::Text { padding: Padding::Terminator, .. } => terminated(bytes),
            Class::Text { .. } => Some(Datum::Text(bytes)),
            Class::Compound(fields) => Some(Datum::Record(Record { whole: self, fields })),
            Class::Enum(base, names) => {
                let value = self.part(base, bytes).number().and_then(Number::to_integer);
                let named = names.iter().find(|(_, own)| Some(*own) == value);
                Some(named.map_or(Datum::Bytes(bytes), |(name, _)| Datum::Name(name)))
            }
            Class::Array(element, _) => Some(Datum::Array(self.part(element, bytes))),
            Class::Sequence(element) => {
                let items = owner.heap.get(word(1)?..)?.get(..word(0)? * element.size)?;
                Some(Datum::Sequence(self.part(element, items)))
            }
            Class::Reference(_) => {
                owner.references.get(word(0)?.checked_sub(1)?).map(Datum::Reference)
            }
            Class::Bitfield(_) | Class::Opaque(_) | Class::Other(_) => Some(Datum::Bytes(bytes)),
        }
    }

    fn number(self) -> Option<Number> {
        use Dtype::{
            Float16, Float32, Float64, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64,
        };
        let widths: &[Dtype] = match self.datatype.class {
            Class::Integer { signed: true, .. } => &[Int64, Int32, Int16, Int8],
            Class::Integer { .. } => &[UInt64, UInt32, UInt16, UInt8],
            _ => &[Float64, Float32, Float16],
        };
        let dtype = widths.iter().find(|dtype| dtype.size() == self.bytes.len())?;
        dtype.number(self.bytes)
    }
}

/// On one line, with every digit: `{name: "left", at: [0.5, 2], source: &/grid}`.
impl Display for Datum<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lossy = String::from_utf8_lossy;
        let comma = |position: usize| if position > 0 { ", " } else { "" };
        match *self {
            Self::Number(Number::F32(value)) => {
                f.write_str(format!("{value:?}").trim_end_matches(".0"))
            }
            Self::Number(Number::Int(value)) => value.fmt(f),
            Self::Number(Number::UInt(value)) => value.fmt(f),
            Self::Number(number) => {
                f.write_str(format!("{:?}", number.to_f64()).trim_end_matches(".0"))
            }
            Self::Extended(bits) => Self::Number(Number::F64(from_x87(bits))).fmt(f),
            Self::Complex(parts) => {
                let imaginary = parts.get(1).to_string();
                let sign = if imaginary.starts_with('-') { "" } else { "+" };
                write!(f, "{}{sign}{imaginary}j", parts.get(0))
            }
            Self::Text(_) => write!(f, "{:?}", self.text()),
            Self::Name(name) => f.write_str(&lossy(name)),
            Self::Bytes([byte]) => write!(f, "{byte:#04x}"),
            Self::Bytes(bytes) => bytes.iter().enumerate().try_for_each(|(position, byte)| {
                write!(f, "{}{byte:02x}", if position > 0 { ":" } else { "" })
            }),
            Self::Record(record) => {
                f.write_str("{")?;
                for (position, (name, value)) in record.iter().enumerate() {
                    write!(f, "{}{}: {value}", comma(position), lossy(name))?;
                }
                f.write_str("}")
            }
            Self::Array(items) | Self::Sequence(items) => {
                f.write_str("[")?;
                for (position, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(position))?;
                }
                f.write_str("]")
            }
            Self::Reference(Reference { path, referent, .. }) => match referent {
                Referent::Region(_) => write!(f, "&{} (a region)", lossy(path)),
                Referent::Attribute(name) => write!(f, "&{}@{}", lossy(path), lossy(name)),
                _ => write!(f, "&{}", lossy(path)),
            },
            Self::Null => f.write_str("null"),
        }
    }
}

impl Datum<'_> {
    /// A string as it is, up to its first zero; anything else as it is displayed.
    pub(crate) fn text(self) -> String {
        match self {
            Self::Text(text) => {
                String::from_utf8_lossy(text.split(|&byte| byte == 0).next().unwrap_or(text))
                    .into_owned()
            }
            other => other.to_string(),
        }
    }
}
