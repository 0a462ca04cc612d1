//! Axes: what runs along an edge or a colour bar, and where on it a value lies.

/// The name and unit of a quantity.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// Such as `z` or `E/x`.
    pub name: String,
    /// Without a prefix, such as `V/m`; empty when there is none.
    pub unit: String,
}

impl Label {
    /// The quantity `name` in `unit`.
    pub fn new(name: impl Into<String>, unit: impl Into<String>) -> Self {
        Self { name: name.into(), unit: unit.into() }
    }
}

/// How values are spread along an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// Evenly.
    #[default]
    Linear,
    /// By the logarithm of their magnitude.
    Log,
    /// Logarithmically on both sides of a linear stretch around zero.
    Symlog,
}

impl Scale {
    /// Every scale, in the order that the browser offers them.
    pub const ALL: [Self; 3] = [Self::Linear, Self::Log, Self::Symlog];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Log => "log",
            Self::Symlog => "symlog",
        }
    }
}

/// The share of a symmetric-log axis' largest magnitude below which it is linear.
pub(super) const LINEAR_SHARE: f64 = 1e-3;

/// A quantity from one end of a plot to the other.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// What it measures.
    pub label: Label,
    /// The value at the left or bottom edge.
    pub start: f64,
    /// The value at the right or top edge.
    pub end: f64,
    /// The spread of values between them.
    pub scale: Scale,
    /// Whether it counts, so that ticks are whole numbers.
    pub counts: bool,
}

impl Axis {
    /// A linear axis between two edges.
    pub fn new(label: Label, start: f64, end: f64) -> Self {
        Self { label, start, end, scale: Scale::Linear, counts: false }
    }

    /// An axis of indices or iteration numbers, with half a step to spare at each end.
    pub fn counting(name: impl Into<String>, first: u64, last: u64) -> Self {
        Self {
            counts: true,
            ..Self::new(Label::new(name, ""), first as f64 - 0.5, last as f64 + 0.5)
        }
    }

    /// Where `value` lies, from 0 at the start to 1 at the end. Values beyond lie at an end.
    pub fn fraction(&self, value: f64) -> f64 {
        let [start, end, value] = [self.start, self.end, value].map(|value| self.spread(value));
        let fraction = (value - start) / (end - start);
        if fraction.is_nan() { 0.5 } else { fraction.clamp(0.0, 1.0) }
    }

    /// The value that lies at `fraction`.
    pub fn value(&self, fraction: f64) -> f64 {
        let [start, end] = [self.start, self.end].map(|value| self.spread(value));
        let spread = start + fraction * (end - start);
        match self.scale {
            Scale::Linear => spread * self.reach(),
            Scale::Log => spread.exp(),
            Scale::Symlog => spread.sinh() * LINEAR_SHARE * self.reach(),
        }
    }

    /// The greater magnitude of the two ends.
    pub(super) fn reach(&self) -> f64 {
        self.start.abs().max(self.end.abs())
    }

    fn spread(&self, value: f64) -> f64 {
        match self.scale {
            // Relative to the reach, a difference cannot overflow.
            Scale::Linear => value / self.reach(),
            Scale::Log => value.abs().ln(),
            Scale::Symlog => (value / self.reach() / LINEAR_SHARE).asinh(),
        }
    }
}
