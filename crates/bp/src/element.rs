//! Element types, and single numbers of them.

use std::cmp::Ordering;

use crate::long_double::{from_x87, to_x87};

/// The type of a variable's or an attribute's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Type {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    /// 16 bytes in the format of the writer's machine; see [`long_double`](crate::long_double).
    LongDouble,
    ComplexF32,
    ComplexF64,
    Char,
    /// Only single values and attributes are strings.
    String,
    /// A writer's own struct of this many bytes.
    Struct(u32),
}

impl Type {
    /// Bytes per element; 0 for strings, which have no fixed size.
    pub fn size(self) -> usize {
        match self {
            Self::String => 0,
            Self::I8 | Self::U8 | Self::Char => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::ComplexF32 => 8,
            Self::LongDouble | Self::ComplexF64 => 16,
            Self::Struct(size) => size as usize,
        }
    }

    /// The element at the start of `bytes`, if it is a number and all there.
    #[inline]
    pub fn number(self, bytes: &[u8]) -> Option<Number> {
        use Number::{Complex, Float, Signed, Unsigned};
        let single = |at: usize| Some(f32::from_le_bytes(*bytes.get(at..)?.first_chunk()?).into());
        let double = |at: usize| Some(f64::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        Some(match self {
            Self::I8 | Self::Char => Signed(i8::from_le_bytes(*bytes.first_chunk()?).into()),
            Self::I16 => Signed(i16::from_le_bytes(*bytes.first_chunk()?).into()),
            Self::I32 => Signed(i32::from_le_bytes(*bytes.first_chunk()?).into()),
            Self::I64 => Signed(i64::from_le_bytes(*bytes.first_chunk()?)),
            Self::U8 => Unsigned((*bytes.first()?).into()),
            Self::U16 => Unsigned(u16::from_le_bytes(*bytes.first_chunk()?).into()),
            Self::U32 => Unsigned(u32::from_le_bytes(*bytes.first_chunk()?).into()),
            Self::U64 => Unsigned(u64::from_le_bytes(*bytes.first_chunk()?)),
            Self::F32 => Float(single(0)?),
            Self::F64 => Float(double(0)?),
            Self::LongDouble => {
                let mut cell = *bytes.first_chunk()?;
                to_x87(&mut cell).ok()?;
                Float(from_x87(u128::from_le_bytes(cell)))
            }
            Self::ComplexF32 => Complex(single(0)?, single(4)?),
            Self::ComplexF64 => Complex(double(0)?, double(8)?),
            Self::String | Self::Struct(_) => return None,
        })
    }
}

/// One element, widened without loss, except that a long double is rounded to `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A signed integer or a char.
    Signed(i64),
    /// An unsigned integer.
    Unsigned(u64),
    /// A real number.
    Float(f64),
    /// Real and imaginary part.
    Complex(f64, f64),
}

/// Only real numbers of one kind have an order.
impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Signed(a), Self::Signed(b)) => a.partial_cmp(b),
            (Self::Unsigned(a), Self::Unsigned(b)) => a.partial_cmp(b),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(b),
            _ => (self == other).then_some(Ordering::Equal),
        }
    }
}
