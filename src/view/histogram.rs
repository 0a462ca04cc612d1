//! The scene of a histogram: a spectrum as bars, a phase space as a heatmap.

use series::{AxisRequest, Filter, Histogram, HistogramAxis, HistogramRequest, Result, Scope};
use widgets::{Axis, Chart, Grid, Heatmap, Label, Plot, Sample, Scale};

use super::{ReadBudget, Reader, Scene, Subject};
use crate::text;

/// The macroparticles in the first look at a large species.
const GLIMPSE: u64 = 200_000;
/// About what is read of each macroparticle.
const PARTICLE_BYTES: u64 = 32;

/// The phase spaces to start with, in the order of liking.
const PHASE_SPACES: [[&str; 2]; 6] =
    [["z", "uz"], ["x", "ux"], ["z", "momentum/z"], ["x", "momentum/x"], ["z", "x"], ["x", "y"]];

/// What to show of a species with these quantities when nothing is asked for.
pub fn usual_quantities(known: &[String]) -> Option<Vec<String>> {
    let pair = PHASE_SPACES
        .iter()
        .map(|pair| pair.map(String::from))
        .find(|pair| pair.iter().all(|name| known.contains(name)));
    pair.map(Vec::from).or_else(|| Some(vec![known.last()?.clone()]))
}

impl Subject {
    /// Bins of a histogram where the size of the screen does not matter.
    pub const BINS: usize = 100;

    /// All particles of a species that pass the valid cuts of `filter`.
    pub fn histogram(
        species: &str,
        quantities: &[String],
        bins: [usize; 2],
        filter: &[String],
    ) -> Self {
        let axis = |(quantity, bins): (&String, usize)| AxisRequest {
            quantity: quantity.clone(),
            bins,
            range: Default::default(),
        };
        let cuts = filter.iter().filter_map(|cut| cut.parse().ok()).collect();
        let request = HistogramRequest {
            axes: quantities.iter().zip(bins).map(axis).collect(),
            filter: Filter { cuts, ..Filter::default() },
            weight: None,
            sample: None,
        };
        Self::Histogram { species: species.into(), request, filter: filter.into() }
    }
}

pub(super) fn scene(
    reader: &Reader,
    species: &str,
    request: &HistogramRequest,
    filter: &[String],
    effort: ReadBudget<'_>,
) -> Result<Scene> {
    let particles = Scope::new(&reader.iteration).species(species)?;
    let count = |most: u64| {
        let request = HistogramRequest {
            sample: (most < particles.particle_count()).then_some(most),
            ..request.clone()
        };
        let histogram = Histogram::of(&particles, &request, effort.progress)?;
        let (read, all) = histogram.read;
        Ok(Scene {
            title: species.into(),
            place: filter.join(", "),
            plot: plot(&histogram),
            facts: summary(&histogram),
            share: if read < all { read as f64 / all as f64 } else { 1.0 },
        })
    };
    if let Some(publish) = effort.publish.filter(|_| particles.particle_count() > 10 * GLIMPSE) {
        publish(count(GLIMPSE)?);
    }
    count(effort.budget / PARTICLE_BYTES)
}

/// The counts, with empty bins left blank.
pub fn plot(histogram: &Histogram) -> Plot {
    let value = Label::new("weight per bin", histogram.weight_unit.as_deref().unwrap_or_default());
    let sample = |&count: &f64| {
        if count == 0.0 { Sample::default() } else { Sample::of(count) }
    };
    match &histogram.axes[..] {
        [x, y] => {
            let (columns, rows) = (x.edges.len() - 1, y.edges.len() - 1);
            let grid = Grid::from_fn(columns, rows, |column, row| {
                sample(&histogram.counts[column * rows + row])
            });
            Plot::Heatmap(Heatmap::new(axis(x), axis(y), value, grid).on_scale(Scale::Log))
        }
        axes => Plot::Chart(Chart {
            bars: true,
            ..Chart::even(axis(&axes[0]), value, histogram.counts.iter().map(sample))
        }),
    }
}

fn axis(axis: &HistogramAxis) -> Axis {
    let [start, end] =
        [axis.edges.first(), axis.edges.last()].map(|edge| edge.copied().unwrap_or_default());
    Axis::new(Label::new(&axis.name, axis.unit.as_deref().unwrap_or_default()), start, end)
}

/// The lines beneath a histogram. They still need [`text::escape`].
pub fn summary(histogram: &Histogram) -> Vec<String> {
    let (counted, all) = (histogram.particles, histogram.read.1);
    let particles = if counted == all {
        text::counted(all, "macroparticle")
    } else {
        format!("{} of {}", text::count(counted), text::counted(all, "macroparticle"))
    };
    let weight = format!(
        "total weight {}",
        text::quantity(histogram.weight, histogram.weight_unit.as_deref())
    );
    let charge =
        histogram.charge.map(|charge| format!("charge {}", text::quantity(charge, Some("C"))));
    let moments = histogram.axes.iter().filter_map(|axis| {
        let [mean, rms] =
            [axis.mean?, axis.rms?].map(|value| text::quantity(value, axis.unit.as_deref()));
        Some(format!("{}: mean {mean}, rms {rms}", axis.name))
    });
    let emittance = histogram.emittance.as_ref().map(|(area, unit)| {
        format!("normalised emittance {}", text::quantity(*area, unit.as_deref()))
    });
    let notes = histogram.notes.iter().map(|note| format!("note: {note}"));
    [text::join([particles, weight].into_iter().chain(charge), ", ")]
        .into_iter()
        .chain(moments)
        .chain(emittance)
        .chain(notes)
        .collect()
}
