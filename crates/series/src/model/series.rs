//! A series: its iterations, in one file or in many, opened on demand.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::container::{self, Container, Detail, Entry};
use super::iteration::{Iteration, Parts};
use super::names::{self, Family, Numbered, Template};
use super::numbering::{self, Numbering, Probe, Survey};
use super::paths;
use crate::{Attributes, Cause, Error, Format, Result};

/// A simulation's output, or a plain file.
///
/// It holds no open files and never changes; [`Series::refresh`] gives its successor.
pub struct Series {
    pattern: PathBuf,
    /// The pattern that files yet to be written will fit.
    template: Option<Template>,
    /// The first readable file, which speaks for the series.
    first: Arc<dyn Container>,
    files: Files,
    /// When it was opened.
    opened: SystemTime,
}

enum Files {
    One(PathBuf),
    /// A file for each entry.
    Many {
        paths: Vec<PathBuf>,
        entries: Vec<Entry>,
        numbering: Numbering,
        last: Probe,
    },
}

/// What a family of names turns out to be.
pub(super) enum Joined {
    Series(Box<Series>),
    /// Each file is a series of its own.
    Separate(Vec<Numbered>),
}

impl Series {
    /// Opens one file, or one ADIOS2 folder, as a series of its own.
    pub fn open_file(path: &Path) -> Result<Self> {
        let opened = SystemTime::now();
        Ok(Self {
            pattern: path.to_owned(),
            template: None,
            first: container::open(path, None)?,
            files: Files::One(path.to_owned()),
            opened,
        })
    }

    /// `growing` says whether later files with such names will belong to it too.
    pub(super) fn join(Family { template, files }: Family, growing: bool) -> Result<Joined> {
        let opened = SystemTime::now();
        if let [(_, path)] = &files[..] {
            let mut series = Self::open_file(path)?;
            if let Some(template) = template.filter(|_| growing && series.entries().len() <= 1) {
                if series.first.attributes().text("iterationEncoding") == Some("fileBased") {
                    series.pattern = template.path();
                }
                series.template = Some(template);
            }
            return Ok(Joined::Series(Box::new(series)));
        }
        Ok(match numbering::survey(files)? {
            Survey::Separate(files) => Joined::Separate(files),
            Survey::Series {
                files,
                numbering,
                first,
                last,
            } => {
                let pattern = template
                    .as_ref()
                    .map_or_else(|| last.file.1.clone(), Template::path);
                let (entries, paths) = files
                    .into_iter()
                    .map(|(number, path)| (Entry::numbered(number), path))
                    .unzip();
                let files = Files::Many {
                    paths,
                    entries,
                    numbering,
                    last,
                };
                Joined::Series(Box::new(Self {
                    pattern,
                    template: template.filter(|_| growing),
                    first,
                    files,
                    opened,
                }))
            }
        })
    }

    /// The file or the `%T` pattern that names it.
    pub fn pattern(&self) -> &Path {
        &self.pattern
    }

    /// The format of its files.
    pub fn format(&self) -> Format {
        self.first.format()
    }

    /// The root attributes of its first file.
    pub fn attributes(&self) -> &Attributes {
        self.first.attributes()
    }

    /// Whether it is an openPMD series and not a plain file.
    pub fn is_openpmd(&self) -> bool {
        paths::is_openpmd(self.attributes())
    }

    /// Its iterations, ascending. Other methods take a position in this list.
    pub fn entries(&self) -> &[Entry] {
        match &self.files {
            Files::One(_) => self.first.entries(),
            Files::Many { entries, .. } => entries,
        }
    }

    /// Its files: one, or one for each entry.
    pub fn files(&self) -> &[PathBuf] {
        match &self.files {
            Files::One(path) => std::slice::from_ref(path),
            Files::Many { paths, .. } => paths,
        }
    }

    /// Where its iteration numbers come from.
    pub fn numbering(&self) -> Numbering {
        match self.files {
            Files::One(_) => Numbering::Inside,
            Files::Many { numbering, .. } => numbering,
        }
    }

    /// Whether its newest readable file says that the writer has not closed it.
    pub fn unfinished(&self) -> bool {
        match &self.files {
            Files::One(_) => self.first.unfinished(),
            Files::Many { last, .. } => last.container.unfinished(),
        }
    }

    /// Why openPMD-api cannot open it, if that is for how it is stored.
    pub(crate) fn refusal_elsewhere(&self) -> Option<String> {
        let ending = self
            .files()
            .first()?
            .extension()
            .unwrap_or_default()
            .to_string_lossy();
        let misnamed = !self.format().endings().contains(&&*ending);
        let misnamed = misnamed.then(|| format!("openPMD-api tells the format from the name's ending, and .{ending} does not lead it to {}", self.format()));
        self.first
            .refusal_elsewhere()
            .map(String::from)
            .or(misnamed)
    }

    /// The number in the name of one of its files, if a `%T` stands for it.
    pub(crate) fn number_in_name(&self, file: &Path) -> Option<u64> {
        Template::parse(&self.pattern)?.number(file.file_name()?)
    }

