//! Finding a series, and noticing when a running job adds to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use series::{Error, Found, Pick, Result, Series};
use store::Progress;
use tokio::sync::watch;
use tokio::task::{JoinHandle, spawn_blocking};

use crate::arguments;
use crate::browser::loader::{Job, NEWS};

/// The pause between two looks at the folder, and how many times longer it is than a slow look.
const POLL: Duration = Duration::from_secs(1);
const POLITENESS: u32 = 30;
/// How many folders are looked into for other series.
const FOLDERS: usize = 64;

/// Opens what the command line or the chooser names.
#[derive(Clone, PartialEq)]
pub struct Open {
    pub words: Vec<PathBuf>,
    pub pick: Option<Pick>,
}

pub enum Opened {
    /// The series, the position of the iteration if one was named, and the path to show.
    One(Arc<Series>, Option<usize>, Option<String>),
    /// The patterns to choose from, and the path to show.
    Several(Vec<PathBuf>, Option<String>),
}

impl Opened {
    pub fn path(&self) -> Option<&str> {
        let (Self::One(.., path) | Self::Several(_, path)) = self;
        path.as_deref()
    }
}

impl Job for Open {
    type Output = Opened;

    fn run(&self, _: &Progress, _: &dyn Fn(Opened)) -> Result<Opened> {
        let (names, mut paths) = arguments::split(&self.words, 0);
        if paths.len() > 1 {
            return Err(Error::Request(format!(
                "the browser opens at one path, not {}",
                paths.join(" and ")
            )));
        }
        let (series, named) = match <[Found; 1]>::try_from(series::locate(&names)?) {
            Ok([only]) => whole_series(only.open(), &names)?,
            Err(several) => {
                return Ok(Opened::Several(
                    several.into_iter().map(|found| found.pattern).collect(),
                    paths.pop(),
                ));
            }
        };
        let picked = self.pick.as_ref().map(|pick| pick.resolve(series.entries())).transpose()?;
        Ok(Opened::One(
            series.into(),
            picked.and_then(|positions| positions.last().copied()).or(named),
            paths.pop(),
        ))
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

/// Lists the series in a folder and below it.
#[derive(Clone, PartialEq)]
pub struct ListSeries(pub PathBuf);

impl Job for ListSeries {
    type Output = Vec<PathBuf>;

    fn run(&self, progress: &Progress, _: &dyn Fn(Vec<PathBuf>)) -> Result<Vec<PathBuf>> {
        let here = if self.0 == Path::new("") { Path::new(".") } else { &self.0 };
        let entries = here.read_dir().into_iter().flatten().flatten();
        let folders = entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| self.0.join(entry.file_name()));
        // An ADIOS2 folder is a file of a series, which `here` lists already.
        let plain = folders.filter(|folder| {
            !folder
                .to_string_lossy()
                .rsplit('/')
                .next()
                .is_some_and(|name| name.contains(".bp") || name.starts_with('.'))
        });
        let mut patterns = Vec::new();
        for folder in [here.to_owned()].into_iter().chain(plain.take(FOLDERS)) {
            progress.check()?;
            patterns
                .extend(series::locate(&[folder]).into_iter().flatten().map(|found| found.pattern));
        }
        patterns.sort_by(|a, b| series::natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
        patterns.dedup();
        Ok(patterns)
    }
}

/// Polls a series, since Lustre tells no other node of a change.
pub struct Poller {
    latest: watch::Receiver<Arc<Series>>,
    task: JoinHandle<()>,
}

impl Poller {
    pub fn start(series: Arc<Series>) -> Self {
        let (sender, latest) = watch::channel(series);
        let task = tokio::spawn(async move {
            let (mut since, mut pause) = (series::Seen::default(), POLL);
            loop {
                tokio::time::sleep(pause).await;
                let (series, start) = (sender.borrow().clone(), Instant::now());
                let Ok((refreshed, seen)) =
                    spawn_blocking(move || (series.refresh(&mut since), since)).await
                else {
                    return;
                };
                (since, pause) =
                    (seen, POLL.max(start.elapsed() * POLITENESS).min(POLL * POLITENESS));
                // A look that fails, as when a file is half written, is simply repeated.
                if let Ok(Some(series)) = refreshed {
                    sender.send_replace(series.into());
                    NEWS.notify_one();
                }
            }
        });
        Self { latest, task }
    }

    /// The series as it is now, if it has changed since the last call.
    pub fn news(&mut self) -> Option<Arc<Series>> {
        let latest = self.latest.borrow_and_update();
        latest.has_changed().then(|| latest.clone())
    }
}

impl Drop for Poller {
    fn drop(&mut self) {
        self.task.abort();
    }
}
