//! Reading measures in all iterations, and making plots of them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use series::{IterationRef, Result, Sweep, Time};
use store::Progress;
use widgets::{Axis, Label, Mark, Plot, Sample};

use super::measure::Point;
use super::offers::Measure;
use crate::browser::loader::{Job, Same};
use crate::browser::open_series::{Cache, Snapshot};
use crate::text;
use crate::view::{Trace, Waterfall, trend_charts};

/// What opening an iteration counts for, in bytes of the budget.
const OPENING: u64 = 256 << 10;

/// A measure in one run.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub snapshot: Same<Snapshot>,
    /// The name of the run, if there are two.
    pub run: String,
    pub measure: Measure,
    pub points: Same<Cache<Point>>,
}

/// The requests of the first run come first.
#[derive(Clone, PartialEq)]
pub struct ReadTrend {
    pub requests: Vec<Request>,
    pub budget: u64,
}

pub struct Trend {
    pub plots: Vec<Plot>,
    /// Where each iteration of the first run lies on the axis of time.
    pub places: BTreeMap<u64, f64>,
    pub marks: BTreeMap<u64, Mark>,
    pub facts: Vec<String>,
    /// The share of the iterations that has been read.
    pub share: f64,
    /// Whether the lines of a waterfall were shifted to start at one place.
    pub comoving: bool,
    readings: Vec<Readings>,
}

/// What is known of a request.
struct Readings {
    request: Request,
    points: BTreeMap<u64, Arc<Point>>,
    errors: BTreeMap<u64, series::Error>,
}

impl Job for ReadTrend {
    type Output = Trend;

    fn run(&self, progress: &Progress, publish: &dyn Fn(Trend)) -> Result<Trend> {
        for Request { snapshot, measure, points, .. } in &self.requests {
            let (spent, detail) = (AtomicU64::new(0), measure.source.detail(&snapshot.series));
            // What crosses the budget is still read, so that even the largest iteration gives a point.
            let afford = |bytes: u64| spent.fetch_add(bytes.min(1 << 40), Relaxed) <= self.budget;
            let read = |which: IterationRef<'_>| {
                let source = &measure.source;
                let opened = afford(OPENING).then(|| which.open(detail)).transpose()?;
                let iteration = opened.filter(|opened| afford(source.cost(opened)));
                iteration.map(|iteration| source.measure(iteration, progress)).transpose()
            };
            points.fill(snapshot, &Sweep::all(&snapshot.series), progress, read, || {
                publish(self.trend())
            })?;
        }
        Ok(self.trend())
    }
}

impl ReadTrend {
    fn trend(&self) -> Trend {
        let readings: Vec<_> = self.requests.iter().map(Readings::of).collect();
        let clock = common_clock(readings.iter().flat_map(|own| &own.points));
        let time = clock.map_or(Label::new("iteration", ""), |time| {
            Label::new(time.symbol, time.unit.unwrap_or("code units"))
        });
        let place = |number: u64, point: &Point| {
            clock.and(point.time).map_or(number as f64, |time| time.value)
        };
        let traces: Vec<_> = readings.iter().flat_map(|own| own.traces(&place)).collect();
        let comoving = readings.iter().any(Readings::moves);
        let waterfalls = readings.iter().filter_map(|own| own.waterfall(&time, comoving, &place));
        let first_run =
            || readings.iter().filter(|own| own.request.snapshot == readings[0].request.snapshot);
        let marks: BTreeMap<_, _> = first_run().flat_map(Readings::marks).collect();

        let first_nan = marks.iter().find(|&(_, &mark)| mark == Mark::NotFinite);
        let first_nan = first_nan
            .map(|(number, _)| format!("× NaN or Inf from iteration {number} (N goes there)"));
        let failures = readings.iter().find_map(|own| {
            let count = text::counted(own.errors.len() as u64, "iteration");
            own.errors.values().next().map(|error| format!("without {count}: {error}"))
        });
        let all: usize = self.requests.iter().map(|own| own.snapshot.series.entries().len()).sum();
        let read: usize = readings.iter().map(|own| own.points.len() + own.errors.len()).sum();
        Trend {
            plots: waterfalls.chain(trend_charts(&time, &traces)).collect(),
            places: first_run()
                .flat_map(|own| &own.points)
                .map(|(&number, point)| (number, place(number, point)))
                .collect(),
            facts: first_nan
                .into_iter()
                .chain(failures)
                .chain(readings.iter().find_map(Readings::why_null))
                .collect(),
            marks,
            share: if read < all { read as f64 / all as f64 } else { 1.0 },
            comoving,
            readings,
        }
    }
}

