//! Numbers as the text gives them, and as cells of a declared type.

use crate::Dtype;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    UInt(u64),
    Float(f64),
}

/// A visitor's methods for scalars, each of which ends in `self.scalar`.
macro_rules! visit_scalars {
    () => {
        visit_scalars!(visit_bool Bool bool, visit_i64 Int i64, visit_u64 UInt u64, visit_f64 Float f64);

        fn visit_unit<E: serde::de::Error>(self) -> Result<Self::Value, E> {
            self.scalar(Scalar::Null).map_err(E::custom)
        }
    };
    ($($method:ident $variant:ident $type:ty),*) => {
        $(fn $method<E: serde::de::Error>(self, value: $type) -> Result<Self::Value, E> {
            self.scalar(Scalar::$variant(value)).map_err(E::custom)
        })*
    };
}
pub(super) use visit_scalars;

impl Scalar {
    /// Appends it as a cell, or as half of a complex one. Null becomes NaN or 0.
    pub(super) fn pack(self, dtype: Dtype, bytes: &mut Vec<u8>) -> Result<(), String> {
        let (float, integer) = match self {
            Self::Null => (f64::NAN, Some(0)),
            Self::Bool(value) => (value.into(), Some(value.into())),
            Self::Int(value) => (value as f64, Some(value.into())),
            Self::UInt(value) => (value as f64, Some(value.into())),
            Self::Float(value) => (value, None),
        };
        let bits = 8 * dtype.size() as u32;
        let range = match dtype {
            Dtype::Float32 | Dtype::Complex64 => {
                bytes.extend((float as f32).to_ne_bytes());
                return Ok(());
            }
            Dtype::Float64 | Dtype::Complex128 => {
                bytes.extend(float.to_ne_bytes());
                return Ok(());
            }
            Dtype::Int8 | Dtype::Int16 | Dtype::Int32 | Dtype::Int64 => {
                -(1i128 << (bits - 1))..1 << (bits - 1)
            }
            _ => 0..1 << bits,
        };
        let integer = integer
            .or_else(|| (float.fract() == 0.0).then_some(float as i128))
            .filter(|integer| range.contains(integer));
        bytes.extend(
            &integer.ok_or_else(|| format!("{float} is no {}", dtype.name()))?.to_le_bytes()
                [..dtype.size()],
        );
        Ok(())
    }
}
