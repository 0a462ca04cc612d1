//! From what users type to series: files, folders, `%T` patterns, globs and `.pmd` files.

use std::path::{Path, PathBuf};

use store::format::recognise;
use store::{Cause, DataFile, Stat, parallel, suggest};

use super::found::{self, Found};
use super::names::{self, Family, Template};
use super::search::{self, Folder};
use super::series::{Joined, Series};
use crate::{Error, Result, natural_order};

const PMD_BYTES: u64 = 64 << 10;

/// Where a name comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Alone,
    OneOfMany,
    PmdFile,
}

/// Whether an argument is the path of a data file, as opposed to a path inside one.
pub fn names_data(argument: &Path) -> bool {
    // The shell expands a glob to thousands of files, and to a running job's half-written one too.
    names::promises_data(argument)
        || argument.extension().is_some() && Stat::of(argument).is_ok()
        || Template::parse(argument).is_some()
        || recognise(argument).is_ok()
}

/// Finds what the arguments name, in natural order: at least one series, and the folders that
/// might have held more.
///
/// Each argument is a file, a folder, a `%T` pattern, a glob or a `.pmd` file. A folder that holds
/// no series yet is [`Error::Absent`].
pub fn locate(arguments: &[PathBuf]) -> Result<Vec<Found>> {
    let mut found = match arguments {
        [argument] => locate_one(argument, Source::Alone)?,
        several => {
            let mut found = locate_each(several);
            if !found.iter().all(Found::is_foreign) {
                found.retain(|found| !found.is_foreign() || names::promises_data(&found.pattern));
            }
            found
        }
    };
    found.sort_by(|a, b| natural_order(&a.pattern.to_string_lossy(), &b.pattern.to_string_lossy()));
    found.dedup_by(|a, b| a.pattern == b.pattern);
    if !found.iter().any(Found::is_series) {
        let first = found.into_iter().next().and_then(|found| found.open().err());
        return Err(first.unwrap_or_else(|| Error::Request("no series is named".into())));
    }
    found::name_apart(&mut found);
    Ok(found)
}

/// Finds the series that a file belongs to, and the position of its iteration there.
pub fn locate_around(file: &Path) -> Option<(Series, usize)> {
    let (folder, name) = (file.parent()?, file.file_name()?);
    let listed = names::list(folder).ok()?;
    let listed: Vec<_> = listed.iter().map(|(name, _)| name.as_os_str()).collect();
    let is_file = |path: &PathBuf| path.file_name() == Some(name);
    let family = found::families(folder, &listed)
        .into_iter()
        .find(|family| family.files.iter().any(|(_, path)| is_file(path)))?;
    let Joined::Series(series) = Series::join(family, true).ok()? else {
        return None;
    };
    let position = match series.files() {
        [_] => series.entries().len().saturating_sub(1),
        files => files.iter().position(is_file)?,
    };
    Some((*series, position))
}

/// Files may form series together. Any other argument stands for itself.
fn locate_each(arguments: &[PathBuf]) -> Vec<Found> {
    let kinds = parallel::map(arguments, |argument| is_file(argument));
    let (files, mut others): (Vec<_>, Vec<_>) =
        arguments.iter().zip(kinds).partition(|&(_, is_file)| is_file);
    let mut found = found::join_paths(files.into_iter().map(|(path, _)| path.as_path()));
    // Beside data files, a `.pmd` file or a folder of logs is only what else the shell's `*` met.
    let has_data = !found.iter().all(Found::is_foreign);
    others.retain(|(path, _)| !(has_data && is_pmd(path)));
    let located = parallel::map(&others, |&(path, _)| match locate_one(path, Source::OneOfMany) {
        Ok(found) => found,
        Err(Error::Absent(_)) if has_data => Vec::new(),
        Err(error) => vec![Found::failed_folder(path, error)],
    });
    found.extend(located.into_iter().flatten());
    found
}

/// Whether it is one file or ADIOS2 folder. Where the name tells, the file system is not asked.
fn is_file(argument: &Path) -> bool {
    let plain = Template::parse(argument).is_none() && !names::is_glob(argument);
    plain && names::promises_data(argument)
        || !is_pmd(argument)
            && Stat::of(argument).is_ok_and(|stat| !stat.is_folder() || recognise(argument).is_ok())
}

fn is_pmd(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("pmd"))
}

fn locate_one(argument: &Path, source: Source) -> Result<Vec<Found>> {
    let follow_pmd = source != Source::PmdFile;
    // A pattern is tried first, which saves a round trip; a file can still have such a name.
    let found = Template::parse(argument).map(by_template).unwrap_or_default();
    if !found.is_empty() {
        return Ok(found);
    }
    if follow_pmd && is_pmd(argument) && (!names::is_glob(argument) || Stat::of(argument).is_ok()) {
        return locate_one(&read_pmd(argument)?, Source::PmdFile);
    }
    let error = match Series::open_file(argument) {
        Ok(series) => return Ok(vec![Found::opened(series)]),
        Err(error) => error,
    };
    match Stat::of(argument) {
        Ok(stat) if stat.is_folder() && error.cause() == Some(&Cause::Foreign) => {
            search::below(argument, source == Source::OneOfMany)
        }
        Err(missing) if missing.kind() == std::io::ErrorKind::NotFound => {
            let found = by_glob(argument, follow_pmd);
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
        return Vec::from_iter(Found::if_closed(&template.folder));
    };
    let names = listed.iter().map(|(name, _)| name.as_os_str());
    if template.any_ending().is_some() {
        let fitting: Vec<_> = names.filter(|name| template.digits(name).is_some()).collect();
        return found::join_names(&template.folder, &fitting, true);
    }
    match template.gather(names) {
        files if files.is_empty() => Vec::new(),
        files => found::join(Family { template: Some(template), files }, true),
    }
}

/// What a glob matches. Its last part may be a `%T` pattern, which then applies in each folder.
fn by_glob(glob: &Path, follow_pmd: bool) -> Vec<Found> {
    let template = Template::parse(glob);
    let (mut paths, unlisted) = names::expand(template.as_ref().map_or(glob, |own| &own.folder));
    // A `.pmd` file whose glob matches itself would never end.
    paths.retain(|path| follow_pmd || !is_pmd(path));
    let mut found = match template {
        Some(template) => {
            let in_each = parallel::map(&paths, |folder| by_template(template.moved_to(folder)));
            in_each.into_iter().flatten().collect()
        }
        // A dangling link matches its own name.
        None if paths == [glob] => Vec::new(),
        None => locate_each(&paths),
    };
    found.retain(|found| !found.is_foreign());
    found.extend(unlisted.iter().filter_map(|folder| Found::if_closed(folder)));
    found
}

fn not_found(argument: &Path) -> Error {
    let folder = argument
        .ancestors()
        .skip(1)
        .find(|folder| Stat::of(folder).is_ok_and(Stat::is_folder))
        .unwrap_or(Path::new(""));
    let Folder { series, below, .. } = Folder::read(folder).unwrap_or_default();
    let near: Vec<_> = series.into_iter().map(|found| found.pattern).collect();
    // Beside other series it is a slip of the finger, and otherwise a job that has yet to write.
    let awaited = near.is_empty() && Template::parse(argument).is_some();
    let near = if near.is_empty() { below } else { near };
    let near: Vec<_> = near.iter().map(|path| path.to_string_lossy()).collect();
    let hint = suggest(&argument.to_string_lossy(), near.iter().map(AsRef::as_ref));
    let message = format!("{}: no such file or series{hint}", argument.display());
    if awaited { Error::Absent(message) } else { Error::Request(message) }
}
