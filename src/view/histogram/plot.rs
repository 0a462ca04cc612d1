//! All that a picture of particles is made from, and its scene.

use series::{
    AxisRequest, Cut, Error, Extremes, Filter, Histogram, HistogramRequest, Item, Iteration,
    Result, Scope,
};
use widgets::{Axis, Plot};

use super::drawing::{self, Bins};
use crate::text;
use crate::view::reader::Reader;
use crate::view::scene::{ReadBudget, Scene};

/// The macroparticles in the first look at a large species.
const GLIMPSE: u64 = 200_000;
/// About what is read of each macroparticle.
const PARTICLE_BYTES: u64 = 32;

/// The particles of a species by one or two quantities.
#[derive(Clone, Debug, PartialEq)]
pub struct HistogramPlot {
    pub species: String,
    pub request: HistogramRequest,
    /// The particles that are drawn over the others.
    pub held: Option<Hold>,
}

/// Some particles, and how they were chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    pub filter: Filter,
    pub cuts: Vec<Cut>,
    /// Where the cuts were judged, if not in each iteration anew.
    pub iteration: Option<u64>,
}

/// What to show of a species when nothing is asked for: the first phase space in which both
/// quantities vary, so that a bunch at one z goes by its time.
pub fn usual_quantities(iteration: &Iteration, species: &Item) -> Vec<String> {
    let Ok(scope) = Scope::new(iteration).species(&species.path) else { return Vec::new() };
    let is_empty = scope.particle_count() == 0;
    let varies = |name: &String| {
        scope.bind(name).is_ok_and(|own| !own.is_number() && (is_empty || own.constant().is_none()))
    };
    let beam = iteration.beam_axis;
    let (u, p) = (format!("u{beam}"), format!("momentum/{beam}"));
    let liked = [
        [beam, &u],
        ["t", "pt"],
        ["t", &u],
        ["x", "ux"],
        [beam, &p],
        ["x", "momentum/x"],
        [beam, "x"],
        ["x", "y"],
    ];
    let pair =
        liked.into_iter().map(|pair| pair.map(String::from)).find(|pair| pair.iter().all(varies));
    pair.map_or_else(
        || {
            let columns = scope.columns();
            columns
                .iter()
                .rfind(|name| varies(name))
                .or(columns.last())
                .cloned()
                .into_iter()
                .collect()
        },
        Vec::from,
    )
}

impl HistogramPlot {
    /// The bins along an axis where the size of the screen does not matter.
    pub const BINS: usize = 100;

    /// Fewer where that many macroparticles would lie alone in their bins.
    pub fn usual_bins(particles: u64) -> usize {
        (2 * particles.isqrt() as usize).clamp(20, Self::BINS)
    }

    /// All particles of a species.
    pub fn new(species: &str, quantities: &[String], bins: [usize; 2]) -> Self {
        let axis = |(quantity, bins): (&String, usize)| AxisRequest {
            quantity: quantity.clone(),
            bins,
            range: [None, None],
        };
        let axes = quantities.iter().zip(bins).map(axis).collect();
        Self {
            species: species.into(),
            request: HistogramRequest { axes, ..Default::default() },
            held: None,
        }
    }

    /// Gives the ends of the axes that have none yet, each in its unit.
    pub fn zoom(&mut self, ranges: impl IntoIterator<Item = [f64; 2]>) {
        for (axis, ends) in self.request.axes.iter_mut().zip(ranges) {
            for (own, end) in axis.range.iter_mut().zip(ends) {
                own.get_or_insert_with(|| format!("{end:e}"));
            }
        }
    }

    /// The axes of its plot, unless that is empty.
    pub(in crate::view) fn axes_of(plot: &Plot) -> Vec<Axis> {
        let limits = plot.extremes();
        match plot {
            _ if limits.min > limits.max => Vec::new(),
            Plot::Heatmap(heatmap) => vec![heatmap.x.clone(), heatmap.y.clone()],
            Plot::Chart(chart) => vec![chart.x.clone()],
        }
    }

