//! Something about the selection, over all iterations.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use series::{Detail, Item, Iteration, Result, Role, Series};
use store::{Progress, parallel};
use widgets::{Axis, Chart, Curve, Label, Mark, Plot, Sample, State};

use super::scan::{Pace, arrays, stats};
use crate::browser::loader::{Aside, Job, Same};
use crate::text;
use crate::view::{Reader, Scene};

/// What opening an iteration counts for, in bytes of the budget.
const OPENING: u64 = 256 << 10;

/// What is plotted.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    Extremes,
    NanCount,
    Particles,
    /// An attribute of the selection or of what it belongs to, and which of its numbers.
    Attribute(String, usize),
}

impl Measure {
    /// Those that suit an item, the usual one first.
    pub fn all_for(iteration: &Iteration, item: &Item) -> Vec<Self> {
        let mut measures = Vec::new();
        if iteration.record_of(item).is_some() || item.component.is_some() {
            measures.push(Self::Extremes);
        }
        if iteration.ancestry(item).any(|item| item.role == Role::Species) {
            measures.push(Self::Particles);
        }
        measures.push(Self::NanCount);
        for (name, value) in iteration.ancestry(item).flat_map(|item| item.attributes.iter()) {
            let own =
                (0..value.numbers().len().min(8)).map(|index| Self::Attribute(name.into(), index));
            measures.extend(own.filter(|measure| !measures.contains(measure)).collect::<Vec<_>>());
        }
        measures
    }

    pub fn name(&self) -> String {
        match self {
            Self::Extremes => "extremes".into(),
            Self::NanCount => "NaN count".into(),
            Self::Particles => "macroparticles".into(),
            Self::Attribute(name, 0) => name.clone(),
            Self::Attribute(name, index) => format!("{name}[{index}]"),
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct ReadTrend {
    pub series: Same<Series>,
    pub path: String,
    pub measure: Measure,
    /// The angle at which the selection's modes are summed, if they are.
    pub theta: Option<f64>,
    pub unit: Aside<String>,
    pub budget: u64,
    /// What an earlier job found, before the series grew or the budget did.
    pub known: Aside<Option<Arc<Trend>>>,
}

#[derive(Clone, Copy)]
pub struct Point {
    value: Sample,
    pub mark: Option<Mark>,
}

pub struct Trend {
    /// By iteration number.
    pub points: BTreeMap<u64, Point>,
    pub scene: Scene,
}

impl Job for ReadTrend {
    type Output = Trend;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Trend)) -> Result<Trend> {
        let entries = self.series.entries();
        let mut points =
            self.known.0.as_ref().map(|known| known.points.clone()).unwrap_or_default();
        // A running job may since have completed these.
        points.pop_last();
        points.retain(|_, point| point.mark != Some(Mark::Unreadable));
        let missing: Vec<_> = (0..entries.len())
            .filter(|&position| !points.contains_key(&entries[position].number))
            .collect();
        let (spent, pace) = (AtomicU64::new(0), Pace::new());
        let afford = |bytes: u64| {
            spent.fetch_add(bytes.min(1 << 40), Relaxed).saturating_add(bytes) <= self.budget
        };
        let measure = |job: usize| {
            (entries[missing[job]].number, self.point(missing[job], &afford, progress))
        };
        parallel::ordered(missing.len(), measure, |(number, point)| {
            progress.check()?;
            points.extend(point.map(|point| (number, point)));
            if pace.due() {
                publish(self.trend(points.clone()));
            }
            Ok::<_, series::Error>(())
        })?;
        Ok(self.trend(points))
    }
}

impl ReadTrend {
    /// `None` if it is beyond the budget.
    fn point(
        &self,
        position: usize,
        afford: &impl Fn(u64) -> bool,
        progress: &Progress,
    ) -> Option<Point> {
        let detail = Detail {
            attributes: matches!(self.measure, Measure::Attribute(..)),
            ..Detail::PHYSICS
        };
        let iteration = afford(OPENING).then(|| self.series.iteration(position, detail))?;
        let point = iteration.and_then(|iteration| {
            self.measure(&Reader::new(iteration, self.theta).iteration, afford, progress)
        });
        point.unwrap_or(Some(Point {
            value: Sample::without_value(State::Unwritten),
            mark: Some(Mark::Unreadable),
        }))
    }

