//! File names with a number in them: patterns, and sorting a folder's names into series.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use store::{Cause, parallel};

use crate::Result;

/// A file name around a number.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Template {
    pub(super) folder: PathBuf,
    prefix: Vec<u8>,
    suffix: Vec<u8>,
    /// The least number of digits.
    padding: usize,
}

/// A file of a series, with the number in its name.
pub(super) type Numbered = (u64, PathBuf);

/// Files whose names differ only in one number, ascending; or one file without a number.
#[derive(Clone)]
pub(super) struct Family {
    pub(super) template: Option<Template>,
    pub(super) files: Vec<Numbered>,
}

/// Whether a name ends like that of a binary data file.
pub(super) fn promises_data(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ["h5", "hdf5", "bp", "bp4", "bp5"].iter().any(|known| ending == *known)
    })
}

/// The names in a folder, without dot files, each with whether it may be a folder.
pub(super) fn list(folder: &Path) -> Result<Vec<(OsString, bool)>> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let entry = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry?;
        Ok((entry.file_name(), entry.file_type().is_ok_and(|kind| !kind.is_file())))
    };
    let names: std::io::Result<Vec<_>> =
        std::fs::read_dir(folder).and_then(|entries| entries.map(entry).collect());
    let mut names = names.map_err(|error| Cause::from(error).at(folder))?;
    names.retain(|(name, _)| !name.as_bytes().starts_with(b"."));
    Ok(names)
}

/// Whether a path has wildcards.
pub(super) fn is_glob(path: &Path) -> bool {
    path.as_os_str().as_bytes().iter().any(|byte| b"*?[".contains(byte))
}

/// The paths that a glob stands for, from one listing of each folder and no `stat`; and the
/// folders on the way that could not be listed.
pub(super) fn expand(glob: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (parts, mut unlisted) = (Vec::from_iter(glob), Vec::new());
    let mut paths = vec![PathBuf::new()];
    for (at, &part) in parts.iter().enumerate() {
        let wild = is_glob(part.as_ref()) || at + 1 == parts.len();
        let Some(pattern) = glob::Pattern::new(&part.to_string_lossy()).ok().filter(|_| wild)
        else {
            paths.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        let listings = parallel::map(&paths, |folder| list(folder));
        for (folder, listing) in std::mem::take(&mut paths).into_iter().zip(listings) {
            let Ok(names) = listing else {
                unlisted.push(folder);
                continue;
            };
            let fitting = names.iter().filter(|(name, _)| pattern.matches(&name.to_string_lossy()));
            paths.extend(fitting.map(|(name, _)| folder.join(name)));
        }
    }
    (paths, unlisted)
}

fn number(digits: &[u8]) -> Option<u64> {
    digits.iter().all(u8::is_ascii_digit).then(|| std::str::from_utf8(digits).ok()?.parse().ok())?
}

impl Template {
    /// Reads a path with `%T` or `%06T` in its file name.
    pub(super) fn parse(path: &Path) -> Option<Self> {
        let name = path.file_name()?.as_bytes();
        (0..name.len()).rev().filter(|&at| name[at] == b'%').find_map(|at| {
            let digits = name[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let suffix = name[at + 1 + digits..].strip_prefix(b"T")?.to_vec();
            let padding = number(&name[at + 1..][..digits]).unwrap_or(0) as usize;
            Some(Self {
                folder: path.parent()?.to_owned(),
                prefix: name[..at].to_vec(),
                suffix,
                padding,
            })
        })
    }

    /// The same names in another folder.
    pub(super) fn moved_to(&self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self.clone() }
    }

    /// The pattern that names these files.
    pub(super) fn path(&self) -> PathBuf {
        let number = if self.padding > 1 { format!("%0{}T", self.padding) } else { "%T".into() };
        self.folder
            .join(OsString::from_vec([&self.prefix, number.as_bytes(), &self.suffix].concat()))
    }

    /// Whether openPMD-api's wildcard for the ending stands in it, so that it may fit several series.
    pub(super) fn any_ending(&self) -> Option<&[u8]> {
        self.suffix.strip_suffix(b"%E")
    }

    /// The digits in a name that fits.
    pub(super) fn digits<'a>(&self, name: &'a OsStr) -> Option<&'a [u8]> {
        let rest = name.as_bytes().strip_prefix(&self.prefix[..])?;
        let digits = match self.any_ending() {
            Some(before) => {
                let (digits, rest) =
                    rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
                rest.starts_with(before).then_some(digits)?
            }
            None => rest.strip_suffix(&self.suffix[..])?,
        };
        number(digits).map(|_| digits)
    }

    /// The number in a name that fits.
    pub(super) fn number(&self, name: &OsStr) -> Option<u64> {
        number(self.digits(name)?)
    }

    /// The files that fit. Padding may be mixed, and only decides between names with the same number.
    pub(super) fn gather<'a>(&self, names: impl Iterator<Item = &'a OsStr>) -> Vec<Numbered> {
        let fitting = names.filter_map(|name| {
            let digits = self.digits(name)?;
            let padded = digits.len() == self.padding.max(1)
                || digits.len() > self.padding && digits[0] != b'0';
            Some((number(digits)?, !padded, name))
        });
        let mut files: Vec<_> = fitting.collect();
        files.sort_unstable();
        files.dedup_by_key(|file| file.0);
        files.into_iter().map(|(number, _, name)| (number, self.folder.join(name))).collect()
    }
}

