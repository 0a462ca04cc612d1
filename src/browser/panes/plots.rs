//! What the panes with plots share: reading a subject, the keys of the look, and the facts beneath.

use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Span;
use series::Result;
use store::Progress;
use widgets::{Colormap, Look, Plot, PlotView, Scale, Theme};

use super::behavior::{Reply, after};
use crate::browser::context::Context;
use crate::browser::keys::Command;
use crate::browser::loader::{Activity, Job, Same, Slot};
use crate::browser::paint;
use crate::browser::pixels::Picture;
use crate::text;
use crate::view::{ReadBudget, Reader, Scene, Subject};

/// The shares of values that saturate at each end, in the order of the key.
const CLIPS: [Option<f64>; 5] = [None, Some(0.0), Some(0.001), Some(0.01), Some(0.05)];

#[derive(Clone, PartialEq)]
struct ReadScene {
    reader: Same<Reader>,
    subject: Subject,
    size: [usize; 2],
    budget: u64,
}

impl Job for ReadScene {
    type Output = Scene;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Scene)) -> Result<Scene> {
        let (size, budget) = (self.size, self.budget);
        self.subject
            .scene(&self.reader, ReadBudget { size, budget, progress, publish: Some(publish) })
    }
}

/// What is drawn over a plot, in fractions of its axes.
#[derive(Clone, Copy, Default)]
pub struct Overlay {
    pub cursor: Option<[f64; 2]>,
    pub outline: Option<[[f64; 2]; 2]>,
}

/// The plot of a subject at the cursor's iteration.
#[derive(Default)]
pub struct SubjectPlot(Slot<ReadScene>);

impl SubjectPlot {
    /// Without a subject, as while the iteration is being opened, the old plot stays for a moment.
    pub fn update(&mut self, subject: Option<Subject>, context: &Context) {
        let Some((subject, reader)) = subject.zip(context.reader()) else {
            return self.0.suspend();
        };
        let job = |reader: &Arc<Reader>| ReadScene {
            reader: Same(reader.clone()),
            subject: subject.clone(),
            size: context.sharpness,
            budget: context.budget,
        };
        self.0.want(Some(job(reader)));
        let is_whole = !self.0.is_busy() && self.0.output().is_some_and(|scene| scene.share == 1.0);
        if let Some(next) = context.run.page.prefetched().filter(|_| is_whole) {
            let next =
                job(next.get(&context.cursor.path).map_or(next.main(), |(reader, _)| reader));
            self.0.prefetch((context.budget < u64::MAX).then_some(next));
        }
    }

    pub fn clear(&mut self) {
        self.0.want(None);
    }

    pub fn activity(&self) -> Activity {
        self.0.activity()
    }

    /// The scene, or for a moment the one before it.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.0.shown()
    }

    pub fn place(&self) -> &str {
        self.scene().map_or("", |scene| &scene.place)
    }

    /// The part of `area` that the data fills.
    pub fn canvas(&self, look: &Look, area: Rect, context: &Context) -> Rect {
        let canvas =
            |scene: &Arc<Scene>| PlotView::new(&scene.plot, look, &context.theme).canvas(area);
        self.scene().map_or(Rect::ZERO, canvas)
    }

    pub fn picture(&self, look: &Look, area: Rect, context: &Context) -> Option<Picture> {
        let scene = self.scene()?;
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
        let theme = &context.theme;
        match self.scene() {
            Some(scene) => {
                let view = PlotView::new(&scene.plot, look, theme);
                view.cursor(over.cursor).outline(over.outline).draw(area, buffer);
            }
            None => paint::message(&paint::excuse(&self.0), theme, area, buffer),
        }
    }

    /// Those of an outdated scene are never shown.
    pub fn facts(&self, context: &Context) -> Vec<Span<'_>> {
        let (busy, theme) = (self.0.is_busy(), &context.theme);
        self.0
            .output()
            .map(|scene| facts(&scene.facts, scene.share, busy, theme))
            .unwrap_or_default()
    }
}

/// Facts in their colours, behind the share of the data that they are from if that is not all.
pub fn facts<'a>(facts: &'a [String], share: f64, busy: bool, theme: &Theme) -> Vec<Span<'a>> {
    let rest = if busy { "…" } else { "; ! reads the rest" };
    let partial = (share < 1.0)
        .then(|| format!("from {} of the data{rest}", text::percent(share)).fg(theme.warning));
    let fact = |fact: &'a String| {
        let alarming = fact.starts_with('×').then(|| Style::from(theme.not_finite).bold());
        Span::styled(text::escape(fact), alarming.unwrap_or_default())
    };
    partial.into_iter().chain(facts.iter().map(fact)).collect()
}

/// Changes the look of a plot, if the command is one for that.
pub fn restyle(look: &mut Look, command: Command, plot: Option<&Plot>) -> Reply {
    match command {
        Command::Scale => {
            let current = plot.map(|plot| plot.scale(look)).or(look.scale);
            look.scale = Some(after(&Scale::ALL, current.unwrap_or_default()));
        }
        Command::Colormap => {
            let maps: Vec<_> = [None].into_iter().chain(Colormap::ALL.map(Some)).collect();
            look.colormap = after(&maps, look.colormap);
        }
        Command::Clip => look.clip = after(&CLIPS, look.clip),
        Command::Lock if look.lock.is_some() => look.lock = None,
        Command::Lock => *look = plot.map_or(*look, |plot| look.shared([plot])),
        _ => return Reply::Unused,
    }
    Reply::Done
}

/// Where a cell of the screen lies in a canvas, as fractions from its lower left corner.
pub fn fractions(place: Position, canvas: Rect) -> Option<[f64; 2]> {
    canvas.contains(place).then(|| {
        let across = (f64::from(place.x - canvas.x) + 0.5) / f64::from(canvas.width);
        [across, (f64::from(canvas.bottom() - place.y) - 0.5) / f64::from(canvas.height)]
    })
}
