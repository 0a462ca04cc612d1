//! View 1 of a group: the arrays below it.

use series::{Item, Iteration, Result};
use store::Progress;

use super::topic::Topic;
use crate::browser::context::Context;
use crate::browser::loader::{Job, Same};
use crate::browser::panes::command_line::CommandLine;
use crate::browser::report::{Report, Row, Target, Tone};
use crate::text::{self, Align, Table};
use crate::view::Reader;

#[derive(Clone, PartialEq)]
pub struct Contents {
    reader: Same<Reader>,
    path: String,
}

impl Topic for Contents {
    type Memory = ();
    const OF_SERIES: bool = false;

    fn wanted(context: &Context, (): &()) -> Option<Self> {
        Some(Self { reader: Same(context.reader()?.clone()), path: context.cursor.path.clone() })
    }

    fn command(context: &Context) -> String {
        CommandLine::new("ls", context).word(&context.cursor.path).here().into()
    }
}

impl Job for Contents {
    type Output = Report;

    fn run(&self, _: &Progress, _: &dyn Fn(Report)) -> Result<Report> {
        let iteration = &self.reader.iteration;
        Ok(contents(iteration, iteration.find(&self.path)?))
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
        targets.push(Some(Target::path(&item.path)));
    }
    if targets.is_empty() {
        return Report {
            heading: vec![Row::new("there are no arrays in it", Tone::Muted)],
            ..Report::default()
        };
    }
    Report::of_table(&table, targets)
}