/// One of the times, if all points have one of that kind and time passes between iterations.
fn common_clock<'a>(points: impl Iterator<Item = (&'a u64, &'a Arc<Point>)>) -> Option<Time> {
    let times: Vec<_> =
        points.map(|(&number, point)| Some((number, point.time?))).collect::<Option<_>>()?;
    let &(first_number, first) = times.first()?;
    let agree = times.iter().all(|(_, time)| time.unit == first.unit && time.value.is_finite());
    let passes = times.iter().any(|(_, time)| time.value != first.value);
    (agree && (passes || times.iter().all(|&(number, _)| number == first_number))).then_some(first)
}

impl Readings {
    fn of(request: &Request) -> Self {
        let (mut points, mut errors) = (BTreeMap::new(), BTreeMap::new());
        for number in request.snapshot.numbers() {
            match request.points.get(&request.snapshot, Some(number)) {
                Some(Ok(point)) => drop(points.insert(number, point)),
                Some(Err(error)) => drop(errors.insert(number, error)),
                None => {}
            }
        }
        Self { request: request.clone(), points, errors }
    }

    fn traces(&self, place: &impl Fn(u64, &Point) -> f64) -> Vec<Trace> {
        let trace = |name: &String| {
            let unit =
                self.points.values().find_map(|point| point.table.column(name)?.unit.clone());
            let sample = |point: &Point| {
                let sample = value(point, name).map(Sample::of).unwrap_or_default();
                if point.not_finite { sample.merge(Sample::of(f64::NAN)) } else { sample }
            };
            Trace {
                series: self.request.run.clone(),
                value: Label::new(name, unit.unwrap_or_default()),
                points: self
                    .points
                    .iter()
                    .map(|(&number, point)| (place(number, point), sample(point)))
                    .collect(),
            }
        };
        self.request.measure.columns.iter().map(trace).collect()
    }

    /// Whether its lines are those of a moving window.
    fn moves(&self) -> bool {
        let mut starts =
            self.points.values().filter_map(|point| Some(point.line.as_ref()?.x.start));
        starts.next().is_some_and(|first| starts.any(|start| start != first))
    }

    fn waterfall(
        &self,
        time: &Label,
        comoving: bool,
        place: &impl Fn(u64, &Point) -> f64,
    ) -> Option<Plot> {
        let lines = self
            .points
            .iter()
            .filter_map(|(&number, point)| Some((place(number, point), point.line.as_ref()?)));
        let Label { name, unit } = &lines.clone().next()?.1.value;
        let value = Label::new(format!("{} {name}", self.request.run).trim(), unit);
        let mut waterfall = Waterfall::new(time.clone(), value);
        for (time, line) in lines {
            let (Axis { label, start, end, .. }, points) = (&line.x, &line.curves.first()?.points);
            let shifted = || {
                Axis::new(
                    Label::new(format!("{0} - {0}0", label.name), &label.unit),
                    0.0,
                    end - start,
                )
            };
            let axis = if comoving { shifted() } else { line.x.clone() };
            waterfall.push_samples(time, axis, points.len(), |index| points[index].1);
        }
        Some(waterfall.plot())
    }

    fn marks(&self) -> impl Iterator<Item = (u64, Mark)> {
        let not_finite = self.points.iter().filter(|(_, point)| point.not_finite);
        let unreadable = self.errors.iter().filter(|(_, error)| error.cause().is_some());
        (not_finite.map(|(&number, _)| (number, Mark::NotFinite)))
            .chain(unreadable.map(|(&number, _)| (number, Mark::Unreadable)))
    }

    /// What the source says, if a column has no value anywhere.
    fn why_null(&self) -> Option<String> {
        let is_null =
            |name: &&String| self.points.values().all(|point| value(point, name).is_none());
        let (name, (_, last)) =
            (self.request.measure.columns.iter().find(is_null)?, self.points.last_key_value()?);
        Some(text::join(
            [format!("no iteration gives {name}")].iter().chain(&last.table.notes),
            "; ",
        ))
    }
}

fn value(point: &Point, column: &str) -> Option<f64> {
    Some(point.table.column(column)?.number(0)?.to_f64())
}

impl Trend {
    /// The values at the iterations that are on screen of each run, in words.
    pub fn at(&self, numbers: [Option<u64>; 2]) -> Vec<String> {
        let (mut words, mut counted) = (Vec::new(), None);
        for Readings { request, points, .. } in &self.readings {
            let is_second = request.snapshot != self.readings[0].request.snapshot;
            let Some(point) =
                numbers[usize::from(is_second)].and_then(|number| points.get(&number))
            else {
                continue;
            };
            for column in request.measure.columns.iter().filter_map(|name| point.table.column(name))
            {
                let number = column.number(0).map(|number| number.to_f64());
                let number = number
                    .map_or("none".into(), |number| text::quantity(number, column.unit.as_deref()));
                words.push(format!("{} {} {number}", request.run, column.name).trim().into());
            }
            words.extend(point.place.clone().filter(|place| !words.contains(place)));
            counted = counted.or(value(point, "particles").filter(|_| request.run.is_empty()));
        }
        words.extend(counted.map(|count| text::counted(count as u64, "macroparticle")));
        words
    }
}