    /// Why iterations may be missing from [`Series::entries`]: their numbers are unreadable.
    pub fn lost(&self) -> impl Iterator<Item = &Error> {
        self.first.lost().iter().map(|(_, error)| error)
    }

    /// When its newest file was last written to.
    pub fn modified(&self) -> Option<SystemTime> {
        self.stamp().ok().map(|(_, modified)| modified)
    }

    /// Reads the metadata of the iteration at a position in [`Series::entries`].
    ///
    /// In a series of many files, it includes what its file holds outside of the iteration.
    pub fn iteration(&self, position: usize, detail: Detail) -> Result<Iteration> {
        let number = self
            .entries()
            .get(position)
            .ok_or_else(|| Error::Request("the series has no such iteration".into()))?
            .number;
        let Files::Many { paths, last, .. } = &self.files else {
            return Iteration::read(
                &*self.first,
                self.files()[0].clone(),
                Some(number),
                Parts {
                    iteration: Some(position),
                    outside: false,
                },
                detail,
            );
        };
        let path = &paths[position];
        let container = if *path == last.file.1 {
            last.container.clone()
        } else {
            container::open(path, Some(detail))?
        };
        let iteration = match container.entries() {
            [] if paths::is_openpmd(container.attributes()) || self.is_openpmd() => {
                return Err(Cause::Io(
                    "it holds no iteration; its writer is still running, or was killed".into(),
                )
                .at(path));
            }
            [] => None,
            [_] => Some(0),
            several => Some(
                several
                    .iter()
                    .position(|entry| entry.number == number)
                    .ok_or_else(|| {
                        Cause::Unsupported(format!(
                            "it holds {} iterations but not {number}; open it by itself",
                            several.len()
                        ))
                        .at(path)
                    })?,
            ),
        };
        let outside = iteration.is_none() || !detail.outline;
        Iteration::read(
            &*container,
            path.clone(),
            Some(number),
            Parts { iteration, outside },
            detail,
        )
    }

    /// Reads what lies outside of all iterations, under the series' root with its attributes.
    pub fn outside(&self, detail: Detail) -> Result<Iteration> {
        let mut outside = Iteration::read(
            &*self.first,
            self.files()[0].clone(),
            None,
            Parts {
                iteration: None,
                outside: true,
            },
            detail,
        )?;
        if let Files::Many { .. } = self.files {
            outside.items.truncate(1);
        }
        Ok(outside)
    }

    /// The length and the time of the last change of what a running job writes to.
    fn stamp(&self) -> std::io::Result<(u64, SystemTime)> {
        let path = self.files().last().map_or(self.pattern(), PathBuf::as_path);
        let stat = crate::Stat::of(match self.format() {
            Format::Bp(bp::Format::Bp4 | bp::Format::Bp5) => bp::Part::Index.path(path),
            _ => path.to_owned(),
        })?;
        Ok((stat.length, stat.modified))
    }

    /// The series as it is now, if a running job has added or changed files. It costs one folder
    /// listing and one `stat` if not. `since` carries what earlier calls saw, and starts as `None`.
    pub fn refresh(&self, since: &mut Option<(u64, SystemTime)>) -> Result<Option<Self>> {
        let stamp = self.stamp().ok();
        let rewritten = match std::mem::replace(since, stamp) {
            Some(earlier) => Some(earlier) != stamp,
            // File times are coarse, and come from another machine's clock.
            None => stamp.is_some_and(|(_, modified)| {
                modified + std::time::Duration::from_secs(5) >= self.opened
            }),
        };
        let files = match &self.template {
            Some(template) => template.gather(
                names::list(&template.folder)?
                    .iter()
                    .map(|(name, _)| name.as_os_str()),
            ),
            None => self
                .files()
                .iter()
                .enumerate()
                .map(|(at, path)| {
                    (
                        self.entries().get(at).map_or(0, |entry| entry.number),
                        path.clone(),
                    )
                })
                .collect(),
        };
        let sorted = |mut paths: Vec<&'_ PathBuf>| {
            paths.sort_unstable_by_key(|path| path.as_os_str().to_owned());
            paths.into_iter().cloned().collect::<Vec<_>>()
        };
        let same = match self.numbering() {
            Numbering::Inside => {
                sorted(files.iter().map(|(_, path)| path).collect())
                    == sorted(self.files().iter().collect())
            }
            _ => files
                .iter()
                .map(|(_, path)| path.as_os_str())
                .eq(self.files().iter().map(|path| path.as_os_str())),
        };
        if files.is_empty() || same && !rewritten {
            return Ok(None);
        }
        let joined = Self::join(
            Family {
                template: self.template.clone(),
                files,
            },
            true,
        );
        Ok(
            match joined.inspect_err(|_| *since = Some((0, SystemTime::UNIX_EPOCH)))? {
                Joined::Series(series) => Some(Self {
                    pattern: if self.template.is_some() {
                        series.pattern.clone()
                    } else {
                        self.pattern.clone()
                    },
                    ..*series
                }),
                Joined::Separate(_) => None,
            },
        )
    }
}
