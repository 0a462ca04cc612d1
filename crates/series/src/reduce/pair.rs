//! Weighted means, spreads and the covariance of two quantities.

use multiversion::multiversion;

const LANES: usize = 8;

/// The first and second moments of two quantities, about their means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PairMoments {
    pub(crate) weight: f64,
    pub(crate) mean: [f64; 2],
    /// Weighted sums of squared distances from the mean, and of their product.
    squares: [f64; 2],
    product: f64,
}

impl PairMoments {
    /// Summarises a batch. The three slices are equally long.
    pub(crate) fn of(weights: &[f64], x: &[f64], y: &[f64]) -> Self {
        // Distances from a particle that counts stay accurate, however far from 0 the beam is.
        let Some(first) = weights.iter().position(|&weight| weight != 0.0) else {
            return Self::default();
        };
        let [weight, dx, dy, xx, yy, xy] = sums(weights, x, y, [x[first], y[first]]);
        let (mx, my) = (dx / weight, dy / weight);
        Self {
            weight,
            mean: [x[first] + mx, y[first] + my],
            squares: [xx - dx * mx, yy - dy * my],
            product: xy - dx * my,
        }
    }

    pub(crate) fn merge(self, other: Self) -> Self {
        if self.weight == 0.0 || other.weight == 0.0 {
            return if self.weight == 0.0 { other } else { self };
        }
        let weight = self.weight + other.weight;
        let (gap, share) =
            ([0, 1].map(|axis| other.mean[axis] - self.mean[axis]), other.weight / weight);
        Self {
            weight,
            mean: [0, 1].map(|axis| self.mean[axis] + gap[axis] * share),
            squares: [0, 1].map(|axis| {
                self.squares[axis]
                    + other.squares[axis]
                    + gap[axis] * gap[axis] * share * self.weight
            }),
            product: self.product + other.product + gap[0] * gap[1] * share * self.weight,
        }
    }

    /// The same with one of the quantities times a factor.
    pub(crate) fn scaled(mut self, axis: usize, factor: f64) -> Self {
        self.mean[axis] *= factor;
        self.squares[axis] *= factor * factor;
        self.product *= factor;
        self
    }

    /// The root mean square distance from the mean.
    pub(crate) fn rms(&self, axis: usize) -> f64 {
        (self.squares[axis] / self.weight).max(0.0).sqrt()
    }

    /// The area of the rms ellipse over pi.
    pub(crate) fn emittance(&self) -> f64 {
        let [xx, yy, xy] =
            [self.squares[0], self.squares[1], self.product].map(|sum| sum / self.weight);
        (xx * yy - xy * xy).max(0.0).sqrt()
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn sums(weights: &[f64], x: &[f64], y: &[f64], [x0, y0]: [f64; 2]) -> [f64; 6] {
    let mut sums = [[0.0; LANES]; 6];
    let mut add = |lane: usize, weight: f64, x: f64, y: f64| {
        let (dx, dy) = (x - x0, y - y0);
        let terms = [
            weight,
            weight * dx,
            weight * dy,
            weight * dx * dx,
            weight * dy * dy,
            weight * dx * dy,
        ];
        sums.iter_mut().zip(terms).for_each(|(sum, term)| sum[lane] += term);
    };
    let [(weights, weights_rest), (x, x_rest), (y, y_rest)] =
        [weights, x, y].map(<[f64]>::as_chunks::<LANES>);
    for ((weights, x), y) in weights.iter().zip(x).zip(y) {
        (0..LANES).for_each(|lane| add(lane, weights[lane], x[lane], y[lane]));
    }
    weights_rest
        .iter()
        .zip(x_rest)
        .zip(y_rest)
        .for_each(|((&weight, &x), &y)| add(0, weight, x, y));
    sums.map(|sum| sum.iter().sum())
}
