//! What is known of a quantity's unit, and what arithmetic makes of that.

use compact_str::CompactString;

use crate::{Dimension, Measure};

/// What is known of the unit of a quantity.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Unit {
    /// A number as it was typed, which takes the unit of what it is added to or compared with.
    Bare,
    Known(Measure),
    /// The file does not say.
    Unknown,
    /// The file says that it is not SI.
    Code,
}

impl Unit {
    pub(super) const NONE: Self = Self::si(Dimension::NONE);

    pub(super) const fn si(dimension: Dimension) -> Self {
        Self::Known(Measure::si(dimension))
    }

    pub(super) fn of(dimension: Option<Dimension>, code_units: bool) -> Self {
        if code_units { Self::Code } else { dimension.map_or(Self::Unknown, Self::si) }
    }

    pub(super) fn measure(&self) -> Option<&Measure> {
        if let Self::Known(measure) = self { Some(measure) } else { None }
    }

    pub(super) fn has_dimension(&self) -> bool {
        self.measure().is_some_and(|own| !own.is_like(&Measure::si(Dimension::NONE)))
    }

    /// Whether a factor in this unit leaves the other's unit as it is.
    pub(super) fn is_neutral(&self) -> bool {
        [Self::Bare, Self::NONE].contains(self)
    }

    pub(super) fn name(&self) -> Option<CompactString> {
        let measure = self.measure()?;
        let named = || measure.dimension.unit().map(Into::into);
        measure.name.clone().or_else(|| per_length(measure.dimension)).or_else(named)
    }

    /// The end of a sentence about something in this unit.
    pub(super) fn describe(&self) -> String {
        match (self, self.name()) {
            (_, Some(name)) => format!("is in {name}"),
            (Self::Code, _) => "is in code units".into(),
            (Self::Unknown, _) => "has no known unit".into(),
            _ => "is a pure number".into(),
        }
    }

    /// The unit of a product of values in SI.
    pub(super) fn times(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Code, _) | (_, Self::Code) => Self::Code,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Known(own), Self::Known(other)) => Self::si(own.dimension * other.dimension),
            (Self::Bare, unit) | (unit, Self::Bare) => unit.clone(),
        }
    }

    /// The unit of a power of a value in SI.
    pub(super) fn raised(&self, exponent: f64) -> Self {
        self.measure().map_or(self.clone(), |own| Self::si(own.dimension.pow(exponent)))
    }
}

/// A power of V or T, or an energy, times one of the metre: what squares and integrals of fields
/// come to. Their names in base units, or as newtons, would hide that.
fn per_length(dimension: Dimension) -> Option<CompactString> {
    let volt = Dimension::ELECTRIC_FIELD * Dimension::LENGTH;
    let squares = [("V²", volt.pow(2.0)), ("T²", Dimension::MAGNETIC_FIELD.pow(2.0))];
    let plain = [("V", volt), ("T", Dimension::MAGNETIC_FIELD), ("J", Dimension::ENERGY)];
    let lengths = ["/m³", "/m²", "/m", "", "·m", "·m²", "·m³"].into_iter().zip(-3..);
    plain.into_iter().chain(squares).find_map(|(symbol, own)| {
        let fits =
            |&(_, power): &(&str, i8)| own * Dimension::LENGTH.pow(power.into()) == dimension;
        lengths.clone().find(fits).map(|(length, _)| [symbol, length].concat().into())
    })
}
