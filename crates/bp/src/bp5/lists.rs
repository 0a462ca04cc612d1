//! The struct by which a record describes one rank's blocks of an array.

use std::ops::Range;

use super::fields::Declaration;
use crate::cursor::Cursor;
use crate::error::{Damage, Parsed};
use crate::{Kind, Type};

/// Where a list lies in the body of its record, if the array has it and it is not empty.
pub type List = Option<Range<u64>>;

/// All but the shape have an item per block.
pub struct Lists {
    /// The bytes of one shape, start or count.
    pub box_len: u64,
    pub shape: List,
    pub locations: List,
    pub counts: List,
    pub starts: List,
    pub stored_lens: List,
    pub ranges: List,
}

impl Lists {
    /// The length of the struct with both of its optional fields.
    pub const MOST_BYTES: u64 = 9 * 8;

    pub fn parse(description: &[u8], declaration: &Declaration, body_len: u64) -> Parsed<Self> {
        let Declaration { element, kind, .. } = *declaration;
        if element.size() == 0 {
            return Err(Damage("an array has elements of no size"));
        }
        let mut fields = Cursor(description);
        let [rank, blocks, _, shape, counts, starts, locations] = fields.u64s()?;
        let stored_lens = declaration.has_operator.then(|| fields.u64()).transpose()?;
        let ranges = declaration.has_ranges.then(|| fields.u64()).transpose()?;
        // For other types the writer reserves the room, and computes nothing.
        let is_real = !matches!(element, Type::ComplexF32 | Type::ComplexF64 | Type::Char);
        let ranges = ranges.filter(|&pointer| pointer != 0 && is_real);
        let box_len = rank.saturating_mul(8);
        let list = |pointer: Option<u64>, count: u64, size: u64| match (
            pointer,
            count.saturating_mul(size),
        ) {
            (None, _) | (_, 0) => Ok(None),
            (Some(start @ 1..), len) if start.saturating_add(len) <= body_len => {
                Ok(Some(start..start + len))
            }
            _ => {
                Err(Damage("an array has an absurd number of blocks or axes, or lacks their list"))
            }
        };
        Ok(Self {
            box_len,
            shape: list((kind != Kind::LocalArray).then_some(shape), 1, box_len)?,
            locations: list(Some(locations), blocks, 8)?,
            counts: list(Some(counts), blocks, box_len)?,
            starts: list((kind == Kind::GlobalArray).then_some(starts), blocks, box_len)?,
            stored_lens: list(stored_lens, blocks, 8)?,
            ranges: list(ranges, blocks, 2 * element.size() as u64)?,
        })
    }

    /// From the first list to the end of the last. Writers put them side by side.
    pub fn span(&self) -> Range<u64> {
        let lists = [
            &self.shape,
            &self.locations,
            &self.counts,
            &self.starts,
            &self.stored_lens,
            &self.ranges,
        ];
        let hull = |a: Range<u64>, b: Range<u64>| a.start.min(b.start)..a.end.max(b.end);
        lists.into_iter().flatten().cloned().reduce(hull).unwrap_or_default()
    }
}
