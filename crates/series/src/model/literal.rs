//! Numbers with units, as they are typed in expressions and in options.

use super::measure::{Measure, prefix};
use super::unit::Dimension;
use crate::{Error, Result};

/// A number, and what follows it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Literal {
    pub(crate) value: f64,
    /// The exact value of a plain integer.
    pub(crate) integer: Option<i128>,
    pub(crate) suffix: Suffix,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Suffix {
    None,
    /// A prefix without a unit, as in `5k`.
    Prefix(i32),
    Unit(Measure),
}

impl Literal {
    /// Reads the number without a sign that a text starts with, and returns the rest too.
    pub(crate) fn take(text: &str) -> Option<(Self, &str)> {
        let is_digit = |own: char| own.is_ascii_digit();
        let mut rest = text.trim_start_matches(|own| is_digit(own) || own == '.');
        let exponent = rest.strip_prefix(['e', 'E']);
        let exponent = exponent.map(|text| text.strip_prefix(['+', '-']).unwrap_or(text));
        if let Some(exponent) = exponent.filter(|text| text.starts_with(is_digit)) {
            rest = exponent.trim_start_matches(is_digit);
        }
        let digits = &text[..text.len() - rest.len()];
        let after_word = rest.trim_start_matches(|own: char| own.is_alphanumeric() || own == '_');
        let word = &rest[..rest.len() - after_word.len()];
        let (suffix, rest) = match (Measure::take(rest.trim_start(), false), prefix(word)) {
            (Some((measure, rest)), _) => (Suffix::Unit(measure), rest),
            // 2c is more likely meant as twice the speed of light than as a fiftieth.
            (None, Some(power)) if !["", "c"].contains(&word) => {
                (Suffix::Prefix(power), after_word)
            }
            _ => (Suffix::None, rest),
        };
        let integer = digits.parse().ok().filter(|_| suffix == Suffix::None);
        Some((Self { value: digits.parse().ok()?, integer, suffix }, rest))
    }

    /// Reads a whole text as a number with an optional sign.
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Some(value) = text.parse::<f64>().ok().filter(|value| !value.is_nan()) {
            return Some(Self { value, integer: None, suffix: Suffix::None });
        }
        let (literal, rest) = Self::take(text.strip_prefix(['+', '-']).unwrap_or(text))?;
        let value = if text.starts_with('-') { -literal.value } else { literal.value };
        rest.is_empty().then_some(Self { value, ..literal })
    }

    /// Its value in `target`, unless it has a unit of another dimension.
    pub(crate) fn value_in(&self, target: &Measure) -> Option<f64> {
        let (up, down) = match &self.suffix {
            Suffix::None => (1.0, 1.0),
            Suffix::Prefix(power) => {
                Measure { power: target.power + power, ..target.clone() }.ratio(target)
            }
            Suffix::Unit(own) => own.is_like(target).then(|| own.ratio(target))?,
        };
        Some(self.value * up / down)
    }
}

/// Reads a value such as `1.5um`, `20MeV` or `3e-6`, and gives it in `unit`, which a bare number
/// is taken to be in.
pub fn parse_value(text: &str, unit: Option<&str>) -> Result<f64> {
    value_of(Literal::parse(text), text, unit)
}

/// Reads `LOW:HIGH` like [`parse_value`]. Either end may be left out, and a unit on one serves both.
pub fn parse_range(text: &str, unit: Option<&str>) -> Result<[Option<f64>; 2]> {
    let (low, high) = text.split_once(':').ok_or_else(|| {
        Error::Request(format!("'{text}' is not LOW:HIGH, of which either may be left out"))
    })?;
    let end = |own: &str, other: &str| {
        let literal = Literal::parse(own).map(|own| match (&own.suffix, Literal::parse(other)) {
            (Suffix::None, Some(other)) => Literal { suffix: other.suffix, ..own },
            _ => own,
        });
        (!own.trim().is_empty()).then(|| value_of(literal, text, unit)).transpose()
    };
    Ok([end(low, high)?, end(high, low)?])
}

fn value_of(literal: Option<Literal>, text: &str, unit: Option<&str>) -> Result<f64> {
    let target = unit.and_then(Measure::parse).unwrap_or(Measure::si(Dimension::NONE));
    literal.and_then(|literal| literal.value_in(&target)).ok_or_else(|| {
        Error::Request(match unit {
            Some(unit) => format!("'{text}' is no value in {unit}"),
            None => {
                format!("'{text}' is no plain number, and there is no known unit to convert to")
            }
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_take_a_unit_or_a_prefix() {
        for (text, unit, expected) in [
            ("15um", Some("m"), Some(15e-6)),
            ("-2 mm", Some("m"), Some(-2e-3)),
            ("2m", Some("m"), Some(2.0)),
            ("1.5u", Some("m"), Some(1.5e-6)),
            ("1e2MeV", Some("eV"), Some(1e8)),
            ("20eV", Some("eV"), Some(20.0)),
            ("200GV/m", Some("V/m"), Some(2e11)),
            ("3e18cm^-3", Some("1/m³"), Some(3e24)),
            ("5", Some("GV/m"), Some(5.0)),
            ("180deg", Some("rad"), Some(std::f64::consts::PI)),
            ("5k", None, Some(5e3)),
            ("3fs", Some("m"), None),
            ("3um", None, None),
            ("2c", None, None),
            ("nan", None, None),
        ] {
            assert_eq!(parse_value(text, unit).ok(), expected, "{text}");
        }
    }

    #[test]
    fn a_unit_on_one_end_serves_both() {
        assert_eq!(parse_range("20:100MeV", Some("eV")), Ok([Some(2e7), Some(1e8)]));
        assert_eq!(parse_range("-5um:5", Some("m")), Ok([Some(-5e-6), Some(5e-6)]));
        assert_eq!(parse_range("1keV:1GeV", Some("eV")), Ok([Some(1e3), Some(1e9)]));
        assert_eq!(parse_range(":3", None), Ok([None, Some(3.0)]));
    }
}
