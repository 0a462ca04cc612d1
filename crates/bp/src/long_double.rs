//! Long doubles, whose 16 bytes mean one thing on x86, another on ARM and a third on POWER.
//!
//! A dataset does not name its writer's machine. But the numbers of one are nearly always malformed
//! or absurd for the others, so the values themselves tell.

use std::ops::RangeInclusive;

const BIAS: i32 = 16383;
/// The exponent of infinities and NaNs.
const SPECIAL: i32 = 0x7fff;
/// The powers of two up to which a number is plain, about 4e9, and up to which it is a double.
const PLAIN: i32 = 32;
const DOUBLE: i32 = 1074;
/// Those of staggering and unit factors, which look like x86's zeros if ARM wrote them. They are
/// common, while the stale bytes that would imitate them are those of doubles from 1.75 to 2.
const FACTORS: RangeInclusive<i32> = -3..=0;

/// Gives the x87 number that some bits stand for, if they are sound.
type Format = fn(u128) -> Option<u128>;

/// Long doubles that are sound numbers from ARM, and also x86's zeros with stale bytes behind them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "its long doubles may be zeros from x86 or other numbers from ARM, and the file does not say"
)]
pub struct Ambiguous;

/// Rewrites the long doubles of one writer as x86 has them.
pub fn to_x87(bytes: &mut [u8]) -> Result<(), Ambiguous> {
    let cells = bytes.as_chunks_mut::<16>().0;
    let bits = || cells.iter().map(|&cell| u128::from_le_bytes(cell));
    let powers = |format: Format| bits().filter_map(format).filter_map(power);
    // The largest power of two, up or down, if all are sound and some are finite and not zero.
    let reach = |format: Format| match bits().all(|bits| format(bits).is_some()) {
        true => powers(format).map(i32::abs).max(),
        false => None,
    };
    // ARM's number for a double leaves x87 four bits, and x86 has such few only in plain numbers.
    let is_short = bits().all(|bits| bits.trailing_zeros() >= 60);
    let are_x87_zeros = bits().all(|bits| bits << 49 == 0);

    let format: Format =
        if reach(x87).is_some_and(|reach| reach <= if is_short { PLAIN } else { DOUBLE }) {
            return Ok(());
        } else if reach(double_double).is_some() {
            double_double
        } else if reach(quadruple).is_none_or(|reach| reach > DOUBLE) {
            return Ok(());
        } else if are_x87_zeros && !powers(quadruple).all(|power| FACTORS.contains(&power)) {
            return Err(Ambiguous);
        } else {
            quadruple
        };
    for cell in cells {
        *cell = format(u128::from_le_bytes(*cell)).unwrap_or_default().to_le_bytes();
    }
    Ok(())
}

/// Rounds an 80-bit x87 number, the low bits of `bits`, to a double.
pub fn from_x87(bits: u128) -> f64 {
    let significand = bits as u64;
    let magnitude = match exponent(bits) {
        SPECIAL if significand << 1 == 0 => f64::INFINITY,
        SPECIAL => f64::NAN,
        exponent => {
            // In two factors, since the whole power can overflow where the product does not.
            let power = (exponent - BIAS - 63).clamp(-2000, 2000);
            significand as f64 * 2f64.powi(power / 2) * 2f64.powi(power - power / 2)
        }
    };
    if bits >> 79 & 1 == 1 { -magnitude } else { magnitude }
}

/// IEEE 754's quadruple precision, as on ARM, cut to an x87 number. It is `None` if subnormal.
pub fn quadruple(bits: u128) -> Option<u128> {
    let cut = bits >> 112 << 64 | bits << 16 >> 65;
    if exponent(cut) == 0 { (bits << 1 == 0).then_some(cut) } else { Some(cut | 1 << 63) }
}

fn exponent(x87: u128) -> i32 {
    (x87 >> 64) as i32 & SPECIAL
}

