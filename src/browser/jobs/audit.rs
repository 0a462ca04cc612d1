//! Reports on a whole series, which fill in as it is read: what takes the space, and what is broken.

use series::{Detail, Result, Series, Severity, Size, Usage, Verdict};
use store::{Progress, parallel};

use super::scan::Pace;
use super::{Report, Row, Target, Tone};
use crate::browser::loader::{Job, Same};
use crate::commands::check;
use crate::text::{self, Align, Table};

const BAR: usize = 12;
/// The iterations that are listed by their size.
const LARGEST: usize = 20;

/// Folds what `read` gives for the part outside of all iterations, and then for each of them.
fn sweep<R: Send, S: Default>(
    series: &Series,
    publish: &dyn Fn(Report),
    read: impl Fn(Option<usize>) -> R + Sync,
    mut add: impl FnMut(&mut S, R) -> Result<()>,
    report: impl Fn(&S) -> Report,
) -> Result<Report> {
    let (mut state, mut done, pace, all) = (S::default(), 0, Pace::new(), series.entries().len());
    parallel::ordered(
        all + 1,
        |job| read(job.checked_sub(1)),
        |result| {
            add(&mut state, result)?;
            if pace.due() {
                let mut partial = report(&state);
                partial.heading.insert(
                    0,
                    Row::new(&format!("from {done} of {all} iterations…"), Tone::Warning),
                );
                publish(partial);
            }
            done += 1;
            Ok::<_, series::Error>(())
        },
    )?;
    Ok(report(&state))
}

#[derive(Clone, PartialEq)]
pub struct Space(pub Same<Series>);

impl Job for Space {
    type Output = Report;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Report)) -> Result<Report> {
        let detail = Detail { storage: true, ..Detail::PHYSICS };
        let read = |position: Option<usize>| {
            let iteration = position.map_or_else(
                || self.0.outside(detail),
                |position| self.0.iteration(position, detail),
            )?;
            Usage::of(&iteration, &iteration.items.iter().collect::<Vec<_>>())
        };
        let add = |(usage, unreadable): &mut (Usage, u64), more: Result<Usage>| {
            more.map_or_else(|_| *unreadable += 1, |more| usage.merge(more));
            progress.check()
        };
        sweep(&self.0, publish, read, add, |(usage, unreadable)| sizes(usage, *unreadable))
    }
}

fn sizes(usage: &Usage, unreadable: u64) -> Report {
    let total = usage.total();
    let by_path = |(path, size): (&str, Size)| {
        (path.to_owned(), size, Target { path: Some(path.into()), ..Target::default() })
    };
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

#[derive(Clone, PartialEq)]
pub struct Check(pub Same<Series>);

impl Job for Check {
    type Output = Report;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Report)) -> Result<Report> {
        let read = |position: Option<usize>| {
            (
                position.map(|position| self.0.entries()[position].number),
                series::check(series::IterationRef { series: &self.0, position }, false, progress),
            )
        };
        sweep(
            &self.0,
            publish,
            read,
            |verdict: &mut Verdict, (number, findings)| {
                findings.map(|findings| verdict.add(number, &findings))
            },
            findings,
        )
    }
}

fn findings(verdict: &Verdict) -> Report {
    let conclusion = check::conclusion(verdict);
    let mut rows = Vec::new();
    for group in verdict.groups() {
        let pair = [
            format!("{}: {}", group.first.severity.name(), group.message()),
            format!("    {}", check::place(group, verdict)),
        ];
        let path = Some(group.first.path.clone()).filter(|path| path != "/" && !path.is_empty());
        let target = Some(Target { number: group.first.iteration, path, index: None });
        let tone =
            if group.first.severity == Severity::Error { Tone::Error } else { Tone::Warning };
        rows.extend(
            pair.iter()
                .zip([tone, Tone::Muted])
                .map(|(line, tone)| Row { target: target.clone(), ..Row::new(line, tone) }),
        );
    }
    let heading = conclusion
        .iter()
        .map(|line| Row::new(line, Tone::Heading))
        .chain([Row::default()])
        .collect();
    Report { heading, rows, broken: verdict.broken.clone() }
}
