//! Series that have been found: how files are joined into them, and what to call each.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use store::{Cause, parallel};

use super::container;
use super::names::{self, Family};
use super::series::{Joined, Series};
use crate::{Error, Result};

/// A series that has been found but perhaps not opened, or a folder that gave none.
pub struct Found {
    /// The file or the `%T` pattern that names it.
    pub pattern: PathBuf,
    /// The part of that path which tells it from the others that were found with it.
    pub name: String,
    state: State,
}

enum State {
    Unopened,
    Opened(Result<Box<Series>>),
    FailedFolder(Error),
}

impl Found {
    fn new(pattern: PathBuf, state: State) -> Self {
        Self { name: pattern.to_string_lossy().into_owned(), pattern, state }
    }

    pub(super) fn opened(series: Series) -> Self {
        Self::new(series.pattern().to_owned(), State::Opened(Ok(series.into())))
    }

    pub(super) fn failed_folder(folder: &Path, error: Error) -> Self {
        Self::new(folder.to_owned(), State::FailedFolder(error))
    }

    /// A folder that could not be listed, unless that is because it is none.
    pub(super) fn if_closed(folder: &Path) -> Option<Self> {
        let error = folder.read_dir().err()?;
        let is_none = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        (!is_none).then(|| Self::failed_folder(folder, Cause::from(error).at(folder)))
    }

    /// Whether it is a series, readable or not. For a folder, [`Found::open`] says why it gave none.
    pub fn is_series(&self) -> bool {
        !matches!(self.state, State::FailedFolder(_))
    }

    /// Opens it.
    pub fn open(self) -> Result<Series> {
        match self.state {
            State::Unopened => Series::open_file(&self.pattern),
            State::Opened(opened) => opened.map(|series| *series),
            State::FailedFolder(error) => Err(error),
        }
    }

    /// Whether it is known to hold no more than one iteration.
    pub(super) fn is_snapshot(&self) -> bool {
        matches!(&self.state, State::Opened(Ok(series)) if series.entries().len() <= 1)
    }

    /// Whether a folder is its only file, or holds that file's subfiles, as in ADIOS2.
    pub(super) fn owns(&self, folder: &Path) -> bool {
        let State::Opened(Ok(series)) = &self.state else { return false };
        series.files().iter().any(|file| folder == file || folder.with_extension("") == *file)
    }

    /// Why it cannot be opened, if that is known already.
    pub(super) fn cause(&self) -> Option<&Cause> {
        let State::Opened(Err(error)) = &self.state else { return None };
        error.cause()
    }

    pub(super) fn is_foreign(&self) -> bool {
        matches!(self.cause(), Some(Cause::Foreign | Cause::Empty))
    }
}

pub(super) fn name_apart(found: &mut [Found]) {
    let series: Vec<_> = found.iter_mut().filter(|found| found.is_series()).collect();
    let names = short_names(&Vec::from_iter(series.iter().map(|found| found.name.as_str())));
    series.into_iter().zip(names).for_each(|(found, name)| found.name = name);
}

/// The parts in which paths differ, as far down as it takes to tell them apart.
pub fn short_names(paths: &[&str]) -> Vec<String> {
    let split: Vec<Vec<_>> = paths.iter().map(|path| path.split('/').collect()).collect();
    let depth = split.iter().map(Vec::len).max().unwrap_or(0);
    let differing: Vec<_> =
        (0..depth).filter(|&at| split.iter().any(|own| own.get(at) != split[0].get(at))).collect();
    let names = |count: usize| {
        let name = |own: &Vec<&str>| {
            Vec::from_iter(differing[..count].iter().filter_map(|&at| own.get(at).copied()))
                .join("/")
        };
        split.iter().map(name).collect::<Vec<_>>()
    };
    let distinct = |names: &Vec<String>| {
        let mut seen = HashSet::from([""]);
        names.iter().all(|name| seen.insert(name))
    };
    let whole = || paths.iter().map(|&path| path.into()).collect();
    (1..=differing.len()).map(names).find(distinct).unwrap_or_else(whole)
}

/// The series that some files form.
pub(super) fn join_paths<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<Found> {
    let mut folders: BTreeMap<&Path, Vec<&OsStr>> = BTreeMap::new();
    for path in paths {
        folders.entry(path.parent().unwrap_or(path)).or_default().extend(path.file_name());
    }
    for names in folders.values_mut() {
        names.sort_unstable();
        names.dedup();
    }
    let join = |(folder, names): &(&Path, Vec<&OsStr>)| join_names(folder, names, false);
    parallel::map(&Vec::from_iter(folders), join).into_iter().flatten().collect()
}

/// `growing` says whether later files with such names will belong to the series too.
pub(super) fn join_names(folder: &Path, names: &[&OsStr], growing: bool) -> Vec<Found> {
    let joined = parallel::map(&families(folder, names), |family| join(family.clone(), growing));
    joined.into_iter().flatten().collect()
}

pub(super) fn families(folder: &Path, names: &[&OsStr]) -> Vec<Family> {
    let first_iteration =
        |path: &Path| Some(container::open(path, None).ok()?.entries().first()?.number);
    names::families(folder, names, first_iteration)
}

pub(super) fn join(family: Family, growing: bool) -> Vec<Found> {
    let pattern = match (&family.template, &family.files[..]) {
        (Some(template), [] | [_, _, ..]) => template.path(),
        (_, files) => files.first().map(|(_, path)| path.clone()).unwrap_or_default(),
    };
    match Series::join(family, growing) {
        Ok(Joined::Series(series)) => vec![Found::opened(*series)],
        Ok(Joined::Separate(files)) => {
            files.into_iter().map(|(_, path)| Found::new(path, State::Unopened)).collect()
        }
        Err(error) => vec![Found::new(pattern, State::Opened(Err(error)))],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_keep_only_what_differs() {
        let names = |paths: &str| short_names(&Vec::from_iter(paths.split(' '))).join(" ");
        assert_eq!(names("s/run1/diags/d_%T.h5 s/run2/diags/d_%06T.h5"), "run1 run2");
        assert_eq!(names("s/a/diags/x/d.h5 s/a/diags/y/d.h5 s/b/diags/x/d.h5"), "a/x a/y b/x");
        assert_eq!(names("/s/a.h5 a.h5"), "/s a.h5");
        assert_eq!(names("s/run1/d.h5"), "s/run1/d.h5");
    }
}
