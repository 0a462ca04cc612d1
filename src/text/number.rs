//! Numbers as text, quickly: with every digit that they need.

use store::Number;

/// Appends the shortest text that reads back as the same number in its own type.
#[inline]
pub fn push_exact(out: &mut Vec<u8>, number: Number) {
    match number {
        Number::Bool(value) => out.extend(if value { &b"true"[..] } else { b"false" }),
        Number::Int(value) => out.extend(itoa::Buffer::new().format(value).as_bytes()),
        Number::UInt(value) => out.extend(itoa::Buffer::new().format(value).as_bytes()),
        Number::F32(value) => push_float(out, value),
        Number::F64(value) => push_float(out, value),
        Number::C64(parts) => push_complex(out, parts),
        Number::C128(parts) => push_complex(out, parts),
    }
}

/// [`push_exact`] as a string.
pub fn exact(number: Number) -> String {
    let mut text = Vec::new();
    push_exact(&mut text, number);
    String::from_utf8_lossy(&text).into_owned()
}

fn push_float(out: &mut Vec<u8>, value: impl zmij::Float) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(value);
    out.extend(text.strip_suffix(".0").unwrap_or(text).as_bytes());
}

/// As Python writes it: `1-2j`.
fn push_complex<F: zmij::Float>(out: &mut Vec<u8>, [real, imaginary]: [F; 2]) {
    push_float(out, real);
    let sign = out.len();
    push_float(out, imaginary);
    if out.get(sign) != Some(&b'-') {
        out.insert(sign, b'+');
    }
    out.push(b'j');
}
