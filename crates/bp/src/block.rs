//! Blocks: what one write call stored.

use std::ops::{Deref, DerefMut};

use crate::error::{Damage, Parsed};
use crate::{Kind, Number, Operator, Part, Type};

/// The most axes that a variable may have.
pub const MAX_RANK: usize = 32;

/// The entry of a shape that marks the axis along which blocks are joined.
pub const JOINED: u64 = u64::MAX - 1;

/// What one write call stored. Blocks may be empty, may overlap and need not cover the shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block<'a> {
    /// The rank that wrote it. BP3 and BP4 record only the subfile, whose number stands in.
    pub writer: u32,
    /// The shape of the variable as this writer gave it, which need not be [`Variable::shape`].
    ///
    /// [`Variable::shape`]: crate::Variable::shape
    pub shape: &'a [u64],
    /// Its corner in the variable, in C order; no axes for a local array or a global value.
    pub start: &'a [u64],
    /// Its extent, in C order.
    pub count: &'a [u64],
    /// The minimum and maximum as the writer stored them; never there for an empty block.
    /// They are hints: a NaN can spoil them, and they precede lossy compression.
    pub range: Option<(Number, Number)>,
    /// Where its elements are.
    pub payload: Payload<'a>,
}

impl Block<'_> {
    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.count.contains(&0)
    }

    /// The stored range, if it can be true: of real numbers, without NaN, and in order.
    pub fn usable_range(&self) -> Option<(Number, Number)> {
        self.range.filter(|(min, max)| min <= max && !matches!(min, Number::Complex(..)))
    }
}

/// Where a block's elements are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Payload<'a> {
    /// In the metadata: one number, or the bytes of a string.
    Inline(&'a [u8]),
    /// In a data file. Without an operator they are packed in C order.
    Stored {
        /// The file.
        part: Part,
        /// The first byte. Whether the file is that long has not been checked.
        offset: u64,
        /// The stored length in bytes.
        len: u64,
        /// What encoded them.
        operator: Option<Operator>,
    },
    /// Nowhere: the writer kept only the metadata.
    Absent,
}

/// A block together with what it says about its variable.
pub struct Put<'a> {
    pub element: Type,
    pub kind: Kind,
    /// Its shape may contain [`JOINED`].
    pub block: Block<'a>,
}

/// A shape, start or count that needs no allocation.
#[derive(Default)]
pub struct Dims {
    len: usize,
    values: [u64; MAX_RANK],
}

impl Dims {
    /// Takes the writer's axes and puts them in C order.
    pub fn set(
        &mut self,
        axes: impl ExactSizeIterator<Item = u64>,
        column_major: bool,
    ) -> Parsed<()> {
        if axes.len() > MAX_RANK {
            return Err(Damage("a variable has more than 32 axes"));
        }
        self.len = axes.len();
        for (value, axis) in self.values.iter_mut().zip(axes) {
            *value = axis;
        }
        if column_major {
            self.reverse();
        }
        Ok(())
    }

    /// The bytes of so many packed elements.
    pub fn bytes(&self, element: Type) -> Parsed<u64> {
        let size = element.size() as u64;
        self.iter()
            .try_fold(size, |bytes, &extent| bytes.checked_mul(extent))
            .ok_or(Damage("a block has an absurd number of elements"))
    }
}

impl Deref for Dims {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.values[..self.len]
    }
}

impl DerefMut for Dims {
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.values[..self.len]
    }
}

/// The axes of one block, reused from block to block.
#[derive(Default)]
pub struct Axes {
    pub shape: Dims,
    pub start: Dims,
    pub count: Dims,
}
