//! What `opmd ls` says of one component, folded over the iterations that have it.

use series::{Component, Scale};
use store::{Dtype, Number, Shape};

use super::options::Options;
use crate::text::{self, number::exact};

/// A fact as the first and the latest iteration have it.
pub(super) struct Changing<T> {
    first: T,
    /// Set once some iteration has differed.
    last: Option<T>,
}

impl<T: PartialEq> Changing<T> {
    pub(super) fn new(first: T) -> Self {
        Self { first, last: None }
    }

    pub(super) fn merge(&mut self, later: Self) {
        if self.last.is_some() || later.first != self.first {
            self.last = Some(later.first);
        }
    }

    pub(super) fn text(&self, show: impl Fn(&T) -> String) -> String {
        match (show(&self.first), self.last.as_ref().map(&show)) {
            (first, None) => first,
            (first, Some(last)) if first == last && self.last.as_ref() != Some(&self.first) => {
                first
            }
            (first, Some(last)) if first == last => format!("{first} (varies)"),
            (first, Some(last)) => format!("{first} … {last}"),
        }
    }
}

pub(super) struct Values {
    dtype: Changing<Dtype>,
    /// The smallest and the largest extents.
    shapes: Option<(Shape, Shape)>,
    scale: Changing<Scale>,
    constant: Changing<Option<Number>>,
    logical_bytes: u64,
    stored_bytes: u64,
    pieces: u64,
    chunk: Changing<Option<Shape>>,
    codecs: Changing<Vec<String>>,
    /// `None` unless every iteration with cells has a range.
    range: Option<Vec<Number>>,
    notes: Vec<String>,
}

impl Values {
    pub(super) fn new(component: &Component) -> Self {
        let storage = component.storage().cloned().unwrap_or_default();
        Self {
            dtype: Changing::new(component.dtype),
            shapes: component.shape.clone().map(|shape| (shape.clone(), shape)),
            scale: Changing::new(component.scale.clone()),
            constant: Changing::new(component.constant.filter(|_| component.cells() > 0)),
            logical_bytes: if component.constant.is_some() { 0 } else { component.logical_bytes() },
            stored_bytes: storage.bytes,
            pieces: storage.pieces,
            chunk: Changing::new(storage.chunk),
            codecs: Changing::new(storage.codecs),
            range: storage
                .range
                .map(<[_; 2]>::from)
                .map(Vec::from)
                .or_else(|| (component.cells() == 0).then(Vec::new)),
            notes: component.notes.clone(),
        }
    }

    pub(super) fn merge(&mut self, later: Self) {
        self.dtype.merge(later.dtype);
        self.scale.merge(later.scale);
        self.constant.merge(later.constant);
        self.chunk.merge(later.chunk);
        self.codecs.merge(later.codecs);
        match (&mut self.shapes, later.shapes) {
            (Some((low, high)), Some((shape, _)))
                if low.len() == shape.len() && high.len() == shape.len() =>
            {
                low.iter_mut().zip(&shape).for_each(|(low, &extent)| *low = extent.min(*low));
                high.iter_mut().zip(&shape).for_each(|(high, &extent)| *high = extent.max(*high));
            }
            (Some((_, high)), Some((shape, _))) => *high = shape,
            _ => {}
        }
        self.logical_bytes = self.logical_bytes.saturating_add(later.logical_bytes);
        self.stored_bytes = self.stored_bytes.saturating_add(later.stored_bytes);
        self.pieces += later.pieces;
        self.range = self.range.take().zip(later.range).map(|(own, later)| {
            let ends = || own.iter().chain(&later).copied();
            ends()
                .min_by(Number::total_cmp)
                .into_iter()
                .chain(ends().max_by(Number::total_cmp))
                .collect()
        });
        if self.notes.is_empty() {
            self.notes = later.notes;
        }
    }

    pub(super) fn cells(&self, options: Options) -> [String; 8] {
        let shape = match &self.shapes {
            None => "local blocks".into(),
            Some((low, high)) if low == high => text::shape(low),
            Some((low, high)) => format!("{} … {}", text::shape(low), text::shape(high)),
        };
        let stored = self.constant.first.is_none() || self.constant.last == Some(None);
        let size = if stored && self.dtype.first.is_numeric() && self.shapes.is_some() {
            text::bytes(self.logical_bytes)
        } else {
            String::new()
        };
        let long = |text: String| {
            if options.long && stored { text } else { String::new() }
        };
        let chunk = self.chunk.text(|chunk| {
            chunk.as_deref().map(|chunk| format!(" of {}", text::shape(chunk))).unwrap_or_default()
        });
        [
            self.dtype.text(|dtype| dtype.name().into()),
            shape,
            self.scale.text(text::unit),
            size,
            long(text::bytes(self.stored_bytes)),
            long(text::count(self.pieces) + &chunk),
            long(self.codecs.text(|codecs| codecs.join("+"))),
            long(text::join(self.range.iter().flatten().copied().map(exact), " … ")),
        ]
    }

    /// A constant's value, and the numbers of its footnotes.
    pub(super) fn remarks<'a>(&'a self, notes: &mut Vec<&'a str>) -> String {
        let constant = self.constant.first.or(self.constant.last.flatten()).map(|_| {
            format!(
                "= {}",
                self.constant.text(|constant| constant.map_or_else(|| "an array".into(), exact))
            )
        });
        let marks = self.notes.iter().map(|note| {
            let at = notes.iter().position(|own| own == note).unwrap_or_else(|| {
                notes.push(note);
                notes.len() - 1
            });
            format!("[{}]", at + 1)
        });
        text::join(constant.into_iter().chain(marks), " ")
    }
}
