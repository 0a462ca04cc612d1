//! Lists of text: what lies below a group, and attributes in full.

use series::{Item, Iteration, Result, Role};
use store::{Attributes, Progress, Shape};

use crate::browser::loader::{Job, Same};
use crate::text::{self, Align, Table};
use crate::view::Reader;

/// A place in a series. What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub number: Option<u64>,
    pub path: Option<String>,
    /// A cell of the stored array.
    pub index: Option<Shape>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Muted,
    Heading,
    Warning,
    Error,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub text: String,
    pub tone: Tone,
    /// Where Enter leads.
    pub target: Option<Target>,
}

impl Row {
    pub fn new(text: &str, tone: Tone) -> Self {
        Self { text: text::escape(text).into(), tone, target: None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// What stays above the rows while they scroll.
    pub heading: Vec<Row>,
    pub rows: Vec<Row>,
    /// The iterations that it found not to be whole.
    pub broken: Vec<u64>,
}

impl Report {
    /// A table's lines, with where each leads. Those that lead nowhere are titles.
    pub fn of_table(table: &Table, targets: Vec<Option<Target>>) -> Self {
        let mut lines = table.lines();
        let heading = lines.next().map(|line| Row::new(&line, Tone::Muted)).into_iter().collect();
        let row = |(text, target): (_, Option<_>)| Row {
            text,
            tone: if target.is_some() { Tone::Plain } else { Tone::Heading },
            target,
        };
        Self { heading, rows: lines.zip(targets).map(row).collect(), ..Self::default() }
    }
}

/// The attributes that bear on an item, each set with the name of its holder: its own first.
pub fn attribute_groups<'a>(
    iteration: &'a Iteration,
    item: &'a Item,
) -> Vec<(&'a str, &'a Attributes)> {
    let mut groups = vec![(item.path.as_str(), &item.attributes)];
    match iteration.record_of(item) {
        Some(record) if record.path != item.path => groups.push((&record.path, &record.attributes)),
        _ if item.role == Role::Root && iteration.number.is_some() => {
            groups = vec![("iteration", &item.attributes), ("series", &iteration.series)]
        }
        _ => {}
    }
    groups.retain(|(_, attributes)| !attributes.is_empty());
    groups
}

/// Lists an item's attributes, or else the arrays below it.
#[derive(Clone, PartialEq)]
pub struct Describe {
    pub reader: Same<Reader>,
    pub position: usize,
    pub attributes: bool,
}

impl Job for Describe {
    type Output = Report;

    fn run(&self, _: &Progress, _: &dyn Fn(Report)) -> Result<Report> {
        let iteration = &self.reader.iteration;
        let item = &iteration.items[self.position];
        Ok(if self.attributes { attributes(iteration, item) } else { contents(iteration, item) })
    }
}

fn contents(iteration: &Iteration, group: &Item) -> Report {
    let mut table = Table::new(&[
        ("name", Align::Left),
        ("type", Align::Left),
        ("shape", Align::Right),
        ("unit", Align::Left),
        ("size", Align::Right),
    ]);
    let mut targets = Vec::new();
    for (item, component) in
        iteration.below(group).iter().filter_map(|item| Some((item, item.component.as_ref()?)))
    {
        let name =
            item.path.strip_prefix(&group.path).unwrap_or(&item.path).trim_start_matches('/');
        let size = if component.constant.is_some() {
            "constant".into()
        } else {
            text::bytes(component.logical_bytes())
        };
        let unit = if component.scale.code_units {
            "code units"
        } else {
            component.scale.unit.as_deref().unwrap_or_default()
        };
        table.row([
            name,
            component.dtype.name(),
            &component.shape.as_deref().map(text::shape).unwrap_or_default(),
            unit,
            &size,
        ]);
        targets.push(Some(Target { path: Some(item.path.clone()), ..Target::default() }));
    }
    if targets.is_empty() {
        return Report {
            heading: vec![Row::new("there are no arrays in it", Tone::Muted)],
            ..Report::default()
        };
    }
    Report::of_table(&table, targets)
}

fn attributes(iteration: &Iteration, item: &Item) -> Report {
    let mut rows = vec![Row::new(
        &format!("stored as {} in {}", item.stored, iteration.file.display()),
        Tone::Muted,
    )];
    rows.extend(
        item.component
            .iter()
            .flat_map(|component| &component.notes)
            .map(|note| Row::new(note, Tone::Warning)),
    );
    for (holder, attributes) in attribute_groups(iteration, item) {
        let mut table = Table::new(&[("", Align::Left); 2]);
        attributes.iter().for_each(|(name, value)| table.row([name, &text::value(value)]));
        rows.push(Row::new(holder, Tone::Heading));
        rows.extend(table.lines().map(|line| Row::new(&format!("  {line}"), Tone::Plain)));
    }
    Report { rows, ..Report::default() }
}
