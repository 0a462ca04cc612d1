//! Reading a document as groups, attributes and arrays.

use std::ops::Range;

use compact_str::CompactString;

use super::document::{Document, Object};
use super::lists;
use super::scalar::Scalar;
use crate::{Array, Attributes, Cause, Dtype, Format, Kind, Node, Shape, Storage, Value, cells};

pub(super) struct Builder<'a> {
    pub(super) text: &'a str,
    pub(super) format: Format,
    /// For each array so far, where its lists are.
    pub(super) spans: Vec<Option<Range<usize>>>,
}

impl Builder<'_> {
    pub(super) fn root(&mut self, document: Document) -> Node {
        let mut root = if let Document::Object(object) = document { object } else { Vec::new() };
        root.retain(|(key, _)| key != "platform_byte_widths" && key != "__openPMD_internal");
        self.node("".into(), root)
    }

    fn node(&mut self, name: CompactString, mut object: Object) -> Node {
        object.sort_by(|a, b| a.0.cmp(&b.0));
        let attributes = match take(&mut object, "attributes") {
            Some(Document::Object(mut attributes)) => {
                attributes.sort_by(|a, b| a.0.cmp(&b.0));
                attributes.into_iter().map(|(name, value)| (name, attribute(value))).collect()
            }
            _ => Attributes::default(),
        };
        let kind = match take_text(&mut object, "datatype") {
            Some(datatype) => self.array(&datatype, object).map_or_else(Kind::Broken, Kind::Array),
            None => {
                let member = |(name, value)| match value {
                    Document::Object(object) => self.node(name, object),
                    // openPMD-api writes a group with nothing in it as null.
                    Document::Scalar(Scalar::Null) => Node::new(name, Kind::Group(Vec::new())),
                    _ => Node::new(
                        name,
                        Kind::Broken(Cause::damaged("neither a group nor a dataset")),
                    ),
                };
                Kind::Group(object.into_iter().map(member).collect())
            }
        };
        Node { name, attributes, kind }
    }

    fn array(&mut self, datatype: &str, mut object: Object) -> Result<Array, Cause> {
        let dtype = dtype(datatype)
            .ok_or_else(|| Cause::Unsupported(format!("unknown datatype {datatype}")))?;
        let (shape, span) =
            match (take(&mut object, "data"), take(&mut object, "extent").map(attribute)) {
                (Some(Document::Lists(span)), _) => {
                    (lists::shape(&self.text[span.clone()], self.format, dtype)?, Some(span))
                }
                // A template declares its arrays and holds no cells.
                (_, Some(extent)) => {
                    (extent.numbers().iter().map(|number| number.to_f64() as u64).collect(), None)
                }
                _ => return Err(Cause::damaged("a dataset without data or extent")),
            };
        let storage = Storage {
            bytes: span.as_ref().map_or(0, |span| span.len() as u64),
            pieces: span.is_some().into(),
            ..Storage::default()
        };
        self.spans.push(span);
        Ok(Array {
            dtype,
            shape: Some(shape),
            key: self.spans.len() as u64 - 1,
            storage: Some(Box::new(storage)),
        })
    }
}

fn take(object: &mut Object, key: &str) -> Option<Document> {
    object.iter().position(|(own, _)| own == key).map(|at| object.remove(at).1)
}

fn take_text(object: &mut Object, key: &str) -> Option<CompactString> {
    let at =
        object.iter().position(|(own, value)| own == key && matches!(value, Document::Text(_)))?;
    if let Document::Text(text) = object.remove(at).1 { Some(text) } else { None }
}

fn dtype(datatype: &str) -> Option<Dtype> {
    Some(match datatype.strip_prefix("VEC_").unwrap_or(datatype) {
        "BOOL" => Dtype::Bool,
        "CHAR" | "SCHAR" => Dtype::Int8,
        "SHORT" => Dtype::Int16,
        "INT" => Dtype::Int32,
        "LONG" | "LONGLONG" => Dtype::Int64,
        "UCHAR" => Dtype::UInt8,
        "USHORT" => Dtype::UInt16,
        "UINT" => Dtype::UInt32,
        "ULONG" | "ULONGLONG" => Dtype::UInt64,
        "FLOAT" => Dtype::Float32,
        "DOUBLE" | "LONG_DOUBLE" | "ARR_DBL_7" => Dtype::Float64,
        "CFLOAT" => Dtype::Complex64,
        "CDOUBLE" | "CLONG_DOUBLE" => Dtype::Complex128,
        _ => return None,
    })
}

/// An attribute is `{datatype, value}`, or in the short form only the value.
fn attribute(document: Document) -> Value {
    let (declared, value) = match document {
        Document::Object(mut object) => {
            (take_text(&mut object, "datatype"), take(&mut object, "value"))
        }
        bare => (None, Some(bare)),
    };
    let (mut shape, mut scalars, mut texts) = (Shape::new(), Vec::new(), Vec::new());
    let mut level: Vec<_> = value.into_iter().collect();
    while !level.is_empty() {
        if let Some(Document::List(first)) = level.first() {
            shape.push(first.len() as u64);
        }
        for item in std::mem::take(&mut level) {
            match item {
                Document::Scalar(scalar) => scalars.push(scalar),
                Document::Text(text) => texts.push(text),
                Document::List(items) => level.extend(items),
                Document::Object(_) | Document::Lists(_) => {}
            }
        }
    }
    let dtype = declared.as_deref().and_then(dtype).unwrap_or_else(|| infer(&scalars));
    match (cells(&shape) as usize, texts.len()) {
        (1, 1) if shape.is_empty() => Value::Text(texts.remove(0)),
        (count, 1..) if count == texts.len() => Value::Texts(texts),
        (count, 0)
            if count == scalars.len()
                && (!dtype.is_complex() || count == 0 || shape.pop() == Some(2)) =>
        {
            let mut cells = Vec::new();
            match scalars.iter().try_for_each(|scalar| scalar.pack(dtype, &mut cells)) {
                Ok(()) => Value::from_cells(dtype, shape, &cells),
                Err(why) => Value::Unreadable(why),
            }
        }
        _ => Value::Unreadable("neither numbers nor text".into()),
    }
}

fn infer(scalars: &[Scalar]) -> Dtype {
    let all = |is: fn(&Scalar) -> bool| !scalars.is_empty() && scalars.iter().all(is);
    if all(|scalar| matches!(scalar, Scalar::Bool(_))) {
        Dtype::Bool
    } else if all(|scalar| matches!(scalar, Scalar::UInt(_) | Scalar::Int(0..))) {
        Dtype::UInt64
    } else if all(|scalar| matches!(scalar, Scalar::Int(_) | Scalar::UInt(..0x8000_0000_0000_0000)))
    {
        Dtype::Int64
    } else {
        Dtype::Float64
    }
}
