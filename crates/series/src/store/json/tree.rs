//! Reading a document as groups, attributes and arrays.

use std::sync::Arc;

use compact_str::CompactString;

use super::document::{Data, Document, Scalar};
use crate::store::Source;
use crate::{
    Array, Attributes, Cause, Dtype, Kind, Layout, Node, Piece, Region, Shape, Storage, Value,
    cells,
};

type Object = Vec<(CompactString, Document)>;

/// The root, and the layout of each array by its key. Layouts need a document with numbers.
pub(super) fn build(document: Document) -> (Node, Vec<Result<Layout, Cause>>) {
    let mut layouts = Vec::new();
    let mut root = if let Document::Object(object) = document {
        object
    } else {
        Vec::new()
    };
    root.retain(|(key, _)| key != "platform_byte_widths" && key != "__openPMD_internal");
    (node("".into(), root, &mut layouts), layouts)
}

fn take(object: &mut Object, key: &str) -> Option<Document> {
    object
        .iter()
        .position(|(own, _)| own == key)
        .map(|at| object.remove(at).1)
}

fn take_text(object: &mut Object, key: &str) -> Option<CompactString> {
    let at = object
        .iter()
        .position(|(own, value)| own == key && matches!(value, Document::Text(_)))?;
    if let Document::Text(text) = object.remove(at).1 {
        Some(text)
    } else {
        None
    }
}

