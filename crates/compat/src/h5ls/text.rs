//! Output as bytes, with the ways in which h5ls spells out odd characters.

use std::fmt::{self, Display};
use std::io::Write;
use std::ops::{Deref, DerefMut};

use crate::Escape;

/// Bytes for standard output, which `write!` appends to without failing.
pub(super) struct Text {
    bytes: Vec<u8>,
    /// It is there if a terminal is looking.
    pub(super) escape: Option<Escape>,
}

impl Text {
    pub(super) fn new(escape: Option<Escape>) -> Self {
        Self { bytes: Vec::new(), escape }
    }

    pub(super) fn is_for_terminal(&self) -> bool {
        self.escape.is_some()
    }

    pub(super) fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        // A vector takes whatever it is given.
        let _ = self.bytes.write_fmt(arguments);
    }

    pub(super) fn put(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    pub(super) fn spaces(&mut self, count: usize) {
        self.bytes.resize(self.bytes.len() + count, b' ');
    }

    pub(super) fn list<T: Display>(&mut self, items: impl IntoIterator<Item = T>, separator: &str) {
        for (position, item) in items.into_iter().enumerate() {
            write!(self, "{}{item}", if position > 0 { separator } else { "" });
        }
    }

    /// Text from a file that h5ls passes on as it is, which a terminal is spared.
    pub(super) fn verbatim(&mut self, text: &[u8]) {
        if let Some(escape) = self.escape {
            self.put(&escape(&String::from_utf8_lossy(text)));
        } else {
            self.extend(text);
        }
    }

    /// A name, with C's escapes and with a backslash before each space. Returns its width.
    pub(super) fn name(&mut self, name: &[u8]) -> usize {
        self.escaped(name, "\\ ")
    }

    /// Text with C's escapes, in quotes. Returns its width without them.
    pub(super) fn quoted(&mut self, text: &[u8]) -> usize {
        self.push(b'"');
        let width = self.escaped(text, " ");
        self.push(b'"');
        width
    }

    fn escaped(&mut self, text: &[u8], space: &str) -> usize {
        let start = self.len();
        for &byte in text {
            match byte {
                b' ' => self.put(space),
                _ => self.character(byte, byte.into()),
            }
        }
        self.len() - start
    }

    /// One byte as in a C string, with `code` in octal if there is no shorter way.
    pub(super) fn character(&mut self, byte: u8, code: u32) {
        match byte {
            b'"' | b'\\' => self.extend([b'\\', byte]),
            b' '..=b'~' => self.push(byte),
            0x08 => self.put("\\b"),
            0x0c => self.put("\\f"),
            b'\n' => self.put("\\n"),
            b'\r' => self.put("\\r"),
            b'\t' => self.put("\\t"),
            _ => write!(self, "\\{code:03o}"),
        }
    }
}

impl Deref for Text {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.bytes
    }
}

impl DerefMut for Text {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }
}

/// The ending of a plural.
pub(super) fn plural<T: PartialEq + From<u8>>(count: T) -> &'static str {
    if count == 1.into() { "" } else { "s" }
}
