//! The lines of `opmd ls --json`.

use serde::Serialize;
use series::{Component, Iteration, Role};
use store::{Number, Piece};

use super::options::{Listed, Options};
use crate::json::{self, AttributeMap, AxisJson, Exact, Float};

#[derive(Serialize)]
struct Line<'a> {
    iteration: Option<u64>,
    path: &'a str,
    stored: &'a str,
    #[serde(flatten)]
    values: Option<Values<'a>>,
    #[serde(flatten)]
    long: Option<Long<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocks: Option<Vec<Slab<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attributes: Option<AttributeMap<'a>>,
}

#[derive(Serialize)]
struct Values<'a> {
    dtype: &'static str,
    shape: Option<&'a [u64]>,
    #[serde(rename = "unitSI")]
    unit_si: Option<Float>,
    unit: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Exact>,
    #[serde(skip_serializing_if = "Option::is_none")]
    geometry: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    axes: Option<Vec<AxisJson<'a>>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
}

#[derive(Serialize)]
struct Long<'a> {
    #[serde(flatten)]
    range: Range,
    stored_bytes: u64,
    pieces: u64,
    chunk: Option<&'a [u64]>,
    codecs: &'a [String],
}

#[derive(Serialize)]
struct Range {
    min: Option<Exact>,
    max: Option<Exact>,
}

#[derive(Serialize)]
struct Slab<'a> {
    start: &'a [u64],
    count: &'a [u64],
    writer: Option<u32>,
    stored_bytes: Option<u64>,
    #[serde(flatten)]
    range: Range,
}

/// Appends the line of an item, if it has one.
pub(super) fn push(
    out: &mut Vec<u8>,
    iteration: &Iteration,
    Listed { item, pieces }: &Listed<'_>,
    options: Options,
) {
    let component = item.component.as_ref();
    if component.is_none() && (!options.attributes || matches!(item.role, Role::Broken(_))) {
        return;
    }
    json::push_line(
        out,
        &Line {
            iteration: iteration.number,
            path: &item.path,
            stored: &item.stored,
            values: component.map(values),
            long: component.filter(|_| options.long).map(long),
            blocks: pieces.as_ref().map(|pieces| pieces.iter().map(block).collect()),
            link: if let Role::Link(target) = &item.role { Some(target) } else { None },
            attributes: options.attributes.then_some(AttributeMap(&item.attributes)),
        },
    );
}

fn values(component: &Component) -> Values<'_> {
    Values {
        dtype: component.dtype.name(),
        shape: component.shape.as_deref(),
        unit_si: component.scale.unit_si.map(Float),
        unit: component.scale.unit.as_deref(),
        value: component.constant.map(Exact),
        geometry: component.grid.as_ref().map(|grid| grid.geometry.as_str()),
        axes: component.grid.as_ref().map(|grid| grid.axes.iter().map(AxisJson::new).collect()),
        notes: &component.notes,
    }
}

fn long(component: &Component) -> Long<'_> {
    let storage = component.storage();
    Long {
        range: range(storage.and_then(|storage| storage.range)),
        stored_bytes: storage.map_or(0, |storage| storage.bytes),
        pieces: storage.map_or(0, |storage| storage.pieces),
        chunk: storage.and_then(|storage| storage.chunk.as_deref()),
        codecs: storage.map_or(&[], |storage| &storage.codecs),
    }
}

fn range(range: Option<(Number, Number)>) -> Range {
    Range { min: range.map(|(min, _)| Exact(min)), max: range.map(|(_, max)| Exact(max)) }
}

fn block(piece: &Piece) -> Slab<'_> {
    Slab {
        start: &piece.region.start,
        count: &piece.region.count,
        writer: piece.writer,
        stored_bytes: piece.extent().map(|extent| extent.length),
        range: range(piece.range),
    }
}