/// The runs of digits in a name, but not those of an ending such as `.h5` or `.bp5`.
fn digit_runs(name: &[u8]) -> Vec<Range<usize>> {
    let in_ending = |start: usize| {
        name[..start].ends_with(b".h")
            || name[..start].ends_with(b".bp")
            || name[..start].ends_with(b".hdf")
    };
    let mut start = 0;
    let runs = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(|run| {
        start += run.len();
        start - run.len()..start
    });
    runs.filter(|run| number(&name[run.clone()]).is_some() && !in_ending(run.start)).collect()
}

/// Sorts names into families. Where several numbers vary in the same kind of name, `inside` gives
/// the iteration that a file holds, which tells the right one; failing that it is the last.
pub(super) fn families(
    folder: &Path,
    names: &[&OsStr],
    inside: impl Fn(&Path) -> Option<u64>,
) -> Vec<Family> {
    type Named<'a> = (&'a [u8], Vec<Range<usize>>);
    let mut kinds: BTreeMap<Vec<u8>, Vec<Named<'_>>> = BTreeMap::new();
    for name in names.iter().map(|name| name.as_bytes()) {
        let (runs, mut skeleton) = (digit_runs(name), name.to_vec());
        runs.iter().rev().for_each(|run| drop(skeleton.splice(run.clone(), [b'/'])));
        kinds.entry(skeleton).or_default().push((name, runs));
    }
    let mut families = Vec::new();
    for alike in kinds.values() {
        let digits = |(name, runs): &Named<'_>, run: usize| number(&name[runs[run].clone()]);
        let (sample, count) = (&alike[0], alike[0].1.len());
        let varying: Vec<usize> = (0..count)
            .filter(|&run| alike.iter().any(|other| digits(other, run) != digits(sample, run)))
            .collect();
        // A name in which the candidates differ from each other tells the most.
        let told = || {
            let witness = alike.iter().find(|name| {
                varying.windows(2).all(|pair| digits(name, pair[0]) != digits(name, pair[1]))
            })?;
            let iteration = inside(&folder.join(OsStr::from_bytes(witness.0)));
            varying.iter().copied().rfind(|&run| digits(witness, run) == iteration)
        };
        let Some(run) = (varying.len() > 1)
            .then(told)
            .flatten()
            .or(varying.last().copied())
            .or(count.checked_sub(1))
        else {
            families.push(Family {
                template: None,
                files: vec![(0, folder.join(OsStr::from_bytes(sample.0)))],
            });
            continue;
        };
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, runs) in alike {
            let Range { start, end } = runs[run];
            groups.entry((&name[..start], &name[end..])).or_default().push(OsStr::from_bytes(name));
        }
        for ((prefix, suffix), names) in groups {
            split_by_padding(
                Template {
                    folder: folder.to_owned(),
                    prefix: prefix.to_vec(),
                    suffix: suffix.to_vec(),
                    padding: 0,
                },
                names,
                &mut families,
            );
        }
    }
    families
}

/// Makes one family, or several if two names differ only in their padding.
fn split_by_padding(mut template: Template, mut names: Vec<&OsStr>, families: &mut Vec<Family>) {
    while !names.is_empty() {
        let padded = names
            .iter()
            .filter_map(|name| template.digits(name))
            .filter(|digits| digits.len() > 1 && digits[0] == b'0');
        template.padding = padded.map(<[u8]>::len).max().unwrap_or(0);
        let files = template.gather(names.iter().copied());
        if files.len() == names.len() || files.is_empty() {
            names.clear();
        }
        let taken = |name: &OsStr| {
            template
                .number(name)
                .and_then(|number| files.binary_search_by_key(&number, |file| file.0).ok())
                .is_some_and(|at| files[at].1.file_name() == Some(name))
        };
        names.retain(|name| !taken(name));
        families.push(Family { template: Some(template.clone()), files });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns(names: &str, inside: Option<u64>) -> Vec<(String, usize)> {
        let names: Vec<_> = names.split(' ').map(OsStr::new).collect();
        let describe = |family: Family| {
            (
                family
                    .template
                    .map_or(family.files[0].1.clone(), |template| template.path())
                    .display()
                    .to_string(),
                family.files.len(),
            )
        };
        families(Path::new(""), &names, |_| inside).into_iter().map(describe).collect()
    }

    #[test]
    fn outgrown_padding_is_one_series() {
        assert_eq!(
            patterns("a_000.h5 a_020.h5 a_5000.h5 b.h5", None),
            [("a_%03T.h5".into(), 3), ("b.h5".into(), 1)]
        );
    }

    #[test]
    fn the_same_numbers_with_other_padding_are_another_series() {
        assert_eq!(
            patterns("a1.bp5 a2.bp5 a001.bp5 a002.bp5", None),
            [("a%03T.bp5".into(), 2), ("a%T.bp5".into(), 2)]
        );
    }

    #[test]
    fn the_content_tells_which_number_counts() {
        let names = "a_100_r0.h5 a_100_r1.h5 a_200_r0.h5 a_200_r1.h5";
        assert_eq!(
            patterns(names, Some(100)),
            [("a_%T_r0.h5".into(), 2), ("a_%T_r1.h5".into(), 2)]
        );
        assert_eq!(patterns("run3_10_2d.h5 run3_20_2d.h5", None), [("run3_%T_2d.h5".into(), 2)]);
    }
}
