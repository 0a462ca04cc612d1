//! The text of `opmd ls`: one row for each component, over one iteration or folded over many.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;
use series::{
    Component, Dtype, Iteration, Number, Piece, Role, Scale, Shape, Time, Value, natural_order,
};

use super::{Listed, Options};
use crate::text::number::exact;
use crate::text::{self, Align, Table};

/// The rows of some iterations.
#[derive(Default)]
pub(super) struct Listing {
    numbers: Vec<u64>,
    /// The label and the time, if it is one iteration.
    about: Option<(Option<String>, Option<Time>)>,
    unfinished: bool,
    rows: Vec<Row>,
    by_path: HashMap<String, usize>,
}

struct Row {
    path: String,
    /// Where it sorts: the series, the iteration, meshes, particles, the rest.
    section: u8,
    numbers: Vec<u64>,
    values: Option<Values>,
    link: Option<String>,
    attributes: Vec<(String, Changing<Value>)>,
    blocks: Vec<String>,
}

/// A fact as the first and the latest iteration have it.
struct Changing<T> {
    first: T,
    /// Set once some iteration has differed.
    last: Option<T>,
}

impl<T: PartialEq> Changing<T> {
    fn new(first: T) -> Self {
        Self { first, last: None }
    }

    fn merge(&mut self, later: Self) {
        if self.last.is_some() || later.first != self.first {
            self.last = Some(later.first);
        }
    }

