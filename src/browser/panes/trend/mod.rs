//! View 5: the selection over time.

mod job;
mod measure;
mod offers;

use std::mem::discriminant;
use std::sync::Arc;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Stylize;
use widgets::{Axis, Look, Plot, PlotView};

use self::job::{ReadTrend, Request};
use self::measure::{Point, Source};
use self::offers::Measure;
use super::behavior::{Behavior, Gesture, Hint, Reply, heading};
use super::look::{facts, one_range, restyle};
use super::plots::fractions;
use super::two_runs::in_second_run;
use crate::browser::context::{Context, Selected};
use crate::browser::dialog::Action;
use crate::browser::keys::Command;
use crate::browser::layout::{grid, split_off_lines};
use crate::browser::loader::{Activity, Same, Slot};
use crate::browser::open_series::{Cache, OpenSeries};
use crate::browser::paint;
use crate::browser::report::{Row, Tone};
use crate::figure::Figure;
use crate::text;

/// How many sources keep their points, so that going back to one reads nothing.
const KEPT: usize = 16;
/// A chart needs this many lines, or else the next ones go beside it.
const CHART_HEIGHT: u16 = 8;

/// The identity of a run, and what is measured in it.
type CacheKey = (u64, Source);

#[derive(Default)]
pub struct TrendPane {
    look: Look,
    /// The names of the measures that were asked for; none for the usual one.
    chosen: Vec<String>,
    /// The measures of each run.
    shown: Vec<Vec<Measure>>,
    /// The most recently used last.
    caches: Vec<(CacheKey, Arc<Cache<Point>>)>,
    trend: Slot<ReadTrend>,
}

impl TrendPane {
    pub fn new(look: Look) -> Self {
        Self { look, ..Self::default() }
    }

    /// What the chosen names stand for in a run; `None` while that cannot be told.
    fn measures(&self, run: &OpenSeries, context: &Context) -> Option<Vec<Measure>> {
        let filter = context.filter(run)?;
        let mut offered = Measure::offered(context, &filter);
        let named = |name: &String| {
            offered
                .iter()
                .find(|own| own.name == *name)
                .cloned()
                .unwrap_or_else(|| Measure::number(name, &filter))
        };
        let mut measures: Vec<_> = self.chosen.iter().map(named).collect();
        offered.truncate(measures.is_empty().into());
        measures.extend(offered);
        let second = context.second.as_ref().filter(|second| second.run.id == run.id);
        for (measure, second) in measures.iter_mut().filter_map(|own| Some((own, second?))) {
            if let Source::Line(subject) = &mut measure.source {
                let reader = second.run.page.output()?.reader_of(&context.cursor.path);
                **subject = in_second_run(subject, second, reader, context)?;
            }
        }
        Some(measures)
    }

    fn cache(&mut self, key: CacheKey) -> Arc<Cache<Point>> {
        let known = self.caches.iter().position(|(own, _)| *own == key);
        let cache = known.map(|at| self.caches.remove(at).1).unwrap_or_default();
        self.caches.drain(..self.caches.len().saturating_sub(KEPT));
        self.caches.push((key, cache.clone()));
        cache
    }

    fn job(&mut self, context: &Context) -> ReadTrend {
        let mut requests = Vec::new();
        for (run, measures) in context.runs().zip(self.shown.clone()) {
            let name = if context.second.is_some() { run.name.as_str() } else { "" };
            for measure in measures {
                let points = Same(self.cache((run.id, measure.source.clone())));
                requests.push(Request {
                    snapshot: Same(run.snapshot.clone()),
                    run: name.into(),
                    measure,
                    points,
                });
            }
        }
        ReadTrend { requests, budget: context.budget }
    }

    /// That of each plot, and that of the facts.
    fn areas(&self, context: &Context) -> (Vec<Rect>, Rect) {
        let [plots, facts] = split_off_lines(context.body(), 2);
        let count = self.trend.shown().map_or(1, |trend| trend.plots.len().max(1));
        (grid(plots, count, CHART_HEIGHT), facts)
    }

    fn title(&self) -> String {
        let names =
            text::join(self.shown.iter().take(1).flatten().map(|measure| &measure.name), ", ");
        format!("{names} over time")
    }
}

/// Which side of a plot time runs along, and that axis.
fn time_axis(plot: &Plot) -> (usize, &Axis) {
    match plot {
        Plot::Chart(chart) => (0, &chart.x),
        Plot::Heatmap(heatmap) => (1, &heatmap.y),
    }
}

impl Behavior for TrendPane {
    fn update(&mut self, context: &mut Context) {
        // Where the selection is absent, or its iteration is being opened, what was shown stays.
        if !matches!(context.selected, Selected::Nothing | Selected::Faulty(_))
            && let Some(shown) = context.runs().map(|run| self.measures(run, context)).collect()
        {
            self.shown = shown;
        }
        self.trend.receive();
        let job = self.job(context);
        // A job that writes faster than the series is read must not keep it from ending.
        let is_behind = self.trend.job().filter(|_| self.trend.is_busy()).is_some_and(|running| {
            let key = |job: &ReadTrend| {
                Vec::from_iter(
                    job.requests.iter().map(|own| (own.points.clone(), own.measure.clone())),
                )
            };
            *running != job && running.budget == job.budget && key(running) == key(&job)
        });
        if !is_behind {
            self.trend.want(Some(job));
            let news = self.trend.news().and_then(Result::ok);
            context.run.marks.extend(news.iter().flat_map(|trend| &trend.marks));
        }
    }

