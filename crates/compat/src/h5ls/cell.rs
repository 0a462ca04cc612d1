//! One value as h5ls writes it.

use store::Number;
use store::hdf5::{Datum, Packed, Record, Reference, Referent};

use super::lines::{BREAK, INDENT};
use super::text::Text;

use crate::printf::{push_extended_g, push_g};

/// A character that stands more often than this in a row is counted instead.
const RUN: usize = 8;

/// How values are written.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// Without brackets and commas, and with characters escaped as in a URL.
    pub(super) simple: bool,
    /// With the names of a compound's members.
    pub(super) label: bool,
    /// With integers as characters.
    pub(super) characters: bool,
    /// As the colons between this many bytes, which is all that `-x` prints in h5ls 2.2.
    pub(super) colons: Option<usize>,
    /// The number of the file that references point into.
    pub(super) file: u64,
}

impl Style {
    /// Appends a value that stands `level` steps in, with a [`BREAK`] wherever a line may end.
    /// Returns whether it holds an array.
    pub(super) fn push(&self, text: &mut Text, datum: Datum<'_>, level: usize) -> bool {
        if let Some(size) = self.colons {
            text.extend(std::iter::repeat_n(b':', size.saturating_sub(1)));
            return false;
        }
        match datum {
            Datum::Number(Number::F64(value)) => push_g(text, value, 15),
            Datum::Number(Number::F32(value)) => push_g(text, value.into(), 6),
            Datum::Number(number) if self.characters => {
                self.character(text, number.to_integer().unwrap_or(0) as u8)
            }
            Datum::Number(number) => {
                text.put(itoa::Buffer::new().format(number.to_integer().unwrap_or(0)))
            }
            Datum::Extended(bits) => push_extended_g(text, bits, 18),
            Datum::Complex(parts) => self.complex(text, parts),
            Datum::Text(string) => self.string(text, string),
            Datum::Name(name) => push_name(text, name),
            Datum::Bytes(_) => write!(text, "{datum}"),
            Datum::Record(record) => return self.record(text, record, level + 1),
            Datum::Array(items) => {
                self.array(text, items, level + 1);
                return true;
            }
            Datum::Sequence(items) => return self.sequence(text, items, level + 1),
            Datum::Reference(reference) => {
                text.put(referent(reference));
                if !matches!(reference.referent, Referent::Region(_)) {
                    write!(text, "-{}:{}", self.file, reference.address);
                }
                text.put(" \"");
                text.verbatim(&reference.path);
                text.put("\"");
            }
            Datum::Null => text.put("NULL"),
        }
        false
    }

    fn complex(&self, text: &mut Text, parts: Packed<'_>) {
        self.push(text, parts.get(0), 0);
        let sign = text.len();
        self.push(text, parts.get(1), 0);
        if text.get(sign) != Some(&b'-') {
            text.insert(sign, b'+');
        }
        text.put("i");
    }

    fn record(&self, text: &mut Text, record: Record<'_>, level: usize) -> bool {
        let (braces, mut has_array) = (self.label || !self.simple, false);
        text.extend(braces.then_some(b'{'));
        for (position, (name, datum)) in record.iter().enumerate() {
            if position > 0 {
                text.extend(if self.simple { &b" "[..] } else { &[b',', b' ', BREAK] });
            }
            if self.label {
                text.verbatim(name);
                text.put("=");
            }
            has_array |= self.push(text, datum, level);
        }
        text.extend(braces.then_some(b'}'));
        has_array
    }

    fn array(&self, text: &mut Text, items: Packed<'_>, level: usize) {
        let mut nested = false;
        text.extend((!self.simple).then_some(b'['));
        for (position, item) in items.iter().enumerate() {
            match position {
                0 => {}
                _ if !self.simple => text.extend([b',', BREAK]),
                _ if !nested => text.put("  "),
                _ => {
                    text.put(" \n ");
                    text.spaces(INDENT * level);
                }
            }
            nested = self.push(text, item, level);
        }
        text.extend((!self.simple).then_some(b']'));
    }

    fn sequence(&self, text: &mut Text, items: Packed<'_>, level: usize) -> bool {
        let mut has_array = false;
        text.put("(");
        for (position, item) in items.iter().enumerate() {
            if position > 0 {
                text.put(",");
                text.extend((!self.simple).then_some(BREAK));
            }
            has_array |= self.push(text, item, level);
        }
        text.put(")");
        has_array
    }

    fn string(&self, text: &mut Text, string: &[u8]) {
        let mut quoting = false;
        for (position, run) in string.chunk_by(PartialEq::eq).enumerate() {
            let counted = run.len() > RUN && !self.simple;
            if counted || !quoting {
                text.extend(quoting.then_some(b'"'));
                text.extend((position > 0).then_some(b' '));
                text.push(if counted { b'\'' } else { b'"' });
            }
            quoting = !counted;
            for &byte in if counted { &run[..1] } else { run } {
                self.character(text, byte);
            }
            if counted {
                write!(text, "' repeats {} times", run.len() - 1);
            }
        }
        text.put(if string.is_empty() {
            "\"\""
        } else if quoting {
            "\""
        } else {
            ""
        });
    }

    fn character(&self, text: &mut Text, byte: u8) {
        // h5ls widens a signed character before it prints the code.
        let code = i32::from(byte.cast_signed()).cast_unsigned();
        match byte {
            _ if !self.simple => text.character(byte, code),
            b'!'..=b'~' => text.push(byte),
            _ => write!(text, "%{code:02x}"),
        }
    }
}

/// The name of an enumeration's member.
fn push_name(text: &mut Text, name: &[u8]) {
    let mut spared = false;
    for &byte in name {
        let start = text.len();
        match byte {
            _ if spared => text.push(byte),
            b'\'' | b'?' => text.extend([b'\\', byte]),
            0x07 => text.put("\\a"),
            0x0b => text.put("\\v"),
            _ => text.character(byte, byte.into()),
        }
        // h5ls overlooks the character that follows an escape.
        spared = text.len() > start + 1 && !text.is_for_terminal();
    }
}

/// What a reference points to, in capitals.
pub(super) fn referent(reference: &Reference) -> &'static str {
    match reference.referent {
        Referent::Group => "GROUP",
        Referent::Dataset | Referent::Region(_) => "DATASET",
        Referent::Type => "DATATYPE",
        Referent::Attribute(_) => "ATTRIBUTE",
    }
}
