//! View 5: the selection over time.

mod job;
mod measure;

use std::rc::Rc;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::style::Stylize;
use widgets::{Look, PlotView};

use self::job::{Point, ReadTrend, Request};
use self::measure::{Measure, Source};
use super::behavior::{Behavior, Gesture, Hint, Reply, heading};
use super::plots::{facts, fractions, restyle};
use crate::browser::context::Context;
use crate::browser::dialog::{Action, Choice, Dialog};
use crate::browser::keys::Command;
use crate::browser::layout::split_off_lines;
use crate::browser::loader::{Activity, Same, Slot};
use crate::browser::open_series::Cache;
use crate::browser::paint;
use crate::figure::Figure;
use crate::text;
use crate::view::run_name;

/// How many sources keep their points, so that going back to one reads nothing.
const KEPT: usize = 8;

#[derive(Default)]
pub struct TrendPane {
    look: Look,
    /// The names of the measures that were asked for; none for the usual one.
    chosen: Vec<String>,
    shown: Vec<Measure>,
    /// The most recently used last.
    caches: Vec<(Source, Arc<Cache<Point>>)>,
    trend: Slot<ReadTrend>,
}

impl TrendPane {
    pub fn new(look: Look) -> Self {
        Self { look, ..Self::default() }
    }

    fn cache(&mut self, source: &Source) -> Arc<Cache<Point>> {
        let known = self.caches.iter().position(|(own, _)| own == source);
        let cache = known.map(|at| self.caches.remove(at).1).unwrap_or_default();
        self.caches.drain(..self.caches.len().saturating_sub(KEPT));
        self.caches.push((source.clone(), cache.clone()));
        cache
    }

    /// That of each chart, and that of the facts.
    fn areas(&self, context: &Context) -> (Rc<[Rect]>, Rect) {
        let [plots, facts] = split_off_lines(context.body(), 2);
        let count = self.trend.shown().map_or(0, |trend| trend.plots.len());
        (Layout::vertical(vec![Constraint::Fill(1); count]).split(plots), facts)
    }

    fn title(&self) -> String {
        format!("{} over time", text::join(self.shown.iter().map(|measure| &measure.name), ", "))
    }
}

impl Behavior for TrendPane {
    fn update(&mut self, context: &mut Context) {
        let mut offered = Measure::offered(context);
        if !offered.is_empty() {
            let named = |name: &String| offered.iter().find(|own| own.name == *name).cloned();
            self.shown = self.chosen.iter().filter_map(named).collect();
            self.shown.extend(offered.drain(..1).filter(|_| self.chosen.is_empty()));
        }
        // A job that writes faster than the series is read must not keep it from ending.
        self.trend.receive();
        let running = self.trend.job().filter(|_| self.trend.is_busy());
        let running = running.and_then(|job| Some(job.requests.first()?.snapshot.clone()));
        let snapshot = running.unwrap_or_else(|| Same(context.run.snapshot.clone()));
        let requests = (self.shown.clone().into_iter())
            .map(|measure| Request {
                snapshot: snapshot.clone(),
                points: Same(self.cache(&measure.source)),
                measure,
            })
            .collect();
        let is_behind = snapshot != Same(context.run.snapshot.clone());
        self.trend.want(Some(ReadTrend { requests, budget: context.budget }));
        if let Some(Ok(trend)) = self.trend.news().filter(|_| !is_behind) {
            trend.marks.iter().for_each(|(&number, &mark)| context.run.mark(number, Some(mark)));
        }
    }

    fn hide(&mut self) {
        self.trend.want(None);
    }

    fn activity(&self) -> Activity {
        self.trend.activity()
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        heading(&self.title(), Some(""), context, buffer);
        let (theme, (areas, beneath)) = (&context.theme, self.areas(context));
        let Some(trend) = self.trend.shown() else {
            return paint::message(&paint::excuse(&self.trend), theme, context.body(), buffer);
        };
        let now = context.cursor.number.and_then(|number| trend.places.get(&number));
        for (plot, &area) in trend.plots.iter().zip(areas.iter()) {
            let cursor = now.map(|&now| [plot.x().fraction(now), 0.0]);
            PlotView::new(plot, &self.look, theme).cursor(cursor).draw(area, buffer);
        }
        if let Some(trend) = self.trend.output() {
            let here = context.cursor.number.and_then(|number| trend.at(number));
            let here = here.map(|here| text::escape(&here).into_owned().fg(theme.accent));
            let facts = facts(&trend.facts, trend.share, self.trend.is_busy(), theme);
            paint::flowed(here.into_iter().chain(facts), beneath, buffer);
        }
    }

    fn reselect(&mut self) {
        (self.chosen, self.look.lock) = (Vec::new(), None);
    }

    fn apply(&mut self, command: Command, context: &mut Context) -> Reply {
        match command {
            Command::Move(direction, stride) => {
                context.step(stride.distance(direction, context.run.series().entries().len() / 10));
                Reply::Done
            }
            Command::Variant => {
                let choice =
                    |own: Measure| Choice::new(&own.name, "", Action::Curve(own.name.clone()));
                let choices = Measure::offered(context).into_iter().map(choice).collect();
                Reply::Ask(Dialog::choose("Plot over time", choices).into())
            }
            _ => restyle(
                &mut self.look,
                command,
                self.trend.shown().and_then(|trend| trend.plots.first()),
            ),
        }
    }

    fn perform(&mut self, action: Action, _: &mut Context) {
        if let Action::Curve(name) = action {
            (self.chosen, self.look.lock) = (vec![name], None);
        }
    }

    fn point(&mut self, gesture: Gesture, place: Position, context: &mut Context) -> Reply {
        let Some(trend) = self.trend.shown() else { return Reply::Unused };
        if let Gesture::Wheel { up } = gesture {
            context.step(if up { -1 } else { 1 });
            return Reply::Done;
        }
        for (plot, &area) in trend.plots.iter().zip(self.areas(context).0.iter()) {
            let canvas = PlotView::new(plot, &self.look, &context.theme).canvas(area);
            if let Some([across, _]) = fractions(place, canvas) {
                let distance = |time: f64| (plot.x().fraction(time) - across).abs();
                let nearest =
                    trend.places.iter().min_by(|a, b| distance(*a.1).total_cmp(&distance(*b.1)));
                context.cursor.go_to(nearest.map(|(&number, _)| number));
            }
        }
        Reply::Done
    }

    fn hints(&self, _: &Context) -> Vec<Hint> {
        vec![("v", "what to plot"), ("N", "first NaN"), ("s", "scale")]
    }

    fn look(&self) -> Look {
        self.look
    }

    fn figure(&self, context: &Context) -> Option<Figure> {
        let trend = self.trend.output()?;
        let partial =
            (trend.share < 1.0).then(|| format!("from {} of the data", text::percent(trend.share)));
        Some(Figure {
            title: format!("{}: {}", run_name(context.run.series()), context.cursor.path),
            caption: self.title(),
            facts: partial.into_iter().chain(trend.facts.clone()).collect(),
            plots: trend.plots.clone(),
        })
    }
}
