//! View 3: where an item is stored, each correction that was applied, and its attributes in full.

use series::{Item, Iteration, Result, Role};
use store::Progress;

use super::topic::Topic;
use crate::browser::context::Context;
use crate::browser::loader::{Job, Same};
use crate::browser::panes::behavior::command_line_here;
use crate::browser::report::{Report, Row, Tone};
use crate::text::{self, Align, Table};
use crate::view::Reader;

#[derive(Clone, PartialEq)]
pub struct Attributes {
    reader: Same<Reader>,
    path: String,
}

impl Topic for Attributes {
    type Memory = ();
    const OF_SERIES: bool = false;

    fn wanted(context: &Context, (): &()) -> Option<Self> {
        let (reader, item) = context.item()?;
        Some(Self { reader: Same(reader.clone()), path: item.path.clone() })
    }

    fn command(context: &Context) -> String {
        command_line_here("ls", &[&context.cursor.path, "-a"], context)
    }
}

impl Job for Attributes {
    type Output = Report;

    fn run(&self, _: &Progress, _: &dyn Fn(Report)) -> Result<Report> {
        let iteration = &self.reader.iteration;
        Ok(attributes(iteration, iteration.find(&self.path)?))
    }
}

/// The attributes that bear on an item, each set with the name of its holder: its own first.
pub fn attribute_groups<'a>(
    iteration: &'a Iteration,
    item: &'a Item,
) -> Vec<(&'a str, &'a store::Attributes)> {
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
