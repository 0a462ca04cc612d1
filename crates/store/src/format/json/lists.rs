//! The nested lists that hold an array's cells.

use std::fmt;
use std::sync::Arc;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, SeqAccess, Visitor};

use super::scalar::{Scalar, visit_scalars};
use crate::format::Source;
use crate::{Cause, Dtype, Format, Layout, Piece, Region, Shape, cells, limits};

const RAGGED: &str = "the lists of a dataset differ in length or depth";

/// What has been read of the lists.
#[derive(Default)]
struct Lists {
    /// The length of the first list at each level.
    shape: Shape,
    /// The type to parse cells as; without one, only the first list of each level is looked into.
    dtype: Option<Dtype>,
    bytes: Vec<u8>,
    /// For each number, whether it is there and not null.
    present: Vec<bool>,
}

impl Lists {
    fn parse(text: &str, format: Format, dtype: Option<Dtype>) -> Result<Self, Cause> {
        let mut lists = Self { dtype, ..Self::default() };
        let top = Level { lists: &mut lists, depth: 0 };
        match format {
            Format::Json => top
                .deserialize(&mut serde_json::Deserializer::from_str(text))
                .map_err(|error| Cause::damaged(format!("{error} of its lists")))?,
            _ => toml::de::ValueDeserializer::parse(text)
                .and_then(|parser| top.deserialize(parser))
                .map_err(|error| Cause::damaged(error.message()))?,
        }
        Ok(lists)
    }
}

/// The shape of the array, in which a complex cell is a list of two.
pub(super) fn shape(text: &str, format: Format, dtype: Dtype) -> Result<Shape, Cause> {
    let mut shape = Lists::parse(text, format, None)?.shape;
    if dtype.is_complex() && shape.last() == Some(&2) {
        shape.pop();
    }
    Ok(shape)
}

/// A null is NaN, infinite or never written; none is data, so the pieces leave nulls out.
pub(super) fn layout(
    text: &str,
    format: Format,
    dtype: Dtype,
    shape: &[u64],
) -> Result<Layout, Cause> {
    let (Lists { bytes, present, .. }, whole) =
        (Lists::parse(text, format, Some(dtype))?, Region::whole(shape));
    if bytes.len() as u64 != cells(shape).saturating_mul(dtype.size() as u64) {
        return Err(Cause::damaged(RAGGED));
    }
    let bytes = Arc::new(bytes);
    let piece = |region, first: usize| {
        Piece::new(region, Source::Memory(bytes.clone(), first * dtype.size()))
    };
    let mut layout = Layout { disjoint: true, ..Layout::default() };
    if !present.contains(&false) {
        layout.pieces.push(piece(whole, 0));
        return Ok(layout);
    }
    let written: Vec<bool> = present
        .chunks(1 + usize::from(dtype.is_complex()))
        .map(|parts| !parts.contains(&false))
        .collect();
    let mut first = 0;
    for run in written
        .chunks(shape.last().map_or(1, |&row| row as usize))
        .flat_map(|row| row.chunk_by(|a, b| a == b))
    {
        if run[0] {
            let count = (1..whole.rank()).map(|_| 1).chain([run.len() as u64]).collect();
            layout.pieces.push(piece(Region { start: whole.index_at(first as u64), count }, first));
        }
        first += run.len();
    }
    Ok(layout)
}

/// Reads one list, or one number.
struct Level<'a> {
    lists: &'a mut Lists,
    depth: usize,
}

impl Level<'_> {
    fn scalar(self, scalar: Scalar) -> Result<(), String> {
        let Some(dtype) = self.lists.dtype else {
            return Ok(());
        };
        if self.depth != self.lists.shape.len() {
            return Err(RAGGED.into());
        }
        self.lists.present.push(scalar != Scalar::Null);
        scalar.pack(dtype, &mut self.lists.bytes)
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

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self { lists, depth } = self;
        limits::check("the rank of an array", depth as u64, limits::RANK).map_err(Error::custom)?;
        let first = lists.shape.len() == depth && lists.present.is_empty();
        lists.shape.extend(first.then_some(0));
        let mut length = 0;
        loop {
            let item = match lists.dtype.is_some() || length == 0 {
                true => items.next_element_seed(Level { lists, depth: depth + 1 })?,
                false => items.next_element::<IgnoredAny>()?.map(drop),
            };
            if item.is_none() {
                break;
            }
            length += 1;
        }
        match lists.shape.get_mut(depth) {
            Some(extent) if first => *extent = length,
            Some(extent) if *extent == length => {}
            _ => return Err(Error::custom(RAGGED)),
        }
        Ok(())
    }
}
