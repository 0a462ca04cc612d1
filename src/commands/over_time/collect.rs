//! Between measuring and writing: nulls for what an iteration lacks, the chosen columns, and notes.

use std::collections::HashMap;

use anyhow::{Result, bail};
use series::{Column, Error, Table};

use super::row::{self, Destination, Measured, When};
use crate::status::Notes;

type Open<'a> = Box<dyn FnOnce(&Table) -> Box<dyn Destination + 'a> + 'a>;

pub struct Collector<'a> {
    choice: Choice<'a>,
    /// Whether there is more than one series.
    several: bool,
    /// Makes the destination, which depends on the first rows.
    open: Option<Open<'a>>,
    destination: Option<Box<dyn Destination + 'a>>,
    /// The last series that had rows, and a row of nulls like them.
    nulls: Option<(String, Table)>,
    /// Iterations that lack what was asked for, of a series that may yet turn out to have it.
    waiting: Vec<When>,
    /// What the last such iteration lacked.
    lack: Option<Error>,
    notes: Notes,
    units: Units,
}

impl<'a> Collector<'a> {
    pub fn new(
        choice: Choice<'a>,
        several: bool,
        open: impl FnOnce(&Table) -> Box<dyn Destination + 'a> + 'a,
    ) -> Self {
        Self {
            choice,
            several,
            open: Some(Box::new(open)),
            destination: None,
            nulls: None,
            waiting: Vec::new(),
            lack: None,
            notes: Notes::default(),
            units: Units::default(),
        }
    }

    /// Takes the rows of the next iteration, or what it lacks.
    pub fn add(&mut self, when: When, rows: Result<Table, Error>) -> Result<()> {
        if self.waiting.first().is_some_and(|first| first.series != when.series) {
            self.waiting.clear();
        }
        let rows = match rows {
            Ok(rows) => {
                let rows = self.choice.apply(rows)?;
                let place = || row::place(&when.series, when.iteration, self.several);
                self.notes.add(place, &rows.notes);
                self.units.add(place, &rows);
                self.nulls = Some((when.series.clone(), row::nulls(&rows)));
                Some(rows)
            }
            Err(lack) => {
                self.lack = Some(lack);
                None
            }
        };
        let Some((_, nulls)) = self.nulls.as_ref().filter(|(series, _)| *series == when.series)
        else {
            self.waiting.push(when);
            return Ok(());
        };
        if let Some(open) = self.open.take() {
            self.destination = Some(open(nulls));
        }
        let earlier = self.waiting.drain(..).map(|when| (when, None));
        for (when, rows) in earlier.chain([(when, rows)]) {
            let measured = Measured { when, rows: rows.unwrap_or_else(|| nulls.clone()) };
            self.destination.as_mut().map(|destination| destination.add(measured)).transpose()?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match (self.destination, self.lack) {
            (Some(destination), _) => {
                let changes = self.units.changes.into_iter().map(|(_, warning)| warning);
                destination.finish(&Vec::from_iter(changes.chain(self.notes.lines())))
            }
            (None, Some(lack)) => bail!(lack),
            (None, None) => Ok(()),
        }
    }
}

/// The columns to keep.
pub struct Choice<'a> {
    names: Option<Vec<&'a str>>,
    /// Whether some rows have had them all. Those of another series need not.
    confirmed: bool,
}

impl<'a> Choice<'a> {
    /// Reads lists of names. A comma inside of brackets belongs to an expression.
    pub fn new(lists: &'a [String]) -> Self {
        let names = lists.iter().flat_map(|list| {
            let mut depth = 0;
            list.split(move |char| {
                depth += i32::from(char == '(') - i32::from(char == ')');
                char == ',' && depth == 0
            })
        });
        let names =
            names.map(str::trim).filter(|name| !name.is_empty() && !When::NAMES.contains(name));
        Self { names: (!lists.is_empty()).then(|| names.collect()), confirmed: false }
    }

    /// The chosen columns, behind the coordinate that tells the rows apart.
    pub fn apply(&mut self, mut rows: Table) -> Result<Table> {
        let Some(names) = &self.names else { return Ok(rows) };
        if let Some(name) = names.iter().find(|name| !self.confirmed && rows.column(name).is_none())
        {
            let known = rows.columns.iter().map(|column| column.name.as_str());
            bail!("there is no column {name}{}", store::suggest(name, known));
        }
        self.confirmed = true;
        let mut columns = Vec::from_iter(rows.along.map(|at| rows.columns.remove(at)));
        for name in names {
            let at = rows.columns.iter().position(|column| column.name == *name);
            columns.extend(at.map(|at| rows.columns.remove(at)));
        }
        Ok(Table { columns, along: rows.along.and(Some(0)), ..rows })
    }
}

/// Watches for a column whose unit changes, which no header can show.
#[derive(Default)]
struct Units {
    /// The first unit of each column, and where that was.
    first: HashMap<String, (Option<String>, String)>,
    /// For each column whose unit changes, its name and a warning.
    changes: Vec<(String, String)>,
}

impl Units {
    fn add(&mut self, place: impl Fn() -> String, rows: &Table) {
        for Column { name, unit, .. } in rows.columns.iter().filter(|own| own.index(0).is_some()) {
            let (first, since) =
                self.first.entry(name.clone()).or_insert_with(|| (unit.clone(), place()));
            if first != unit && self.changes.iter().all(|(own, _)| own != name) {
                let [first, unit] =
                    [&*first, unit].map(|unit| unit.as_deref().unwrap_or("no unit"));
                let warning = format!("{name} has {first} in {since}, but {unit} in {}", place());
                self.changes.push((name.clone(), warning));
            }
        }
    }
}
