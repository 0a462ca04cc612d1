//! From what users type to series: files, folders, `%T` patterns, globs and `.pmd` files.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use store::format::recognise;
use store::suggest;
use store::{Cause, DataFile, Stat, parallel};

use super::container;
use super::names::{self, Family, Template};
use super::series::{Joined, Series};
use crate::{Error, Result, natural_order};

/// How far to look below a folder that holds no series itself.
const SEARCH_DEPTH: usize = 4;
const SEARCH_FOLDERS: usize = 256;
const PMD_BYTES: u64 = 64 << 10;

/// A series that has been found, but perhaps not opened.
pub struct Found {
    /// The file or the `%T` pattern that names it.
    pub pattern: PathBuf,
    opened: Option<Result<Series>>,
}

impl Found {
    /// Opens it.
    pub fn open(self) -> Result<Series> {
        self.opened.unwrap_or_else(|| Series::open_file(&self.pattern))
    }

    fn is_foreign(&self) -> bool {
        matches!(&self.opened, Some(Err(error)) if matches!(error.cause(), Some(Cause::Foreign | Cause::Empty)))
    }
}

/// Whether an argument is the path of a data file, as opposed to a path inside one.
pub fn names_data(argument: &Path) -> bool {
    // The shell expands a glob to thousands of files, and to a running job's half-written one too.
    names::promises_data(argument)
        || argument.extension().is_some() && Stat::of(argument).is_ok()
        || recognise(argument).is_ok()
}

/// Finds the series that the arguments name: at least one, in natural order.
///
/// Several arguments are files. One may also be a folder, a `%T` pattern, a glob or a `.pmd` file.
pub fn locate(arguments: &[PathBuf]) -> Result<Vec<Found>> {
    let mut found = match arguments {
        [argument] => locate_one(argument, true)?,
        files => {
            let mut found = join_paths(files);
            if !found.iter().all(Found::is_foreign) {
                found.retain(|found| !found.is_foreign() || names::promises_data(&found.pattern));
            }
            found
        }
    };
    found.sort_by(|a, b| natural_order(&a.pattern.to_string_lossy(), &b.pattern.to_string_lossy()));
    Ok(found)
}

/// Finds the series that a file belongs to, and the position of its iteration there.
pub fn locate_around(file: &Path) -> Option<(Series, usize)> {
    let (folder, name) = (file.parent()?, file.file_name()?);
    let listed = names::list(folder).ok()?;
    let families = names::families(
        folder,
        &listed.iter().map(|(name, _)| name.as_os_str()).collect::<Vec<_>>(),
        inside,
    );
    let is_file = |path: &PathBuf| path.file_name() == Some(name);
    let family =
        families.into_iter().find(|family| family.files.iter().any(|(_, path)| is_file(path)))?;
    let Joined::Series(series) = Series::join(family, true).ok()? else {
        return None;
    };
    let position = match series.files() {
        [_] => series.entries().len().saturating_sub(1),
        files => files.iter().position(is_file)?,
    };
    Some((*series, position))
}

fn locate_one(argument: &Path, follow_pmd: bool) -> Result<Vec<Found>> {
    // A pattern is tried first, which saves a round trip; a file can still have such a name.
    if let Some(template) = Template::parse(argument) {
        let found = by_template(template);
        if !found.is_empty() {
            return Ok(found);
        }
    }
    if follow_pmd && argument.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("pmd")) {
        return locate_one(&read_pmd(argument)?, false);
    }
    let error = match Series::open_file(argument) {
        Ok(series) => {
            return Ok(vec![Found { pattern: argument.to_owned(), opened: Some(Ok(series)) }]);
        }
        Err(error) => error,
    };
    match Stat::of(argument) {
        Ok(stat) if stat.is_folder() && error.cause() == Some(&Cause::Foreign) => search(argument),
        Err(missing) if missing.kind() == std::io::ErrorKind::NotFound => {
            let found = by_glob(argument);
            if found.is_empty() { Err(not_found(argument)) } else { Ok(found) }
        }
        _ => Err(error),
    }
}

/// The pattern in a `.pmd` file, which is relative to that file.
fn read_pmd(path: &Path) -> Result<PathBuf> {
    let file = DataFile::new(path);
    let bytes = file.read(0, file.length()?.min(PMD_BYTES))?;
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
    match lines.find(|line| !line.is_empty() && !line.starts_with('#')) {
        Some(pattern) if !pattern.contains('\0') => {
            Ok(path.with_file_name(pattern.trim_matches(['"', '\''])))
        }
        _ => Err(file.blame(Cause::Unsupported(
            "it should hold a pattern such as openpmd_%T.h5, in UTF-8".into(),
        ))),
    }
}

