//! Which cells of an array are wanted: a strided range for each axis.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Region, Shape, cells};

/// The wanted indices along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    /// The lowest index.
    pub start: u64,
    /// How many indices.
    pub count: u64,
    /// The distance between them, at least 1.
    pub step: u64,
    /// Whether they are wanted from the highest down.
    pub reversed: bool,
    /// Whether this is a single index whose axis the result lacks.
    pub dropped: bool,
}

impl Span {
    /// Consecutive indices.
    pub fn range(range: Range<u64>) -> Self {
        let count = range.end.saturating_sub(range.start);
        Self { start: range.start, count, step: 1, reversed: false, dropped: false }
    }

    /// One index, which drops its axis.
    pub fn index(index: u64) -> Self {
        Self { start: index, count: 1, step: 1, reversed: false, dropped: true }
    }

    /// The stored index that comes at `position` in the result.
    pub fn at(&self, position: u64) -> u64 {
        let rank = if self.reversed { self.count.saturating_sub(position + 1) } else { position };
        self.start + rank * self.step
    }
}

/// The wanted cells of an array.
///
/// The cells are counted from 0 along each stored axis, dropped ones included. Tiles and windows
/// are boxes in that count.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Selection {
    /// One for each stored axis.
    pub spans: SmallVec<[Span; 3]>,
}

impl Selection {
    /// Every cell.
    pub fn all(shape: &[u64]) -> Self {
        shape.iter().map(|&extent| Span::range(0..extent)).collect()
    }

    /// Every cell of a stored box.
    pub fn of(region: &Region) -> Self {
        (0..region.rank()).map(|axis| Span::range(region.range(axis))).collect()
    }

    /// The number of wanted indices along each stored axis.
    pub fn counts(&self) -> Shape {
        self.spans.iter().map(|span| span.count).collect()
    }

    /// The shape of the result, which lacks the dropped axes.
    pub fn shape(&self) -> Shape {
        self.spans.iter().filter(|span| !span.dropped).map(|span| span.count).collect()
    }

    /// The number of wanted cells.
    pub fn cells(&self) -> u64 {
        cells(&self.counts())
    }

    /// The stored index of a wanted cell.
    pub fn stored_index(&self, position: &[u64]) -> Shape {
        self.spans.iter().zip(position).map(|(span, &position)| span.at(position)).collect()
    }

    /// The same cells, from the lowest index up along every axis.
    pub fn ascending(&self) -> Self {
        self.spans.iter().map(|&span| Span { reversed: false, ..span }).collect()
    }

    /// The selection of one box of the wanted cells.
    pub fn narrow(&self, window: &Region) -> Self {
        let narrow = |(axis, span): (usize, &Span)| {
            let (first, count) = (window.start[axis], window.count[axis]);
            let lowest = if span.reversed { (first + count).saturating_sub(1) } else { first };
            Span { start: span.at(lowest), count, ..*span }
        };
        self.spans.iter().enumerate().map(narrow).collect()
    }

    /// The smallest stored box around the wanted cells.
    pub(crate) fn bounds(&self) -> Region {
        let end = |span: &Span| {
            span.count.checked_sub(1).map_or(span.start, |last| span.start + last * span.step + 1)
        };
        self.spans.iter().map(|span| span.start..end(span)).collect()
    }

    /// The wanted cells that lie in a stored box, counted upwards.
    pub(crate) fn project(&self, stored: &Region) -> Option<Region> {
        let project = |(axis, span): (usize, &Span)| {
            let below =
                |index: u64| index.saturating_sub(span.start).div_ceil(span.step).min(span.count);
            let Range { start, end } = stored.range(axis);
            Some(below(start)..below(end)).filter(|range| !range.is_empty())
        };
        self.spans.iter().enumerate().map(project).collect()
    }

    /// Like [`Selection::project`], counted as the cells come in the result.
    pub(crate) fn locate(&self, stored: &Region) -> Option<Region> {
        let mut region = self.project(stored)?;
        for (axis, span) in self.spans.iter().enumerate().filter(|(_, span)| span.reversed) {
            region.start[axis] = span.count - region.range(axis).end;
        }
        Some(region)
    }

    /// Whether every wanted cell exists in an array of this shape.
    pub(crate) fn fits(&self, shape: &[u64]) -> bool {
        let fits = |(span, &extent): (&Span, &u64)| match span.count.checked_sub(1) {
            Some(last) => {
                span.step > 0 && last.saturating_mul(span.step).saturating_add(span.start) < extent
            }
            None => span.step > 0,
        };
        self.spans.len() == shape.len() && self.spans.iter().zip(shape).all(fits)
    }
}

impl FromIterator<Span> for Selection {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        Self { spans: spans.into_iter().collect() }
    }
}
