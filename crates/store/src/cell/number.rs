//! Element types, and single numbers that keep the precision they were stored with.

use bp::from_x87;
use bytemuck::{Pod, pod_read_unaligned};
use half::f16;
use serde::{Deserialize, Serialize};

/// The type of an array's cells or of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the numeric types are named as in NumPy")]
pub enum Dtype {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float16,
    Float32,
    Float64,
    /// The 80-bit long double of x86, padded to 16 bytes.
    Float128,
    Complex64,
    Complex128,
    /// A pair of [`Dtype::Float128`].
    Complex256,
    /// Strings of any length.
    Text,
    /// Compounds, references and the like, which are shown as text.
    Other,
}

impl Dtype {
    /// NumPy's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int8 => "int8",
            Self::Int16 => "int16",
            Self::Int32 => "int32",
            Self::Int64 => "int64",
            Self::UInt8 => "uint8",
            Self::UInt16 => "uint16",
            Self::UInt32 => "uint32",
            Self::UInt64 => "uint64",
            Self::Float16 => "float16",
            Self::Float32 => "float32",
            Self::Float64 => "float64",
            Self::Float128 => "float128",
            Self::Complex64 => "complex64",
            Self::Complex128 => "complex128",
            Self::Complex256 => "complex256",
            Self::Text => "str",
            Self::Other => "void",
        }
    }

    /// Bytes in one cell; 0 for the types that are not numeric.
    pub fn size(self) -> usize {
        match self {
            Self::Text | Self::Other => 0,
            Self::Bool | Self::Int8 | Self::UInt8 => 1,
            Self::Int16 | Self::UInt16 | Self::Float16 => 2,
            Self::Int32 | Self::UInt32 | Self::Float32 => 4,
            Self::Int64 | Self::UInt64 | Self::Float64 | Self::Complex64 => 8,
            Self::Float128 | Self::Complex128 => 16,
            Self::Complex256 => 32,
        }
    }

    /// The type in which values are handed out: long doubles become doubles.
    pub fn decoded(self) -> Self {
        match self {
            Self::Float128 => Self::Float64,
            Self::Complex256 => Self::Complex128,
            other => other,
        }
    }

    /// The type of values in double precision.
    pub fn widened(self) -> Self {
        if self.is_complex() { Self::Complex128 } else { Self::Float64 }
    }

    /// Whether cells are numbers or booleans.
    pub fn is_numeric(self) -> bool {
        self.size() > 0
    }

    /// Whether cells are complex numbers.
    pub fn is_complex(self) -> bool {
        matches!(self, Self::Complex64 | Self::Complex128 | Self::Complex256)
    }

    /// Whether cells are real floating-point numbers.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64 | Self::Float128)
    }

    /// Changes the byte order of packed cells.
    pub(crate) fn swap_bytes(self, cells: &mut [u8]) {
        fn swap<const WORD: usize>(bytes: &mut [u8]) {
            bytes.as_chunks_mut::<WORD>().0.iter_mut().for_each(|word| word.reverse());
        }
        match if self.is_complex() { self.size() / 2 } else { self.size() } {
            2 => swap::<2>(cells),
            4 => swap::<4>(cells),
            8 => swap::<8>(cells),
            16 => swap::<16>(cells),
            _ => {}
        }
    }

    /// The bytes of a number of this type, in its [decoded](Self::decoded) form.
    pub fn cell(self, number: Number) -> Vec<u8> {
        let integer = |bytes: [u8; 8]| bytes.into_iter().take(self.size()).collect();
        match number {
            Number::Bool(value) => vec![value.into()],
            Number::Int(value) => integer(value.to_le_bytes()),
            Number::UInt(value) => integer(value.to_le_bytes()),
            Number::F32(value) if self == Self::Float16 => {
                f16::from_f32(value).to_ne_bytes().into()
            }
            Number::F32(value) => value.to_ne_bytes().into(),
            Number::F64(value) => value.to_ne_bytes().into(),
            Number::C64(parts) => bytemuck::bytes_of(&parts).into(),
            Number::C128(parts) => bytemuck::bytes_of(&parts).into(),
        }
    }

    /// The number in one cell's bytes, which are in native order.
    pub fn number(self, cell: &[u8]) -> Option<Number> {
        let cell = cell.get(..self.size())?;
        Some(match self {
            Self::Bool => Number::Bool(cell != [0]),
            Self::Float128 => Number::F64(from_x87(pod_read_unaligned(cell))),
            Self::Complex64 => Number::C64(pod_read_unaligned(cell)),
            Self::Complex128 => Number::C128(pod_read_unaligned(cell)),
            Self::Complex256 => Number::C128(pod_read_unaligned::<[u128; 2]>(cell).map(from_x87)),
            real => {
                crate::with_real!(real, T => pod_read_unaligned::<T>(cell).number(), else return None)
            }
        })
    }
}

