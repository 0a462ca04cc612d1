//! A histogram that has been counted, as a plot and in words.

use series::{Histogram, HistogramAxis};
use widgets::{Axis, Chart, Grid, Heatmap, Label, Plot, Sample, Scale};

use crate::text;

/// A peak is cold if all but the bins this near to it are lower by [`COLD`].
const NEAR: usize = 3;
const COLD: f64 = 15.0;
/// The significant digits of a moment.
const DIGITS: usize = 4;

/// What is drawn of each bin: the charge over its size if that is known, or else the weight.
pub(super) struct Bins {
    label: Label,
    values: Vec<f64>,
    is_difference: bool,
}

impl Bins {
    pub fn of(histogram: &Histogram) -> Self {
        let (label, values) = match histogram.density() {
            Some(density) => (Label::new(density.name, density.unit), density.values),
            None => {
                let unit = histogram.weight_unit.as_deref().unwrap_or_default();
                (Label::new("weight per bin", unit), histogram.counts.clone())
            }
        };
        Self { label, values, is_difference: false }
    }

    /// `None` if they measure different things.
    pub fn less(mut self, other: Self) -> Option<Self> {
        self.values.iter_mut().zip(other.values).for_each(|(own, other)| *own -= other);
        (self.label == other.label).then_some(Self { is_difference: true, ..self })
    }

    /// Empty bins are left blank.
    pub fn plot(self, histogram: &Histogram) -> Plot {
        let sample =
            |&value: &f64| if value == 0.0 { Sample::default() } else { Sample::of(value) };
        let is_signed = self.is_difference || self.values.iter().any(|&value| value < 0.0);
        let scale = |log: bool| if log && !is_signed { Scale::Log } else { Scale::Linear };
        match &histogram.axes[..] {
            [x, y] => {
                let (columns, rows) = (x.edges.len() - 1, y.edges.len() - 1);
                let grid = Grid::from_fn(columns, rows, |column, row| {
                    sample(&self.values[column * rows + row])
                });
                Plot::Heatmap(
                    Heatmap::new(axis(x), axis(y), self.label, grid).on_scale(scale(true)),
                )
            }
            axes if is_signed => Plot::Chart(Chart::even(
                axis(&axes[0]),
                self.label,
                self.values.into_iter().map(Sample::of),
            )),
            axes => Plot::Chart(Chart {
                bars: true,
                scale: scale(has_cold_peak(&self.values)),
                ..Chart::even(axis(&axes[0]), self.label, self.values.iter().map(sample))
            }),
        }
    }
}

/// Whether a linear scale would show nothing but one narrow peak, as of a plasma at rest.
fn has_cold_peak(values: &[f64]) -> bool {
    let bins = || values.iter().copied().enumerate();
    let Some((place, peak)) = bins().max_by(|a, b| a.1.total_cmp(&b.1)) else { return false };
    let rest = bins()
        .filter(|(at, _)| at.abs_diff(place) > NEAR)
        .map(|(_, value)| value)
        .fold(0.0, f64::max);
    rest > 0.0 && peak > COLD * rest
}

fn axis(axis: &HistogramAxis) -> Axis {
    let [start, end] =
        [axis.edges.first(), axis.edges.last()].map(|edge| edge.copied().unwrap_or_default());
    Axis::new(Label::new(&axis.name, axis.unit.as_deref().unwrap_or_default()), start, end)
}

/// Draws the plot of some particles over that of all.
pub(super) fn lay(all: &mut Plot, some: Plot, most: [usize; 2]) {
    match (all, some) {
        (Plot::Heatmap(all), Plot::Heatmap(some)) => all.overlay("chosen".into(), &some, most),
        (Plot::Chart(all), Plot::Chart(mut some)) => {
            (all.curves[0].name, some.curves[0].name) = ("all".into(), "chosen".into());
            all.curves.append(&mut some.curves);
        }
        _ => {}
    }
}

/// The charge, and how many particles carry it.
pub(super) fn totals(histogram: &Histogram) -> String {
    let (counted, all) = (histogram.particles, text::counted(histogram.read.1, "macroparticle"));
    let particles = if counted == histogram.read.1 {
        all
    } else {
        format!("{} of {all}", text::count(counted))
    };
    let charge = histogram
        .charge
        .map(|charge| format!("charge {}", short(charge, histogram.charge_unit.as_deref())));
    text::join(charge.into_iter().chain([particles]), ", ")
}

/// The totals, the moments along each axis, the emittance and the weight.
pub(super) fn facts(histogram: &Histogram) -> Vec<String> {
    let moments = histogram.axes.iter().filter_map(|axis| {
        let (mean, rms, unit) = (axis.mean?, axis.rms?, axis.unit.as_deref().unwrap_or_default());
        // A short bunch far down the line needs more digits of its mean.
        let digits = DIGITS + (mean / rms).abs().log10().clamp(0.0, 8.0) as usize;
        Some(format!(
            "{}: mean {}, rms {}",
            axis.name,
            widgets::si(mean, unit, digits),
            widgets::si(rms, unit, DIGITS)
        ))
    });
    let emittance =
        histogram.emittance.as_ref().zip(histogram.plane).map(|((area, unit), plane)| {
            format!("normalised emittance in {plane} {}", short(*area, unit.as_deref()))
        });
    let weight =
        format!("total weight {}", short(histogram.weight, histogram.weight_unit.as_deref()));
    [totals(histogram)].into_iter().chain(moments).chain(emittance).chain([weight]).collect()
}

fn short(value: f64, unit: Option<&str>) -> String {
    widgets::si(value, unit.unwrap_or_default(), DIGITS)
}
