//! Parsing either syntax into one document, in which the cells of arrays are still text.

use std::fmt;
use std::ops::Range;

use compact_str::CompactString;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::scalar::{Scalar, visit_scalars};
use crate::{Cause, limits};

pub(super) type Object = Vec<(CompactString, Document)>;

/// A JSON or TOML value.
pub(super) enum Document {
    Scalar(Scalar),
    Text(CompactString),
    List(Vec<Document>),
    Object(Object),
    /// Where the nested lists of an array are in the text.
    Lists(Range<usize>),
}

/// Where in the document a value stands.
#[derive(Clone, Copy, Default)]
struct Place {
    depth: u64,
    in_attributes: bool,
}

impl Place {
    fn enter(self, key: &str) -> Result<Self, Cause> {
        limits::check("the nesting of groups", self.depth + 1, limits::NESTING)?;
        Ok(Self { depth: self.depth + 1, in_attributes: self.in_attributes || key == "attributes" })
    }

    /// Whether a list under this key is an array's cells. At the root, `data` holds the iterations.
    fn has_cells(self, key: &str) -> bool {
        key == "data" && self.depth > 0 && !self.in_attributes
    }
}

pub(super) fn from_json(text: &str) -> Result<Document, Cause> {
    let mut parser = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    match (Reader { text, place: Place::default() }).deserialize(&mut parser) {
        // A second value follows: lines of JSON, such as opmd's own output.
        Ok(_) if parser.end().is_err() => Err(Cause::Foreign),
        Ok(document) => Ok(document),
        Err(error) if error.is_eof() => {
            Err(Cause::Short { found: text.len() as u64, needed: text.len() as u64 + 1 })
        }
        Err(error) => Err(Cause::Damaged(format!("not valid JSON: {error}"))),
    }
}

pub(super) fn from_toml(text: &str) -> Result<Document, Cause> {
    let table = DeTable::parse(text).map_err(|error| {
        let before = text.as_bytes().iter().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&&byte| byte == b'\n').count() + 1;
        Cause::Damaged(format!("not valid TOML: {} at line {line}", error.message()))
    })?;
    convert(&DeValue::Table(table.into_inner()), Place::default())
}

fn convert(value: &DeValue<'_>, place: Place) -> Result<Document, Cause> {
    let entry = |(key, value): (&Spanned<std::borrow::Cow<'_, str>>, &Spanned<DeValue<'_>>)| {
        let (key, is_list) = (key.get_ref(), value.get_ref().is_array());
        let value = if is_list && place.has_cells(key) {
            Document::Lists(value.span())
        } else {
            convert(value.get_ref(), place.enter(key)?)?
        };
        Ok((key.as_ref().into(), value))
    };
    Ok(match value {
        DeValue::String(text) => Document::Text(text.as_ref().into()),
        DeValue::Datetime(time) => Document::Text(time.to_string().into()),
        DeValue::Boolean(value) => Document::Scalar(Scalar::Bool(*value)),
        DeValue::Float(value) => {
            Document::Scalar(value.as_str().parse().map_or(Scalar::Null, Scalar::Float))
        }
        DeValue::Integer(value) => {
            let signed = i64::from_str_radix(value.as_str(), value.radix()).map(Scalar::Int);
            Document::Scalar(
                signed
                    .or(u64::from_str_radix(value.as_str(), value.radix()).map(Scalar::UInt))
                    .map_err(Cause::damaged)?,
            )
        }
        DeValue::Array(items) => Document::List(
            items.iter().map(|item| convert(item.get_ref(), place)).collect::<Result<_, _>>()?,
        ),
        DeValue::Table(table) => {
            Document::Object(table.iter().map(entry).collect::<Result<_, Cause>>()?)
        }
    })
}

/// Reads JSON that is a part of `text`.
#[derive(Clone, Copy)]
struct Reader<'de> {
    text: &'de str,
    place: Place,
}

impl Reader<'_> {
    fn scalar(self, scalar: Scalar) -> Result<Document, Cause> {
        Ok(Document::Scalar(scalar))
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'de> {
    type Value = Document;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Document, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'de> {
    type Value = Document;

    visit_scalars!();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_str<E>(self, text: &str) -> Result<Document, E> {
        Ok(Document::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Document, A::Error> {
        let inner = Self { place: self.place.enter("").map_err(Error::custom)?, ..self };
        std::iter::from_fn(|| items.next_element_seed(inner).transpose())
            .collect::<Result<_, _>>()
            .map(Document::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Document, A::Error> {
        let mut object = Vec::new();
        while let Some(key) = entries.next_key::<CompactString>()? {
            let inner = Self { place: self.place.enter(&key).map_err(Error::custom)?, ..self };
            let value = match self
                .place
                .has_cells(&key)
                .then(|| entries.next_value::<&RawValue>())
                .transpose()?
            {
                None => entries.next_value_seed(inner)?,
                Some(raw) if raw.get().starts_with('[') => {
                    let start = raw.get().as_ptr().addr() - self.text.as_ptr().addr();
                    Document::Lists(start..start + raw.get().len())
                }
                Some(group) => inner.deserialize(group).map_err(Error::custom)?,
            };
            object.push((key, value));
        }
        Ok(Document::Object(object))
    }
}
