//! Units as people type them.

use std::f64::consts::PI;

use compact_str::CompactString;

use super::constants::{ELEMENTARY_CHARGE, SPEED_OF_LIGHT};
use super::unit::Dimension;

/// Powers of metre, kilogram, second, ampere and kelvin, and a power of ten.
const SYMBOLS: &[(&str, [i8; 5], i32)] = &[
    ("m", [1, 0, 0, 0, 0], 0),
    ("g", [0, 1, 0, 0, 0], -3),
    ("s", [0, 0, 1, 0, 0], 0),
    ("A", [0, 0, 0, 1, 0], 0),
    ("K", [0, 0, 0, 0, 1], 0),
    ("Hz", [0, 0, -1, 0, 0], 0),
    ("N", [1, 1, -2, 0, 0], 0),
    ("Pa", [-1, 1, -2, 0, 0], 0),
    ("J", [2, 1, -2, 0, 0], 0),
    ("eV", [2, 1, -2, 0, 0], 0),
    ("W", [2, 1, -3, 0, 0], 0),
    ("C", [0, 0, 1, 1, 0], 0),
    ("V", [2, 1, -3, -1, 0], 0),
    ("T", [0, 1, -2, -1, 0], 0),
    ("F", [-2, -1, 4, 2, 0], 0),
    ("H", [2, 1, -2, -2, 0], 0),
    ("Ω", [2, 1, -3, -2, 0], 0),
    ("Ohm", [2, 1, -3, -2, 0], 0),
    ("rad", [0; 5], 0),
    ("deg", [0; 5], 0),
];

/// The power of ten that an SI prefix stands for.
pub(crate) fn prefix(text: &str) -> Option<i32> {
    let thousands = ["a", "f", "p", "n", "u", "m", "", "k", "M", "G", "T", "P"];
    match text {
        "c" => Some(-2),
        "µ" | "μ" => Some(-6),
        _ => Some(3 * (thousands.iter().position(|&own| own == text)? as i32 - 6)),
    }
}

/// A unit whose size in SI is known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Measure {
    pub(crate) dimension: Dimension,
    /// It is `factor` times ten to this power. Apart, since then 15um is the same number as 15e-6.
    pub(crate) power: i32,
    pub(crate) factor: f64,
    /// What to call it, unless by the SI name of its dimension.
    pub(crate) name: Option<CompactString>,
}

impl Measure {
    pub(crate) const fn si(dimension: Dimension) -> Self {
        Self { dimension, power: 0, factor: 1.0, name: None }
    }

    pub(crate) fn electronvolt() -> Self {
        Self { factor: ELEMENTARY_CHARGE, name: Some("eV".into()), ..Self::si(Dimension::ENERGY) }
    }

    /// One symbol with its prefix, such as `MeV`.
    pub(crate) fn symbol(word: &str) -> Option<Self> {
        SYMBOLS.iter().find_map(|&(symbol, [m, kg, s, a, k], power)| {
            let factor = match symbol {
                "eV" => ELEMENTARY_CHARGE,
                "deg" => PI / 180.0,
                _ => 1.0,
            };
            Some(Self {
                dimension: Dimension([m, kg, s, a, k, 0, 0].map(f64::from)),
                power: power + prefix(word.strip_suffix(symbol)?)?,
                factor,
                name: None,
            })
        })
    }

    /// Reads a whole text as a unit, such as `GV/m`, `cm^-3` or `1/(m³·s)`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::take(text, true).filter(|(_, rest)| rest.is_empty()).map(|(measure, _)| measure)
    }

    /// Reads the unit that a text starts with, and returns the rest too. Unless it stands `alone`,
    /// it has no `*` and no brackets, which are the surrounding expression's.
    pub(crate) fn take(text: &str, alone: bool) -> Option<(Self, &str)> {
        let (mut measure, mut rest) = match text.strip_prefix('1') {
            Some(rest) if alone => (Self::si(Dimension::NONE), rest),
            _ => Self::take_power(text, false)?,
        };
        while let Some((next, after)) = Self::take_factor(rest, alone) {
            (measure, rest) = (measure.times(&next), after);
        }
        Some((Self { name: Some(text[..text.len() - rest.len()].into()), ..measure }, rest))
    }

    fn take_factor(text: &str, alone: bool) -> Option<(Self, &str)> {
        if let Some((inside, rest)) = text.strip_prefix("/(").and_then(|text| text.split_once(')'))
        {
            return alone.then(|| Some((Self::parse(inside)?.raised(-1), rest)))?;
        }
        if let Some(text) = text.strip_prefix('/') {
            return Self::take_power(text, true).map(|(measure, rest)| (measure.raised(-1), rest));
        }
        Self::take_power(text.strip_prefix(|sign| sign == '·' || alone && sign == '*')?, false)
    }

    /// A symbol with its exponent. The speed of light is a unit only `below` a slash: MeV/c.
    fn take_power(text: &str, below: bool) -> Option<(Self, &str)> {
        let is_letter = |own: char| own.is_alphabetic() || own.is_ascii_digit() || own == '_';
        let rest = text.trim_start_matches(is_letter);
        let measure = match &text[..text.len() - rest.len()] {
            "c" if below => {
                Self { factor: SPEED_OF_LIGHT, ..Self::si(Dimension::LENGTH / Dimension::TIME) }
            }
            word => Self::symbol(word)?,
        };
        let typed = || {
            let digits = rest.strip_prefix('^')?;
            let after = digits.strip_prefix('-').unwrap_or(digits);
            let after = after.trim_start_matches(|digit: char| digit.is_ascii_digit());
            let exponent: i8 = digits[..digits.len() - after.len()].parse().ok()?;
            (!after.starts_with('.')).then_some((exponent, after))
        };
        let superscript = |sign, exponent| Some((exponent, rest.strip_prefix(sign)?));
        let (exponent, rest) =
            typed().or(superscript('²', 2)).or(superscript('³', 3)).unwrap_or((1, rest));
        Some((measure.raised(exponent), rest))
    }

    fn times(&self, other: &Self) -> Self {
        Self {
            dimension: self.dimension * other.dimension,
            power: self.power.saturating_add(other.power),
            factor: self.factor * other.factor,
            name: None,
        }
    }

    fn raised(&self, exponent: i8) -> Self {
        Self {
            dimension: self.dimension.pow(exponent.into()),
            power: self.power.saturating_mul(exponent.into()),
            factor: self.factor.powi(exponent.into()),
            name: None,
        }
    }

    /// Whether both have one dimension, but for the rounding of fractional powers.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.dimension
            .0
            .iter()
            .zip(other.dimension.0)
            .all(|(own, other)| (own - other).abs() < 1e-9)
    }

    /// What to multiply a value by, and then to divide it by, to have it in `target`.
    pub(crate) fn ratio(&self, target: &Self) -> (f64, f64) {
        let power = self.power.saturating_sub(target.power);
        let (up, down) =
            if self.factor == target.factor { (1.0, 1.0) } else { (self.factor, target.factor) };
        (up * 10f64.powi(power.max(0)), down * 10f64.powi(power.min(0).saturating_neg()))
    }

    /// The unit that numbers of this kind are worked with in: SI, or else eV.
    pub(crate) fn usual(&self) -> Self {
        let electronvolt = Self::electronvolt();
        if self.factor == electronvolt.factor && self.is_like(&electronvolt) {
            electronvolt
        } else {
            Self::si(self.dimension)
        }
    }
}
