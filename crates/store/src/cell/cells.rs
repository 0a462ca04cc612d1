//! Packed cells whose type is known at run time.

use std::ops::Range;

use crate::{Dtype, Number, Real, with_real};

/// Which real number stands for a complex one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they have no other names")]
pub enum Part {
    #[default]
    Modulus,
    Phase,
    Real,
    Imaginary,
}

impl Part {
    /// That part of a complex number.
    pub fn of(self, [real, imaginary]: [f64; 2]) -> f64 {
        match self {
            Self::Modulus => real.hypot(imaginary),
            Self::Phase => imaginary.atan2(real),
            Self::Real => real,
            Self::Imaginary => imaginary,
        }
    }
}

/// Cells in native byte order.
#[derive(Clone, Copy, Debug)]
pub struct Cells<'a> {
    dtype: Dtype,
    bytes: &'a [u8],
}

impl<'a> Cells<'a> {
    /// `bytes` are aligned for `dtype`.
    pub(crate) fn new(dtype: Dtype, bytes: &'a [u8]) -> Self {
        Self { dtype, bytes }
    }

    /// Cells that are doubles.
    pub fn of_doubles(values: &'a [f64]) -> Self {
        Self::new(Dtype::Float64, bytemuck::cast_slice(values))
    }

    /// Their type.
    pub fn dtype(self) -> Dtype {
        self.dtype
    }

    /// Their bytes.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// How many there are.
    pub fn len(self) -> usize {
        self.bytes.len() / self.dtype.size().max(1)
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.bytes.is_empty()
    }

    /// Some of them.
    pub fn slice(self, range: Range<usize>) -> Self {
        let size = self.dtype.size();
        Self { dtype: self.dtype, bytes: &self.bytes[range.start * size..range.end * size] }
    }

    /// The cells as the type that [`with_real!`](crate::with_real) gives for theirs.
    pub fn typed<T: Real>(self) -> &'a [T] {
        bytemuck::cast_slice(self.bytes)
    }

    /// Each cell's exact value.
    pub fn numbers(self) -> impl Iterator<Item = Number> + 'a {
        self.bytes
            .chunks_exact(self.dtype.size().max(1))
            .filter_map(move |cell| self.dtype.number(cell))
    }

    /// The cells times `factor` as doubles, two for each complex one.
    pub fn doubles(self, factor: f64) -> Vec<f64> {
        let mut values = Vec::new();
        if self.dtype.is_complex() {
            values.extend(self.numbers().flat_map(|number| number.scaled(factor).parts()));
        } else {
            self.widen(Part::Real, factor, &mut values);
        }
        values
    }

    /// Replaces `out` with the cells as doubles times `factor`; `part` applies to complex ones.
    pub fn widen(self, part: Part, factor: f64, out: &mut Vec<f64>) {
        out.clear();
        with_real!(self.dtype, T => out.extend(self.typed::<T>().iter().map(|cell| Real::to_f64(*cell) * factor)),
            else out.extend(self.numbers().map(|number| part.of(number.scaled(factor).parts()))));
    }
}
