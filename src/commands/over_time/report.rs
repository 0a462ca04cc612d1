//! The rows as text for people: what is constant once, the rest in columns that fit, and sparklines.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use store::Number;
use unicode_width::UnicodeWidthStr;

use super::row::{Destination, Measured};
use crate::output::Output;
use crate::text::number::exact;
use crate::text::{self, Align, Table};

/// The width to fit, unless the terminal is wider.
const WIDTH: usize = 80;
/// A longer name gives way to a number, which a line above the table explains.
const NAME_WIDTH: usize = 26;
/// The significant digits of a column. It gets more than the least if its values differ little.
const DIGITS: Range<usize> = 4..12;

pub struct Report {
    out: Output,
    iterations: Vec<Measured>,
}

/// A number with its unit.
type Cell<'a> = Option<(Number, Option<&'a str>)>;

/// A column as it is shown.
#[derive(Default)]
struct Shown {
    name: String,
    /// With a prefix.
    unit: String,
    cells: Vec<String>,
    values: Vec<Option<f64>>,
    /// Its value with a unit, if that is the same in every row.
    constant: Option<String>,
}

impl Report {
    pub fn new(out: Output) -> Self {
        Self { out, iterations: Vec::new() }
    }

    fn rows(&self) -> impl Iterator<Item = (&Measured, usize)> {
        self.iterations.iter().flat_map(|own| (0..own.rows.rows).map(move |row| (own, row)))
    }

    /// The columns that tell the rows apart, and the others.
    fn columns(&self) -> (Vec<Shown>, Vec<Shown>) {
        let when = || self.rows().map(|(own, _)| &own.when);
        let is_path = when().all(|when| when.time_unit.as_deref() == Some("m"));
        let times = when().map(|when| {
            Some((Number::F64(when.time?.0), when.time_unit.as_deref().or(Some("code units"))))
        });
        let numbers = when().map(|when| Some((Number::UInt(when.iteration?), None)));
        let mut keys = vec![
            self.series(),
            Shown::new("iteration", numbers.collect()),
            Shown::new(if is_path { "s" } else { "time" }, times.collect()),
        ];
        let (mut names, mut others) = (Vec::new(), Vec::new());
        for Measured { rows, .. } in &self.iterations {
            for (at, column) in rows.columns.iter().enumerate() {
                if names.contains(&&column.name) {
                    continue;
                }
                names.push(&column.name);
                let cells = self.rows().map(|(own, row)| {
                    let column = own.rows.column(&column.name)?;
                    Some((column.number(row)?, column.unit.as_deref()))
                });
                let shown = Shown::new(&column.name, cells.collect());
                if rows.along == Some(at) { keys.push(shown) } else { others.push(shown) }
            }
        }
        (keys, others)
    }

    fn series(&self) -> Shown {
        let mut names: Vec<_> =
            self.iterations.iter().map(|own| own.when.series.as_str()).collect();
        names.dedup();
        // Those that were passed over no longer need telling from these.
        let short = series::short_names(&names);
        let shorten = |name| Some(short[names.iter().position(|own| *own == name)?].clone());
        Shown {
            name: "series".into(),
            cells: self.rows().filter_map(|(own, _)| shorten(&own.when.series)).collect(),
            constant: (names.len() == 1).then(|| short[0].clone()),
            ..Shown::default()
        }
    }

    /// The rows that each sparkline runs over: a series, a scan of one iteration each, or slices.
    fn runs(&self) -> Vec<Range<usize>> {
        let (rows, mut end) = (self.rows().count(), 0);
        let series = self.iterations.chunk_by(|a, b| a.when.series == b.when.series);
        let runs: Vec<_> = series
            .map(|run| {
                let start = end;
                end += run.iter().map(|own| own.rows.rows).sum::<usize>();
                start..end
            })
            .collect();
        match self.iterations.len() {
            count if count == rows && runs.len() == rows => std::iter::once(0..rows).collect(),
            count if count == rows || count == runs.len() => runs,
            _ => Vec::new(),
        }
    }

    fn sections(&self, width: usize, notes: &[String]) -> Vec<Table> {
        let (mut keys, mut others) = self.columns();
        let mut head = Table::new(&[("", Align::Left); 2]);
        for column in keys.iter().chain(&others) {
            match &column.constant {
                Some(value) if column.name.width() <= NAME_WIDTH => head.row([&column.name, value]),
                Some(value) => head.line(&format!("{}  {value}", column.name)),
                None => {}
            }
        }
        keys.retain(|column| column.constant.is_none());
        others.retain(|column| column.constant.is_none());
        let long = others.iter_mut().filter(|column| column.name.width() > NAME_WIDTH);
        for (number, column) in (1..).zip(long) {
            head.line(&format!("({number}) is {}", column.name));
            column.name = format!("({number})");
        }
        let mut sections = vec![head];
        let room = width.saturating_sub(keys.iter().map(Shown::width).sum::<usize>()) + 2;
        let mut rest = &others[..];
        while !rest.is_empty() || sections.len() == 1 && !keys.is_empty() {
            let ends = rest
                .iter()
                .scan(0, |end, column| Some(*end + column.width()).inspect(|new| *end = *new));
            let fitting = ends.take_while(|&end| end <= room).count().max(1).min(rest.len());
            sections.push(block(&Vec::from_iter(keys.iter().chain(&rest[..fitting]))));
            rest = &rest[fitting..];
        }
        let series = keys.first().filter(|key| key.name == "series");
        sections.push(sparklines(&others, series, &self.runs()));
        let mut foot = Table::new(&[]);
        let paragraph = textwrap::Options::new(width).subsequent_indent("  ");
        notes
            .iter()
            .flat_map(|note| textwrap::wrap(note, &paragraph))
            .for_each(|line| foot.line(&line));
        sections.push(foot);
        sections
    }
}

