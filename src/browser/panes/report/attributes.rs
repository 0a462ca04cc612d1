//! View 3: where an item is stored, each correction that was applied, and its attributes in full.

use series::{Item, Iteration, Result, Role, Scope};
use store::Progress;

use super::topic::Topic;
use crate::browser::context::Context;
use crate::browser::dialog::describe;
use crate::browser::loader::{Job, Same};
use crate::browser::panes::command_line::CommandLine;
use crate::browser::report::{Report, Row, Target, Tone};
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
        Some(Self { reader: Same(context.reader()?.clone()), path: context.cursor.path.clone() })
    }

    fn command(context: &Context) -> String {
        let path = context.item().map_or("", |item| &item.path);
        CommandLine::new("ls", context).word(path).word("-a").here().into()
    }
}

impl Job for Attributes {
    type Output = Report;

    fn run(&self, _: &Progress, _: &dyn Fn(Report)) -> Result<Report> {
        let iteration = &self.reader.iteration;
        match iteration.items.iter().find(|item| item.path == self.path) {
            Some(item) => Ok(attributes(iteration, item)),
            None => of_expression(iteration, &self.path),
        }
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
    rows.extend(notes(iteration, item).iter().map(|note| Row::new(note, Tone::Warning)));
    for (holder, attributes) in attribute_groups(iteration, item) {
        let mut table = Table::new(&[("", Align::Left); 2]);
        attributes.iter().for_each(|(name, value)| table.row([name, &text::value(value)]));
        rows.push(Row::new(holder, Tone::Heading));
        rows.extend(table.lines().map(|line| Row::new(&format!("  {line}"), Tone::Plain)));
    }
    Report { rows, ..Report::default() }
}

/// Each default and correction that the values of an item get.
fn notes(iteration: &Iteration, item: &Item) -> Vec<String> {
    match Scope::new(iteration).species(&item.path) {
        Ok(scope) if item.role == Role::Species => {
            scope.names().iter().for_each(|name| drop(scope.bind(name)));
            scope.notes()
        }
        _ => item.component.iter().flat_map(|own| own.notes.clone()).collect(),
    }
}

/// What an expression comes to, what it reads, and what is assumed for it.
fn of_expression(iteration: &Iteration, expression: &str) -> Result<Report> {
    let scope = Scope::new(iteration);
    let quantity = scope.bind(expression)?;
    let operand = |id: usize| {
        let path = &iteration.items[id].path;
        Row { target: Some(Target::path(path)), ..Row::new(&format!("  {path}"), Tone::Plain) }
    };
    let mut rows = vec![Row::new(&describe(&quantity), Tone::Muted)];
    rows.extend(scope.notes().iter().map(|note| Row::new(note, Tone::Warning)));
    rows.push(Row::new("computed from", Tone::Heading));
    rows.extend(quantity.items().into_iter().map(operand));
    Ok(Report { rows, ..Report::default() })
}
