//! Numbers over time as charts.

use widgets::{Axis, Chart, Curve, Label, Plot, Sample};

/// Quantities share a chart only if the smaller is at least this share of the larger.
const COMPARABLE: f64 = 0.1;

/// One quantity of one series over time.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Empty if there is only one.
    pub series: String,
    pub value: Label,
    /// Times, and what was found then.
    pub points: Vec<(f64, Sample)>,
}

impl Trace {
    fn peak(&self) -> f64 {
        self.points.iter().filter_map(|(_, sample)| sample.magnitude()).fold(0.0, f64::max)
    }

    /// `sigma` of `sigma_x`. An emittance is no size, though both are in metres. Expressions and
    /// extremes have none.
    fn family(&self) -> Option<&str> {
        let name = self.value.name.as_str();
        let is_column = name.chars().all(|own| own.is_alphanumeric() || own == '_')
            && !["min", "max"].contains(&name);
        is_column.then(|| name.rsplit_once('_').map_or(name, |(family, _)| family))
    }

    fn goes_with(&self, other: &Self) -> bool {
        let (own, theirs) = (self.peak(), other.peak());
        let alike = !self.value.unit.is_empty()
            && self.family() == other.family()
            && self.value.unit == other.value.unit
            && own.min(theirs) >= COMPARABLE * own.max(theirs);
        self.value == other.value || self.series.is_empty() && alike
    }
}

/// A chart for each quantity, with a curve for each series. Of one series, kindred quantities
/// of the same unit and size share a chart.
pub fn charts(time: &Label, traces: &[Trace]) -> Vec<Plot> {
    let mut groups: Vec<Vec<&Trace>> = Vec::new();
    for trace in traces {
        match groups.iter_mut().find(|group| group[0].goes_with(trace)) {
            Some(group) => group.push(trace),
            None => groups.push(vec![trace]),
        }
    }
    let axis = time_axis(time, traces);
    groups.iter().map(|group| chart_of(axis.clone(), group)).collect()
}

fn chart_of(time: Axis, traces: &[&Trace]) -> Plot {
    let common = |part: fn(&Label) -> &String| {
        let first = part(&traces.first()?.value);
        traces.iter().all(|trace| part(&trace.value) == first).then_some(first.as_str())
    };
    let (name, unit) = (common(|label| &label.name), common(|label| &label.unit));
    let curve = |Trace { series, value, points }: &Trace| {
        let own_name = if name.is_none() { value.name.as_str() } else { "" };
        let own_unit = match unit {
            None if !value.unit.is_empty() => format!("({})", value.unit),
            _ => String::new(),
        };
        let name = format!("{series} {own_name} {own_unit}").trim().into();
        Curve { name, points: points.clone() }
    };
    let value = Label::new(name.unwrap_or_default(), unit.unwrap_or_default());
    Plot::Chart(Chart::new(time, value, traces.iter().copied().map(curve).collect()))
}

/// From the first time to the last, with room for a dot at each end.
fn time_axis(time: &Label, traces: &[Trace]) -> Axis {
    let times = traces.iter().flat_map(|trace| &trace.points).map(|&(time, _)| time);
    let times = times.filter(|time| time.is_finite());
    let first = times.clone().reduce(f64::min).unwrap_or(0.0);
    let last = times.clone().fold(first, f64::max);
    let room = [(last - first) / 50.0, first.abs() / 2.0].into_iter().find(|&room| room > 0.0);
    let room = room.unwrap_or(0.5);
    let counts = time.unit.is_empty() && times.clone().all(|time| time.fract() == 0.0);
    Axis { counts, ..Axis::new(time.clone(), first - room, last + room) }
}
