//! The text of `opmd ls`: one row for each component, over one iteration or folded over many.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;
use series::{Iteration, Role, Time, natural_order};
use store::{Piece, Value};

use super::folded::{Changing, Values};
use super::options::{Listed, Options};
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
                link: if let Role::Link(target) = &item.role { Some(target.clone()) } else { None },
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
                    [format!("iteration {number}")].into_iter().chain(label.clone()).chain(time),
                    ", ",
                )
            }
            (numbers, _) => format!(
                "{}: {}",
                text::counted(numbers.len() as u64, "iteration"),
                text::iterations(numbers)
            ),
        };
        Some(heading + if self.unfinished { " (the writer has not finished)" } else { "" })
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
                row.path.replace('/', "\0").replace("\0particlePatches", "\0\u{10ffff}")
            };
            self.rows.sort_by(|a, b| {
                a.section.cmp(&b.section).then_with(|| natural_order(&names(a), &names(b)))
            });
        }
        let (left, right) = (Align::Left, Align::Right);
        let mut table = Table::new(&[
            ("path", left),
            ("type", left),
            ("shape", left),
            ("unit", left),
            (if self.numbers.len() > 1 { "total" } else { "size" }, right),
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
            let width =
                row.attributes.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
            row.attributes.iter().for_each(|(name, value)| {
                table.line(&format!("    {name:width$} = {}", value.text(text::value)))
            });
            row.blocks.iter().for_each(|block| table.line(block));
        }
        notes.iter().zip(1..).for_each(|(note, number)| table.line(&format!("[{number}] {note}")));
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
            piece.writer.map(|writer| format!("writer {writer}")).unwrap_or_default(),
            piece.extent().map(|extent| text::bytes(extent.length)).unwrap_or_default(),
            piece
                .range
                .map(|(min, max)| format!("stored hint {} … {}", exact(min), exact(max)))
                .unwrap_or_default(),
        ]);
    }
    table.lines().collect()
}
