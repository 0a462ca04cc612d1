//! View 6: what takes the space.

use std::sync::Arc;

use series::{Detail, IterationRef, Result, Size, Usage};
use store::Progress;

use super::topic::{Parts, Topic, of_series};
use crate::browser::context::Context;
use crate::browser::loader::{Job, Same};
use crate::browser::open_series::{Cache, Snapshot};
use crate::browser::panes::command_line::CommandLine;
use crate::browser::report::{Report, Row, Target, Tone};
use crate::text::{self, Align, Table};

const BAR: usize = 12;
/// The iterations that are listed by their size.
const LARGEST: usize = 20;

#[derive(Clone, PartialEq)]
pub struct Space {
    snapshot: Same<Snapshot>,
    cache: Same<Cache<Usage>>,
}

impl Topic for Space {
    type Memory = Arc<Cache<Usage>>;
    const OF_SERIES: bool = true;

    fn wanted(context: &Context, cache: &Self::Memory) -> Option<Self> {
        Some(Self { snapshot: Same(context.run.snapshot.clone()), cache: Same(cache.clone()) })
    }

    fn command(context: &Context) -> String {
        CommandLine::new("du", context).into()
    }
}

impl Job for Space {
    type Output = Report;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Report)) -> Result<Report> {
        let read = |which: IterationRef<'_>| {
            let iteration = which.open(Detail { storage: true, ..Detail::PHYSICS })?;
            Usage::of(&iteration, &iteration.items.iter().collect::<Vec<_>>())
        };
        of_series(&self.snapshot, &self.cache, progress, publish, read, sizes)
    }
}

fn sizes(parts: Parts<Usage>) -> Report {
    let (mut usage, mut unreadable) = (Usage::default(), 0);
    for (_, part) in parts {
        part.map_or_else(|_| unreadable += 1, |part| usage.merge(Usage::clone(&part)));
    }
    let total = usage.total();
    let by_path = |(path, size): (&str, Size)| (path.to_owned(), size, Target::path(path));
    let by_number = |(number, size)| {
        (format!("iteration {number}"), size, Target { number: Some(number), ..Target::default() })
    };
    let sections: [(_, Vec<_>); 3] = [
        ("by record, over all iterations", usage.records().into_iter().map(by_path).collect()),
        ("by species", usage.species().into_iter().map(by_path).collect()),
        (
            "the largest iterations",
            usage.iterations().into_iter().take(LARGEST).map(by_number).collect(),
        ),
    ];
    let mut table = Table::new(&[
        ("stored", Align::Right),
        ("share", Align::Right),
        ("", Align::Left),
        ("ratio", Align::Right),
        ("", Align::Left),
    ]);
    let mut targets = Vec::new();
    for (title, rows) in sections.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        table.line(title);
        targets.push(None);
        for (name, size, target) in rows.into_iter().filter(|(_, size, _)| size.stored > 0) {
            let share = size.stored as f64 / total.stored as f64;
            let ratio = size.ratio().map(|ratio| format!("{ratio:.1}×")).unwrap_or_default();
            table.row([
                text::bytes(size.stored),
                format!("{:.1}%", 100.0 * share),
                bar(share),
                ratio,
                name,
            ]);
            targets.push(Some(target));
        }
    }
    let mut report = Report::of_table(&table, targets);
    let summary =
        format!("{} stored, {} in memory", text::bytes(total.stored), text::bytes(total.logical));
    report.heading.insert(0, Row::new(&summary, Tone::Heading));
    if unreadable > 0 {
        report.heading.insert(
            1,
            Row::new(
                &format!(
                    "without {} that cannot be read; 7 says why",
                    text::counted(unreadable, "iteration")
                ),
                Tone::Warning,
            ),
        );
    }
    report
}

fn bar(share: f64) -> String {
    let eighths = (share * 8.0 * BAR as f64).ceil() as usize;
    let end = "▏▎▍▌▋▊▉".chars().nth((eighths % 8).wrapping_sub(1));
    std::iter::repeat_n('█', eighths / 8).chain(end).collect()
}
