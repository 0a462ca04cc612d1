//! The JSON that commands print: exact integers, and strings for numbers that JSON lacks.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde::{Deserialize, Deserializer};
use store::{Attributes, Number, Value, cells};

/// Appends a value and a line end.
pub fn push_line(out: &mut Vec<u8>, value: &impl Serialize) {
    push(out, value);
    out.push(b'\n');
}

/// Appends a value. Control characters that JSON allows raw are escaped too, for a terminal's sake.
pub fn push(out: &mut Vec<u8>, value: &impl Serialize) {
    let start = out.len();
    // Writing to memory cannot fail, and all our keys are strings.
    let _ = serde_json::to_writer(&mut *out, value);
    // They can only be inside of a string. 0xc2 also begins the signs in units such as C/m³.
    let written = &out[start..];
    let is_control = |at| matches!(written[at..], [0x7f, ..] | [0xc2, 0x80..=0x9f, ..]);
    if memchr::memchr2_iter(0x7f, 0xc2, written).any(is_control) {
        let text = out.split_off(start);
        for char in String::from_utf8_lossy(&text).chars() {
            match char.is_control() {
                true => out.extend(format!("\\u{:04x}", u32::from(char)).bytes()),
                false => out.extend(char.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
    }
}

/// Appends a number as [`Exact`] gives it.
#[inline]
pub fn push_number(out: &mut Vec<u8>, number: Number) {
    let _ = serde_json::to_writer(out, &Exact(number));
}

/// A double; NaN and the infinities become strings.
#[derive(Clone, Copy, Debug)]
pub struct Float(pub f64);

impl Serialize for Float {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            f64::INFINITY => out.serialize_str("Infinity"),
            f64::NEG_INFINITY => out.serialize_str("-Infinity"),
            value if value.is_nan() => out.serialize_str("NaN"),
            value => out.serialize_f64(value),
        }
    }
}

/// A stored number. Readers parse doubles, so a `float32` is given as the double that it equals.
#[derive(Clone, Copy, Debug)]
pub struct Exact(pub Number);

impl Serialize for Exact {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Number::Bool(value) => out.serialize_bool(value),
            Number::Int(value) => out.serialize_i64(value),
            Number::UInt(value) => out.serialize_u64(value),
            Number::F32(_) | Number::F64(_) => Float(self.0.to_f64()).serialize(out),
            Number::C64(_) | Number::C128(_) => self.0.parts().map(Float).serialize(out),
        }
    }
}

impl<'de> Deserialize<'de> for Exact {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(parser)?;
        let float = || value.as_f64().or_else(|| value.as_str()?.parse().ok()).map(Number::F64);
        let number =
            value.as_u64().map(Number::UInt).or(value.as_i64().map(Number::Int)).or_else(float);
        number.map(Self).ok_or_else(|| serde::de::Error::custom("expected a number"))
    }
}

impl<'de> Deserialize<'de> for Float {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        Exact::deserialize(parser).map(|Exact(number)| Self(number.to_f64()))
    }
}

/// Numbers as nested lists of a shape.
struct Nested<'a>(&'a [u64], &'a [Number]);

impl Serialize for Nested<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0.split_first() {
            None => self.1.first().copied().map(Exact).serialize(out),
            Some((_, inner)) => out.collect_seq(
                self.1.chunks(cells(inner).max(1) as usize).map(|numbers| Nested(inner, numbers)),
            ),
        }
    }
}

/// An axis of a mesh.
#[derive(serde::Serialize)]
pub struct AxisJson<'a> {
    label: &'a str,
    start: Float,
    step: Float,
    unit: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edges: Option<&'a [f64]>,
}

impl<'a> AxisJson<'a> {
    pub fn new(axis: &'a series::Axis) -> Self {
        Self {
            label: &axis.label,
            start: Float(axis.start),
            step: Float(axis.step),
            unit: axis.unit.as_deref(),
            edges: axis.edges.as_deref(),
        }
    }
}

/// Attributes as an object; one that cannot be read is null.
pub struct AttributeMap<'a>(pub &'a Attributes);

impl Serialize for AttributeMap<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        for (name, value) in self.0.iter() {
            match value {
                Value::Numbers { shape, numbers, .. } => {
                    map.serialize_entry(name, &Nested(shape, numbers))?
                }
                Value::Text(_) => map.serialize_entry(name, &value.text())?,
                Value::Texts(_) => map.serialize_entry(name, &value.texts().collect::<Vec<_>>())?,
                Value::Unreadable(_) => map.serialize_entry(name, &())?,
            }
        }
        map.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_control_character_stays_raw() {
        let mut out = Vec::new();
        push_line(&mut out, &"C/m³");
        push_line(&mut out, &["\u{9b}2J", "\x7f\x1b µ€"]);
        assert_eq!(out, "\"C/m³\"\n[\"\\u009b2J\",\"\\u007f\\u001b µ€\"]\n".as_bytes());
    }
}
