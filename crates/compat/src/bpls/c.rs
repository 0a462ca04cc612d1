//! `fnmatch` and `snprintf`: masks and formats mean just what the C library takes them to.
#![expect(unsafe_code, reason = "the edge to the C library")]

use std::ffi::{CStr, CString, c_char, c_int};

use bp::Number;
use regex_lite::Regex;

/// Whether a name fits a shell pattern in which only a slash matches a slash.
pub(super) fn matches_path(pattern: &CStr, name: &CStr) -> bool {
    // SAFETY: both are terminated strings.
    unsafe { libc::fnmatch(pattern.as_ptr(), name.as_ptr(), libc::FNM_PATHNAME) == 0 }
}

/// A user's `printf` format, taken apart so that each conversion gets an argument of its own type.
#[derive(Clone, Debug)]
pub(super) struct Format {
    conversions: Vec<Conversion>,
    ending: String,
}

#[derive(Clone, Debug)]
struct Conversion {
    before: String,
    /// With the length modifier for the argument that [`Conversion::push`] passes.
    specification: CString,
    letter: u8,
    /// Whether the user asked for more than an `int`.
    is_long: bool,
}

impl Format {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let syntax =
            Regex::new(r"^%([-+ #0']*\d{0,3}(?:\.\d{0,3})?)(hh?|ll?|[Ljzt])?([diouxXeEfFgGaAcs])")
                .map_err(|error| error.to_string())?;
        let (mut conversions, mut before, mut rest) = (Vec::new(), String::new(), text);
        while let Some(at) = rest.find('%') {
            before.push_str(&rest[..at]);
            if let Some(after) = rest[at..].strip_prefix("%%") {
                before.push('%');
                rest = after;
                continue;
            }
            let parts = syntax
                .captures(&rest[at..])
                .ok_or("expected conversions such as %6.3f, %d or %s")?;
            let letter = parts[3].as_bytes()[0];
            let length = if b"diouxX".contains(&letter) { "ll" } else { "" };
            conversions.push(Conversion {
                before: std::mem::take(&mut before),
                specification: CString::new(format!("%{}{length}{}", &parts[1], &parts[3]))
                    .map_err(|error| error.to_string())?,
                letter,
                is_long: parts.get(2).is_some_and(|modifier| !modifier.as_str().starts_with('h')),
            });
            rest = &rest[at + parts[0].len()..];
        }
        Ok(Self { conversions, ending: before + rest })
    }

    /// Appends a number, or else `text`, which is also what `%s` gets. A second conversion gets the
    /// imaginary part.
    pub(super) fn push(
        &self,
        out: &mut Vec<u8>,
        number: Option<Number>,
        text: impl Fn() -> Vec<u8>,
    ) {
        for (position, conversion) in self.conversions.iter().enumerate() {
            out.extend(conversion.before.as_bytes());
            let part = number.map(|number| match number {
                Number::Complex(real, imaginary) => {
                    Number::Float(if position == 0 { real } else { imaginary })
                }
                real => real,
            });
            conversion.push(out, part, &text);
        }
        out.extend(self.ending.as_bytes());
    }
}

impl Conversion {
    fn push(&self, out: &mut Vec<u8>, number: Option<Number>, text: impl Fn() -> Vec<u8>) {
        let (integer, float) = match number {
            Some(Number::Signed(value)) => (value, value as f64),
            Some(Number::Unsigned(value)) => (value as i64, value as f64),
            Some(Number::Float(value) | Number::Complex(value, _)) => (value as i64, value),
            None if self.letter == b's' => (0, 0.0),
            None => return out.extend(text()),
        };
        // C shows a negative `int` as unsigned in 32 bits.
        let is_negative_int = matches!(number, Some(Number::Signed(value)) if (i64::from(i32::MIN)..0).contains(&value));
        let unsigned = if is_negative_int && !self.is_long {
            u64::from(integer as u32)
        } else {
            integer as u64
        };
        let string = if self.letter == b's' { [text(), vec![0]].concat() } else { Vec::new() };
        let format = self.specification.as_ptr();
        // SAFETY: the format has one conversion, of the type passed, and `string` ends in NUL.
        // `snprintf` writes at most `room` bytes, which `buffer` has.
        let print = |buffer: *mut c_char, room: usize| unsafe {
            match self.letter {
                b'd' | b'i' => libc::snprintf(buffer, room, format, integer),
                b'o' | b'u' | b'x' | b'X' => libc::snprintf(buffer, room, format, unsigned),
                b'c' => libc::snprintf(buffer, room, format, integer as c_int),
                b's' => libc::snprintf(buffer, room, format, string.as_ptr()),
                _ => libc::snprintf(buffer, room, format, float),
            }
        };
        let (start, mut room) = (out.len(), 32);
        loop {
            out.resize(start + room, 0);
            let needed =
                usize::try_from(print(out[start..].as_mut_ptr().cast(), room)).unwrap_or(0);
            if needed < room {
                return out.truncate(start + needed);
            }
            room = needed + 1;
        }
    }
}
