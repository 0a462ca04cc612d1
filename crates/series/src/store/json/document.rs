//! Parsing either syntax into one document, with the lists of array cells kept flat.

use std::fmt;

use compact_str::CompactString;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::Shape;

/// A JSON or TOML value.
pub(super) enum Document {
    Scalar(Scalar),
    Text(CompactString),
    List(Vec<Document>),
    Object(Vec<(CompactString, Document)>),
    Data(Data),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    UInt(u64),
    Float(f64),
}

/// The nested lists of an array.
#[derive(Default)]
pub(super) struct Data {
    /// The length of the first list at each level.
    pub(super) shape: Shape,
    /// Empty unless numbers were asked for.
    pub(super) cells: Vec<Scalar>,
    /// Whether some list differs from the first at its level.
    pub(super) ragged: bool,
}

/// Reads a [`Document`].
#[derive(Clone, Copy)]
pub(super) struct Reader {
    numbers: bool,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Group,
    /// Under the key `data`, which is an array's cells or else a group.
    Data,
    Attributes,
}

impl Reader {
    pub(super) fn new(numbers: bool) -> Self {
        Self {
            numbers,
            place: Place::Group,
        }
    }
}

/// The visitor's methods for scalars, each of which ends in `self.scalar`.
macro_rules! visit_scalars {
    () => {
        visit_scalars!(visit_bool Bool bool, visit_i64 Int i64, visit_u64 UInt u64, visit_f64 Float f64);

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(self.scalar(Scalar::Null))
        }

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a value of an openPMD file")
        }
    };
    ($($method:ident $variant:ident $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Self::Value, E> {
            Ok(self.scalar(Scalar::$variant(value)))
        })*
    };
}

impl Reader {
    fn scalar(self, scalar: Scalar) -> Document {
        Document::Scalar(scalar)
    }
}

impl<'de> DeserializeSeed<'de> for Reader {
    type Value = Document;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Document, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader {
    type Value = Document;

    visit_scalars!();

    fn visit_str<E>(self, text: &str) -> Result<Document, E> {
        Ok(Document::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Document, A::Error> {
        if self.place == Place::Data {
            let mut data = Data::default();
            Level {
                data: &mut data,
                depth: 0,
                numbers: self.numbers,
            }
            .visit_seq(items)?;
            return Ok(Document::Data(data));
        }
        std::iter::from_fn(|| items.next_element_seed(self).transpose())
            .collect::<Result<_, _>>()
            .map(Document::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Document, A::Error> {
        let mut object = Vec::new();
        while let Some(key) = entries.next_key::<CompactString>()? {
            let place = match key.as_str() {
                _ if self.place == Place::Attributes => Place::Attributes,
                "attributes" => Place::Attributes,
                "data" => Place::Data,
                _ => Place::Group,
            };
            object.push((key, entries.next_value_seed(Self { place, ..self })?));
        }
        Ok(Document::Object(object))
    }
}

/// Reads one list of an array, or one cell.
struct Level<'a> {
    data: &'a mut Data,
    depth: usize,
    numbers: bool,
}

impl Level<'_> {
    fn scalar(self, scalar: Scalar) {
        self.data.ragged |= self.depth != self.data.shape.len();
        if self.numbers {
            self.data.cells.push(scalar);
        }
    }
}

impl<'de> DeserializeSeed<'de> for Level<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Level<'_> {
    type Value = ();

    visit_scalars!();

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        self.data.ragged = true;
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self {
            data,
            depth,
            numbers,
        } = self;
        let first = data.shape.len() == depth;
        if first {
            data.shape.push(0);
        }
        let mut length = 0;
        loop {
            let item = if numbers || length == 0 {
                items.next_element_seed(Level {
                    data,
                    depth: depth + 1,
                    numbers,
                })?
            } else {
                items.next_element::<IgnoredAny>()?.map(drop)
            };
            if item.is_none() {
                break;
            }
            length += 1;
        }
        match data.shape.get_mut(depth) {
            Some(extent) if first => *extent = length,
            extent => data.ragged |= extent.copied() != Some(length),
        }
        Ok(())
    }
}
