//! Conditions on particles, such as `uz>50`.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result, parse_quantity};

/// Comparisons that a particle must all pass: `uz>50`, `10MeV<energy<=1GeV`, `x>0, y<2um`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cut {
    typed: String,
    pub(super) conditions: Vec<Condition>,
}

/// A quantity, compared with a limit whose unit is not known yet.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Condition {
    pub(super) quantity: String,
    pub(super) relation: Relation,
    limit: String,
}

/// Whether a value passes if it is below, at or above the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Relation([bool; 3]);

impl Relation {
    pub(super) const EQUAL: Self = Self([false, true, false]);

    fn parse(sign: &str) -> Option<Self> {
        let known = ["<", "<=", ">", ">=", "=", "==", "!="].contains(&sign);
        known.then(|| {
            if sign == "!=" {
                Self([true, false, true])
            } else {
                Self(['<', '=', '>'].map(|part| sign.contains(part)))
            }
        })
    }

    /// NaN passes nothing.
    #[inline(always)]
    pub(super) fn holds(self, value: f64, limit: f64) -> bool {
        let [below, at, above] = self.0;
        below & (value < limit) | at & (value == limit) | above & (value > limit)
    }
}

impl Condition {
    /// The limit, if it is an integer that a double might round, as particle ids are.
    pub(super) fn large_integer(&self) -> Option<i128> {
        self.limit
            .parse()
            .ok()
            .filter(|limit: &i128| limit.unsigned_abs() >= 1 << f64::MANTISSA_DIGITS)
    }

    pub(super) fn limit(&self, unit: Option<&str>) -> Result<f64> {
        parse_limit(&self.limit, &self.quantity, unit)
    }
}

/// Reads a value of a quantity, with an optional prefix and unit.
pub(super) fn parse_limit(text: &str, quantity: &str, unit: Option<&str>) -> Result<f64> {
    parse_quantity(text, unit).ok_or_else(|| {
        Error::Request(format!(
            "'{text}' is no value of {quantity}, which {}",
            unit.map_or("has no unit".into(), |unit| format!("is in {unit}"))
        ))
    })
}

impl FromStr for Cut {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let wrong = || {
            Error::Request(format!("'{typed}' is no comparison such as uz>50 or 10MeV<energy<1GeV"))
        };
        let is_sign = |char: char| "<>=!".contains(char);
        let is_number = |word: &str| {
            word.starts_with(|char: char| char.is_ascii_digit() || "+-.".contains(char))
        };
        let mut conditions = Vec::new();
        for chain in
            typed.replace(" and ", ",").split([',', '&']).filter(|chain| !chain.trim().is_empty())
        {
            let words: Vec<_> =
                chain.split(is_sign).map(str::trim).filter(|word| !word.is_empty()).collect();
            let signs: Vec<_> =
                chain.split(|char| !is_sign(char)).filter(|sign| !sign.is_empty()).collect();
            if signs.is_empty() || words.len() != signs.len() + 1 {
                return Err(wrong());
            }
            for (pair, sign) in words.windows(2).zip(signs) {
                let Relation([below, at, above]) = Relation::parse(sign).ok_or_else(wrong)?;
                let (quantity, relation, limit) = match (is_number(pair[0]), is_number(pair[1])) {
                    (false, true) => (pair[0], [below, at, above], pair[1]),
                    (true, false) => (pair[1], [above, at, below], pair[0]),
                    _ => return Err(wrong()),
                };
                conditions.push(Condition {
                    quantity: quantity.into(),
                    relation: Relation(relation),
                    limit: limit.into(),
                });
            }
        }
        Ok(Self { typed: typed.trim().into(), conditions })
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.typed)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    #[test]
    fn a_chain_reads_from_both_sides() {
        let cut: Cut = "1MeV < energy <= 2e6".parse().unwrap();
        let passes = |value| {
            cut.conditions.iter().all(|condition| {
                condition.relation.holds(value, condition.limit(Some("eV")).unwrap())
            })
        };
        assert_eq!([1e6, 1.5e6, 2e6, 3e6, f64::NAN].map(passes), [false, true, true, false, false]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn what_is_accepted_names_a_quantity(text in "[xµ1.<>=!, &-]{0,10}") {
            if let Ok(cut) = text.parse::<Cut>() {
                prop_assert!(cut.conditions.iter().all(|condition| condition.quantity.starts_with(['x', 'µ'])));
            }
        }
    }
}
