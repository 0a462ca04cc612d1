//! When two numbers are alike.

use store::{Number, Real};

/// Values are alike if `|a - b| <= absolute + relative * |b|`. NaN is like NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// A fraction of the second value.
    pub relative: f64,
    /// In the stored units of the first.
    pub absolute: f64,
    /// Two arrays are alike also if the values that are not differ by at most this fraction of the
    /// second array's peak.
    pub of_peak: f64,
}

impl Tolerance {
    pub(super) fn alike(self, a: Number, b: Number) -> bool {
        self.excess(distance_between(a, b), b.to_f64()) == 0.0
    }

    /// The distance from `b`, or 0 if that is allowed.
    pub(super) fn excess(self, distance: f64, b: f64) -> f64 {
        let allowed = distance.is_finite() & (distance <= self.absolute + self.relative * b.abs());
        if allowed { 0.0 } else { distance }
    }
}

/// Like [`distance`], for numbers of any two types.
pub(super) fn distance_between(a: Number, b: Number) -> f64 {
    let is_integer = |number| matches!(number, Number::Int(_) | Number::UInt(_));
    let exact = a.to_integer().zip(b.to_integer()).filter(|_| is_integer(a) || is_integer(b));
    let ([ar, ai], [br, bi]) = (a.parts(), b.parts());
    exact.map_or_else(|| distance(ar, br).hypot(distance(ai, bi)), |(a, b)| a.abs_diff(b) as f64)
}

/// `|a - b|`; infinite if only one is finite, and never NaN.
pub(super) fn distance<T: Real>(a: T, b: T) -> f64 {
    // The operators do not short-circuit, so that loops are vectorised. `min` makes a NaN infinite.
    let same = (a == b) | (a.to_f64().is_nan() & b.to_f64().is_nan());
    if same { 0.0 } else { a.minus(b).abs().min(f64::INFINITY) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn agree<T: Real>(a: T, b: T) -> bool {
        distance(a, b) == distance_between(a.number(), b.number())
    }

    #[test]
    fn what_is_not_finite_is_like_itself_alone() {
        let wide = Tolerance { relative: 1e300, absolute: 1e300, of_peak: 0.0 };
        let values = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1.0];
        for (i, a) in values.into_iter().enumerate() {
            for (j, b) in values.into_iter().enumerate() {
                assert_eq!(wide.alike(Number::F64(a), Number::F64(b)), i == j);
                assert!(agree(a, b));
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn typed_distances_agree_with_those_of_numbers(a: u64, step in 0..9u64) {
            let b = a.wrapping_add(step);
            prop_assert!(agree(a, b) && agree(a as i8, b as i8));
            prop_assert!(agree(f32::from_bits(a as u32), f32::from_bits(b as u32)));
        }
    }
}
