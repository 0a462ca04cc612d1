//! Noticing what a running job has written, by polling: Lustre reports no changes across nodes.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use store::{Format, Stat};

use super::{Joined, Series};
use crate::Result;
use crate::model::names::{self, Family, Numbered};

/// File times are coarse, and come from another machine's clock.
const CLOCK_DOUBT: Duration = Duration::from_secs(5);

/// What earlier calls of [`Series::refresh`] saw of the newest file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen(Option<Option<Stat>>);

impl Series {
    /// The state of what a running job writes to.
    pub(super) fn stamp(&self) -> Option<Stat> {
        let newest = self.files().last()?;
        match self.format() {
            Format::Bp(bp::Format::Bp4 | bp::Format::Bp5) => {
                Stat::of(bp::Part::Index.path(newest)).ok()
            }
            _ => Stat::of(newest).ok(),
        }
    }

    /// The series as it is now, if files were added or changed. If not, it costs one folder listing
    /// and one `stat`.
    pub fn refresh(&self, seen: &mut Seen) -> Result<Option<Self>> {
        let stamp = self.stamp();
        let rewritten = match seen.0.replace(stamp) {
            Some(earlier) => earlier != stamp,
            None => stamp.is_some_and(|stamp| stamp.modified >= self.opened - CLOCK_DOUBT),
        };
        let files = self.files_now()?;
        if files.is_empty()
            || !rewritten && sorted(files.iter().map(|(_, path)| path)) == sorted(self.files())
        {
            return Ok(None);
        }
        // A file that is half written now is worth another try, even if it looks the same then.
        let joined = Self::join(Family { template: self.template.clone(), files }, true)
            .inspect_err(|_| *seen = Seen(Some(None)))?;
        Ok(match joined {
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
