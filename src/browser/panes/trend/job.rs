//! Reading measures in all iterations, and making charts of them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use series::{IterationRef, Result, Sweep, Table, Time};
use store::Progress;
use widgets::{Label, Mark, Plot, Sample, State};

use super::measure::Measure;
use crate::browser::loader::{Job, Same};
use crate::browser::open_series::{Cache, Snapshot};
use crate::text;
use crate::view::{Trace, trend_charts};

/// What opening an iteration counts for, in bytes of the budget.
const OPENING: u64 = 256 << 10;

/// What a source has given in one iteration.
pub struct Point {
    time: Option<Time>,
    /// Empty if the iteration lacks what is measured.
    table: Table,
    not_finite: bool,
}

/// A measure in one series.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub snapshot: Same<Snapshot>,
    pub measure: Measure,
    pub points: Same<Cache<Point>>,
}

#[derive(Clone, PartialEq)]
pub struct ReadTrend {
    pub requests: Vec<Request>,
    pub budget: u64,
}

pub struct Trend {
    pub plots: Vec<Plot>,
    pub traces: Vec<Trace>,
    /// Where each iteration lies on the axis of time.
    pub places: BTreeMap<u64, f64>,
    pub marks: BTreeMap<u64, Mark>,
    pub facts: Vec<String>,
    /// The share of the iterations that has been read.
    pub share: f64,
}

impl Job for ReadTrend {
    type Output = Trend;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Trend)) -> Result<Trend> {
        let spent = AtomicU64::new(0);
        // What crosses the budget is still read, so that even the largest iteration gives a point.
        let afford = |bytes: u64| spent.fetch_add(bytes.min(1 << 40), Relaxed) <= self.budget;
        for Request { snapshot, measure, points } in &self.requests {
            let read = |which: IterationRef<'_>| {
                let source = &measure.source;
                let opened = afford(OPENING).then(|| which.open(source.detail())).transpose()?;
                let Some(iteration) = opened.filter(|opened| afford(source.cost(opened))) else {
                    return Ok(None);
                };
                let time = iteration.time;
                let (table, not_finite) = match source.measure(iteration, progress) {
                    Err(error) if error.is_absent() => Default::default(),
                    outcome => outcome?,
                };
                Ok(Some(Point { time, table, not_finite }))
            };
            let sweep = Sweep::all(&snapshot.series);
            points.fill(snapshot, &sweep, progress, read, || publish(self.trend()))?;
        }
        Ok(self.trend())
    }
}

impl Request {
    fn known(&self) -> BTreeMap<u64, Result<std::sync::Arc<Point>>> {
        let point = |number| Some((number, self.points.get(&self.snapshot, Some(number))?));
        self.snapshot.numbers().filter_map(point).collect()
    }
}

impl ReadTrend {
    fn trend(&self) -> Trend {
        let known: Vec<_> = self.requests.iter().map(Request::known).collect();
        let points = || {
            known
                .iter()
                .flatten()
                .filter_map(|(&number, point)| Some((number, point.as_ref().ok()?)))
        };
        let clock = common_clock(points().map(|(number, point)| (number, point.time)));
        let place = |number: u64, point: &Point| {
            clock.and(point.time).map_or(number as f64, |time| time.value)
        };

        let mut traces = Vec::new();
        for (request, known) in self.requests.iter().zip(&known) {
            let points =
                || known.iter().filter_map(|(&number, point)| Some((number, point.as_ref().ok()?)));
            for name in &request.measure.columns {
                let unit = points().find_map(|(_, point)| point.table.column(name)?.unit.clone());
                traces.push(Trace {
                    series: String::new(),
                    value: Label::new(name, unit.unwrap_or_default()),
                    points: points()
                        .map(|(number, point)| (place(number, point), point.sample(name)))
                        .collect(),
                });
            }
        }
        let mark = |(&number, point): (&u64, &Result<std::sync::Arc<Point>>)| match point {
            Ok(point) => point.not_finite.then_some((number, Mark::NotFinite)),
            Err(error) => error.cause().map(|_| (number, Mark::Unreadable)),
        };
        let marks: BTreeMap<_, _> = known.iter().flatten().filter_map(mark).collect();
        let first_nan = marks.iter().find(|&(_, &mark)| mark == Mark::NotFinite);
        let first_nan = first_nan
            .map(|(number, _)| format!("× NaN or Inf from iteration {number} (N goes there)"));
        let errors: Vec<_> =
            known.iter().flatten().filter_map(|(_, point)| point.as_ref().err()).collect();
        let failed = errors.first().map(|error| {
            format!("without {}: {error}", text::counted(errors.len() as u64, "iteration"))
        });
        let all: usize =
            self.requests.iter().map(|request| request.snapshot.series.entries().len()).sum();
        let time = clock.map_or(Label::new("iteration", ""), |time| {
            Label::new(time.symbol, time.unit.unwrap_or("code units"))
        });
        Trend {
            plots: trend_charts(&time, &traces),
            traces,
            places: points().map(|(number, point)| (number, place(number, point))).collect(),
            marks,
            facts: first_nan.into_iter().chain(failed).collect(),
            share: known.iter().map(BTreeMap::len).sum::<usize>() as f64 / all.max(1) as f64,
        }
    }
}

/// One of the times, if all iterations have one of that kind and time passes between them.
fn common_clock(times: impl Iterator<Item = (u64, Option<Time>)>) -> Option<Time> {
    let times: Vec<_> = times.map(|(number, time)| Some((number, time?))).collect::<Option<_>>()?;
    let &(first_number, first) = times.first()?;
    let agree = times.iter().all(|(_, time)| time.unit == first.unit && time.value.is_finite());
    let passes = times.iter().any(|(_, time)| time.value != first.value);
    (agree && (passes || times.iter().all(|&(number, _)| number == first_number))).then_some(first)
}

impl Point {
    fn sample(&self, column: &str) -> Sample {
        let value = self.table.column(column).and_then(|column| column.number(0));
        let sample = value
            .map_or(Sample::without_value(State::Unwritten), |value| Sample::of(value.to_f64()));
        if self.not_finite { sample.merge(Sample::of(f64::NAN)) } else { sample }
    }
}

impl Trend {
    /// The values at one iteration, in words.
    pub fn at(&self, number: u64) -> Option<String> {
        let place = *self.places.get(&number)?;
        let value = |Trace { value, points, .. }: &Trace| {
            let (_, sample) = points.iter().find(|(own, _)| *own == place)?;
            let number = widgets::number(sample.span()?.1, 7);
            Some(format!("{} {number} {}", value.name, value.unit).trim_end().to_owned())
        };
        let values: Vec<_> = self.traces.iter().filter_map(value).collect();
        (!values.is_empty()).then(|| format!("here {}", values.join("  ")))
    }
}
