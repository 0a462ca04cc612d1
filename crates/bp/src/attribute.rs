//! Attributes, as a step sets them.

use crate::Type;

/// An attribute that a step defines or changes. It keeps this value until a later step changes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute<'a> {
    /// The whole name; `/` means nothing to the format.
    pub name: &'a [u8],
    /// Whether it was written as a list. In BP3 and BP4 a list of one number reads as that number.
    pub is_array: bool,
    /// Whether the writer repeats every attribute in every step, as ADIOS2 2.8 does in BP5, so
    /// that this one may be neither new nor changed.
    pub restated: bool,
    /// The elements.
    pub values: Values<'a>,
}

/// The elements of an attribute.
#[derive(Clone, Debug, PartialEq)]
pub enum Values<'a> {
    /// Packed little-endian numbers; [`Type::number`] reads one.
    Numbers(Type, &'a [u8]),
    /// Strings, in no stated encoding.
    Strings(Vec<&'a [u8]>),
}