    fn measure(
        &self,
        iteration: &Iteration,
        afford: &impl Fn(u64) -> bool,
        progress: &Progress,
    ) -> Result<Option<Point>> {
        let plain = |value: Option<f64>| {
            Ok(Some(Point {
                value: value.map_or(Sample::without_value(State::Unwritten), Sample::of),
                mark: None,
            }))
        };
        let Some(item) = iteration.items.iter().find(|item| item.path == self.path) else {
            return plain(None);
        };
        let mut ancestry = iteration.ancestry(item);
        match &self.measure {
            Measure::Particles => plain(
                ancestry
                    .find(|item| item.role == Role::Species)
                    .and_then(|species| iteration.particle_count(species))
                    .map(|count| count as f64),
            ),
            Measure::Attribute(name, index) => {
                plain(ancestry.find_map(|item| item.attributes.floats(name).get(*index).copied()))
            }
            Measure::Extremes | Measure::NanCount => {
                let items = arrays(iteration, &self.path);
                let stored = items
                    .iter()
                    .flat_map(|item| &item.component)
                    .filter(|component| component.constant.is_none());
                if !afford(
                    stored.fold(0, |bytes, component| {
                        component.logical_bytes().saturating_add(bytes)
                    }),
                ) {
                    return Ok(None);
                }
                let (mut extremes, mut nan, mut inf) =
                    (Sample::without_value(State::Unwritten), 0, 0);
                for item in items {
                    let stats = stats(iteration, item, progress)?;
                    extremes = stats
                        .range
                        .into_iter()
                        .flat_map(<[_; 2]>::from)
                        .fold(extremes, |all, end| all.merge(Sample::of(end.to_f64())));
                    (nan, inf) = (nan + stats.nan, inf + stats.inf);
                }
                let mark = (nan + inf > 0).then_some(Mark::NotFinite);
                let value = if self.measure == Measure::NanCount {
                    Sample::of(nan as f64)
                } else {
                    extremes
                };
                Ok(Some(Point {
                    value: mark.map_or(value, |_| value.merge(Sample::of(f64::NAN))),
                    mark,
                }))
            }
        }
    }

    fn trend(&self, points: BTreeMap<u64, Point>) -> Trend {
        let entries = self.series.entries();
        let curve = |name: &str, end: fn(Sample) -> f64| {
            let sample = |value: Sample| {
                value.span().map_or(value, |_| Sample { min: end(value), max: end(value), ..value })
            };
            let point = |number| {
                points.get(&number).map_or(Sample::without_value(State::Unread), |point: &Point| {
                    sample(point.value)
                })
            };
            Curve {
                name: name.into(),
                points: entries
                    .iter()
                    .map(|entry| (entry.number as f64, point(entry.number)))
                    .collect(),
            }
        };
        let (curves, unit) = match self.measure {
            Measure::Extremes => (
                vec![curve("min", |value| value.min), curve("max", |value| value.max)],
                self.unit.0.as_str(),
            ),
            _ => (vec![curve("", |value| value.max)], ""),
        };
        let [first, last] =
            [entries.first(), entries.last()].map(|entry| entry.map_or(0, |entry| entry.number));
        let x = Axis::counting("iteration", first, last);
        let chart = Chart::new(x, Label::new(self.measure.name(), unit), curves);
        let marked = |mark| {
            points
                .iter()
                .filter(move |(_, point)| point.mark == Some(mark))
                .map(|(&number, _)| number)
        };
        let not_finite = marked(Mark::NotFinite)
            .next()
            .map(|number| format!("× NaN or Inf from iteration {number} (N goes there)"));
        let unreadable = Some(marked(Mark::Unreadable).count() as u64)
            .filter(|&count| count > 0)
            .map(|count| format!("{} unreadable", text::count(count)));
        let scene = Scene {
            title: self.path.clone(),
            place: format!("{} over time", self.measure.name()),
            plot: Plot::Chart(chart),
            facts: not_finite.into_iter().chain(unreadable).collect(),
            share: points.len() as f64 / entries.len().max(1) as f64,
        };
        Trend { points, scene }
    }
}

impl Trend {
    /// The value at one iteration, in words.
    pub fn at(&self, number: u64) -> Option<String> {
        let (min, max) = self.points.get(&number)?.value.span()?;
        let ([min, max], unit) =
            ([min, max].map(|value| widgets::number(value, 7)), &self.scene.plot.value().unit);
        Some(if min == max {
            format!("here {max} {unit}")
        } else {
            format!("here min {min}  max {max} {unit}")
        })
    }
}
