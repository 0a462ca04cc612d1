//! A weighted mean, and the spread around it.

/// The moments of one coordinate. They are kept about the mean, so they stay exact far from 0.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spread {
    pub(super) weight: f64,
    pub(super) mean: f64,
    squares: f64,
}

impl Spread {
    pub(super) fn at(place: f64, weight: f64) -> Self {
        Self { weight, mean: place, squares: 0.0 }
    }

    pub(super) fn join(&mut self, other: Self) {
        if other.weight != 0.0 {
            let (gap, share) =
                (other.mean - self.mean, other.weight / (self.weight + other.weight));
            self.squares += other.squares + gap * gap * share * self.weight;
            self.mean += gap * share;
            self.weight += other.weight;
        }
    }

    pub(super) fn rms(&self) -> f64 {
        (self.squares / self.weight).sqrt()
    }
}
