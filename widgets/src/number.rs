//! Numbers for people: a few significant digits, and SI prefixes.

const PREFIXES: [&str; 13] = ["a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"];

/// Symbols that take a prefix. `kg` has one already, and in `m³` it would be cubed too.
const PREFIXABLE: [&str; 14] =
    ["m", "rad", "s", "A", "V", "T", "C", "J", "W", "N", "Hz", "Pa", "eV", "B"];

/// `value` with at most `digits` significant digits: `7.25`, `1200`, `1.6e-19`.
pub fn number(value: f64, digits: usize) -> String {
    let rounded = rounded(value, digits);
    if rounded == 0.0 {
        "0".into()
    } else if (1e-3..10f64.powi(digits.clamp(5, 15) as i32)).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// The double nearest to `value` in so many significant digits.
pub(crate) fn rounded(value: f64, digits: usize) -> f64 {
    let parsed = format!("{value:.*e}", digits.saturating_sub(1)).parse().ok();
    parsed.filter(|rounded: &f64| rounded.is_finite()).unwrap_or(value)
}

/// `value` in `unit`, with a prefix where the unit takes one: `1.5 µm`.
pub fn si(value: f64, unit: &str, digits: usize) -> String {
    let power = thousands(value);
    let (value, unit) = match prefixed(unit, power) {
        Some(unit) => (value / 10f64.powi(power), unit),
        None => (value, unit.into()),
    };
    format!("{} {unit}", number(value, digits)).trim_end().into()
}

/// The multiple of three that leaves `value` between 1 and 1000 as a power of ten.
pub fn thousands(value: f64) -> i32 {
    if value.is_normal() { 3 * ((value.abs().log10() + 1e-9) / 3.0).floor() as i32 } else { 0 }
}

/// `unit` times ten to the `power`, if a prefix can say that.
pub fn prefixed(unit: &str, power: i32) -> Option<String> {
    let first = unit.split(['/', ' ', '·', '*']).next()?;
    let prefix = PREFIXES.get(usize::try_from(power / 3 + 6).ok()?)?;
    PREFIXABLE.contains(&first).then(|| format!("{prefix}{unit}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short() {
        let cases = [
            (7.25, "7.25"),
            (-0.0, "0"),
            (1234.56, "1235"),
            (1.602e-19, "1.602e-19"),
            (2e7, "2e7"),
            (f64::NAN, "NaN"),
            (f64::NEG_INFINITY, "-inf"),
        ];
        for (value, text) in cases {
            assert_eq!(number(value, 4), text);
        }
    }

    #[test]
    fn only_plain_symbols_take_a_prefix() {
        assert_eq!(si(1.5e-6, "m", 3), "1.5 µm");
        assert_eq!(si(-3e11, "V/m", 3), "-300 GV/m");
        assert_eq!(si(0.0, "s", 3), "0 s");
        assert_eq!(si(2e-6, "m²", 3), "2e-6 m²");
        assert_eq!(si(9.1e-31, "kg", 3), "9.1e-31 kg");
        assert_eq!(si(1e-30, "m", 3), "1e-30 m");
        assert_eq!(si(1500.0, "", 3), "1500");
    }
}
