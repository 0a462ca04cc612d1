//! Physical dimensions, and their names in SI.

use std::fmt::{self, Write};
use std::ops::{Deref, Div, Mul};

use compact_str::{CompactString, CompactStringExt, format_compact};
use store::{Attributes, Number};

/// Powers of length, mass, time, current, temperature, amount of substance and luminous intensity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dimension(pub [f64; 7]);

/// Powers of metre, kilogram, second and ampere that have a usual name.
const NAMED: &[([i8; 4], &str)] = &[
    ([1, 0, 0, 0], "m"),
    ([1, 1, -3, -1], "V/m"),
    ([0, 1, -2, -1], "T"),
    ([0, 0, 1, 1], "C"),
    ([-3, 0, 1, 1], "C/m³"),
    ([-2, 0, 1, 1], "C/m²"),
    ([-1, 0, 1, 1], "C/m"),
    ([2, 1, -3, -1], "V"),
    ([0, 1, -3, -1], "V/m²"),
    ([1, 1, -2, -1], "T·m"),
    ([-1, 1, -2, -1], "T/m"),
    ([1, 1, -1, 0], "kg·m/s"),
    ([1, 1, -2, 0], "N"),
    ([2, 1, -2, 0], "J"),
    ([-1, 1, -2, 0], "J/m³"),
    ([0, 1, -2, 0], "J/m²"),
    ([2, 1, -1, 0], "J·s"),
    ([2, 1, -3, 0], "W"),
    ([0, 1, -3, 0], "W/m²"),
    ([2, 1, -3, -2], "Ω"),
];

impl Dimension {
    /// A pure number.
    pub const NONE: Self = Self::mksa(0, 0, 0, 0);
    /// Metres.
    pub const LENGTH: Self = Self::mksa(1, 0, 0, 0);
    /// Kilograms.
    pub const MASS: Self = Self::mksa(0, 1, 0, 0);
    /// Seconds.
    pub const TIME: Self = Self::mksa(0, 0, 1, 0);
    /// Amperes.
    pub const CURRENT: Self = Self::mksa(0, 0, 0, 1);
    /// Coulombs.
    pub const CHARGE: Self = Self::mksa(0, 0, 1, 1);
    /// Kilogram metres per second.
    pub const MOMENTUM: Self = Self::mksa(1, 1, -1, 0);
    /// Joules.
    pub const ENERGY: Self = Self::mksa(2, 1, -2, 0);
    /// Volts per metre.
    pub const ELECTRIC_FIELD: Self = Self::mksa(1, 1, -3, -1);
    /// Teslas.
    pub const MAGNETIC_FIELD: Self = Self::mksa(0, 1, -2, -1);

    /// From powers of metre, kilogram, second and ampere.
    pub const fn mksa(length: i8, mass: i8, time: i8, current: i8) -> Self {
        Self([length as f64, mass as f64, time as f64, current as f64, 0.0, 0.0, 0.0])
    }

    /// The dimension of a power.
    pub fn pow(self, exponent: f64) -> Self {
        Self(self.0.map(|power| power * exponent))
    }

    /// From the numbers of a `unitDimension` attribute.
    pub fn from_powers(powers: &[f64]) -> Option<Self> {
        powers
            .try_into()
            .ok()
            .filter(|powers: &[f64; 7]| powers.iter().all(|power| power.is_finite()))
            .map(Self)
    }

    /// From the `unitDimension` among some attributes.
    pub(super) fn of(attributes: &Attributes) -> Option<Self> {
        let powers: &[Number; 7] = attributes.get("unitDimension")?.numbers().try_into().ok()?;
        Self::from_powers(&powers.each_ref().map(|power| power.to_f64()))
    }

    /// The SI unit, such as `V/m`. All zeros have none: they are also what writers leave unset.
    pub fn unit(self) -> Option<SiUnit> {
        Some(SiUnit { dimension: self, symbol: self.symbol()? })
    }

    fn symbol(self) -> Option<CompactString> {
        if self == Self::NONE {
            return None;
        }
        let (common, rare) = self.0.split_at(4);
        let named =
            NAMED.iter().find(|(powers, _)| powers.map(f64::from) == common && rare == [0.0; 3]);
        if let Some((_, name)) = named {
            return Some(CompactString::const_new(name));
        }
        let factors = |sign: f64| {
            let symbols =
                [(1, "kg"), (0, "m"), (2, "s"), (3, "A"), (4, "K"), (5, "mol"), (6, "cd")];
            let present = symbols.into_iter().filter(|&(base, _)| self.0[base] * sign > 0.0);
            present.map(|(base, symbol)| raised(symbol, self.0[base].abs())).collect::<Vec<_>>()
        };
        let (above, below) = (factors(1.0), factors(-1.0));
        let mut unit = if above.is_empty() { "1".into() } else { above.iter().join_compact("·") };
        match &below[..] {
            [] => Ok(()),
            [one] => write!(unit, "/{one}"),
            several => write!(unit, "/({})", several.join_compact("·")),
        }
        .ok()?;
        Some(unit)
    }
}

impl Mul for Dimension {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(std::array::from_fn(|base| self.0[base] + other.0[base]))
    }
}

impl Div for Dimension {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.mul(other.pow(-1.0))
    }
}

/// The SI unit of a dimension. As text it is its symbol, such as `V/m`.
#[derive(Clone, Debug, PartialEq)]
pub struct SiUnit {
    dimension: Dimension,
    symbol: CompactString,
}

impl SiUnit {
    /// What it is the unit of.
    pub fn dimension(&self) -> Dimension {
        self.dimension
    }
}

impl Deref for SiUnit {
    type Target = str;

    fn deref(&self) -> &str {
        &self.symbol
    }
}

impl fmt::Display for SiUnit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.symbol.fmt(formatter)
    }
}

impl From<SiUnit> for CompactString {
    fn from(unit: SiUnit) -> Self {
        unit.symbol
    }
}

fn raised(symbol: &str, power: f64) -> CompactString {
    match power {
        1.0 => symbol.into(),
        2.0 => [symbol, "²"].concat_compact(),
        3.0 => [symbol, "³"].concat_compact(),
        _ => format_compact!("{symbol}^{power}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_have_their_usual_names() {
        let unit = |[l, m, t, i]: [f64; 4]| Dimension([l, m, t, i, 0.0, 0.0, 0.0]).symbol();
        assert_eq!(unit([1.0, 1.0, -3.0, -1.0]).unwrap(), "V/m");
        assert_eq!(unit([-2.0, 0.0, 0.0, 1.0]).unwrap(), "A/m²");
        assert_eq!(unit([-3.0, 0.0, -1.0, 0.0]).unwrap(), "1/(m³·s)");
        assert_eq!(unit([0.5, 1.0, 0.0, 0.0]).unwrap(), "kg·m^0.5");
        assert_eq!(unit([0.0; 4]), None);
    }
}