/// The power of two of an x87 number that is finite and not zero.
fn power(x87: u128) -> Option<i32> {
    Some(exponent(x87)).filter(|exponent| (1..SPECIAL).contains(exponent)).map(|e| e - BIAS)
}

/// x86 stores the leading 1, and leaves the last six bytes as they were.
fn x87(bits: u128) -> Option<u128> {
    let is_sound = if exponent(bits) == 0 { bits as u64 == 0 } else { bits >> 63 & 1 == 1 };
    is_sound.then_some(bits)
}

/// POWER stores the nearest double, and then what that leaves out.
fn double_double(bits: u128) -> Option<u128> {
    let [near, rest] = [bits as u64, (bits >> 64) as u64].map(f64::from_bits);
    let is_sound = rest == 0.0 || (1e-40..=f64::EPSILON).contains(&(rest / near).abs());
    (is_sound && !near.is_subnormal()).then(|| widen(near))
}

fn widen(value: f64) -> u128 {
    let bits = u128::from(value.to_bits());
    let exponent = match bits >> 52 & 0x7ff {
        0 => return bits >> 63 << 79,
        0x7ff => SPECIAL as u128,
        exponent => exponent + BIAS as u128 - 1023,
    };
    bits >> 63 << 79 | exponent << 64 | 1 << 63 | (bits & ((1 << 52) - 1)) << 11
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(cells: impl IntoIterator<Item = u128>) -> Result<Vec<f64>, Ambiguous> {
        let mut bytes: Vec<u8> = cells.into_iter().flat_map(u128::to_le_bytes).collect();
        to_x87(&mut bytes)?;
        Ok(bytes.as_chunks().0.iter().map(|&cell| from_x87(u128::from_le_bytes(cell))).collect())
    }

    fn on_arm(value: f64) -> u128 {
        widen(value) >> 64 << 112 | u128::from((widen(value) as u64) << 1) << 48
    }

    #[test]
    fn a_long_double_gives_back_the_double_it_was_made_from() {
        for value in [1.0, -0.5, 1e-7, f64::MAX, -f64::MIN_POSITIVE, 1.0 / 3.0] {
            assert_eq!(read([0xdead_beef << 80 | widen(value)]), Ok(vec![value]));
        }
    }

    #[test]
    fn long_doubles_beyond_f64_saturate() {
        assert_eq!(from_x87(0), 0.0);
        assert_eq!(from_x87(1 << 64 | 1 << 63), 0.0);
        assert_eq!(from_x87(0x7ffe << 64 | 1 << 63), f64::INFINITY);
        assert_eq!(from_x87(0xffff << 64 | 1 << 63), f64::NEG_INFINITY);
        assert!(from_x87(0x7fff << 64 | 3 << 62).is_nan());
    }

    #[test]
    fn short_numbers_from_arm_are_right_or_refused() {
        assert_eq!(read([0.5, 0.0, 1.0].map(on_arm)), Ok(vec![0.5, 0.0, 1.0]));
        assert_eq!(read([3.0, 40.0].map(on_arm)), Err(Ambiguous));
        assert_eq!(read([0x7ffc_1234 << 80, u128::MAX << 80]), Ok(vec![0.0; 2]));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn each_machines_numbers_come_back(
            numbers in prop::collection::vec((-1.0..1.0, -30..30, any::<u128>()), 3..9),
        ) {
            let values: Vec<f64> = numbers.iter().map(|&(x, e, _)| x * 10f64.powi(e)).collect();
            let x86 = values.iter().zip(&numbers).map(|(&x, (.., stale))| stale << 80 | widen(x));
            let power = values.iter().map(|x| u128::from((x * 1e-17).to_bits()) << 64 | u128::from(x.to_bits()));
            prop_assert_eq!(read(x86), Ok(values.clone()));
            prop_assert_eq!(read(power), Ok(values.clone()));
            prop_assert_eq!(read(values.iter().copied().map(on_arm)), Ok(values));
        }
    }
}
