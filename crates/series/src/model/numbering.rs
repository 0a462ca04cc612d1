//! Whether numbered files are one series, and which iteration each of them is.

use std::sync::Arc;

use store::{Cause, parallel};

use super::container::{self, Container, Detail};
use super::names::{Numbered, promises_data};
use crate::Result;

/// How many foreign files at each end show that a family of names holds no data.
const FOREIGN_TRIES: usize = 3;

/// Where the iteration numbers of a series come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    /// From inside the files.
    Inside,
    /// From the files' names, with which the first and the last file agree.
    Names,
    /// From the files' names, because the numbers inside collide.
    NamesOnly,
}

pub(super) enum Grouping {
    /// One series, with the iteration that each file is.
    Series { files: Vec<Numbered>, numbering: Numbering, first: Arc<dyn Container>, last: Probe },
    /// The files hold several iterations, so each is a series.
    Separate(Vec<Numbered>),
}

/// A readable file.
#[derive(Clone)]
pub(super) struct Probe {
    pub(super) file: Numbered,
    pub(super) container: Arc<dyn Container>,
}

impl Probe {
    fn inside(&self) -> Option<u64> {
        self.container.entries().first().map(|entry| entry.number)
    }
}

/// The readable file nearest to one end. One without an iteration yet counts only if it is plain.
fn probe<'a>(files: impl Iterator<Item = &'a Numbered>) -> Result<Probe> {
    let (mut fallback, mut foreign) = (None, 0);
    for file in files {
        let opened =
            container::open(&file.1, None).map(|container| Probe { file: file.clone(), container });
        match &opened {
            Ok(probe)
                if probe.inside().is_some()
                    || !super::paths::is_openpmd(probe.container.attributes()) =>
            {
                return opened;
            }
            Err(error) if matches!(error.cause(), Some(Cause::Foreign | Cause::Empty)) => {
                foreign += 1
            }
            _ => {}
        }
        fallback = fallback
            .filter(|earlier: &Result<Probe>| earlier.is_ok() || opened.is_err())
            .or(Some(opened));
        if foreign >= FOREIGN_TRIES && !promises_data(&file.1) {
            break;
        }
    }
    fallback.unwrap_or_else(|| Err(crate::Error::Request("there are no files".into())))
}

/// Opens the first and the last of two or more files, and the others only if those two disagree with their names.
pub(super) fn group(files: Vec<Numbered>) -> Result<Grouping> {
    let mut ends = parallel::map(&[false, true], |&backwards| {
        if backwards { probe(files.iter().rev()) } else { probe(files.iter()) }
    })
    .into_iter();
    let (first, last) = match (ends.next(), ends.next()) {
        (Some(Ok(first)), Some(Ok(last))) => (first, last),
        (Some(Ok(only)), _) | (_, Some(Ok(only))) => (only.clone(), only),
        (error, _) => {
            return Err(error.and_then(Result::err).unwrap_or(crate::Error::Cancelled));
        }
    };
    if [&first, &last].iter().any(|probe| probe.container.entries().len() > 1) {
        return Ok(Grouping::Separate(files));
    }
    let (files, numbering) =
        if [&first, &last].iter().all(|probe| probe.inside() == Some(probe.file.0)) {
            (files, Numbering::Names)
        } else if first.inside() == last.inside()
            && (first.file != last.file || first.inside().is_none())
        {
            (files, Numbering::NamesOnly)
        } else {
            let inside = |(_, path): &Numbered| {
                let container = container::open(path, Some(Detail::OUTLINE)).ok()?;
                Some((container.entries().first()?.number, container.entries().len()))
            };
            let inside = parallel::map(&files, inside);
            if inside.iter().flatten().any(|&(_, count)| count > 1) {
                return Ok(Grouping::Separate(files));
            }
            // An unreadable file keeps the number in its name.
            let mut renumbered: Vec<_> = files
                .iter()
                .zip(inside)
                .map(|((named, path), inside)| {
                    (inside.map_or(*named, |(number, _)| number), path.clone())
                })
                .collect();
            renumbered.sort_unstable();
            match renumbered.windows(2).any(|pair| pair[0].0 == pair[1].0) {
                true => (files, Numbering::NamesOnly),
                false => (renumbered, Numbering::Inside),
            }
        };
    Ok(Grouping::Series { files, numbering, first: first.container, last })
}
