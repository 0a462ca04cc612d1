//! View 7: what is broken.

use std::sync::Arc;

use series::{Finding, IterationRef, Result, Severity, Verdict};
use store::Progress;

use super::topic::{Parts, Topic, of_series};
use crate::browser::context::Context;
use crate::browser::loader::{Job, Same};
use crate::browser::open_series::{Cache, Snapshot};
use crate::browser::panes::command_line::CommandLine;
use crate::browser::report::{Report, Row, Target, Tone};
use crate::commands::check;

#[derive(Clone, PartialEq)]
pub struct Check {
    snapshot: Same<Snapshot>,
    cache: Same<Cache<Vec<Finding>>>,
}

impl Topic for Check {
    type Memory = Arc<Cache<Vec<Finding>>>;
    const OF_SERIES: bool = true;

    fn wanted(context: &Context, cache: &Self::Memory) -> Option<Self> {
        Some(Self { snapshot: Same(context.run.snapshot.clone()), cache: Same(cache.clone()) })
    }

    fn command(context: &Context) -> String {
        CommandLine::new("check", context).into()
    }
}

impl Job for Check {
    type Output = Report;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Report)) -> Result<Report> {
        let read = |which: IterationRef<'_>| series::check(which, false, progress);
        of_series(&self.snapshot, &self.cache, progress, publish, read, findings)
    }
}

fn findings(parts: Parts<Vec<Finding>>) -> Report {
    let mut verdict = Verdict::default();
    for (number, findings) in parts {
        verdict.add(number, &findings.unwrap_or_default());
    }
    let mut rows = Vec::new();
    for group in verdict.groups() {
        let Finding { severity, iteration, path, .. } = &group.first;
        let path = Some(path.clone()).filter(|path| path != "/" && !path.is_empty());
        let target = Some(Target { number: *iteration, path, ..Target::default() });
        let tone = if *severity == Severity::Error { Tone::Error } else { Tone::Warning };
        let what = format!("{}: {}", severity.name(), group.message());
        let place = format!("    {}", check::place(group, &verdict));
        rows.push(Row { target: target.clone(), ..Row::new(&what, tone) });
        rows.push(Row { target, ..Row::new(&place, Tone::Muted) });
    }
    let conclusion = check::conclusion(&verdict);
    let heading = conclusion.iter().map(|line| Row::new(line, Tone::Heading));
    Report {
        heading: heading.chain([Row::default()]).collect(),
        rows,
        broken: verdict.broken.clone(),
    }
}
