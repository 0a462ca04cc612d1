//! Noticing what a running job has written, by polling: Lustre reports no changes across nodes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use store::{Cause, Format, Stat};

use super::{Joined, Series};
use crate::model::names::{self, Family, Numbered};
use crate::{Entry, Result};

/// File times are coarse, and come from another machine's clock.
const CLOCK_DOUBT: Duration = Duration::from_secs(5);
/// How many files a poll looks at in turn, where all iterations matter.
const FILES_IN_TURN: usize = 16;

/// The iterations whose files a poll looks at, besides the newest.
#[derive(Clone, Debug, Default)]
pub struct Watched {
    /// Those that are in use.
    pub shown: Vec<u64>,
    /// Those that were found unreadable or unfinished.
    pub doubtful: Vec<u64>,
    /// Whether all others matter too.
    pub all: bool,
    /// Whether those in use have been read, so that reading them again interrupts nothing.
    pub is_idle: bool,
    /// Whether a read of those in use has ended in [`Cause::Replaced`].
    pub replaced: bool,
}

/// What a poll has found.
pub struct Change {
    /// The series as it is now.
    pub series: Series,
    /// The iterations that are new, or may have been rewritten.
    pub iterations: Vec<u64>,
}

/// Remembers the state of a series' files from one poll to the next.
pub struct Watcher {
    /// A file that is seen for the first time has changed if it is younger than this.
    since: SystemTime,
    stamps: HashMap<PathBuf, Option<Stat>>,
    /// The position of the next file in turn.
    turn: usize,
}

impl Watcher {
    /// For a series and all its successors.
    pub fn new(series: &Series) -> Self {
        Self { since: series.opened - CLOCK_DOUBT, stamps: HashMap::new(), turn: 0 }
    }

    /// Lists the folder, and asks for the state of a few files. After an error, such as a file that
    /// is half written, the next poll finds the same change again.
    pub fn poll(&mut self, series: &Series, watched: &Watched) -> Result<Option<Change>> {
        let gone = || Cause::Io("its files were moved or deleted".into()).at(&series.pattern);
        let (files, paths) = (series.files_now().map_err(|_| gone())?, series.files());
        let stamps: Vec<_> = (self.positions(series, watched).into_iter())
            .map(|position| (position, series.stamp_of(&paths[position])))
            .collect();
        if files.is_empty() || series.template.is_none() && stamps.iter().all(|own| own.1.is_none())
        {
            return Err(gone());
        }
        let changed: Vec<_> =
            stamps.iter().filter(|&&(position, now)| self.differs(&paths[position], now)).collect();
        let same_files = sorted(files.iter().map(|(_, path)| path)) == sorted(paths);
        let mut change = None;
        if !same_files || !changed.is_empty() || watched.replaced {
            let Some(successor) = series.rejoin(files)? else { return Ok(None) };
            let has_grown =
                matches!((paths, &changed[..]), ([path], [(_, now)]) if self.has_grown(path, *now));
            let positions: Vec<_> = changed.iter().map(|(position, _)| *position).collect();
            let iterations = affected(series, &successor, &positions, has_grown, watched);
            change = Some(Change { series: successor, iterations });
        }
        self.stamps
            .extend(stamps.into_iter().map(|(position, now)| (paths[position].clone(), now)));
        Ok(change)
    }

    /// Those of the files to look at.
    fn positions(&mut self, series: &Series, watched: &Watched) -> BTreeSet<usize> {
        let count = series.files().len();
        let named = watched.shown.iter().chain(&watched.doubtful);
        let in_turn = self.turn..self.turn + if watched.all { FILES_IN_TURN } else { 0 };
        self.turn = in_turn.end % count;
        (named.filter_map(|&number| series.position_of(number)))
            .chain(in_turn)
            .chain([count - 1])
            .map(|position| position % count)
            .collect()
    }

    fn differs(&self, path: &Path, now: Option<Stat>) -> bool {
        match self.stamps.get(path) {
            Some(earlier) => *earlier != now,
            None => now.is_some_and(|now| now.modified >= self.since),
        }
    }