fn node(name: CompactString, mut object: Object, layouts: &mut Vec<Result<Layout, Cause>>) -> Node {
    object.sort_by(|a, b| a.0.cmp(&b.0));
    let attributes = match take(&mut object, "attributes") {
        Some(Document::Object(mut attributes)) => {
            attributes.sort_by(|a, b| a.0.cmp(&b.0));
            attributes
                .into_iter()
                .map(|(name, value)| (name, attribute(value)))
                .collect()
        }
        _ => Attributes::default(),
    };
    let kind = match take_text(&mut object, "datatype") {
        Some(datatype) => array(&datatype, object, layouts).map_or_else(Kind::Broken, Kind::Array),
        None => {
            let member = |(name, value)| match value {
                Document::Object(object) => node(name, object, layouts),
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
    Node {
        name,
        attributes,
        kind,
    }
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

/// Packs scalars as cells of a type, two for each complex cell. Nulls become NaN or 0.
fn pack(dtype: Dtype, scalars: &[Scalar]) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::with_capacity(scalars.len() * dtype.size().min(8));
    let bits = 8 * dtype.size().min(8) as u32;
    let range = match dtype {
        Dtype::Int8 | Dtype::Int16 | Dtype::Int32 | Dtype::Int64 => {
            -(1i128 << (bits - 1))..1 << (bits - 1)
        }
        _ => 0..1 << bits,
    };
    for &scalar in scalars {
        let (float, integer) = match scalar {
            Scalar::Null => (f64::NAN, Some(0)),
            Scalar::Bool(value) => (value.into(), Some(value.into())),
            Scalar::Int(value) => (value as f64, Some(value.into())),
            Scalar::UInt(value) => (value as f64, Some(value.into())),
            Scalar::Float(value) => (value, (value.fract() == 0.0).then_some(value as i128)),
        };
        match (dtype, integer.filter(|integer| range.contains(integer))) {
            (Dtype::Float32 | Dtype::Complex64, _) => bytes.extend((float as f32).to_ne_bytes()),
            (Dtype::Float64 | Dtype::Complex128, _) => bytes.extend(float.to_ne_bytes()),
            (_, Some(integer)) => bytes.extend(&integer.to_le_bytes()[..dtype.size()]),
            (_, None) => return Err(Cause::Damaged(format!("{float} is no {}", dtype.name()))),
        }
    }
    Ok(bytes)
}

/// An attribute is `{datatype, value}`, or in the short form only the value.
fn attribute(document: Document) -> Value {
    let (declared, value) = match document {
        Document::Object(mut object) => (
            take_text(&mut object, "datatype"),
            take(&mut object, "value"),
        ),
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
                Document::Object(_) | Document::Data(_) => {}
            }
        }
    }
    let dtype = declared
        .as_deref()
        .and_then(dtype)
        .unwrap_or_else(|| infer(&scalars));
    match (cells(&shape) as usize, texts.len()) {
        (1, 1) if shape.is_empty() => Value::Text(texts.remove(0)),
        (count, 1..) if count == texts.len() => Value::Texts(texts),
        (count, 0)
            if count == scalars.len()
                && (!dtype.is_complex() || count == 0 || shape.pop() == Some(2)) =>
        {
            pack(dtype, &scalars).map_or_else(
                |cause| Value::Unreadable(cause.to_string()),
                |cells| Value::from_cells(dtype, shape, &cells),
            )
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
    } else if all(|scalar| {
        matches!(
            scalar,
            Scalar::Int(_) | Scalar::UInt(..0x8000_0000_0000_0000)
        )
    }) {
        Dtype::Int64
    } else {
        Dtype::Float64
    }
}

fn array(
    datatype: &str,
    mut object: Object,
    layouts: &mut Vec<Result<Layout, Cause>>,
) -> Result<Array, Cause> {
    let dtype = dtype(datatype)
        .ok_or_else(|| Cause::Unsupported(format!("unknown datatype {datatype}")))?;
    let key = layouts.len() as u64;
    let (shape, written) = match (
        take(&mut object, "data"),
        take(&mut object, "extent").map(attribute),
    ) {
        (Some(Document::Data(mut data)), _) => {
            if dtype.is_complex() && data.shape.last() == Some(&2) {
                data.shape.pop();
            }
            layouts.push(layout(dtype, &data));
            (data.shape, true)
        }
        // A template declares its arrays and holds no cells.
        (_, Some(extent)) => {
            layouts.push(Ok(Layout::default()));
            (
                extent
                    .numbers()
                    .iter()
                    .map(|number| number.to_f64() as u64)
                    .collect(),
                false,
            )
        }
        _ => return Err(Cause::damaged("a dataset without data or extent")),
    };
    let bytes = if written {
        cells(&shape).saturating_mul(dtype.size() as u64)
    } else {
        0
    };
    let storage = Storage {
        bytes,
        pieces: written.into(),
        ..Storage::default()
    };
    Ok(Array {
        dtype,
        shape: Some(shape),
        key,
        storage: Some(Box::new(storage)),
    })
}

/// A null is NaN, infinite or never written; none is data, so the pieces leave nulls out.
fn layout(dtype: Dtype, data: &Data) -> Result<Layout, Cause> {
    let per_cell = if dtype.is_complex() { 2 } else { 1 };
    if data.ragged || data.cells.len() as u64 != cells(&data.shape).saturating_mul(per_cell as u64)
    {
        return Err(Cause::damaged(
            "the lists of a dataset differ in length, or hold text",
        ));
    }
    let (bytes, whole) = (
        Arc::new(pack(dtype, &data.cells)?),
        Region::whole(&data.shape),
    );
    let piece = |region, first: usize| {
        Piece::new(region, Source::Memory(bytes.clone(), first * dtype.size()))
    };
    let mut layout = Layout {
        disjoint: true,
        ..Layout::default()
    };
    let written: Vec<bool> = data
        .cells
        .chunks_exact(per_cell)
        .map(|cell| !cell.contains(&Scalar::Null))
        .collect();
    let Some(&row) = data.shape.last().filter(|_| written.contains(&false)) else {
        layout
            .pieces
            .extend((!written.contains(&false)).then(|| piece(whole, 0)));
        return Ok(layout);
    };
    let mut first = 0;
    for run in written
        .chunks(row as usize)
        .flat_map(|row| row.chunk_by(|a, b| a == b))
    {
        if run[0] {
            let count = (1..whole.rank())
                .map(|_| 1)
                .chain([run.len() as u64])
                .collect();
            layout.pieces.push(piece(
                Region {
                    start: whole.index_at(first as u64),
                    count,
                },
                first,
            ));
        }
        first += run.len();
    }
    Ok(layout)
}
