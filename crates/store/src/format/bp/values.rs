//! Types, numbers and strings, from the `bp` crate's terms into ours.

use std::borrow::Cow;

use bp::{Kind, Payload, Type, Values, Variable, long_double};
use compact_str::CompactString;

use super::Bp;
use crate::{Cause, Dtype, Number, Result, Selection, Shape, Value, limits};

/// Our name for a type of ADIOS2.
pub fn dtype(element: Type) -> Dtype {
    match element {
        Type::I8 | Type::Char => Dtype::Int8,
        Type::I16 => Dtype::Int16,
        Type::I32 => Dtype::Int32,
        Type::I64 => Dtype::Int64,
        Type::U8 => Dtype::UInt8,
        Type::U16 => Dtype::UInt16,
        Type::U32 => Dtype::UInt32,
        Type::U64 => Dtype::UInt64,
        Type::F32 => Dtype::Float32,
        Type::F64 => Dtype::Float64,
        Type::LongDouble => Dtype::Float128,
        Type::ComplexF32 => Dtype::Complex64,
        Type::ComplexF64 => Dtype::Complex128,
        Type::String => Dtype::Text,
        Type::Struct(_) => Dtype::Other,
    }
}

/// Stored elements as their [`dtype`] has them.
pub(super) fn native(element: Type, bytes: &[u8]) -> Result<Cow<'_, [u8]>, Cause> {
    let mut bytes = Cow::from(bytes);
    if element == Type::LongDouble {
        long_double::to_x87(bytes.to_mut())
            .map_err(|doubt| Cause::Unsupported(doubt.to_string()))?;
    }
    Ok(bytes)
}

pub(super) fn range(element: Type, (min, max): (bp::Number, bp::Number)) -> (Number, Number) {
    let number = |number| match number {
        bp::Number::Signed(value) => Number::Int(value),
        bp::Number::Unsigned(value) => Number::UInt(value),
        bp::Number::Float(value) if element == Type::F32 => Number::F32(value as f32),
        bp::Number::Float(value) => Number::F64(value),
        bp::Number::Complex(real, imaginary) => Number::C128([real, imaginary]),
    };
    (number(min), number(max))
}

/// The value of an attribute.
pub fn value(values: &Values<'_>, is_array: bool) -> Value {
    match *values {
        Values::Strings(ref strings) => match strings[..] {
            [string] if !is_array => Value::Text(CompactString::from_utf8_lossy(string)),
            _ => Value::Texts(
                strings.iter().map(|string| CompactString::from_utf8_lossy(string)).collect(),
            ),
        },
        Values::Numbers(element, bytes) => {
            let fits = limits::check("its size", bytes.len() as u64, limits::ATTRIBUTE_BYTES);
            match fits.and_then(|()| native(element, bytes)) {
                Ok(bytes) => {
                    let length = [(bytes.len() / element.size().max(1)) as u64];
                    let shape = if is_array { Shape::from_slice(&length) } else { Shape::new() };
                    Value::from_cells(dtype(element), shape, &bytes)
                }
                Err(cause) => Value::Unreadable(cause.to_string()),
            }
        }
    }
}

impl Bp {
    /// The strings of a global or local value. A rank that wrote none has an empty one.
    pub(super) fn texts(
        &self,
        variables: &[&Variable],
        selection: &Selection,
    ) -> Result<Vec<String>> {
        let Some(variable) = variables.last().filter(|last| last.element == Type::String) else {
            return Err(Cause::Unsupported("opmd does not read ADIOS2's struct variables".into())
                .at(self.path()));
        };
        let mut strings = std::collections::HashMap::new();
        let visited = variable.blocks(|block| {
            if let Payload::Inline(bytes) = block.payload {
                strings
                    .entry(block.start.first().copied())
                    .or_insert_with(|| String::from_utf8_lossy(bytes).into_owned());
            }
        });
        visited.map_err(|error| self.blame(error))?;
        let indices = match selection.ascending().spans[..] {
            [span] if variable.kind == Kind::LocalValue => {
                (0..span.count).map(|position| Some(span.at(position))).collect()
            }
            _ => vec![None],
        };
        Ok(indices.iter().map(|index| strings.remove(index).unwrap_or_default()).collect())
    }

    /// The extent and the bytes of a variable's first block, which must be small and not compressed.
    pub fn first_block(&self, variable: &Variable) -> Result<(Shape, Vec<u8>)> {
        let mut first = None;
        let visited = variable.blocks(|block| {
            first.get_or_insert_with(|| {
                let bytes = match block.payload {
                    Payload::Inline(bytes) => bytes.to_vec(),
                    _ if block.is_empty() => Vec::new(),
                    Payload::Stored { part, offset, len, operator: None } => {
                        limits::check("its size", len, limits::ATTRIBUTE_BYTES)
                            .map_err(|cause| cause.at(self.path()))?;
                        self.files.get(part).read(offset, len)?
                    }
                    _ => {
                        return Err(Cause::Unsupported("it is compressed, or not stored".into())
                            .at(self.path()));
                    }
                };
                Ok((Shape::from_slice(block.count), bytes))
            });
        });
        visited.map_err(|error| self.blame(error))?;
        first.unwrap_or_else(|| Ok(Default::default()))
    }
}