    pub(in crate::view) fn scene(
        &self,
        reader: &Reader,
        less: Option<&Reader>,
        budget: ReadBudget<'_>,
    ) -> Result<Scene> {
        let scope = reader.scope().species(&self.species)?;
        let other = less.map(|other| other.scope().species(&self.species)).transpose()?;
        let scene = |most: u64| {
            let request = HistogramRequest {
                sample: (most < scope.particle_count()).then_some(most),
                ..self.request.clone()
            };
            self.count(&request, &scope, other.as_ref(), budget)
        };
        if let Some(publish) = budget.publish.filter(|_| scope.particle_count() > 10 * GLIMPSE) {
            publish(scene(GLIMPSE)?);
        }
        scene(budget.budget / PARTICLE_BYTES)
    }

    fn count(
        &self,
        request: &HistogramRequest,
        scope: &Scope<'_>,
        less: Option<&Scope<'_>>,
        budget: ReadBudget<'_>,
    ) -> Result<Scene> {
        // Two samples would differ by chance.
        let request = &HistogramRequest {
            sample: request.sample.filter(|_| less.is_none()),
            ..request.clone()
        };
        let held = self
            .held
            .as_ref()
            .map(|held| HistogramRequest { filter: held.filter.clone(), ..request.clone() });
        let parts = [(request, scope)]
            .into_iter()
            .chain(held.iter().map(|held| (held, scope)))
            .chain(less.map(|less| (request, less)));
        let widen = |so_far: Extremes, (request, scope): (&HistogramRequest, _)| {
            request.extremes(scope, so_far, budget.progress)
        };
        let extremes = parts.filter(|_| request.is_open()).try_fold([None; 2], widen)?;
        let count = |request, scope| Histogram::within(scope, request, extremes, budget.progress);

        let all = count(request, scope)?;
        let mut scene = self.scene_of(&all);
        if let Some(other) = less.map(|less| count(request, less)).transpose()? {
            let units = |histogram: &Histogram| {
                Vec::from_iter(histogram.axes.iter().map(|axis| axis.unit.clone()))
            };
            let difference =
                Bins::of(&all).less(Bins::of(&other)).filter(|_| units(&all) == units(&other));
            let unlike =
                || Error::Request(format!("the runs have {} in different units", self.species));
            scene.plot = difference.ok_or_else(unlike)?.plot(&all);
            scene.facts = [("this run", &all), ("the other", &other)]
                .map(|(run, own)| format!("{run}: {}", drawing::totals(own)))
                .into();
        } else if let Some(held) = held.as_ref().map(|held| count(held, scope)).transpose()? {
            drawing::lay(&mut scene.plot, Bins::of(&held).plot(&held), budget.size);
            scene.facts = drawing::facts(&held);
            scene.facts[0].insert_str(0, "chosen: ");
        }
        Ok(scene)
    }

    /// The scene of a histogram that has been counted for its request.
    pub fn scene_of(&self, histogram: &Histogram) -> Scene {
        let (read, all) = histogram.read;
        let species = self.species.strip_prefix("particles/").unwrap_or(&self.species);
        let quantities =
            text::join(histogram.axes.iter().rev().map(|axis| &axis.name), " against ");
        let weight = self.request.weight.as_ref().map(|weight| format!("weighted by {weight}"));
        let cuts = self.request.filter.cuts.iter().map(Cut::to_string);
        let followed = self
            .request
            .filter
            .held
            .as_ref()
            .map(|held| format!("{} chosen by id", text::count(held.count() as u64)));
        let held = self.held.iter().map(|held| {
            let when = held.iteration.map(|number| format!(" at iteration {number}"));
            format!("chosen: {}{}", text::join(&held.cuts, ", "), when.unwrap_or_default())
        });
        Scene {
            title: format!("{species}, {quantities}"),
            place: text::join(cuts.chain(followed).chain(held).chain(weight), ", "),
            plot: Bins::of(histogram).plot(histogram),
            facts: drawing::facts(histogram),
            notes: histogram.notes.clone(),
            patches: Vec::new(),
            share: if read < all { read as f64 / all as f64 } else { 1.0 },
        }
    }
}
