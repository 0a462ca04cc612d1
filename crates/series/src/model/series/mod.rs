//! A series: its iterations, in one file or in many, opened on demand.

mod growth;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use store::{Attributes, Cause, Format};

pub use self::growth::{Change, Watched, Watcher};
use super::container::{self, Container, Detail, Entry};
use super::iteration::Iteration;
use super::names::{Family, Numbered, Template};
use super::numbering::{self, Grouping, Numbering, Probe};
use super::paths;
use super::producer::Producer;
use super::read::{self, Parts};
use crate::{Error, Result};

/// A simulation's output, or a plain file.
///
/// It holds no open files and never changes; a [`Watcher`] gives its successor.
pub struct Series {
    pattern: PathBuf,
    /// The pattern that files yet to be written will fit.
    template: Option<Template>,
    /// The first readable file, which speaks for the series.
    first: Arc<dyn Container>,
    files: Files,
    /// Who wrote it, once that has been looked into.
    producer: OnceLock<Producer>,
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
            producer: OnceLock::new(),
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
        Ok(match numbering::group(files)? {
            Grouping::Separate(files) => Joined::Separate(files),
            Grouping::Series { files, numbering, first, last } => {
                let pattern = template.as_ref().map_or_else(|| last.file.1.clone(), Template::path);
                let (entries, paths) =
                    files.into_iter().map(|(number, path)| (Entry::numbered(number), path)).unzip();
                let files = Files::Many { paths, entries, numbering, last };
                Joined::Series(Box::new(Self {
                    pattern,
                    template: template.filter(|_| growing),
                    first,
                    files,
                    producer: OnceLock::new(),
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

    /// Whether its time is the path length of a reference particle.
    pub fn steps_along_beam_line(&self) -> bool {
        Producer::steps_along_beam_line(self.attributes())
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
        let ending = self.files().first()?.extension().unwrap_or_default().to_string_lossy();
        let misnamed = !self.format().endings().contains(&&*ending);
        let misnamed = misnamed.then(|| format!("openPMD-api tells the format from the name's ending, and .{ending} does not lead it to {}", self.format()));
        self.first.refusal_elsewhere().map(String::from).or(misnamed)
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
        self.stamp().map(|stamp| stamp.modified)
    }

    /// Reads the metadata of the iteration at a position in [`Series::entries`].
    ///
    /// In a series of many files, it includes what its file holds outside of the iteration.
    pub fn iteration(&self, position: usize, detail: Detail) -> Result<Iteration> {
        let outline = detail.outline && !self.steps_along_beam_line();
        Ok(self.interpret(self.as_written(position, Detail { outline, ..detail })?))
    }

    /// Applies the corrections for its producer.
    fn interpret(&self, mut iteration: Iteration) -> Iteration {
        let last = match &self.files {
            Files::One(_) => &self.first,
            Files::Many { last, .. } => &last.container,
        };
        let producer = Producer::evident(self.attributes(), &iteration).unwrap_or_else(|| {
            *self.producer.get_or_init(|| Producer::infer(read::ends(&*self.first, &**last)))
        });
        producer.interpret(&mut iteration);
        iteration
    }

    fn as_written(&self, position: usize, detail: Detail) -> Result<Iteration> {
        let number = self
            .entries()
            .get(position)
            .ok_or_else(|| Error::Request("the series has no such iteration".into()))?
            .number;
        let Files::Many { paths, last, .. } = &self.files else {
            return read::iteration(
                &*self.first,
                self.files()[0].clone(),
                Some(number),
                Parts { iteration: Some(position), outside: false },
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
            several => {
                Some(several.iter().position(|entry| entry.number == number).ok_or_else(|| {
                    Cause::Unsupported(format!(
                        "it holds {} iterations but not {number}; open it by itself",
                        several.len()
                    ))
                    .at(path)
                })?)
            }
        };
        let outside = iteration.is_none() || !detail.outline;
        read::iteration(
            &*container,
            path.clone(),
            Some(number),
            Parts { iteration, outside },
            detail,
        )
    }

    /// Reads what lies outside of all iterations, under the series' root with its attributes.
    pub fn outside(&self, detail: Detail) -> Result<Iteration> {
        let mut outside = read::iteration(
            &*self.first,
            self.files()[0].clone(),
            None,
            Parts { iteration: None, outside: true },
            detail,
        )?;
        if let Files::Many { .. } = self.files {
            outside.items.truncate(1);
        }
        Ok(self.interpret(outside))
    }
}
