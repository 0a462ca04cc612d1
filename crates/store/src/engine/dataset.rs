//! An array with its pieces. The other modules of the engine add the ways to read it.

use std::sync::OnceLock;

use super::cache::Cache;
use super::index::Index;
use crate::format::Source;
use crate::{Cause, Dtype, Error, Layout, Number, Piece, Region, Result, Shape, cells, limits};

/// A numeric array that is ready to be read.
pub struct Dataset {
    pub(super) stored: Dtype,
    pub(super) shape: Shape,
    pub(super) layout: Layout,
    pub(super) index: OnceLock<Index>,
    pub(super) cache: Cache,
    /// Disjoint boxes outside of which cells count as unwritten.
    pub(super) mask: Option<(Vec<Region>, Index)>,
}

impl Dataset {
    /// Checks that the pieces fit an array of that type and shape.
    pub fn new(stored: Dtype, shape: Shape, layout: Layout) -> Result<Self, Cause> {
        limits::check("the number of cells", cells(&shape), limits::CELLS)?;
        layout.pieces.iter().try_for_each(|piece| piece.check(stored, shape.len()))?;
        Ok(Self {
            stored,
            shape,
            layout,
            index: OnceLock::new(),
            cache: Cache::default(),
            mask: None,
        })
    }

    /// The same array, with all outside of some disjoint boxes unwritten.
    pub fn restrict(self, boxes: Vec<Region>) -> Self {
        let index = Index::new(&boxes);
        Self { mask: Some((boxes, index)), ..self }
    }

    /// The type in which cells are handed out.
    pub fn dtype(&self) -> Dtype {
        self.stored.decoded()
    }

    /// The extent along each stored axis.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// See [`Layout::fill`].
    pub fn fill(&self) -> Option<Number> {
        self.layout.fill
    }

    /// The value of every cell, if it is a constant.
    pub fn constant(&self) -> Option<Number> {
        match &self.layout.pieces[..] {
            [Piece { source: Source::Constant(cell), .. }] if self.mask.is_none() => {
                self.stored.number(cell)
            }
            _ => None,
        }
    }

    /// Keeps about `bytes` of the compressed pieces that were read last, and at least one, so that
    /// reading them again decodes nothing. With 0, as at first, it keeps none.
    pub fn keep_decoded(&self, bytes: u64) {
        self.cache.set_limit(bytes);
    }

    /// The outcome of a read, unless the file was written anew: then neither its cells nor its
    /// faults are this array's.
    pub(super) fn verified<T>(&self, outcome: Result<T>) -> Result<T> {
        match (&self.layout.origin, &outcome) {
            (None, _) | (_, Err(Error::Cancelled)) => outcome,
            (Some(origin), _) => origin.verify(&self.layout).and(outcome),
        }
    }
}
