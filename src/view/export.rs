//! A subject as a picture file: of one iteration, or as a GIF of many with one colour range.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use series::Series;
use store::Progress;
use widgets::{Limits, Look};

use super::{ReadBudget, Scene, Subject};
use crate::figure::{Animation, Figure, Format, Page};
use crate::text;

/// All that a picture file is made from.
pub struct Export<'a> {
    pub series: &'a Series,
    /// The iterations. Without any, the subject lies outside of them.
    pub positions: &'a [usize],
    pub subject: &'a Subject,
    pub look: Look,
    pub page: &'a Page,
    pub progress: &'a Progress,
}

impl Export<'_> {
    /// Writes the picture, and returns the errors of the iterations that a GIF has to go without.
    pub fn write(&self, format: Format, out: impl Write) -> Result<Vec<series::Error>> {
        match (self.positions, format) {
            ([] | [_], _) => self
                .figure(self.positions.first().copied())?
                .write(&self.look, self.page, format, out)
                .map(|()| Vec::new()),
            (_, Format::Gif) => self.animate(out),
            _ => bail!("a PNG or SVG shows one iteration; choose it with -i, or write a .gif"),
        }
    }

    /// Reads each frame twice, first for the common range, so that memory holds only one.
    fn animate(&self, out: impl Write) -> Result<Vec<series::Error>> {
        let (mut limits, mut readable, mut errors) = (Limits::NONE, Vec::new(), Vec::new());
        for &position in self.positions {
            match self.figure(Some(position)) {
                Ok(figure) => {
                    limits = limits.union(figure.plots[0].limits(&self.look));
                    readable.push(position);
                }
                Err(error) => errors.push(error),
            }
            self.progress.check()?;
        }
        if let (Some(error), []) = (errors.last(), &readable[..]) {
            bail!(error.clone());
        }
        let (look, mut animation) = (
            Look { lock: self.look.lock.or(Some(limits)), ..self.look },
            Animation::new(self.page, out)?,
        );
        for position in readable {
            animation.add(&self.figure(Some(position))?, &look)?;
        }
        Ok(errors)
    }

    fn figure(&self, position: Option<usize>) -> series::Result<Figure> {
        let reader = self.subject.reader(self.series, position)?;
        Ok(self
            .subject
            .scene(&reader, ReadBudget::whole(ReadBudget::PIXELS, self.progress))?
            .into_figure(self.series, &reader.moment()))
    }
}

/// The folder of a run, and those below it that tell its diagnostics apart: `scan3/lab`.
pub fn run_name(series: &Series) -> String {
    /// Where codes put their output, below the run's folder.
    const OUTPUT: [&str; 3] = ["diags", "lab_diags", "simoutput"];
    const NAMELESS: [&str; 6] = ["diag", "diag1", "hdf5", "openpmd", "output", "data"];
    let is_in = |names: &[&str], name: &str| names.contains(&name.to_lowercase().as_str());
    let folder = Path::new(".").join(series.pattern()).with_file_name("");
    let folder = folder.canonicalize().unwrap_or(folder);
    let names: Vec<_> = folder.iter().map(|name| name.to_string_lossy()).collect();
    let output =
        names.iter().rposition(|name| is_in(&OUTPUT, name)).filter(|at| names.len() - at <= 3);
    let telling = |name: &&Cow<'_, str>| !is_in(&OUTPUT, name) && !is_in(&NAMELESS, name);
    let (above, below) = names.split_at(output.unwrap_or(names.len()));
    text::join(above.iter().rfind(telling).into_iter().chain(below.iter().filter(telling)), "/")
}

impl Scene {
    /// The scene with a caption that says what it is from.
    pub fn into_figure(self, series: &Series, moment: &str) -> Figure {
        let partial = if self.share < 1.0 {
            format!("from {} of the data", text::percent(self.share))
        } else {
            String::new()
        };
        let caption = text::join(
            [moment, &self.place, &partial].into_iter().filter(|part| !part.is_empty()),
            "  ·  ",
        );
        let title = format!("{}: {}", run_name(series), self.title);
        Figure { title, caption, facts: self.facts, plots: vec![self.plot] }
    }
}
