//! Element types, and single numbers of them.

use std::cmp::Ordering;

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
    /// An 80-bit x87 number in 16 bytes. The file does not say if the writer had another kind.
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
            Self::LongDouble => Float(from_x87(u128::from_le_bytes(*bytes.first_chunk()?))),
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

/// Rounds an 80-bit x87 number, the low bits of `bits`, to a double.
pub fn from_x87(bits: u128) -> f64 {
    let significand = bits as u64;
    let exponent = (bits >> 64) as i32 & 0x7fff;
    let magnitude = match exponent {
        0x7fff if significand << 1 == 0 => f64::INFINITY,
        0x7fff => f64::NAN,
        _ => {
            // In two factors, since the whole power can overflow where the product does not.
            let power = (exponent - 16383 - 63).clamp(-2000, 2000);
            significand as f64 * 2f64.powi(power / 2) * 2f64.powi(power - power / 2)
        }
    };
    if bits >> 79 & 1 == 1 { -magnitude } else { magnitude }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn widened(value: f64) -> u128 {
        let bits = u128::from(value.to_bits());
        let exponent = (bits >> 52 & 0x7ff) + 16383 - 1023;
        let padding = 0xdead_beef << 80;
        padding | (bits >> 63) << 79 | exponent << 64 | 1 << 63 | (bits & ((1 << 52) - 1)) << 11
    }

    #[test]
    fn a_long_double_gives_back_the_double_it_was_made_from() {
        for value in [1.0, -0.5, 1e-7, f64::MAX, -f64::MIN_POSITIVE, 1.0 / 3.0] {
            assert_eq!(from_x87(widened(value)), value);
        }
    }

    #[test]
    fn long_doubles_beyond_f64_saturate() {
        assert_eq!(from_x87(0), 0.0);
        assert_eq!(from_x87(1 << 64 | 1 << 63), 0.0);
        assert_eq!(from_x87(0x7ffe << 64 | 1 << 63), f64::INFINITY);
        assert_eq!(from_x87(0xffff << 64 | 1 << 63), f64::NEG_INFINITY);
        assert!(from_x87(0x7fff << 64 | 3 << 62).is_nan());
    }
}
