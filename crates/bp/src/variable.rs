//! Variables: the blocks of one name in one step.

use std::fmt;

use crate::block::Put;
use crate::{Block, Kind, MAX_RANK, Number, Result, Shape, Type};

/// A variable in one step.
pub struct Variable {
    /// The whole name; `/` means nothing to the format.
    pub name: Vec<u8>,
    /// The type of its elements.
    pub element: Type,
    /// How its blocks relate.
    pub kind: Kind,
    /// In C order; no axes for a local array or a global value.
    pub shape: Shape,
    /// The number of blocks, empty ones included.
    pub block_count: usize,
    /// The extent of its blocks with elements, if there are any and all have the same.
    pub block_shape: Option<Shape>,
    /// The bytes that its blocks take, in the data files or in the metadata.
    pub stored_bytes: u64,
    /// Whether an operator encoded any of its blocks.
    pub has_operator: bool,
    /// The stored minimum and maximum, if every block with elements has usable ones.
    pub range: Option<(Number, Number)>,
    /// Some of its metadata is unreadable, so the other fields may be incomplete.
    /// [`Variable::blocks`] gives the cause.
    pub damaged: bool,
    pub(crate) joined_axis: Option<usize>,
    pub(crate) puts: Box<dyn Puts>,
}

impl Variable {
    /// Visits the blocks in stored order: by rank, then by write call.
    pub fn blocks(&self, mut visit: impl FnMut(&Block<'_>)) -> Result<()> {
        let mut joined = [0u64; MAX_RANK];
        self.puts.visit(&mut |Put { block, .. }| match self.joined_axis {
            Some(axis) if axis < block.count.len() => {
                let start = &joined[..block.count.len()];
                visit(&Block { shape: &self.shape, start, ..*block });
                joined[axis] = joined[axis].saturating_add(block.count[axis]);
            }
            _ if self.kind == Kind::LocalArray => {
                visit(&Block { shape: &[], start: &[], ..*block })
            }
            _ => visit(block),
        })
    }
}

impl fmt::Debug for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name.escape_ascii();
        write!(f, "{name}: {:?} {:?} {:?}", self.kind, self.element, self.shape)
    }
}

pub type VisitPut<'a> = dyn FnMut(&Put<'_>) + 'a;

pub trait Puts: Send + Sync {
    fn visit(&self, visit: &mut VisitPut<'_>) -> Result<()>;
}
