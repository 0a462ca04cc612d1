//! Arithmetic on one value, and on a batch of them.

use multiversion::multiversion;

use crate::constants::SPEED_OF_LIGHT;

/// Declares operations so that each formula is written once, yet has a loop of its own that
/// vectorises.
macro_rules! operations {
    ($name:ident, $each:ident, $operands:tt, $($(#[$doc:meta])* $variant:ident => $value:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum $name {
            $($(#[$doc])* $variant,)*
        }

        operations!(@each $name, $each, $operands, $($variant => $value,)*);
    };
    (@each $name:ident, $each:ident, ($a:ident), $($variant:ident => $value:expr,)*) => {
        #[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
        pub(super) fn $each(operation: $name, values: &[f64], out: &mut [f64]) {
            match operation {
                $($name::$variant => for (out, &$a) in out.iter_mut().zip(values) {
                    *out = $value;
                })*
            }
        }
    };
    (@each $name:ident, $each:ident, ($a:ident, $b:ident), $($variant:ident => $value:expr,)*) => {
        #[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
        pub(super) fn $each(operation: $name, left: &[f64], right: &[f64], out: &mut [f64]) {
            match operation {
                $($name::$variant => for ((out, &$a), &$b) in out.iter_mut().zip(left).zip(right) {
                    *out = $value;
                })*
            }
        }
    };
}

operations! {
    Unary, each_unary, (a),
    Negate => -a,
    Not => truth(a == 0.0),
    Abs => a.abs(),
    Sqrt => a.sqrt(),
    Exp => a.exp(),
    Log => a.ln(),
    Log10 => a.log10(),
    Sin => a.sin(),
    Cos => a.cos(),
}

operations! {
    Binary, each_binary, (a, b),
    Add => a + b,
    Subtract => a - b,
    Multiply => a * b,
    Divide => a / b,
    Power => a.powf(b),
    Atan2 => a.atan2(b),
    /// The root of the sum of the squares.
    Norm => norm(a, b),
    /// The kinetic energy for a squared momentum and a mass.
    Kinetic => kinetic(a, b),
    Less => truth(a < b),
    AtMost => truth(a <= b),
    Greater => truth(a > b),
    AtLeast => truth(a >= b),
    Equal => truth(a == b),
    Unequal => truth(is_true(a - b)),
    And => truth(is_true(a) & is_true(b)),
    Or => truth(is_true(a) | is_true(b)),
}

impl Unary {
    pub(super) fn of(self, value: f64) -> f64 {
        let mut out = [0.0];
        each_unary(self, &[value], &mut out);
        out[0]
    }
}

impl Binary {
    pub(super) fn of(self, left: f64, right: f64) -> f64 {
        let mut out = [0.0];
        each_binary(self, &[left], &[right], &mut out);
        out[0]
    }

    pub(super) fn compares(self) -> bool {
        use Binary::*;
        matches!(self, Less | AtMost | Greater | AtLeast | Equal | Unequal)
    }
}

/// Neither 0 nor NaN, so that a NaN passes no cut.
#[inline(always)]
pub(super) fn is_true(value: f64) -> bool {
    value.abs() > 0.0
}

#[inline(always)]
fn truth(holds: bool) -> f64 {
    if holds { 1.0 } else { 0.0 }
}

/// Like `hypot`, which does not vectorise. A power of two keeps the squares in range.
#[inline(always)]
fn norm(a: f64, b: f64) -> f64 {
    const FAR: f64 = f64::from_bits((1023 + 600) << 52);
    let size = a.abs() + b.abs();
    let (scale, back) = if size > 1e150 { (1.0 / FAR, FAR) } else { (1.0, 1.0) };
    let (scale, back) = if size < 1e-150 { (FAR, 1.0 / FAR) } else { (scale, back) };
    let (a, b) = (a * scale, b * scale);
    (a * a + b * b).sqrt() * back
}

/// This form loses no digits for slow particles, and holds for massless ones.
#[inline(always)]
fn kinetic(momentum_squared: f64, mass: f64) -> f64 {
    const C2: f64 = SPEED_OF_LIGHT * SPEED_OF_LIGHT;
    let (square, rest) = (momentum_squared * C2, mass * C2);
    if square == 0.0 { 0.0 } else { square / ((square + rest * rest).sqrt() + rest) }
}
