//! The plot of a subject in one run, in two side by side, or as their difference.

use std::borrow::Cow;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::Stylize;
use ratatui::text::Span;
use series::Result;
use store::Progress;
use widgets::{Look, Plot, PlotView};

use super::look::{facts, one_range};
use super::two_runs::{captions, carry, in_second_run, lag, together};
use crate::browser::context::Context;
use crate::browser::loader::{Activity, Job, Same, Slot};
use crate::browser::open_series::SecondRun;
use crate::browser::paint;
use crate::browser::pixels::Picture;
use crate::browser::report::Row;
use crate::figure::Figure;
use crate::text;
use crate::view::{ReadBudget, Reader, Scene, Subject};

/// From this width on, two runs are side by side, and below it one above the other.
const WIDE: u16 = 72;

#[derive(Clone, PartialEq)]
struct ReadScene {
    reader: Same<Reader>,
    /// The run whose values are taken off.
    less: Option<Same<Reader>>,
    subject: Subject,
    size: [usize; 2],
    budget: u64,
}

impl ReadScene {
    fn new(reader: &Arc<Reader>, subject: Subject, context: &Context) -> Self {
        let (size, budget) = (context.sharpness, context.budget);
        Self { reader: Same(reader.clone()), less: None, subject, size, budget }
    }
}

impl Job for ReadScene {
    type Output = Scene;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Scene)) -> Result<Scene> {
        let budget =
            ReadBudget { size: self.size, budget: self.budget, progress, publish: Some(publish) };
        self.subject.scene_less(&self.reader, self.less.as_deref(), budget)
    }
}

/// What is drawn over a plot, in fractions of the axes of the first run.
#[derive(Clone, Copy, Default)]
pub struct Overlay {
    pub cursor: Option<[f64; 2]>,
    pub outline: Option<[[f64; 2]; 2]>,
}

#[derive(Default)]
pub struct SubjectPlot {
    first: Slot<ReadScene>,
    second: Slot<ReadScene>,
    /// Whether the second run has a plot of its own.
    is_paired: bool,
}

/// One plot on screen, or why there is none.
struct Panel<'a> {
    area: Rect,
    plot: Result<Cow<'a, Plot>, Row>,
}

impl SubjectPlot {
    /// Without a subject, as while the iteration is being opened, the old plot stays for a moment.
    pub fn update(
        &mut self,
        subject: Option<Subject>,
        second: Option<&SecondRun>,
        context: &Context,
    ) {
        let path = &context.cursor.path;
        let first = subject
            .zip(context.reader())
            .map(|(subject, reader)| ReadScene::new(reader, subject, context));
        let other =
            second.and_then(|second| Some((second, second.run.page.output()?.reader_of(path))));
        self.is_paired = second.is_some_and(|second| !second.is_subtracted);
        let beside = other.zip(first.as_ref()).filter(|_| self.is_paired).and_then(
            |((second, reader), first)| {
                Some(ReadScene::new(
                    reader,
                    in_second_run(&first.subject, second, reader, context)?,
                    context,
                ))
            },
        );
        let first = match second.is_some_and(|second| second.is_subtracted) {
            true => first
                .zip(other)
                .map(|(first, (_, less))| ReadScene { less: Some(Same(less.clone())), ..first }),
            false => first,
        };
        self.second.want_or_suspend(beside);
        self.first.want_or_suspend(first.clone());

        let is_whole =
            !self.first.is_busy() && self.first.output().is_some_and(|scene| scene.share == 1.0);
        if let Some((job, next)) = first.zip(context.run.page.prefetched())
            && is_whole
            && job.less.is_none()
            && job.budget < u64::MAX
        {
            self.first
                .prefetch(Some(ReadScene { reader: Same(next.reader_of(path).clone()), ..job }));
        }
    }

    pub fn activity(&self) -> Activity {
        self.first.activity().max(self.second.activity())
    }

