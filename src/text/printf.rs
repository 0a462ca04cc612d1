//! Numbers as C's `printf` writes them, several times faster.

use std::sync::LazyLock;

/// The powers of ten up to this one, and their inverses, are kept in a table.
const POWERS: i32 = 300;
/// With more digits than this, scaling in double precision could change the last one.
const QUICK_DIGITS: usize = 15;

/// Appends `value` as `%.{precision}g` does.
pub fn push_g(out: &mut Vec<u8>, value: f64, precision: usize) {
    if value.is_sign_negative() {
        out.push(b'-');
    }
    let (magnitude, precision) = (value.abs(), precision.max(1));
    if magnitude == 0.0 || !magnitude.is_finite() {
        return out.extend(if magnitude == 0.0 {
            &b"0"[..]
        } else if value.is_nan() {
            b"nan"
        } else {
            b"inf"
        });
    }
    round(magnitude, precision, |digits, exponent| {
        lay_out(out, digits, exponent, precision)
    });
}

/// Appends a finite `value` other than zero as `%.{precision}e` does, for a precision from 1 up.
pub fn push_e(out: &mut Vec<u8>, value: f64, precision: usize) {
    out.extend(value.is_sign_negative().then_some(b'-'));
    round(value.abs(), precision + 1, |digits, exponent| {
        out.extend([digits[0], b'.']);
        out.extend(&digits[1..=precision]);
        push_exponent(out, exponent);
    });
}

/// Hands on at least `precision` significant digits, and the power of the first.
fn round(magnitude: f64, precision: usize, then: impl FnOnce(&[u8], i32)) {
    if let Some((digits, exponent)) = round_quickly(magnitude, precision) {
        return then(itoa::Buffer::new().format(digits).as_bytes(), exponent);
    }
    let text = format!("{magnitude:.0$e}", precision - 1);
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    then(
        mantissa.replace('.', "").as_bytes(),
        exponent.parse().unwrap_or(0),
    );
}

/// The significant digits and the power of the first, unless rounding is too close to call.
fn round_quickly(magnitude: f64, precision: usize) -> Option<(u64, i32)> {
    static TABLE: LazyLock<Vec<f64>> = LazyLock::new(|| {
        (-POWERS..=POWERS)
            .filter_map(|power| format!("1e{power}").parse().ok())
            .collect()
    });
    let power = |exponent: i32| TABLE.get(usize::try_from(exponent + POWERS).ok()?).copied();
    let binary = (magnitude.to_bits() >> 52) as i32 - 1023;
    // 78913 / 2^18 is log10(2), so this is the decimal exponent or one less.
    let lower = (binary * 78913) >> 18;
    let exponent = lower + i32::from(magnitude >= power(lower + 1)?);
    let scaled =
        magnitude * power(precision as i32 - 1 - exponent).filter(|_| precision <= QUICK_DIGITS)?;
    let (whole, least) = (scaled as u64, power(precision as i32 - 1)?);
    let fraction = scaled - whole as f64;
    if (fraction - 0.5).abs() <= scaled * 2.0 * f64::EPSILON || scaled < least {
        return None;
    }
    let digits = whole + u64::from(fraction > 0.5);
    Some((digits, exponent + i32::from(digits as f64 >= least * 10.0)))
}

fn lay_out(out: &mut Vec<u8>, digits: &[u8], exponent: i32, precision: usize) {
    let digits = &digits[..digits
        .iter()
        .rposition(|&digit| digit != b'0')
        .map_or(1, |last| last + 1)];
    let scientific = exponent < -4 || exponent >= precision as i32;
    let point = if scientific { 1 } else { exponent + 1 };
    if point <= 0 {
        out.extend(&b"0.000"[..(2 - point) as usize]);
        return out.extend(digits);
    }
    let (whole, fraction) = digits.split_at(digits.len().min(point as usize));
    out.extend(whole);
    out.extend(std::iter::repeat_n(b'0', point as usize - whole.len()));
    if !fraction.is_empty() {
        out.push(b'.');
        out.extend(fraction);
    }
    if scientific {
        push_exponent(out, exponent);
    }
}

fn push_exponent(out: &mut Vec<u8>, exponent: i32) {
    out.extend([b'e', if exponent < 0 { b'-' } else { b'+' }]);
    out.extend((exponent.abs() < 10).then_some(b'0'));
    out.extend(itoa::Buffer::new().format(exponent.abs()).as_bytes());
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[expect(unsafe_code, reason = "the C library is the judge")]
    fn by_libc(format: &CStr, precision: usize, value: f64) -> Vec<u8> {
        let mut text = vec![0u8; 64];
        // SAFETY: both formats take an `int` and a `double`, and the length is the buffer's.
        let length = unsafe {
            libc::snprintf(
                text.as_mut_ptr().cast(),
                text.len(),
                format.as_ptr(),
                precision as libc::c_int,
                value,
            )
        };
        text.truncate(length as usize);
        text
    }

    /// Any bits, widened floats, and decimals that lie on or next to a tie or a power of ten.
    fn number() -> impl Strategy<Value = f64> {
        let decimal = (
            prop_oneof![
                0..20_000_000u64,
                999_990..1_000_010u64,
                9_999_990..10_000_010u64
            ],
            -12..12,
        )
            .prop_map(|(digits, power)| digits as f64 * 10f64.powi(power));
        prop_oneof![
            any::<u64>().prop_map(f64::from_bits),
            any::<u32>().prop_map(|bits| f32::from_bits(bits).into()),
            decimal
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn numbers_read_as_they_do_in_c(value in number(), precision in prop_oneof![Just(6), 1..18usize]) {
            let (mut general, mut scientific) = (Vec::new(), Vec::new());
            push_g(&mut general, value, precision);
            prop_assert_eq!(general, by_libc(c"%.*g", precision, value));
            if value.is_finite() && value != 0.0 {
                push_e(&mut scientific, value, precision);
                prop_assert_eq!(scientific, by_libc(c"%.*e", precision, value));
            }
        }
    }
}
