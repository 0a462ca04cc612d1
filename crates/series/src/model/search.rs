//! Looking for series in a folder, and in the folders below it.

use std::path::{Path, PathBuf};

use store::{Cause, parallel};

use super::found::{self, Found};
use super::names;
use crate::{Error, Result};

/// How far to look below a folder that holds no series itself.
const DEPTH: usize = 4;
/// Enough for a scan of thousands of runs, but an end to a search of a whole file system.
const FOLDERS: usize = 20_000;

const PLOTFILE: &str = "an AMReX plotfile, which is not openPMD (yt reads it). WarpX writes openPMD \
    with `<diagnostic>.format = openpmd` in its inputs";

/// What one folder holds.
#[derive(Default)]
pub(super) struct Folder {
    pub(super) series: Vec<Found>,
    /// What may be folders in it.
    pub(super) below: Vec<PathBuf>,
    is_plotfile: bool,
}

impl Folder {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let listed = names::list(path)?;
        let has = |wanted: &str| listed.iter().any(|(name, _)| name == wanted);
        if has("Header") && (has("Level_0") || has("WarpXHeader")) {
            return Ok(Self { is_plotfile: true, ..Self::default() });
        }
        let names: Vec<_> = listed.iter().map(|(name, _)| name.as_os_str()).collect();
        let mut series = found::join_names(path, &names, true);
        // What cannot be opened may be anything, so only a name that promises data is worth a message.
        series.retain(|found| match found.cause() {
            Some(Cause::Io(_)) => names::promises_data(&found.pattern),
            _ => !found.is_foreign(),
        });
        let below = listed.iter().filter(|(_, special)| *special).map(|(name, _)| path.join(name));
        Ok(Self { series, below: below.collect(), is_plotfile: false })
    }
}

/// The series in a folder, or else those in the nearest folders below it that have any, with the
/// folders that could not be searched.
///
/// A run keeps its input beam or laser beside its output folder, so in a scan, files of one iteration
/// do not end the search. `top` is such a run if it is `one_of_many`.
pub(super) fn below(top: &Path, one_of_many: bool) -> Result<Vec<Found>> {
    // `./a.h5` would be noise in every message.
    let mut level = vec![if top == Path::new(".") { PathBuf::new() } else { top.to_owned() }];
    let (mut found, mut plotfile, mut searched) = (Vec::new(), None, 0);
    for depth in 0..=DEPTH {
        searched += level.len();
        if searched > FOLDERS {
            let message = format!(
                "{}: it has over {FOLDERS} folders, so level {depth} and those below it were not \
                 searched; name folders further down",
                top.display()
            );
            found.push(Found::failed_folder(top, Error::Request(message)));
            break;
        }
        level.sort_unstable();
        let folders = parallel::map(&level, |path| Folder::read(path));
        for (path, folder) in std::mem::take(&mut level).into_iter().zip(folders) {
            match folder {
                Ok(folder) if folder.is_plotfile => drop(plotfile.get_or_insert(path)),
                Ok(Folder { series, below, .. }) => {
                    let are_inputs =
                        (depth > 0 || one_of_many) && series.iter().all(Found::is_snapshot);
                    if series.is_empty() || are_inputs {
                        level.extend(
                            below
                                .into_iter()
                                .filter(|path| !series.iter().any(|own| own.owns(path))),
                        );
                    }
                    found.extend(series);
                }
                Err(error) if depth == 0 => return Err(error),
                Err(_) => found.extend(Found::if_closed(&path)),
            }
        }
    }
    match plotfile {
        _ if !found.is_empty() => Ok(found),
        Some(path) if path.as_os_str().is_empty() => {
            Err(Cause::Unsupported(PLOTFILE.into()).at(top))
        }
        Some(path) => Err(Cause::Unsupported(PLOTFILE.into()).at(path)),
        None => Err(Error::Absent(format!(
            "{}: no HDF5, ADIOS2 or openPMD JSON/TOML files in this folder or {DEPTH} levels below",
            top.display()
        ))),
    }
}
