//! An order in which any number of the first items are spread evenly over all.

/// A share of the numbers below a total.
#[derive(Clone, Copy)]
pub(super) struct Scatter {
    total: u64,
    stride: u64,
    count: u64,
}

impl Scatter {
    /// As many of `total` items as fit into `budget`, if all of them take `cost`; at least one.
    pub(super) fn new(total: u64, budget: u64, cost: u64) -> Self {
        // Steps of the golden ratio never leave a wide gap, and coprime ones miss no item.
        let golden = (total as f64 / std::f64::consts::GOLDEN_RATIO) as u64;
        let stride = (golden..total).find(|&stride| coprime(stride, total)).unwrap_or(1);
        let affordable = (u128::from(total) * u128::from(budget)).div_ceil(cost.max(1).into());
        Self { total, stride, count: affordable.max(1).min(total.into()) as u64 }
    }

    pub(super) fn count(self) -> u64 {
        self.count
    }

    /// The part of all items that it has.
    pub(super) fn share(self) -> f64 {
        self.count as f64 / self.total.max(1) as f64
    }

    /// The item that comes at a position below [`Scatter::count`].
    pub(super) fn get(self, position: u64) -> u64 {
        (u128::from(position) * u128::from(self.stride) % u128::from(self.total)) as u64
    }
}

fn coprime(a: u64, b: u64) -> bool {
    if b == 0 { a == 1 } else { coprime(b, a % b) }
}
