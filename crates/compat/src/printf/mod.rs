//! Numbers as C's `printf` writes them, several times faster.

mod decimal;

use self::decimal::round;

/// Appends `value` as `%.{precision}g` does.
pub fn push_g(out: &mut Vec<u8>, value: f64, precision: usize) {
    out.extend(value.is_sign_negative().then_some(b'-'));
    if !value.is_finite() {
        return out.extend(if value.is_nan() { b"nan" } else { b"inf" });
    }
    let (mantissa, binary) = split(value);
    push_magnitude(out, mantissa, binary, precision);
}

/// Appends the x87 long double in the low 80 of `bits` as `%.{precision}Lg` does.
pub fn push_extended_g(out: &mut Vec<u8>, bits: u128, precision: usize) {
    let (mantissa, exponent) = (bits as u64, (bits >> 64) as i32 & 0x7fff);
    out.extend((bits >> 79 & 1 == 1).then_some(b'-'));
    match exponent {
        0x7fff => out.extend(if mantissa << 1 == 0 { b"inf" } else { b"nan" }),
        _ => push_magnitude(out, mantissa, exponent.max(1) - 16383 - 63, precision),
    }
}

/// Appends a finite `value` other than zero as `%.{precision}e` does, for a precision from 1 up.
pub fn push_e(out: &mut Vec<u8>, value: f64, precision: usize) {
    out.extend(value.is_sign_negative().then_some(b'-'));
    let (mantissa, binary) = split(value);
    round(mantissa, binary, precision + 1, |digits, exponent| {
        out.extend([digits[0], b'.']);
        out.extend(&digits[1..=precision]);
        push_exponent(out, exponent);
    });
}

/// The magnitude of a finite number, as an integer and a power of two.
fn split(value: f64) -> (u64, i32) {
    let fraction = value.to_bits() & ((1 << 52) - 1);
    match (value.to_bits() >> 52) as i32 & 0x7ff {
        0 => (fraction, -1074),
        exponent => (fraction | 1 << 52, exponent - 1075),
    }
}

fn push_magnitude(out: &mut Vec<u8>, mantissa: u64, binary: i32, precision: usize) {
    if mantissa == 0 {
        return out.push(b'0');
    }
    let precision = precision.max(1);
    round(mantissa, binary, precision, |digits, exponent| {
        lay_out(out, digits, exponent, precision)
    });
}

fn lay_out(out: &mut Vec<u8>, digits: &[u8], exponent: i32, precision: usize) {
    let digits =
        &digits[..digits.iter().rposition(|&digit| digit != b'0').map_or(1, |last| last + 1)];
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
            prop_oneof![0..20_000_000u64, 999_990..1_000_010u64, 9_999_990..10_000_010u64],
            -12..12,
        )
            .prop_map(|(digits, power)| digits as f64 * 10f64.powi(power));
        prop_oneof![
            any::<u64>().prop_map(f64::from_bits),
            any::<u32>().prop_map(|bits| f32::from_bits(bits).into()),
            decimal,
            (0..100_000, 0..12).prop_map(|(tie, power)| f64::from(tie) / f64::from(1 << power))
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn numbers_read_as_they_do_in_c(value in number(), precision in prop_oneof![Just(6), Just(15), 1..20usize]) {
            let (mut general, mut scientific) = (Vec::new(), Vec::new());
            push_g(&mut general, value, precision);
            prop_assert_eq!(general, by_libc(c"%.*g", precision, value));
            if value.is_finite() && value != 0.0 {
                push_e(&mut scientific, value, precision);
                prop_assert_eq!(scientific, by_libc(c"%.*e", precision, value));
            }
        }
    }

    #[test]
    fn long_doubles_keep_their_digits_and_range() {
        let text = |bits| {
            let mut text = Vec::new();
            push_extended_g(&mut text, bits, 18);
            String::from_utf8(text).unwrap()
        };
        assert_eq!(text(0xbffd_aaaa_aaaa_aaaa_aaab), "-0.333333333333333333");
        assert_eq!(text(0x7ffe_ffff_ffff_ffff_ffff), "1.18973149535723177e+4932");
        assert_eq!(text(1), "3.6451995318824746e-4951");
    }
}
