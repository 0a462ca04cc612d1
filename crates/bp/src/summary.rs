//! What the blocks of a variable add up to.

use crate::block::{JOINED, Put};
use crate::variable::Puts;
use crate::{Block, Kind, Number, Payload, Shape, Type, Variable};

/// What the blocks seen so far say about their variable.
pub struct Summary {
    element: Type,
    kind: Kind,
    shape: Shape,
    joined_axis: Option<usize>,
    joined_len: u64,
    pub blocks: usize,
    block_shape: Option<Shape>,
    irregular: bool,
    stored_bytes: u64,
    has_operator: bool,
    range: Option<(Number, Number)>,
    lacks_range: bool,
    pub damaged: bool,
}

impl Summary {
    pub fn new(element: Type) -> Self {
        Self {
            element,
            kind: Kind::GlobalArray,
            shape: Shape::new(),
            joined_axis: None,
            joined_len: 0,
            blocks: 0,
            block_shape: None,
            irregular: false,
            stored_bytes: 0,
            has_operator: false,
            range: None,
            lacks_range: false,
            damaged: false,
        }
    }

    pub fn add(&mut self, put: &Put<'_>, last_shape_wins: bool) {
        if self.blocks == 0 {
            (self.element, self.kind) = (put.element, put.kind);
            self.joined_axis = put.block.shape.iter().position(|&extent| extent == JOINED);
        }
        // In BP3 and BP4 an empty block of a local array looks like an empty global array.
        if put.kind == Kind::LocalArray {
            self.kind = put.kind;
        }
        if self.blocks == 0 || last_shape_wins {
            self.shape = Shape::from_slice(put.block.shape);
        }
        if let Some(extent) = self.joined_axis.and_then(|axis| put.block.count.get(axis)) {
            self.joined_len = self.joined_len.saturating_add(*extent);
        }
        self.blocks += 1;
        if !put.block.is_empty() {
            self.add_storage(&put.block);
            self.add_range(&put.block);
        }
    }

    fn add_storage(&mut self, block: &Block<'_>) {
        self.irregular |= !self
            .block_shape
            .get_or_insert_with(|| Shape::from_slice(block.count))
            .iter()
            .eq(block.count);
        let (bytes, has_operator) = match block.payload {
            Payload::Inline(bytes) => (bytes.len() as u64, false),
            Payload::Stored { len, operator, .. } => (len, operator.is_some()),
            Payload::Absent => (0, false),
        };
        self.stored_bytes = self.stored_bytes.saturating_add(bytes);
        self.has_operator |= has_operator;
    }

    fn add_range(&mut self, block: &Block<'_>) {
        match (block.usable_range(), &mut self.range) {
            (Some((min, max)), Some((low, high))) => {
                if min < *low {
                    *low = min;
                }
                if max > *high {
                    *high = max;
                }
            }
            (Some(range), None) => self.range = Some(range),
            (None, _) => self.lacks_range = true,
        }
    }

    pub fn finish(mut self, name: Vec<u8>, puts: Box<dyn Puts>) -> Variable {
        if self.kind == Kind::LocalArray {
            self.shape.clear();
        }
        if let Some(extent) = self.joined_axis.and_then(|axis| self.shape.get_mut(axis)) {
            *extent = self.joined_len;
        }
        // BP5 reserves room for the range of chars, and leaves it unset.
        let has_range = !(self.lacks_range || self.damaged || self.element == Type::Char);
        Variable {
            name,
            element: self.element,
            kind: self.kind,
            shape: self.shape,
            block_count: self.blocks,
            block_shape: self.block_shape.filter(|_| !self.irregular),
            stored_bytes: self.stored_bytes,
            has_operator: self.has_operator,
            range: self.range.filter(|_| has_range),
            damaged: self.damaged,
            joined_axis: self.joined_axis,
            puts,
        }
    }
}