impl Destination for Report {
    fn add(&mut self, measured: Measured) -> Result<()> {
        self.iterations.push(measured);
        Ok(())
    }

    fn finish(mut self: Box<Self>, notes: &[String]) -> Result<()> {
        let terminal = terminal_size::terminal_size().filter(|_| self.out.is_terminal());
        let width = terminal.map_or(WIDTH, |(width, _)| WIDTH.max(width.0.into()));
        let sections = self.sections(width, notes);
        let filled = sections.iter().filter(|section| section.lines().next().is_some());
        for (number, section) in filled.enumerate() {
            self.out.write_all(if number > 0 { b"\n" } else { b"" })?;
            section.write(&mut self.out)?;
        }
        self.out.finish()
    }
}

impl Shown {
    fn new(name: &str, cells: Vec<Cell<'_>>) -> Self {
        let values: Vec<_> = cells.iter().map(|cell| Some(cell.as_ref()?.0.to_f64())).collect();
        let mut units = cells.iter().flatten().map(|&(_, unit)| unit);
        let unit = units.next().flatten();
        let (same_unit, (low, high)) = (units.all(|other| other == unit), extremes(&values));
        let reach = low.abs().max(high.abs());
        // The leading digits that all values share. Where that is nearly all, they differ by rounding.
        let shared = (reach / (high - low)).log10().ceil() as usize;
        let digits = Some(shared.saturating_add(2))
            .filter(|digits| DIGITS.contains(digits))
            .unwrap_or(DIGITS.start);
        let power = widgets::thousands(reach);
        let prefixed = unit.and_then(|unit| widgets::prefixed(unit, power));
        let factor = if prefixed.is_some() { 10f64.powi(power) } else { 1.0 };
        let show = |cell: Cell<'_>, with_unit: bool, digits| match cell {
            None => "-".into(),
            Some((number @ (Number::Int(_) | Number::UInt(_)), None)) => exact(number),
            Some((number, unit)) if with_unit => {
                widgets::si(number.to_f64(), unit.unwrap_or(""), digits)
            }
            Some((number, _)) => widgets::number(number.to_f64() / factor, digits),
        };
        let texts: Vec<_> = cells.iter().map(|&cell| show(cell, !same_unit, digits)).collect();
        let first = cells.first().filter(|_| texts.iter().all(|text| *text == texts[0]));
        Self {
            name: name.into(),
            unit: prefixed.or(unit.map(Into::into)).filter(|_| same_unit).unwrap_or_default(),
            constant: first.map(|&cell| show(cell, true, text::DIGITS)),
            cells: texts,
            // Values in different units do not compare.
            values: if same_unit { values } else { Vec::new() },
        }
    }

    /// With the gap that follows it.
    fn width(&self) -> usize {
        self.cells
            .iter()
            .chain([&self.name, &self.unit])
            .map(|cell| cell.width() + 2)
            .max()
            .unwrap_or(0)
    }
}

/// The least and the greatest finite value.
fn extremes(values: &[Option<f64>]) -> (f64, f64) {
    let finite = || values.iter().flatten().copied().filter(|value| value.is_finite());
    (finite().reduce(f64::min).unwrap_or(0.0), finite().reduce(f64::max).unwrap_or(0.0))
}

fn block(columns: &[&Shown]) -> Table {
    let align =
        |column: &&Shown| ("", if column.name == "series" { Align::Left } else { Align::Right });
    let mut table = Table::new(&Vec::from_iter(columns.iter().map(align)));
    table.row(columns.iter().map(|column| &column.name));
    if columns.iter().any(|column| !column.unit.is_empty()) {
        table.row(columns.iter().map(|column| &column.unit));
    }
    for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
        table.row(columns.iter().map(|column| &column.cells[row]));
    }
    table
}

/// For each column and run, its course from the least to the greatest value.
fn sparklines(columns: &[Shown], series: Option<&Shown>, runs: &[Range<usize>]) -> Table {
    let mut table = Table::new(&[("", Align::Left); 4]);
    for column in columns {
        for run in runs.iter().filter(|run| run.len() > 1) {
            let values = column.values.get(run.clone()).unwrap_or_default();
            if values.iter().all(Option::is_none) {
                continue;
            }
            let (low, high) = extremes(values);
            let end = |end| {
                Some(&column.cells[run.start + values.iter().position(|&own| own == Some(end))?])
            };
            let span = end(low)
                .zip(end(high))
                .map(|(low, high)| format!("{low} to {high} {}", column.unit));
            let series =
                series.filter(|_| runs.len() > 1).map_or("", |series| &series.cells[run.start]);
            table.row([
                &column.name,
                series,
                &text::sparkline(values, low..high),
                &span.unwrap_or_default(),
            ]);
        }
    }
    table
}
