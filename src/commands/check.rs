//! `opmd check`: is a series whole, is it openPMD, and why will it not open elsewhere.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use series::{Finding, Group, Series, Severity, Verdict};
use store::{Cause, parallel};

use crate::arguments::{self, Iterations};
use crate::output::Output;
use crate::progress::Meter;
use crate::{json, status, text};

/// The paths that a group of findings names before it only counts them.
const NAMED_PATHS: usize = 3;

/// Check that a series is whole and follows the standard
///
/// An error means that data is lost, unreadable or inconsistent, and makes the exit status 1.
/// A warning is a departure from the standard that leaves the data readable.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd check assets/demo
  opmd check assets/demo -i last --deep --json")]
pub struct Check {
    /// A file, a .bp folder, a pattern with %T, a glob, a .pmd file or a folder
    #[arg(value_name = "SERIES", default_value = ".")]
    series: Vec<PathBuf>,

    #[command(flatten)]
    iterations: Iterations,

    /// Also read and decode every piece
    #[arg(long)]
    deep: bool,

    /// Print a line of JSON for each finding
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    severity: &'static str,
    iteration: Option<u64>,
    path: &'a str,
    message: &'a str,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let (mut out, mut verdict) = (Output::stdout()?, Verdict::default());
        let mut sink = |iteration: Option<u64>, findings: &[Finding]| {
            verdict.add(iteration, findings);
            let mut lines = Vec::new();
            for Finding { severity, iteration, path, message, .. } in
                findings.iter().filter(|_| self.json)
            {
                json::push_line(
                    &mut lines,
                    &Line { severity: severity.name(), iteration: *iteration, path, message },
                );
            }
            Ok(out.write_all(&lines)?)
        };
        match arguments::open(&self.series) {
            Ok(series) => self.check(&series, sink)?,
            // That a file is too damaged to open is the answer, not a failure to give one.
            Err(error)
                if matches!(
                    error.downcast_ref().and_then(series::Error::cause),
                    Some(Cause::Short { .. } | Cause::Damaged(_) | Cause::Empty)
                ) =>
            {
                sink(
                    None,
                    &[Finding {
                        severity: Severity::Error,
                        iteration: None,
                        path: "/".into(),
                        message: error.to_string(),
                        incomplete: true,
                    }],
                )?;
            }
            Err(error) => return Err(error),
        }
        if !self.json {
            report(&verdict).iter().try_for_each(|line| writeln!(out, "{}", text::escape(line)))?;
        }
        if verdict.groups().iter().any(|group| group.first.severity == Severity::Error) {
            status::set_incomplete();
        }
        out.finish()
    }

    fn check(
        &self,
        series: &Series,
        mut sink: impl FnMut(Option<u64>, &[Finding]) -> Result<()>,
    ) -> Result<()> {
        let positions = self.iterations.or_all(series)?;
        let meter = Meter::new(positions.len());
        let check = |job: usize| {
            let position = job.checked_sub(1).map(|job| positions[job]);
            let findings = series::check(series, position, self.deep, meter.progress());
            position.inspect(|_| meter.step());
            (position.map(|position| series.entries()[position].number), findings)
        };
        parallel::ordered(positions.len() + 1, check, |(iteration, findings)| {
            sink(iteration, &findings?)
        })
    }
}

/// The grouped findings and the conclusion, line by line. They still need [`text::escape`].
pub fn report(verdict: &Verdict) -> Vec<String> {
    let groups = verdict.groups();
    let mut lines: Vec<_> = groups
        .iter()
        .flat_map(|group| {
            [
                format!("{}: {}", group.first.severity.name(), group.first.message),
                format!("    {}", place(group, verdict)),
            ]
        })
        .collect();
    let count = |severity: Severity| match groups
        .iter()
        .filter(|group| group.first.severity == severity)
        .count()
    {
        0 => format!("no {}s", severity.name()),
        count => text::counted(count as u64, severity.name()),
    };
    lines.extend((!lines.is_empty()).then(String::new));
    lines.push(format!(
        "{} checked: {}, {}",
        text::counted(verdict.checked, "iteration"),
        count(Severity::Error),
        count(Severity::Warning)
    ));
    lines.extend(
        (!verdict.broken.is_empty())
            .then(|| format!("not whole: {}", text::iterations(&verdict.broken))),
    );
    lines.extend((verdict.checked > 0).then(|| {
        format!(
            "last whole iteration: {}",
            verdict.last_whole.map_or("none".into(), |number| number.to_string())
        )
    }));
    lines
}

fn place(group: &Group, verdict: &Verdict) -> String {
    let paths = std::iter::once(&group.first.path)
        .chain(&group.other_paths)
        .filter(|path| !["", "/"].contains(&path.as_str()));
    let more = paths
        .clone()
        .count()
        .checked_sub(NAMED_PATHS + 1)
        .map(|more| format!(" and {} more", more + 1));
    let paths = text::join(paths.take(NAMED_PATHS), ", ") + &more.unwrap_or_default();
    let iterations = match group.iterations[..] {
        [] => "the series".into(),
        [only] => format!("iteration {only}"),
        ref all if all.len() as u64 == verdict.checked => "every iteration".into(),
        ref some => format!("iterations {}", text::iterations(some)),
    };
    if paths.is_empty() {
        format!("in {iterations}")
    } else {
        format!("at {paths} in {iterations}")
    }
}
