//! A subject as a picture file: of one iteration, or as a GIF of many with one colour range.

use std::io::Write;

use anyhow::{Result, bail};
use series::Series;
use store::Progress;
use widgets::{Limits, Look};

use super::{ReadBudget, Scene, Subject};
use crate::figure::{Animation, Figure, Format};
use crate::text;

/// All that a picture file is made from.
pub struct Export<'a> {
    pub series: &'a Series,
    /// The iterations. Without any, the subject lies outside of them.
    pub positions: &'a [usize],
    pub subject: &'a Subject,
    pub look: Look,
    pub progress: &'a Progress,
}

impl Export<'_> {
    /// Writes the picture, and returns the errors of the iterations that a GIF has to go without.
    pub fn write(&self, format: Format, out: impl Write) -> Result<Vec<series::Error>> {
        match (self.positions, format) {
            ([] | [_], _) => self
                .figure(self.positions.first().copied())?
                .write(&self.look, format, out)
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
                    limits = limits.union(figure.plot.limits(self.look.clip));
                    readable.push(position);
                }
                Err(error) => errors.push(error),
            }
            self.progress.check()?;
        }
        if let (Some(error), []) = (errors.last(), &readable[..]) {
            bail!(error.clone());
        }
        let (look, mut animation) =
            (Look { lock: self.look.lock.or(Some(limits)), ..self.look }, Animation::new(out)?);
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

impl Scene {
    /// The scene with a caption that says what it is from.
    pub fn into_figure(self, series: &Series, moment: &str) -> Figure {
        let name = series.pattern().file_name().unwrap_or_default().to_string_lossy();
        let partial = if self.share < 1.0 {
            format!("from {} of the data", text::percent(self.share))
        } else {
            String::new()
        };
        let caption = text::join(
            [&name, moment, &self.place, &partial].into_iter().filter(|part| !part.is_empty()),
            "  ·  ",
        );
        Figure { title: self.title, caption, plot: self.plot }
    }
}
