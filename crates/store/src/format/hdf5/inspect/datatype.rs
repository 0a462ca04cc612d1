//! A datatype as plain data.

use serde::{Deserialize, Serialize};

use crate::Shape;

/// The type of a dataset, of an attribute, or of a part of another type.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Type {
    /// The bytes of one value; for one of variable length, of its handle in memory.
    pub size: usize,
    /// Its address, if it is an object of its own.
    pub committed: Option<u64>,
    /// What its values are.
    pub class: Class,
}

/// What the values of a [`Type`] are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Class {
    /// An integer.
    Integer {
        /// Where its bits lie.
        bits: Bits,
        /// Whether it is in two's complement.
        signed: bool,
    },
    /// Bits that are no number.
    Bitfield(Bits),
    /// A floating-point number.
    Float(Bits, Float),
    /// A real and an imaginary part of this type.
    Complex(Box<Type>),
    /// A string.
    Text {
        /// Whether each has its own length.
        variable: bool,
        /// What follows one that is shorter than its type.
        padding: Padding,
        /// Whether it is in UTF-8 rather than ASCII.
        utf8: bool,
    },
    /// A record.
    Compound(Vec<Field>),
    /// Integers of this type, and the names that they stand for.
    Enum(Box<Type>, Vec<(Vec<u8>, i128)>),
    /// A fixed number of values.
    Array(Box<Type>, Shape),
    /// Any number of values.
    Sequence(Box<Type>),
    /// Bytes, with a tag that hints at their meaning.
    Opaque(Vec<u8>),
    /// A pointer to something in a file.
    Reference(ReferenceKind),
    /// A class that libhdf5 itself does not support, by its number.
    Other(i32),
}

/// Where the bits of a number lie in its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bits {
    /// The order of the bytes.
    pub order: Order,
    /// How many bits count.
    pub precision: usize,
    /// The lowest of them.
    pub offset: usize,
    /// What fills the bits below and above them.
    pub pad: [Pad; 2],
}

/// The fields of a floating-point number, as bit positions and widths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they are named as in IEEE 754")]
pub struct Float {
    pub sign_at: usize,
    pub exponent_at: usize,
    pub exponent: usize,
    pub mantissa_at: usize,
    pub mantissa: usize,
    pub bias: usize,
    pub normalization: Normalization,
    /// What fills the gaps between the fields.
    pub pad: Pad,
}

/// A member of a compound.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    /// Its name.
    pub name: Vec<u8>,
    /// Where its bytes start.
    pub offset: usize,
    /// Its type.
    pub datatype: Type,
}

/// A byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they have no other names")]
pub enum Order {
    Little,
    Big,
    Vax,
}

/// What unused bits hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they have no other names")]
pub enum Pad {
    Zero,
    One,
    Background,
}

/// What is known of the highest bit of a mantissa.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Normalization {
    /// It is 1, and not stored.
    Implied,
    /// It is 1, and stored.
    Set,
    /// Nothing.
    None,
}

/// What follows a short string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Padding {
    /// A zero, and then anything.
    Terminator,
    /// Zeros.
    Zeros,
    /// Spaces.
    Spaces,
}

/// How a reference is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReferenceKind {
    /// As the address of an object.
    Object,
    /// As a dataset and a selection in it.
    Region,
    /// In the form of HDF5 1.12, which covers both, attributes and other files.
    Standard,
}

impl Type {
    /// Whether any part of a value is stored apart from it.
    pub fn is_indirect(&self) -> bool {
        match &self.class {
            Class::Text { variable, .. } => *variable,
            Class::Sequence(_) | Class::Reference(_) => true,
            Class::Array(element, _) => element.is_indirect(),
            Class::Compound(fields) => fields.iter().any(|field| field.datatype.is_indirect()),
            _ => false,
        }
    }
}
