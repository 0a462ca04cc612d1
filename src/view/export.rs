//! A subject as a picture file: of one iteration, or as a GIF of many with the same axes.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use series::{Series, sweep};
use store::{Progress, parallel};
use widgets::{Limits, Look};

use super::histogram::{HistogramPlot, steady_ranges};
use super::reader::Reader;
use super::scene::{ReadBudget, Scene};
use super::style::Style;
use super::subject::Subject;
use crate::figure::{Animation, Figure, Format, Page};
use crate::text;

/// All that a picture is made from.
pub struct Export<'a> {
    pub series: &'a Series,
    /// The run whose values are taken off.
    pub less: Option<&'a Series>,
    /// The iterations. Without any, the subject lies outside of them.
    pub positions: &'a [usize],
    pub subject: &'a Subject,
    pub style: &'a Style,
    pub page: &'a Page,
    pub progress: &'a Progress,
}

/// An iteration of a GIF, and what is shown of it.
type Frame<'a> = (usize, Cow<'a, Subject>);

impl Export<'_> {
    /// Writes the picture, and returns the errors of the iterations that a GIF has to go without.
    pub fn write(&self, format: Format, out: impl Write) -> Result<Vec<series::Error>> {
        match (self.positions, format) {
            ([] | [_], _) => {
                let figure = self.figure(self.positions.first().copied(), self.subject)?;
                figure
                    .write(&self.style.look_of(figure.plots[0].value())?, self.page, format, out)
                    .map(|()| Vec::new())
            }
            (_, Format::Gif) => self.animate(out),
            _ => bail!("a PNG or SVG shows one iteration; choose it with -i, or write a .gif"),
        }
    }

    /// The scene of one iteration with at most `size` samples, and when that is.
    pub fn scene(
        &self,
        position: Option<usize>,
        subject: &Subject,
        size: [usize; 2],
    ) -> series::Result<(Scene, String)> {
        let reader = Reader::holding(self.series, position, subject.path())?;
        let other =
            self.less.map(|other| Reader::counterpart(&reader.iteration, other, subject.path()));
        let budget = ReadBudget::whole(size, self.progress);
        Ok((subject.scene_less(&reader, other.transpose()?.as_ref(), budget)?, reader.moment()))
    }

    /// The ranges that all frames share are found in passes of their own, so that memory holds only
    /// a few frames.
    fn animate(&self, out: impl Write) -> Result<Vec<series::Error>> {
        let mut frames: Vec<Frame<'_>> =
            self.positions.iter().map(|&at| (at, Cow::Borrowed(self.subject))).collect();
        let mut errors = Vec::new();
        if let Subject::Histogram(histogram) = self.subject {
            let axes =
                self.survey(&mut frames, &mut errors, |scene| HistogramPlot::axes_of(&scene.plot))?;
            for ((_, subject), ranges) in frames.iter_mut().zip(steady_ranges(&axes)) {
                let mut zoomed = histogram.clone();
                zoomed.zoom(ranges);
                *subject = Cow::Owned(Subject::Histogram(zoomed));
            }
        }
        let own_look =
            |scene: &Scene| Ok(self.style.look_of(scene.plot.value())?.shared([&scene.plot]));
        let looks = self
            .survey(&mut frames, &mut errors, own_look)?
            .into_iter()
            .collect::<series::Result<Vec<_>>>()?;
        let lock = looks.iter().flat_map(|look| look.lock).reduce(Limits::union);
        let look = Look { lock, ..looks.last().copied().unwrap_or_default() };

        let mut animation = Animation::new(self.page.size, out)?;
        let draw = |(position, subject): &Frame<'_>| {
            parallel::compute(|| self.figure(Some(*position), subject)?.frame(&look, self.page))
        };
        sweep(&frames, self.progress, draw, |_, frame| animation.add(&frame?))?;
        Ok(errors)
    }

    /// Measures the scene of each frame. Those that have none are dropped, unless that is all.
    fn survey<T: Send>(
        &self,
        frames: &mut Vec<Frame<'_>>,
        errors: &mut Vec<series::Error>,
        measure: impl Fn(&Scene) -> T + Sync,
    ) -> series::Result<Vec<T>> {
        let (mut kept, mut measures) = (Vec::new(), Vec::new());
        let read = |(position, subject): &Frame<'_>| {
            parallel::compute(|| {
                self.scene(Some(*position), subject, self.samples())
                    .map(|(scene, _)| measure(&scene))
            })
        };
        sweep(frames, self.progress, read, |frame, outcome| {
            match outcome {
                Ok(measure) => {
                    kept.push(frame.clone());
                    measures.push(measure);
                }
                Err(error) => errors.push(error),
            }
            Ok::<_, series::Error>(())
        })?;
        *frames = kept;
        errors.last().filter(|_| measures.is_empty()).cloned().map_or(Ok(measures), Err)
    }

    /// About as many as the plot has pixels.
    fn samples(&self) -> [usize; 2] {
        self.page.size.map(|length| (length as usize * 4 / 5).min(2048))
    }

    fn figure(&self, position: Option<usize>, subject: &Subject) -> series::Result<Figure> {
        let (scene, moment) = self.scene(position, subject, self.samples())?;
        let runs = text::join([self.series].into_iter().chain(self.less).map(run_name), " − ");
        Ok(scene.into_figure(&runs, &moment))
    }
}

impl Scene {
    /// The scene with a title and a caption that say which run and which moment it is of.
    pub fn into_figure(self, run: &str, moment: &str) -> Figure {
        // The signs that tie a fact to its pattern in a terminal mean nothing on paper.
        let facts = self.facts.iter().map(|fact| fact.trim_start_matches(['×', '╱', ' ']).into());
        let caption = [moment, &self.place].into_iter().filter(|part| !part.is_empty());
        Figure {
            title: format!("{run}: {}", self.title),
            caption: text::join(caption, "  ·  "),
            facts: facts.collect(),
            plots: vec![self.plot],
        }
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