/// Evaluates an expression with `T` as the [`Real`] type of a [`Dtype`], or else another.
#[macro_export]
macro_rules! with_real {
    ($dtype:expr, $T:ident => $body:expr, else $other:expr) => {
        $crate::with_real!(@match $dtype, $T, $body, $other, Bool u8, Int8 i8, Int16 i16, Int32 i32,
            Int64 i64, UInt8 u8, UInt16 u16, UInt32 u32, UInt64 u64, Float16 $crate::f16,
            Float32 f32, Float64 f64)
    };
    (@match $dtype:expr, $T:ident, $body:expr, $other:expr, $($variant:ident $type:ty),*) => {
        match $dtype {
            $($crate::Dtype::$variant => {
                type $T = $type;
                $body
            })*
            _ => $other,
        }
    };
}

/// One stored value. Integers stay exact, and a `float32` prints with its own few digits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is named for what it holds")]
pub enum Number {
    Bool(bool),
    Int(i64),
    UInt(u64),
    F32(f32),
    F64(f64),
    C64([f32; 2]),
    C128([f64; 2]),
}

impl Number {
    /// The nearest double; of a complex number, the modulus.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::F64(value) => value,
            Self::C64(_) | Self::C128(_) => self.parts()[0].hypot(self.parts()[1]),
            _ => self.parts()[0],
        }
    }

    /// The real and the imaginary part.
    pub fn parts(self) -> [f64; 2] {
        match self {
            Self::Bool(value) => [f64::from(value), 0.0],
            Self::Int(value) => [value as f64, 0.0],
            Self::UInt(value) => [value as f64, 0.0],
            Self::F32(value) => [value.into(), 0.0],
            Self::F64(value) => [value, 0.0],
            Self::C64(parts) => parts.map(f64::from),
            Self::C128(parts) => parts,
        }
    }

    /// The exact value, if it is an integer by type or by value.
    pub fn to_integer(self) -> Option<i128> {
        match self {
            Self::Int(value) => Some(value.into()),
            Self::UInt(value) => Some(value.into()),
            _ => {
                let [real, imaginary] = self.parts();
                (real.fract() == 0.0 && real.abs() < 1e38 && imaginary == 0.0)
                    .then_some(real as i128)
            }
        }
    }

    /// Orders real numbers, integers exactly.
    pub fn total_cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.to_f64()
            .total_cmp(&other.to_f64())
            .then_with(|| self.to_integer().cmp(&other.to_integer()))
    }

    /// The value times a factor, in double precision.
    pub fn scaled(self, factor: f64) -> Self {
        match self {
            Self::C64(_) | Self::C128(_) => Self::C128(self.parts().map(|part| part * factor)),
            _ => Self::F64(self.to_f64() * factor),
        }
    }
}

/// The type of a real cell, for kernels that are written once for all of them.
pub trait Real: Pod + PartialOrd + Send + Sync {
    /// The nearest double.
    fn to_f64(self) -> f64;
    /// The exact value.
    fn number(self) -> Number;
    /// The difference, taken before rounding so that large integers keep their spacing.
    #[inline(always)]
    fn minus(self, other: Self) -> f64 {
        self.to_f64() - other.to_f64()
    }
}

macro_rules! real {
    ($variant:ident: $($type:ty),*; $($wide:ty)?) => {
        $(impl Real for $type {
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }
            fn number(self) -> Number {
                Number::$variant(self.into())
            }
        })*
        $(impl Real for $wide {
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
            fn number(self) -> Number {
                Number::$variant(self)
            }
            #[inline(always)]
            fn minus(self, other: Self) -> f64 {
                let distance = self.abs_diff(other) as f64;
                if self < other { -distance } else { distance }
            }
        })?
    };
}
real!(Int: i8, i16, i32; i64);
real!(UInt: u8, u16, u32; u64);
real!(F32: f16, f32;);
real!(F64: f64;);
