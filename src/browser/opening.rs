//! Finding and opening a series, and waiting for a job that has written nothing readable yet.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use series::{Detail, Error, Found, Iteration, Pick, Result, Series};
use store::{Cause, Progress};

use super::loader::Job;
use crate::arguments;
use crate::view::run_name;

/// The pause between two attempts to open what is not there yet.
const RETRY: Duration = Duration::from_secs(1);

/// Opens what the command line or the chooser names.
#[derive(Clone, PartialEq)]
pub struct Open {
    pub words: Vec<PathBuf>,
    pub pick: Option<Pick>,
}

pub enum Opened {
    One {
        series: Arc<Series>,
        /// That of its run.
        name: String,
        /// The iteration, if one was named.
        number: Option<u64>,
        path: Option<String>,
    },
    /// The patterns to choose from, and the path to show.
    Several(Vec<PathBuf>, Option<String>),
    /// What a running job may yet put right. Opening goes on.
    NotYet(Error),
}

impl Job for Open {
    type Output = Opened;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Opened)) -> Result<Opened> {
        loop {
            match self.attempt() {
                Err(error) if may_pass(&error) => publish(Opened::NotYet(error)),
                outcome => return outcome,
            }
            std::thread::sleep(RETRY);
            progress.check()?;
        }
    }
}

fn may_pass(error: &Error) -> bool {
    error.is_absent() || error.cause().is_some_and(Cause::is_transient)
}

impl Open {
    fn attempt(&self) -> Result<Opened> {
        let (names, mut paths) = arguments::split(&self.words, 0);
        if paths.len() > 1 {
            let paths = paths.join(" and ");
            return Err(Error::Request(format!("the browser opens at one path, not {paths}")));
        }
        let (series, named) = match <[Found; 1]>::try_from(series::locate(&names)?) {
            Ok([only]) => whole_series(only.open(), &names)?,
            Err(several) => {
                let patterns = several.into_iter().map(|found| found.pattern).collect();
                return Ok(Opened::Several(patterns, paths.pop()));
            }
        };
        if is_blank(&series) {
            return Err(Error::Absent(format!(
                "{} holds no iteration",
                series.pattern().display()
            )));
        }
        // An iteration that a readable series lacks is more likely a slip than yet to come.
        let picked = self.pick.as_ref().map(|pick| pick.positions(&series)).transpose();
        let picked = picked.map_err(|error| Error::Request(error.to_string()))?;
        let position = picked.and_then(|positions| positions.last().copied()).or(named);
        let number = position.and_then(|position| Some(series.entries().get(position)?.number));
        Ok(Opened::One {
            name: run_name(&series),
            series: series.into(),
            number,
            path: paths.pop(),
        })
    }
}

/// Whether its writer has made it, and not yet put anything into it.
fn is_blank(series: &Series) -> bool {
    let has_arrays = |outside: Iteration| outside.items.iter().any(|item| item.component.is_some());
    series.entries().is_empty()
        && (series.is_openpmd() || series.unfinished())
        && !series.outside(Detail::PHYSICS).is_ok_and(has_arrays)
}

/// A file that holds one iteration stands for its whole series, opened there.
fn whole_series(series: Result<Series>, names: &[PathBuf]) -> Result<(Series, Option<usize>)> {
    let around = match (names, &series) {
        ([file], Ok(series)) if series.files() == names && series.entries().len() <= 1 => {
            series::locate_around(file)
        }
        _ => None,
    };
    around.map_or_else(|| Ok((series?, None)), |(series, position)| Ok((series, Some(position))))
}
