//! Finding and opening a series, and waiting for a job that has written nothing readable yet.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use series::{Error, Found, Pick, Result, Series};
use store::{Cause, Progress};

use super::loader::Job;
use crate::arguments;

/// The pause between two attempts to open what is not there yet.
const RETRY: Duration = Duration::from_secs(1);
/// How many folders are looked into for other series.
const FOLDERS: usize = 256;

/// Opens what the command line or the chooser names.
#[derive(Clone, PartialEq)]
pub struct Open {
    pub words: Vec<PathBuf>,
    pub pick: Option<Pick>,
}

pub enum Opened {
    /// The series, the number of the iteration if one was named, and the path to show.
    One(Arc<Series>, Option<u64>, Option<String>),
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
    matches!(error, Error::Absent(_)) || error.cause().is_some_and(Cause::is_transient)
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
        let picked = self.pick.as_ref().map(|pick| pick.positions(&series)).transpose()?;
        let position = picked.and_then(|positions| positions.last().copied()).or(named);
        let number = position.and_then(|position| Some(series.entries().get(position)?.number));
        Ok(Opened::One(series.into(), number, paths.pop()))
    }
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

/// The patterns of the series in a folder and below it.
pub fn series_below(top: &Path) -> Vec<PathBuf> {
    let here = if top == Path::new("") { Path::new(".") } else { top };
    let entries = here.read_dir().into_iter().flatten().flatten();
    // An ADIOS2 folder is a file of a series, which `here` lists already.
    let is_plain = |name: &str| !name.contains(".bp") && !name.starts_with('.');
    let folders = entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .filter(|entry| is_plain(&entry.file_name().to_string_lossy()))
        .map(|entry| top.join(entry.file_name()));
    let mut patterns = Vec::new();
    for folder in [here.to_owned()].into_iter().chain(folders.take(FOLDERS)) {
        let found = series::locate(&[folder]).into_iter().flatten();
        patterns.extend(found.filter(Found::is_series).map(|found| found.pattern));
    }
    patterns.sort_by(|a, b| series::natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
    patterns.dedup();
    patterns
}