    fn hide(&mut self) {
        self.trend.want(None);
    }

    fn activity(&self) -> Activity {
        self.trend.activity()
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        let Some(trend) = self.trend.shown() else {
            return paint::excuse(&self.trend).draw(context, buffer);
        };
        if self.shown.iter().all(Vec::is_empty) {
            return Row::new("nothing of it is a number; v takes an expression", Tone::Muted)
                .draw(context, buffer);
        }
        heading(&self.title(), Some(""), context, buffer);
        let (theme, (areas, beneath)) = (&context.theme, self.areas(context));
        let now = context.cursor.number.and_then(|number| trend.places.get(&number));
        let look = one_range(&self.look, trend.plots.iter());
        for (plot, area) in trend.plots.iter().zip(areas) {
            let (side, axis) = time_axis(plot);
            let cursor = now.map(|&now| {
                if side == 0 { [axis.fraction(now), 0.0] } else { [0.0, axis.fraction(now)] }
            });
            PlotView::new(plot, &look, theme).cursor(cursor).draw(area, buffer);
        }
        if let Some(trend) = self.trend.output() {
            let second = context.second.as_ref().and_then(|second| second.run.page.job()?.number);
            let here = trend.at([context.cursor.number, second]).into_iter();
            let here = here.map(|words| text::escape(&words).into_owned().fg(theme.accent));
            let filter = text::escape(&context.filter_in_words()).into_owned().into();
            let facts = facts(&trend.facts, trend.share, self.trend.is_busy(), theme);
            paint::flowed(facts.into_iter().chain(here).chain([filter]), beneath, buffer);
        }
    }

    fn reselect(&mut self) {
        (self.chosen, self.shown) = Default::default();
    }

    fn unlock(&mut self) {
        self.look.lock = None;
    }

    fn apply(&mut self, command: Command, context: &mut Context) -> Reply {
        match command {
            Command::Move(direction, stride) => {
                context.step(stride.distance(direction, context.run.series().entries().len() / 10));
                Reply::Done
            }
            Command::Lock if self.trend.shown().is_some_and(|trend| trend.plots.len() > 1) => {
                Reply::Unused
            }
            Command::Variant | Command::Add => {
                offers::dialog(command == Command::Add, context).into()
            }
            _ => restyle(
                &mut self.look,
                command,
                self.trend.shown().into_iter().flat_map(|trend| trend.plots.first()),
            ),
        }
    }

    fn perform(&mut self, action: Action, _: &mut Context) {
        let Action::Curve { name, adds } = action else { return };
        let shown = self.shown.iter().take(adds.into()).flatten();
        (self.chosen, self.look.lock) = (shown.map(|own| own.name.clone()).collect(), None);
        match self.chosen.iter().position(|own| *own == name) {
            Some(at) => drop(self.chosen.remove(at)),
            None => self.chosen.push(name),
        }
    }

    fn point(&mut self, gesture: Gesture, place: Position, context: &mut Context) -> Reply {
        let Some(trend) = self.trend.shown() else { return Reply::Unused };
        if let Gesture::Wheel { up } = gesture {
            context.step(if up { -1 } else { 1 });
            return Reply::Done;
        }
        for (plot, area) in trend.plots.iter().zip(self.areas(context).0) {
            if let Some(fractions) =
                fractions(place, PlotView::new(plot, &self.look, &context.theme).canvas(area))
            {
                let (side, axis) = time_axis(plot);
                let distance = |time: f64| (axis.fraction(time) - fractions[side]).abs();
                let nearest =
                    trend.places.iter().min_by(|a, b| distance(*a.1).total_cmp(&distance(*b.1)));
                context.cursor.go_to(nearest.map(|(&number, _)| number));
            }
        }
        Reply::Done
    }

    fn hints(&self, context: &Context) -> Vec<Hint> {
        let particular =
            if context.species().is_some() { ("f", "filter") } else { ("N", "first NaN") };
        vec![("v", "what to plot"), ("a", "add"), particular, ("s", "scale")]
    }

    fn look(&self) -> Look {
        self.look
    }

    fn figure(&self, context: &Context) -> Option<Figure> {
        let trend = self.trend.output()?;
        let partial =
            (trend.share < 1.0).then(|| format!("from {} of the data", text::percent(trend.share)));
        let runs = text::join(context.runs().map(|run| &run.name), " and ");
        Some(Figure {
            title: format!("{runs}: {}, {}", text::short_path(&context.cursor.path), self.title()),
            caption: context.filter_in_words(),
            facts: partial.into_iter().chain(trend.facts.clone()).collect(),
            plots: trend.plots.clone(),
        })
    }

    /// One for each kind of source.
    fn command(&self, context: &Context) -> Option<String> {
        let mut groups: Vec<Vec<&Measure>> = Vec::new();
        for measure in self.shown.first()? {
            match groups
                .iter_mut()
                .find(|group| discriminant(&group[0].source) == discriminant(&measure.source))
            {
                Some(group) => group.push(measure),
                None => groups.push(vec![measure]),
            }
        }
        let comoving = self.trend.output().is_some_and(|trend| trend.comoving);
        let commands = groups.iter().map(|group| Measure::command(group, comoving, context));
        Some(commands.collect::<Option<Vec<_>>>()?.join("; "))
    }
}