    /// Whether a file has changed as it does when iterations are appended.
    fn has_grown(&self, path: &Path, now: Option<Stat>) -> bool {
        let both = self.stamps.get(path).copied().flatten().zip(now);
        both.is_some_and(|(then, now)| then.identity == now.identity && then.length < now.length)
    }
}

/// The iterations that are new, or that may be otherwise now that the files at some positions are.
fn affected(
    old: &Series,
    new: &Series,
    files: &[usize],
    has_grown: bool,
    watched: &Watched,
) -> Vec<u64> {
    let mut numbers = old.entries().iter().map(|entry| entry.number);
    // A restart may have written a longer file between two polls. It has another date, if it has one.
    let is_append = has_grown
        && new.entries().starts_with(old.entries())
        && old.attributes() == new.attributes();
    let mut affected: BTreeSet<u64> = match (old.files(), files) {
        ([_], [_]) if is_append => {
            let shown = watched.shown.iter().filter(|_| watched.is_idle);
            numbers.next_back().into_iter().chain(shown.chain(&watched.doubtful).copied()).collect()
        }
        ([_], [_]) => numbers.collect(),
        _ => files.iter().map(|&position| old.entries()[position].number).collect(),
    };
    affected.extend(watched.shown.iter().filter(|_| watched.replaced));
    let is_known = |entry: &&Entry| {
        old.position_of(entry.number).is_some_and(|at| old.entries()[at] == **entry)
    };
    affected
        .extend(new.entries().iter().filter(|entry| !is_known(entry)).map(|entry| entry.number));
    affected.into_iter().collect()
}

impl Series {
    /// The state of what a running job writes to.
    pub(super) fn stamp(&self) -> Option<Stat> {
        self.stamp_of(self.files().last()?)
    }

    fn stamp_of(&self, file: &Path) -> Option<Stat> {
        match self.format() {
            Format::Bp(bp::Format::Bp4 | bp::Format::Bp5) => Stat::of(bp::Part::Index.path(file)),
            _ => Stat::of(file),
        }
        .ok()
    }

    fn position_of(&self, number: u64) -> Option<usize> {
        self.entries().binary_search_by_key(&number, |entry| entry.number).ok()
    }

    /// The series of these files, unless they no longer make one.
    fn rejoin(&self, files: Vec<Numbered>) -> Result<Option<Self>> {
        Ok(match Self::join(Family { template: self.template.clone(), files }, true)? {
            Joined::Series(series) if self.template.is_some() => Some(*series),
            Joined::Series(series) => Some(Self { pattern: self.pattern.clone(), ..*series }),
            Joined::Separate(_) => None,
        })
    }

    /// The files that fit its pattern, but lost to another with the same number.
    pub(crate) fn shadowed(&self) -> Vec<PathBuf> {
        let Some(template) = &self.template else { return Vec::new() };
        let (listed, used) =
            (names::list(&template.folder).unwrap_or_default(), sorted(self.files()));
        let numbers: HashSet<_> =
            self.files().iter().filter_map(|path| template.number(path.file_name()?)).collect();
        let rivals = listed.into_iter().filter(|(name, _)| {
            template.number(name).is_some_and(|number| numbers.contains(&number))
        });
        rivals
            .map(|(name, _)| template.folder.join(name))
            .filter(|path| used.binary_search(&path.as_os_str()).is_err())
            .collect()
    }

    fn files_now(&self) -> Result<Vec<Numbered>> {
        let numbers = self.entries().iter().map(|entry| entry.number).chain([0]);
        Ok(match &self.template {
            Some(template) => template
                .gather(names::list(&template.folder)?.iter().map(|(name, _)| name.as_os_str())),
            None => numbers.zip(self.files().iter().cloned()).collect(),
        })
    }
}

fn sorted<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<&'a std::ffi::OsStr> {
    let mut names: Vec<_> = paths.into_iter().map(|path| path.as_os_str()).collect();
    names.sort_unstable();
    names
}
