//! Single values as bpls prints them.

use bp::{Attribute, Format, Number, Type, Values};

use super::{Bpls, c, xml};
use crate::Escape;
use crate::printf::{push_e, push_g};

const PRECISION: usize = 6;
/// From these outwards, a value from the metadata is printed with `%e`.
const LOW: f64 = -1e4;
const HIGH: f64 = 1e5;

pub(super) struct Style<'a> {
    /// What starts a line that holds no values.
    pub(super) comment: u8,
    pub(super) is_bp5: bool,
    format: Option<&'a c::Format>,
    /// It is there if a terminal is looking.
    escape: Option<Escape>,
}

pub(super) fn type_name(element: Type) -> &'static str {
    match element {
        Type::I8 => "int8_t",
        Type::I16 => "int16_t",
        Type::I32 => "int32_t",
        Type::I64 => "int64_t",
        Type::U8 => "uint8_t",
        Type::U16 => "uint16_t",
        Type::U32 => "uint32_t",
        Type::U64 => "uint64_t",
        Type::F32 => "float",
        Type::F64 => "double",
        Type::LongDouble => "long double",
        Type::ComplexF32 => "float complex",
        Type::ComplexF64 => "double complex",
        Type::Char => "char",
        Type::String => "string",
        Type::Struct(_) => "struct",
    }
}

/// The digits of the highest index below `count`. For 0 the original wraps around, and gets 20.
pub(super) fn index_width(count: u64) -> usize {
    count.wrapping_sub(1).checked_ilog10().unwrap_or(0) as usize + 1
}

/// Appends a number, with spaces before it up to `width`.
pub(super) fn push_index(out: &mut Vec<u8>, index: u64, width: usize) {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(index).as_bytes();
    out.extend(std::iter::repeat_n(b' ', width.saturating_sub(digits.len())));
    out.extend_from_slice(digits);
}

impl<'a> Style<'a> {
    pub(super) fn new(flags: &'a Bpls, format: Format, escape: Option<Escape>) -> Self {
        Self {
            comment: if flags.noindex { b';' } else { b' ' },
            is_bp5: format == Format::Bp5,
            format: flags.format.as_ref(),
            escape,
        }
    }

    /// Appends text from the file: as it is, unless a terminal could be steered by it.
    pub(super) fn push_text(&self, out: &mut Vec<u8>, text: &[u8]) {
        if let Some(escape) = self.escape {
            out.extend(escape(&String::from_utf8_lossy(text)).as_bytes());
        } else {
            out.extend_from_slice(text);
        }
    }

    fn push_number(&self, out: &mut Vec<u8>, element: Type, number: Number) {
        match number {
            Number::Signed(value) if element == Type::Char => self.push_text(out, &[value as u8]),
            Number::Signed(value) => {
                out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes())
            }
            Number::Unsigned(value) => push_index(out, value, 0),
            Number::Float(value) => push_g(out, value, PRECISION),
            Number::Complex(real, imaginary) => {
                out.push(b'(');
                push_g(out, real, PRECISION);
                out.extend(b",i");
                push_g(out, imaginary, PRECISION);
                out.push(b')');
            }
        }
    }

    /// Appends a minimum, a maximum or another number that stands in the listing.
    pub(super) fn push_listed_number(&self, out: &mut Vec<u8>, element: Type, number: Number) {
        match number {
            Number::Float(value) if value.is_finite() && (value <= LOW || value >= HIGH) => {
                push_e(out, value, PRECISION)
            }
            _ => self.push_number(out, element, number),
        }
    }

    /// Appends a number or a string that stands in the listing.
    pub(super) fn push_listed(&self, out: &mut Vec<u8>, element: Type, bytes: &[u8]) {
        match element.number(bytes) {
            Some(number) => self.push_listed_number(out, element, number),
            None if element == Type::LongDouble => out.extend(b"N/A"),
            None => {
                out.push(b'"');
                self.push_text(out, until_nul(bytes));
                out.push(b'"');
            }
        }
    }

    /// Appends a dumped number or string, for which `-f` counts.
    #[inline]
    pub(super) fn push_value(&self, out: &mut Vec<u8>, element: Type, bytes: &[u8]) {
        match (self.format, element.number(bytes)) {
            (None, Some(number)) => self.push_number(out, element, number),
            (None, None) => self.push_listed(out, element, bytes),
            (Some(format), number) => {
                let start = out.len();
                format.push(out, number, || {
                    let mut text = Vec::new();
                    match number {
                        Some(number) => self.push_number(&mut text, element, number),
                        None => self.push_text(&mut text, until_nul(bytes)),
                    }
                    text
                });
                // `%c` can make any byte of a number.
                if self.escape.is_some()
                    && out[start..]
                        .iter()
                        .any(|byte| byte.is_ascii_control() && !b"\t\n".contains(byte))
                {
                    let printed = out.split_off(start);
                    self.push_text(out, &printed);
                }
            }
        }
    }

    pub(super) fn attribute(&self, attribute: &Attribute<'_>) -> Vec<u8> {
        let mut out = Vec::with_capacity(24);
        out.extend(attribute.is_array.then_some(b'{'));
        let mut push = |position: usize, element, item| {
            out.extend_from_slice(if position > 0 { b", " } else { b"" });
            let is_xml = element == Type::String
                && attribute
                    .name
                    .last_chunk::<3>()
                    .is_some_and(|ending| ending.eq_ignore_ascii_case(b"xml"));
            match is_xml.then(|| xml::indented(str::from_utf8(item).ok()?)).flatten() {
                Some(document) => document.split_terminator('\n').for_each(|line| {
                    self.push_text(&mut out, line.as_bytes());
                    out.push(b'\n');
                }),
                None => self.push_listed(&mut out, element, item),
            }
        };
        match attribute.values {
            Values::Numbers(element, bytes) => bytes
                .chunks_exact(element.size().max(1))
                .enumerate()
                .for_each(|(position, item)| push(position, element, item)),
            Values::Strings(ref strings) => strings
                .iter()
                .enumerate()
                .for_each(|(position, item)| push(position, Type::String, item)),
        }
        out.extend(attribute.is_array.then_some(b'}'));
        out
    }

    /// Appends a row of 8-bit integers for `-S`: a C string, or a Fortran one padded with spaces.
    pub(super) fn push_row(&self, out: &mut Vec<u8>, row: &[u8]) {
        let spaces = row.iter().rev().take_while(|&&byte| byte == b' ').count();
        let text = until_nul(&row[..row.len() - spaces]);
        out.push(b'"');
        if !matches!(row.last(), Some(0 | b' ')) {
            out.extend(std::iter::repeat_n(b' ', row.len() - text.len()));
        }
        self.push_text(out, text);
        out.push(b'"');
        if spaces > 0 {
            out.extend(format!(" + {spaces} spaces").as_bytes());
        }
    }
}

fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}
