//! Plots: reading one, listing the chunks behind one, and saving one.

use std::path::PathBuf;

use series::{Error, Result, Series};
use store::{Cause, Layout, Progress};
use widgets::Look;

use super::trend::Trend;
use crate::browser::loader::{Job, Same};
use crate::figure::{Format, Page};
use crate::output::Output;
use crate::text;
use crate::view::{Export, ReadBudget, Reader, Scene, Subject};

#[derive(Clone, PartialEq)]
pub struct ReadScene {
    pub reader: Same<Reader>,
    pub subject: Subject,
    pub size: [usize; 2],
    pub budget: u64,
}

impl Job for ReadScene {
    type Output = Scene;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Scene)) -> Result<Scene> {
        self.subject.scene(
            &self.reader,
            ReadBudget { size: self.size, budget: self.budget, progress, publish: Some(publish) },
        )
    }
}

#[derive(Clone, PartialEq)]
pub struct ReadChunks {
    pub reader: Same<Reader>,
    pub path: String,
}

impl Job for ReadChunks {
    type Output = Layout;

    fn run(&self, _: &Progress, _: &dyn Fn(Layout)) -> Result<Layout> {
        let iteration = &self.reader.iteration;
        let item = iteration.find(&self.path)?;
        let (layout, shape) = (iteration.layout(item)?, &iteration.component(item)?.shape);
        match shape {
            Some(shape) if layout.pieces.iter().any(|piece| piece.region.rank() != shape.len()) => {
                Err(Cause::Damaged("a piece has other axes than its array".into())
                    .at(&iteration.file))
            }
            _ => Ok(layout),
        }
    }
}

/// Writes a picture file. Its output says how that went.
#[derive(Clone, PartialEq)]
pub struct Save {
    pub series: Same<Series>,
    pub picture: Picture,
    pub look: Look,
    pub file: PathBuf,
    pub format: Format,
}

#[derive(Clone, PartialEq)]
pub enum Picture {
    /// A subject at the iteration in this position or, as a GIF, at all.
    Of(Subject, usize),
    Trend(Same<Trend>),
}

impl Job for Save {
    type Output = String;

    fn run(&self, progress: &Progress, _: &dyn Fn(String)) -> Result<String> {
        self.write(progress).map_err(|error| Error::Request(format!("{error:#}")))
    }
}

impl Save {
    fn write(&self, progress: &Progress) -> anyhow::Result<String> {
        let (series, look) = (&*self.series, self.look);
        anyhow::ensure!(
            store::Stat::of(&self.file).is_err(),
            "{} exists already; choose another name",
            self.file.display()
        );
        let mut out = Output::create(Some(&self.file), self.format.ending())?;
        let skipped = match &self.picture {
            Picture::Of(subject, shown) => {
                let positions: Vec<_> = (0..series.entries().len())
                    .filter(|position| self.format == Format::Gif || position == shown)
                    .collect();
                Export {
                    series,
                    positions: &positions,
                    subject,
                    look,
                    page: &Page::default(),
                    progress,
                }
                .write(self.format, &mut out)?
            }
            Picture::Trend(trend) => trend
                .scene
                .clone()
                .into_figure(series, "")
                .write(&look, &Page::default(), self.format, &mut out)
                .map(|()| Vec::new())?,
        };
        out.finish()?;
        let lacking = skipped.first().map(|why| {
            format!(" without {}: {why}", text::counted(skipped.len() as u64, "iteration"))
        });
        Ok(format!("wrote {}{}", self.file.display(), lacking.unwrap_or_default()))
    }
}
