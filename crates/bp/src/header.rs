//! What a dataset says about itself: the head of `md.idx`, or the footer of a BP3 file.

use std::fmt;

use crate::cursor::Cursor;
use crate::error::{Cause, Damage, Result};

pub const HEADER_LEN: u64 = 64;
/// The bytes at the end of a file that [`is_bp3_footer`] looks at.
pub const FOOTER_LEN: usize = 56;

const TAG: &[u8] = b"ADIOS-BP v";
const BIG_ENDIAN: Cause = Cause::Unsupported("the byte order of a big-endian writer");

/// The generation of the BP format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One file of metadata, from ADIOS 1 or ADIOS2.
    Bp3,
    /// A folder with an index of tables.
    Bp4,
    /// A folder with an index of FFS records.
    Bp5,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bp3 => "BP3",
            Self::Bp4 => "BP4",
            Self::Bp5 => "BP5",
        })
    }
}

/// A release of ADIOS: major, minor and patch number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8, pub u8);

impl Version {
    /// ADIOS2 adds `'0'` to each number, and ADIOS 1 does not.
    fn parse(tag: &[u8], numbers: [u8; 3]) -> Option<Self> {
        let zero = if numbers[0] >= b'0' { b'0' } else { 0 };
        let [major, minor, patch] = numbers.map(|number| number.wrapping_sub(zero));
        tag.starts_with(TAG).then_some(Self(major, minor, patch))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// The properties of a whole dataset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The generation of the format.
    pub format: Format,
    /// The release that created the dataset, if it says. Another may have appended to it.
    pub version: Option<Version>,
    /// The writer has not closed it: it is still running, or was killed.
    pub unfinished: bool,
    /// The writer was column-major. Shapes and boxes are given in C order all the same.
    pub column_major: bool,
    /// The writer asks for all steps to be shown as one (`FlattenSteps`).
    pub flatten: bool,
}

impl Header {
    pub(crate) fn of_index(bytes: &[u8]) -> Result<Self, Cause> {
        let mut cursor = Cursor(bytes);
        let version = Version::parse(cursor.take(32)?, cursor.array()?);
        let [_, order, format, first, second, array_order, flatten] = cursor.array()?;
        let (format, active) = match (order, format) {
            (0, 4) => (Format::Bp4, first),
            (0, 5) if first <= 2 => (Format::Bp5, second),
            (1, 4 | 5) => return Err(BIG_ENDIAN),
            _ if version.is_some() => return Err(Cause::Unsupported("this version of BP")),
            _ => return Err(Damage("it does not start like the index of a BP dataset").into()),
        };
        Ok(Self {
            format,
            version,
            unfinished: active != 0,
            column_major: format == Format::Bp5 && array_order == b'y',
            flatten: format == Format::Bp5 && flatten != 0,
        })
    }
}

/// The end of a BP3 file.
pub struct Footer {
    pub header: Header,
    /// Offsets of the process-group, variable and attribute tables.
    pub tables: [u64; 3],
    pub has_subfiles: bool,
}

impl Footer {
    pub fn parse(bytes: &[u8], file_size: u64) -> Result<Self, Cause> {
        let mut cursor = Cursor(bytes);
        let version = Version::parse(cursor.take(24)?, cursor.array()?);
        cursor.u8()?;
        let tables = cursor.u64s()?;
        let in_order = tables.is_sorted_by(|a, b| a < b) && tables[2] < file_size;
        match cursor.array()? {
            [0, 0, flags @ 0..=3, 3] if in_order => Ok(Self {
                header: Header {
                    format: Format::Bp3,
                    version,
                    unfinished: false,
                    column_major: false,
                    flatten: false,
                },
                tables,
                has_subfiles: flags & 1 == 1,
            }),
            [1 | 0x80, 0, 0..=3, 3] => Err(BIG_ENDIAN),
            _ => Err(Damage("it does not end like a BP3 file").into()),
        }
    }
}

/// Whether a file that ends with these [`FOOTER_LEN`] bytes is meant as BP3.
pub fn is_bp3_footer(tail: &[u8]) -> bool {
    tail.starts_with(TAG) || Footer::parse(tail, u64::MAX).is_ok()
}
