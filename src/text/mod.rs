//! Facts as short text for people: names made safe, sizes, shapes, units and attribute values.

pub mod number;
mod sparkline;
mod table;

use std::borrow::Cow;

use series::{Scale, Time};
use store::Value;

pub use widgets::escape;

pub use self::sparkline::sparkline;
pub use self::table::{Align, Table};

/// Significant digits of a derived number.
pub const DIGITS: usize = 6;
/// List entries that are shown before the rest is only counted.
const LISTED: usize = 32;

/// A word as a shell must get it. A control character would act as a key when it is pasted, even
/// between quotes, so then the word takes the form `$'\x1b'`.
pub fn quote(word: &str) -> Cow<'_, str> {
    if !word.contains(widgets::steers) {
        return shlex::try_quote(word).unwrap_or_default();
    }
    let spell = |byte: u8| match byte {
        b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'/' | b'_' | b'.' => char::from(byte).into(),
        _ => format!("\\x{byte:02x}"),
    };
    format!("$'{}'", join(word.bytes().map(spell), "")).into()
}

/// A path without the group of all meshes or species, as people type it.
pub fn short_path(path: &str) -> &str {
    ["meshes/", "particles/"].into_iter().find_map(|group| path.strip_prefix(group)).unwrap_or(path)
}

/// A size, such as `1.5 MB`.
pub fn bytes(count: u64) -> String {
    let units = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];
    // Rounding comes first, so that 999,999 bytes are 1 MB.
    let power = ((count as f64 * 1.0005).log10().max(0.0) / 3.0) as usize;
    format!(
        "{} {}",
        widgets::number(count as f64 / 1000f64.powi(power as i32), 3),
        units[power.min(units.len() - 1)]
    )
}

/// A count with its thousands apart, such as `12,000`.
pub fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// A share as a percentage, which is 100% only for the whole.
pub fn percent(share: f64) -> String {
    let percent = if share < 1.0 { (share * 100.0).min(99.0) } else { 100.0 };
    format!("{}%", widgets::number(percent, 2))
}

/// A count of things: `1 file`, `2 files`.
pub fn counted(number: u64, thing: &str) -> String {
    format!("{} {thing}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A shape, such as `64×32`.
pub fn shape(shape: &[u64]) -> String {
    if shape.is_empty() { "scalar".into() } else { join(shape, "×") }
}

/// An index, such as `[4, 1]`.
pub fn index(index: &[u64]) -> String {
    format!("[{}]", join(index, ", "))
}

/// Things with a separator between them.
pub fn join<T: ToString>(things: impl IntoIterator<Item = T>, separator: &str) -> String {
    things.into_iter().map(|thing| thing.to_string()).collect::<Vec<_>>().join(separator)
}

/// Ascending iteration numbers, with even stretches folded: `0 to 900 by 100, 950`.
pub fn iterations(numbers: &[u64]) -> String {
    const STRETCHES: usize = 6;
    let (mut parts, mut rest) = (Vec::new(), numbers);
    while let [first, later @ ..] = rest {
        if let (STRETCHES, [.., last]) = (parts.len(), later) {
            parts.push(format!("… {last}"));
            break;
        }
        let step = later.first().map_or(0, |second| second - first);
        let even = 1 + rest.windows(2).take_while(|pair| pair[1] - pair[0] == step).count();
        let taken = if even > 3 { even } else { 1 };
        parts.push(match (taken, step) {
            (1, _) => first.to_string(),
            (_, 1) => format!("{first} to {}", rest[taken - 1]),
            _ => format!("{first} to {} by {step}", rest[taken - 1]),
        });
        rest = &rest[taken..];
    }
    parts.join(", ")
}

/// A value with its unit and a prefix, if it has a unit.
pub fn quantity(value: f64, unit: Option<&str>) -> String {
    unit.map_or_else(|| widgets::number(value, DIGITS), |unit| widgets::si(value, unit, DIGITS))
}

/// A time, such as `1.5 ps`.
pub fn time(time: Time) -> String {
    quantity(time.value, time.unit) + if time.unit.is_none() { " (code units)" } else { "" }
}

/// What one stored unit is worth: `V/m`, `×4 V/m` or `code units`.
pub fn unit(scale: &Scale) -> String {
    let unit = scale.unit.as_deref().unwrap_or_default();
    match scale.factor() {
        _ if scale.code_units => "code units".into(),
        1.0 => unit.into(),
        factor => format!("×{} {unit}", widgets::number(factor, DIGITS)).trim_end().into(),
    }
}

/// An attribute's value on one line. It still needs [`escape`].
pub fn value(value: &Value) -> String {
    fn list(items: impl ExactSizeIterator<Item = String>) -> String {
        let more = items.len().checked_sub(LISTED + 1).map(|more| format!("… {} more", more + 1));
        format!("[{}]", join(items.take(LISTED).chain(more), ", "))
    }
    let quoted = |text: &str| format!("\"{text}\"");
    match value {
        Value::Numbers { shape, numbers, .. } if shape.is_empty() => {
            join(numbers.iter().copied().map(number::exact), ", ")
        }
        Value::Numbers { numbers, .. } => list(numbers.iter().copied().map(number::exact)),
        Value::Text(_) => join(value.texts().map(quoted), ""),
        Value::Texts(_) => list(value.texts().map(quoted)),
        Value::Unreadable(why) => format!("unreadable: {why}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_have_three_digits() {
        assert_eq!(
            [0, 999, 1500, 999_999, u64::MAX].map(bytes),
            ["0 B", "999 B", "1.5 kB", "1 MB", "18.4 EB"]
        );
    }

    #[test]
    fn even_stretches_are_folded() {
        assert_eq!(iterations(&[0, 100, 200, 300, 350]), "0 to 300 by 100, 350");
        assert_eq!(iterations(&[1, 5, 6, 7, 8]), "1, 5 to 8");
    }
}