    /// The scene of the first run, or for a moment the one before it.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.first.shown()
    }

    pub fn plots(&self) -> impl Iterator<Item = &Plot> + Clone {
        let second = self.second.shown().filter(|_| self.is_paired);
        self.scene().into_iter().chain(second).map(|scene| &scene.plot)
    }

    /// What has been done to the selection, and where it is cut.
    pub fn place(&self, context: &Context) -> String {
        let less = context
            .second
            .as_ref()
            .filter(|_| self.first.job().is_some_and(|job| job.less.is_some()));
        let less = less.map(|second| format!("minus {}", second.run.name));
        let place = self.scene().map(|scene| scene.place.clone()).filter(|place| !place.is_empty());
        text::join(less.into_iter().chain(place), ", ")
    }

    /// The room of each run, beneath the line that names it.
    pub fn halves(area: Rect) -> [Rect; 2] {
        let halves = match area.width {
            WIDE.. => Layout::horizontal(Constraint::from_fills([1, 1])).spacing(2),
            _ => Layout::vertical(Constraint::from_fills([1, 1])),
        };
        halves.areas(area).map(|half| Rect {
            y: half.y + 1,
            height: half.height.saturating_sub(1),
            ..half
        })
    }

    fn panels<'a>(&'a self, area: Rect, context: &Context) -> Vec<Panel<'a>> {
        let panel = |slot: &'a Slot<ReadScene>, area| {
            let waits = context.second.as_ref().filter(|second| second.run.page.output().is_none());
            let excuse = || {
                waits
                    .filter(|_| slot.job().is_none())
                    .map_or_else(|| paint::excuse(slot), |second| paint::excuse(&second.run.page))
            };
            Panel {
                area,
                plot: slot.shown().map(|scene| Cow::Borrowed(&scene.plot)).ok_or_else(excuse),
            }
        };
        match Vec::from_iter(self.plots())[..] {
            _ if !self.is_paired => vec![panel(&self.first, area)],
            [Plot::Chart(first), Plot::Chart(second)]
                if !first.bars && first.value.unit == second.value.unit =>
            {
                vec![Panel { area, plot: Ok(Cow::Owned(together([first, second], context))) }]
            }
            _ => [&self.first, &self.second]
                .into_iter()
                .zip(Self::halves(area))
                .map(|(slot, half)| panel(slot, half))
                .collect(),
        }
    }

    /// The part of `area` that the data of the first run fills.
    pub fn canvas(&self, look: &Look, area: Rect, context: &Context) -> Rect {
        let panels = self.panels(area, context);
        let (look, Panel { area, plot }) = (one_range(look, self.plots()), &panels[0]);
        plot.as_ref()
            .map_or(Rect::ZERO, |plot| PlotView::new(plot, &look, &context.theme).canvas(*area))
    }

    /// Where a cell of the screen lies on the axes of the first run.
    pub fn fractions(
        &self,
        place: Position,
        look: &Look,
        area: Rect,
        context: &Context,
    ) -> Option<[f64; 2]> {
        let (panels, own) = (self.panels(area, context), &self.scene()?.plot);
        let look = one_range(look, self.plots());
        panels.iter().find_map(|Panel { area, plot }| {
            let plot = plot.as_ref().ok()?;
            let fractions =
                fractions(place, PlotView::new(plot, &look, &context.theme).canvas(*area))?;
            Some([0, 1].map(|side| carry(fractions[side], side, plot, own)))
        })
    }

    pub fn picture(&self, look: &Look, area: Rect, context: &Context) -> Option<Picture> {
        let scene = self.scene().filter(|_| !self.is_paired)?;
        let Plot::Heatmap(heatmap) = &scene.plot else { return None };
        let (shader, canvas) =
            (heatmap.shader(look, &context.theme), self.canvas(look, area, context));
        Some(Picture { scene: Same(scene.clone()), shader, canvas })
    }

    pub fn draw(
        &self,
        look: &Look,
        over: Overlay,
        area: Rect,
        context: &Context,
        buffer: &mut Buffer,
    ) {
        let (panels, theme) = (self.panels(area, context), &context.theme);
        let look = one_range(look, self.plots());
        for (Panel { area, plot }, caption) in panels.iter().zip(captions(context)) {
            if panels.len() > 1 && area.height > 0 {
                let line = Rect { y: area.y - 1, height: 1, ..*area };
                paint::clipped(&text::escape(&caption).fg(theme.species).into(), line, buffer);
            }
            let plot = match plot {
                Ok(plot) => plot,
                Err(excuse) => {
                    paint::message(excuse, theme, *area, buffer);
                    continue;
                }
            };
            let own = self.scene().map_or(&**plot, |scene| &scene.plot);
            let carry = |fraction, side| carry(fraction, side, own, plot);
            PlotView::new(plot, &look, theme)
                .cursor(over.cursor.map(|at| [0, 1].map(|side| carry(at[side], side))))
                .outline(
                    over.outline
                        .map(|ends| [0, 1].map(|side| ends[side].map(|end| carry(end, side)))),
                )
                .draw(*area, buffer);
        }
    }

    /// Those of an outdated scene are never shown. Those of two runs take turns.
    pub fn facts(&self, context: &Context) -> Vec<Span<'_>> {
        let mut ranked = Vec::new();
        let slots = [&self.first, &self.second].into_iter().take(1 + usize::from(self.is_paired));
        for (slot, run) in slots.zip(context.runs()) {
            let Some(scene) = slot.output() else { continue };
            let name = if self.is_paired {
                format!("{}: ", text::escape(&run.name))
            } else {
                String::new()
            };
            let own = facts(&scene.facts, scene.share, slot.is_busy(), &context.theme).into_iter();
            ranked.extend(
                own.map(|fact| Span::styled(format!("{name}{}", fact.content), fact.style))
                    .enumerate(),
            );
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        let lag = context.second.as_ref().and_then(|second| lag(second, context));
        lag.into_iter().chain(ranked.into_iter().map(|(_, fact)| fact)).collect()
    }

    /// Those notes of the first run that `matter` here. View 3 has all.
    pub fn notes(&self, matter: impl Fn(&str) -> bool, context: &Context) -> Vec<Span<'_>> {
        let notes = self.first.output().into_iter().flat_map(|scene| &scene.notes);
        notes
            .filter(|note| matter(note))
            .map(|note| text::escape(note).fg(context.theme.muted))
            .collect()
    }

    /// What is on screen of two runs, which no single subject stands for.
    pub fn figure(&self, context: &Context) -> Option<Figure> {
        let (second, scene) = (context.second.as_ref()?, self.first.output()?);
        let panels = self.panels(context.area, context).into_iter();
        let plots =
            panels.map(|panel| panel.plot.ok().map(Cow::into_owned)).collect::<Option<_>>()?;
        let runs = text::join(
            captions(context),
            if second.is_subtracted { "  minus  " } else { "  and  " },
        );
        let facts = self.facts(context).into_iter().map(|span| span.content.into());
        let facts = [scene.place.clone()].into_iter().chain(facts).filter(|fact| !fact.is_empty());
        Some(Figure { title: scene.title.clone(), caption: runs, facts: facts.collect(), plots })
    }
}

/// Where a cell of the screen lies in a canvas, as fractions from its lower left corner.
pub fn fractions(place: Position, canvas: Rect) -> Option<[f64; 2]> {
    canvas.contains(place).then(|| {
        let across = (f64::from(place.x - canvas.x) + 0.5) / f64::from(canvas.width);
        [across, (f64::from(canvas.bottom() - place.y) - 0.5) / f64::from(canvas.height)]
    })
}