    fn text(&self, show: impl Fn(&T) -> String) -> String {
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

struct Values {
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

impl Listing {
    pub(super) fn new(iteration: &Iteration, listed: &[Listed<'_>], options: Options) -> Self {
        let row = |Listed { item, pieces }: &Listed<'_>| {
            let attributes = item.attributes.iter().filter(|_| options.attributes);
            let row = Row {
                path: item.path.clone(),
                section: ["/", "", "meshes", "particles"]
                    .iter()
                    .position(|&top| {
                        item.path == top || top.len() > 1 && item.path.starts_with(top)
                    })
                    .unwrap_or(4) as u8,
                numbers: iteration.number.into_iter().collect(),
                values: item.component.as_ref().map(Values::new),
                link: if let Role::Link(target) = &item.role {
                    Some(target.clone())
                } else {
                    None
                },
                attributes: attributes
                    .map(|(name, value)| (name.to_owned(), Changing::new(value.clone())))
                    .collect(),
                blocks: pieces.as_deref().map(blocks).unwrap_or_default(),
            };
            (row.values.is_some() || row.link.is_some() || !row.attributes.is_empty())
                .then_some(row)
        };
        Self {
            numbers: iteration.number.into_iter().collect(),
            about: iteration
                .entry
                .as_ref()
                .map(|entry| (entry.label.as_deref().map(Into::into), iteration.time)),
            unfinished: iteration.unfinished,
            rows: listed.iter().filter_map(row).collect(),
            by_path: HashMap::new(),
        }
    }

    /// Folds in the listing of a later iteration.
    pub(super) fn merge(&mut self, later: Self) {
        self.numbers.extend(later.numbers);
        self.unfinished |= later.unfinished;
        for row in later.rows {
            match self.by_path.get(&row.path) {
                Some(&at) => self.rows[at].merge(row),
                None => {
                    self.by_path.insert(row.path.clone(), self.rows.len());
                    self.rows.push(row);
                }
            }
        }
    }

    fn heading(&self) -> Option<String> {
        let heading = match (&self.numbers[..], &self.about) {
            ([], _) => return None,
            ([number], Some((label, time))) => {
                let time = time.map(|time| format!("{} = {}", time.symbol, text::time(time)));
                text::join(
                    [format!("iteration {number}")]
                        .into_iter()
                        .chain(label.clone())
                        .chain(time),
                    ", ",
                )
            }
            (numbers, _) => format!(
                "{}: {}",
                text::counted(numbers.len() as u64, "iteration"),
                text::iterations(numbers)
            ),
        };
        Some(
            heading
                + if self.unfinished {
                    " (the writer has not finished)"
                } else {
                    ""
                },
        )
    }

    pub(super) fn write(mut self, out: &mut impl Write, options: Options) -> Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        if let Some(heading) = self.heading() {
            writeln!(out, "{}", text::escape(&heading))?;
        }
        if self.about.is_none() && !self.numbers.is_empty() {
            let names = |row: &Row| {
                row.path
                    .replace('/', "\0")
                    .replace("\0particlePatches", "\0\u{10ffff}")
            };
            self.rows.sort_by(|a, b| {
                a.section
                    .cmp(&b.section)
                    .then_with(|| natural_order(&names(a), &names(b)))
            });
        }
        let (left, right) = (Align::Left, Align::Right);
        let mut table = Table::new(&[
            ("path", left),
            ("type", left),
            ("shape", left),
            ("unit", left),
            (
                if self.numbers.len() > 1 {
                    "total"
                } else {
                    "size"
                },
                right,
            ),
            ("stored", right),
            ("pieces", left),
            ("codec", left),
            ("stored range (a hint)", left),
            ("iterations", left),
            ("", left),
        ]);
        let mut notes = Vec::new();
        for row in &self.rows {
            let only = if row.numbers.len() < self.numbers.len() {
                text::iterations(&row.numbers)
            } else {
                String::new()
            };
            match (&row.values, &row.link) {
                (Some(values), _) => table.row(
                    [row.path.clone()]
                        .into_iter()
                        .chain(values.cells(options))
                        .chain([only, values.remarks(&mut notes)]),
                ),
                (None, Some(target)) => table.line(&format!("{} -> {target}", row.path)),
                (None, None) => table.line(
                    ["(series)", "(iteration)"]
                        .get(usize::from(row.section))
                        .copied()
                        .unwrap_or(&row.path),
                ),
            }
            let width = row
                .attributes
                .iter()
                .map(|(name, _)| name.chars().count())
                .max()
                .unwrap_or(0);
            row.attributes.iter().for_each(|(name, value)| {
                table.line(&format!("    {name:width$} = {}", value.text(text::value)))
            });
            row.blocks.iter().for_each(|block| table.line(block));
        }
        notes
            .iter()
            .zip(1..)
            .for_each(|(note, number)| table.line(&format!("[{number}] {note}")));
        Ok(table.write(out)?)
    }
}

impl Row {
    fn merge(&mut self, later: Self) {
        self.numbers.extend(later.numbers);
        match (&mut self.values, later.values) {
            (Some(values), Some(later)) => values.merge(later),
            (values @ None, later) => *values = later,
            _ => {}
        }
        for (at, (name, value)) in later.attributes.into_iter().enumerate() {
            // They mostly come in the same order, so start to look where this one would be.
            let mut candidates =
                (at..self.attributes.len()).chain(0..at.min(self.attributes.len()));
            match candidates.find(|&at| self.attributes[at].0 == name) {
                Some(at) => self.attributes[at].1.merge(value),
                None => self.attributes.push((name, value)),
            }
        }
    }
}

impl Values {
    fn new(component: &Component) -> Self {
        let storage = component.storage().cloned().unwrap_or_default();
        Self {
            dtype: Changing::new(component.dtype),
            shapes: component.shape.clone().map(|shape| (shape.clone(), shape)),
            scale: Changing::new(component.scale.clone()),
            constant: Changing::new(component.constant.filter(|_| component.cells() > 0)),
            logical_bytes: if component.constant.is_some() {
                0
            } else {
                component.logical_bytes()
            },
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

    fn merge(&mut self, later: Self) {
        self.dtype.merge(later.dtype);
        self.scale.merge(later.scale);
        self.constant.merge(later.constant);
        self.chunk.merge(later.chunk);
        self.codecs.merge(later.codecs);
        match (&mut self.shapes, later.shapes) {
            (Some((low, high)), Some((shape, _)))
                if low.len() == shape.len() && high.len() == shape.len() =>
            {
                low.iter_mut()
                    .zip(&shape)
                    .for_each(|(low, &extent)| *low = extent.min(*low));
                high.iter_mut()
                    .zip(&shape)
                    .for_each(|(high, &extent)| *high = extent.max(*high));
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

    fn cells(&self, options: Options) -> [String; 8] {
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
            if options.long && stored {
                text
            } else {
                String::new()
            }
        };
        let chunk = self.chunk.text(|chunk| {
            chunk
                .as_deref()
                .map(|chunk| format!(" of {}", text::shape(chunk)))
                .unwrap_or_default()
        });
        [
            self.dtype.text(|dtype| dtype.name().into()),
            shape,
            self.scale.text(text::unit),
            size,
            long(text::bytes(self.stored_bytes)),
            long(text::count(self.pieces) + &chunk),
            long(self.codecs.text(|codecs| codecs.join("+"))),
            long(text::join(
                self.range.iter().flatten().copied().map(exact),
                " … ",
            )),
        ]
    }

    /// A constant's value, and the numbers of its footnotes.
    fn remarks<'a>(&'a self, notes: &mut Vec<&'a str>) -> String {
        let constant = self
            .constant
            .first
            .or(self.constant.last.flatten())
            .map(|_| {
                format!(
                    "= {}",
                    self.constant
                        .text(|constant| constant.map_or_else(|| "an array".into(), exact))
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

/// A line for each piece, aligned among themselves.
fn blocks(pieces: &[Piece]) -> Vec<String> {
    let mut table = Table::new(&[
        ("", Align::Left),
        ("", Align::Left),
        ("", Align::Left),
        ("", Align::Right),
        ("", Align::Left),
    ]);
    for (number, piece) in pieces.iter().enumerate() {
        let ranges = (0..piece.region.rank())
            .map(|axis| piece.region.range(axis))
            .map(|range| format!("{}:{}", range.start, range.end));
        table.row([
            format!("    block {number}"),
            format!("[{}]", text::join(ranges, ", ")),
            piece
                .writer
                .map(|writer| format!("writer {writer}"))
                .unwrap_or_default(),
            piece
                .extent()
                .map(|extent| text::bytes(extent.length))
                .unwrap_or_default(),
            piece
                .range
                .map(|(min, max)| format!("stored hint {} … {}", exact(min), exact(max)))
                .unwrap_or_default(),
        ]);
    }
    table.lines().collect()
}
