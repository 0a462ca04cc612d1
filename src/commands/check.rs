//! `opmd check`: is a series whole, is it openPMD, and why will it not open elsewhere.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde::Serialize;
use series::{Error, Finding, Found, Group, Severity, Sweep, Verdict};
use store::Cause;

use super::sweep;
use crate::arguments::Iterations;
use crate::output::Output;
use crate::progress::Meter;
use crate::status::{self, Reported};
use crate::{json, text};

/// The paths that a group of findings names before it only counts them.
const NAMED_PATHS: usize = 3;

/// Check that series are whole and follow the standard
///
/// An error means that data is lost, unreadable or inconsistent, and makes the exit status 1.
/// A warning is a departure from the standard that leaves the data readable.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd check assets/demo
  opmd check assets/demo -i last --deep --json")]
pub struct Check {
    /// A file, a .bp folder, a pattern with %T, a glob, a .pmd file or a folder; or several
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
    series: &'a str,
    severity: &'static str,
    iteration: Option<u64>,
    path: &'a str,
    message: &'a str,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let all = series::locate(&self.series)?;
        let (mut out, alone) = (Output::stdout()?, all.len() == 1);
        let (mut checked, mut faulty) = (0, Vec::new());
        for found in all {
            let name = found.name.clone();
            let verdict = match self.check(found, alone, &mut out) {
                Ok(verdict) => verdict,
                Err(error) if alone => return Err(error),
                Err(error) => {
                    sweep::tell_failure(&name, error.downcast()?);
                    continue;
                }
            };
            if !self.json {
                let heading = (!alone).then(|| format!("== {name}"));
                let lines = heading.into_iter().chain(report(&verdict));
                for line in lines.chain((!alone).then(String::new)) {
                    writeln!(out, "{}", text::escape(&line))?;
                }
            }
            checked += 1;
            if verdict.count(Severity::Error) > 0 {
                status::set_incomplete();
                faulty.push(name);
            }
        }
        ensure!(checked > 0, Reported);
        if !alone && !self.json {
            let errors = match faulty.is_empty() {
                true => "no errors".into(),
                false => format!("errors in {}", text::join(faulty, ", ")),
            };
            writeln!(out, "{checked} series checked: {}", text::escape(&errors))?;
        }
        out.finish()
    }

    /// Checks one series, and with `--json` prints the findings as they come.
    fn check(&self, found: Found, alone: bool, out: &mut Output) -> Result<Verdict> {
        let (name, mut verdict) = (found.name.clone(), Verdict::default());
        let mut add = |iteration: Option<u64>, findings: &[Finding]| {
            verdict.add(iteration, findings);
            let mut lines = Vec::new();
            for Finding { severity, path, message, .. } in findings.iter().filter(|_| self.json) {
                let severity = severity.name();
                json::push_line(
                    &mut lines,
                    &Line { series: &name, severity, iteration, path, message },
                );
            }
            anyhow::Ok(out.write_all(&lines)?)
        };
        match found.open() {
            Ok(series) => {
                let sweep = Sweep::new(&series, self.iterations.or_all(&series)?).with_outside();
                let meter = Meter::start();
                let progress = meter.progress();
                series::sweep(
                    sweep.iterations(),
                    progress,
                    |&at| series::check(at, self.deep, progress),
                    |at, findings| add(at.number(), &findings?),
                )?;
            }
            Err(error) if is_verdict(&error, alone) => add(None, &[Finding::unopened(&error)])?,
            Err(error) => bail!(error),
        }
        Ok(verdict)
    }
}

/// That a series is too damaged to open is the answer, not a failure to give one.
fn is_verdict(error: &Error, alone: bool) -> bool {
    match error.cause() {
        Some(Cause::Io(_) | Cause::Foreign | Cause::Unsupported(_) | Cause::Limit { .. }) => !alone,
        cause => cause.is_some(),
    }
}

/// The grouped findings and the conclusion, line by line.
fn report(verdict: &Verdict) -> Vec<String> {
    let mut lines = Vec::new();
    for group in verdict.groups() {
        lines.push(format!("{}: {}", group.first.severity.name(), group.message()));
        lines.push(format!("    {}", place(group, verdict)));
    }
    lines.extend((!lines.is_empty()).then(String::new));
    lines.extend(conclusion(verdict));
    lines
}

/// How many findings there are, and which iterations are whole.
pub fn conclusion(verdict: &Verdict) -> Vec<String> {
    let [errors, warnings] =
        [Severity::Error, Severity::Warning].map(|severity| match verdict.count(severity) {
            0 => format!("no {}s", severity.name()),
            count => text::counted(count, severity.name()),
        });
    let checked = text::counted(verdict.checked, "iteration");
    let mut lines = vec![format!("{checked} checked: {errors}, {warnings}")];
    for (name, numbers) in [("not", &verdict.broken), ("possibly not", &verdict.doubtful)] {
        if !numbers.is_empty() {
            lines.push(format!("{name} whole: {}", text::iterations(numbers)));
        }
    }
    if verdict.checked > 0 {
        let last = verdict.last_whole.map_or("none".into(), |number| number.to_string());
        lines.push(format!("last whole iteration: {last}"));
    }
    lines
}

/// The items and the iterations that a group concerns.
pub fn place(group: &Group, verdict: &Verdict) -> String {
    let iterations = match group.iterations[..] {
        [] => "the series".into(),
        [only] => format!("iteration {only}"),
        ref all if all.len() as u64 == verdict.checked => "every iteration".into(),
        ref some => format!("iterations {}", text::iterations(some)),
    };
    let paths = text::join(group.paths.iter().take(NAMED_PATHS), ", ");
    match group.paths.len() {
        0 => format!("in {iterations}"),
        1..=NAMED_PATHS => format!("at {paths} in {iterations}"),
        count => format!("at {paths} and {} more in {iterations}", count - NAMED_PATHS),
    }
}
