//! Weighted moments of a beam's coordinates. They are kept about the mean, so they stay exact for
//! a micron beam that is a kilometre down the line.

use std::array::from_fn;

use multiversion::multiversion;

/// What is averaged over the particles. "First" and "second" are the transverse planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variable {
    FirstPosition,
    SecondPosition,
    /// The position along the beam.
    Along,
    Time,
    FirstMomentum,
    SecondMomentum,
    /// The length of the momentum; or its deviation, where there is a reference particle.
    Momentum,
    FirstSlope,
    SecondSlope,
    Energy,
    Gamma,
    /// The speed along the beam over c.
    Speed,
    Charge,
}

use Variable::{
    Along, Energy, FirstMomentum, FirstPosition, FirstSlope, Momentum, SecondMomentum,
    SecondPosition, SecondSlope, Time,
};

pub(super) const VARIABLES: usize = Variable::Charge as usize + 1;

/// The second moments that the columns need.
const PAIRS: [[Variable; 2]; 16] = [
    [FirstPosition, FirstPosition],
    [FirstPosition, FirstMomentum],
    [FirstPosition, Momentum],
    [FirstMomentum, FirstMomentum],
    [FirstMomentum, Momentum],
    [FirstSlope, FirstSlope],
    [SecondPosition, SecondPosition],
    [SecondPosition, SecondMomentum],
    [SecondPosition, Momentum],
    [SecondMomentum, SecondMomentum],
    [SecondMomentum, Momentum],
    [SecondSlope, SecondSlope],
    [Momentum, Momentum],
    [Along, Along],
    [Time, Time],
    [Energy, Energy],
];

/// Sums are kept in this many lanes, so that they vectorise, and are the same on every machine.
const LANES: usize = 8;

/// The values of some particles. A variable that the species lacks has none.
pub(super) struct Sample<'a> {
    pub(super) weights: &'a [f64],
    pub(super) values: [&'a [f64]; VARIABLES],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Moments {
    pub(super) particles: u64,
    pub(super) weight: f64,
    /// The sum of the squared weights.
    squared_weight: f64,
    mean: [f64; VARIABLES],
    /// For each of the [`PAIRS`], the weighted sum of the products of the distances from the mean.
    products: [f64; PAIRS.len()],
}

impl Moments {
    pub(super) fn of(Sample { weights, values }: &Sample<'_>) -> Self {
        let particles = weights.len() as u64;
        let Some(first) = weights.iter().position(|&weight| weight != 0.0) else {
            return Self { particles, ..Self::default() };
        };
        let [weight, squared_weight] = weight_sums(weights);
        // Distances from a particle that counts are small, however far from 0 the beam is.
        let mean = values.map(|values| {
            values
                .get(first)
                .map_or(0.0, |&origin| origin + distances(weights, values, origin) / weight)
        });
        let products = PAIRS.map(|pair| {
            let [a, b] = pair.map(|variable| (values[variable as usize], mean[variable as usize]));
            products(weights, a, b)
        });
        Self { particles, weight, squared_weight, mean, products }
    }

    pub(super) fn join(&mut self, other: &Self) {
        self.particles += other.particles;
        if other.weight == 0.0 {
            return;
        }
        let share = other.weight / (self.weight + other.weight);
        let gap: [f64; VARIABLES] = from_fn(|at| other.mean[at] - self.mean[at]);
        for ((product, added), [a, b]) in self.products.iter_mut().zip(other.products).zip(PAIRS) {
            *product += added + gap[a as usize] * gap[b as usize] * share * self.weight;
        }
        self.mean.iter_mut().zip(gap).for_each(|(mean, gap)| *mean += gap * share);
        self.weight += other.weight;
        self.squared_weight += other.squared_weight;
    }

    pub(super) fn mean(&self, variable: Variable) -> f64 {
        self.mean[variable as usize]
    }

    /// The covariance of one of the [`PAIRS`].
    pub(super) fn covariance(&self, a: Variable, b: Variable) -> Option<f64> {
        Some(self.products[PAIRS.iter().position(|pair| *pair == [a, b])?] / self.weight)
    }

    /// How many particles of equal weight would give as little noise.
    pub(super) fn effective_particles(&self) -> f64 {
        self.weight * self.weight / self.squared_weight
    }
}

/// The sum of a term over three slices, as far as the shortest goes.
#[inline(always)]
fn sum(slices: [&[f64]; 3], term: impl Fn(f64, f64, f64) -> f64) -> f64 {
    let [(a, a_rest), (b, b_rest), (c, c_rest)] = slices.map(<[f64]>::as_chunks::<LANES>);
    let mut lanes = [0.0; LANES];
    for ((a, b), c) in a.iter().zip(b).zip(c) {
        lanes = from_fn(|lane| lanes[lane] + term(a[lane], b[lane], c[lane]));
    }
    let rest = a_rest.iter().zip(b_rest).zip(c_rest).map(|((&a, &b), &c)| term(a, b, c));
    lanes.into_iter().chain(rest).sum()
}

fn weight_sums(weights: &[f64]) -> [f64; 2] {
    [sum([weights; 3], |weight, _, _| weight), sum([weights; 3], |weight, _, _| weight * weight)]
}

#[multiversion(targets("x86_64+avx2"))]
fn distances(weights: &[f64], values: &[f64], origin: f64) -> f64 {
    sum([weights, values, values], |weight, value, _| weight * (value - origin))
}

#[multiversion(targets("x86_64+avx2"))]
fn products(weights: &[f64], (a, a_mean): (&[f64], f64), (b, b_mean): (&[f64], f64)) -> f64 {
    sum([weights, a, b], |weight, a, b| weight * (a - a_mean) * (b - b_mean))
}