fn by_template(template: Template) -> Vec<Found> {
    let Ok(listed) = names::list(&template.folder) else {
        return Vec::new();
    };
    let names = listed.iter().map(|(name, _)| name.as_os_str());
    if template.any_ending().is_some() {
        return join_names(
            &template.folder,
            &names.filter(|name| template.digits(name).is_some()).collect::<Vec<_>>(),
            true,
        );
    }
    let files = template.gather(names);
    if files.is_empty() {
        Vec::new()
    } else {
        join(Family { template: Some(template), files }, true)
    }
}

fn by_glob(pattern: &Path) -> Vec<Found> {
    let mut found = join_paths(&names::expand(pattern));
    found.retain(|found| !found.is_foreign());
    found
}

fn not_found(argument: &Path) -> Error {
    let folder = argument
        .ancestors()
        .skip(1)
        .find(|folder| Stat::of(folder).is_ok_and(Stat::is_folder))
        .unwrap_or(Path::new(""));
    let mut near: Vec<_> = in_folder(folder)
        .map(|(found, _)| found)
        .unwrap_or_default()
        .into_iter()
        .map(|found| found.pattern)
        .collect();
    if near.is_empty() {
        near.extend(
            names::list(folder)
                .unwrap_or_default()
                .into_iter()
                .filter(|(_, special)| *special)
                .map(|(name, _)| folder.join(name)),
        );
    }
    let near: Vec<_> = near.iter().map(|path| path.to_string_lossy()).collect();
    Error::Request(format!(
        "{}: no such file or series{}",
        argument.display(),
        suggest(&argument.to_string_lossy(), near.iter().map(AsRef::as_ref))
    ))
}

/// The series in a folder, or else those in the nearest folders below it that have any.
fn search(top: &Path) -> Result<Vec<Found>> {
    // `./a.h5` would be noise in every message.
    let (mut found, mut level) =
        in_folder(if top == Path::new(".") { Path::new("") } else { top })?;
    let mut budget = if found.is_empty() { SEARCH_FOLDERS } else { 0 };
    for _ in 0..SEARCH_DEPTH {
        level.sort_unstable();
        level.truncate(budget);
        budget -= level.len();
        for (series, folders) in
            parallel::map(&std::mem::take(&mut level), |folder| in_folder(folder))
                .into_iter()
                .flatten()
        {
            level.extend(folders.into_iter().filter(|_| series.is_empty()));
            found.extend(series);
        }
    }
    if found.is_empty() {
        return Err(Error::Request(format!(
            "{}: no HDF5, ADIOS2 or openPMD JSON/TOML files in this folder",
            top.display()
        )));
    }
    Ok(found)
}

/// The series in one folder, and what may be folders below it.
fn in_folder(folder: &Path) -> Result<(Vec<Found>, Vec<PathBuf>)> {
    let listed = names::list(folder)?;
    let mut found = join_names(
        folder,
        &listed.iter().map(|(name, _)| name.as_os_str()).collect::<Vec<_>>(),
        true,
    );
    // What cannot be opened may be anything, so only a name that promises data is worth a message.
    found.retain(|found| !found.is_foreign() && !matches!(&found.opened, Some(Err(error)) if matches!(error.cause(), Some(Cause::Io(_))) && !names::promises_data(&found.pattern)));
    Ok((
        found,
        listed
            .into_iter()
            .filter(|(_, special)| *special)
            .map(|(name, _)| folder.join(name))
            .collect(),
    ))
}

fn join_paths(paths: &[PathBuf]) -> Vec<Found> {
    let mut folders: BTreeMap<&Path, Vec<&OsStr>> = BTreeMap::new();
    for path in paths {
        folders.entry(path.parent().unwrap_or(path)).or_default().extend(path.file_name());
    }
    let join = |(folder, mut names): (&Path, Vec<&OsStr>)| {
        names.sort_unstable();
        names.dedup();
        join_names(folder, &names, false)
    };
    folders.into_iter().flat_map(join).collect()
}

fn join_names(folder: &Path, names: &[&OsStr], growing: bool) -> Vec<Found> {
    let families = names::families(folder, names, inside);
    parallel::map(&families, |family| join(family.clone(), growing)).into_iter().flatten().collect()
}

fn join(family: Family, growing: bool) -> Vec<Found> {
    let pattern = match (&family.template, &family.files[..]) {
        (Some(template), [] | [_, _, ..]) => template.path(),
        (_, files) => files.first().map(|(_, path)| path.clone()).unwrap_or_default(),
    };
    match Series::join(family, growing) {
        Ok(Joined::Series(series)) => {
            vec![Found { pattern: series.pattern().to_owned(), opened: Some(Ok(*series)) }]
        }
        Ok(Joined::Separate(files)) => {
            files.into_iter().map(|(_, pattern)| Found { pattern, opened: None }).collect()
        }
        Err(error) => vec![Found { pattern, opened: Some(Err(error)) }],
    }
}

/// The first iteration in a file.
fn inside(path: &Path) -> Option<u64> {
    Some(container::open(path, None).ok()?.entries().first()?.number)
}
