//! The entries of a table of variables or attributes.

use std::borrow::Cow;
use std::ops::Range;

use crate::cursor::Cursor;
use crate::error::{Blame, Damage, Parsed};
use crate::window::Windowed;
use crate::{Part, Result, Type};

/// The number of entries and their length.
const TABLE_HEAD: u64 = 12;
const STRING_ARRAY: u8 = 12;
const TYPES: [(u8, Type); 16] = [
    (0, Type::I8),
    (1, Type::I16),
    (2, Type::I32),
    (4, Type::I64),
    (5, Type::F32),
    (6, Type::F64),
    (7, Type::LongDouble),
    (9, Type::String),
    (10, Type::ComplexF32),
    (11, Type::ComplexF64),
    (STRING_ARRAY, Type::String),
    (50, Type::U8),
    (51, Type::U16),
    (52, Type::U32),
    (54, Type::U64),
    (55, Type::Char),
];

pub struct Entry<'a> {
    pub name: Cow<'a, [u8]>,
    pub element: Type,
    pub is_string_array: bool,
    pub sets: &'a [u8],
    /// The offset in the file at which the entry, and so its sets, end.
    pub end: u64,
}

/// Visits the entries of a table, holding one at a time.
pub fn each(
    file: &Windowed,
    table: &Range<u64>,
    mut visit: impl FnMut(&Entry<'_>) -> Result<()>,
) -> Result<()> {
    if table.is_empty() {
        return Ok(());
    }
    let mut scan = file.scan();
    let count = Cursor(scan.read(table.start, 4)?).u32().blame(file.part)?;
    let mut end = table.start + TABLE_HEAD;
    for _ in 0..count {
        let len = u64::from(Cursor(scan.read(end, 4)?).u32().blame(file.part)?);
        end += 4 + len;
        if end > table.end {
            return Err(Damage("an entry is longer than its table")).blame(file.part);
        }
        let bytes = scan.read(end - len, len)?;
        visit(&Entry::parse(bytes, end, file.part == Part::Main).blame(file.part)?)?;
    }
    Ok(())
}

impl<'a> Entry<'a> {
    fn parse(bytes: &'a [u8], end: u64, is_bp3: bool) -> Parsed<Self> {
        let mut cursor = Cursor(bytes);
        let (_id, _group, name) = (cursor.u32()?, cursor.str16()?, cursor.str16()?);
        // BP4 has two bytes of another meaning where BP3 has the length of a path.
        let path_len = cursor.u16()?;
        let name = match cursor.take(if is_bp3 { path_len.into() } else { 0 })? {
            [] => Cow::Borrowed(name),
            [path @ .., b'/'] | path => Cow::Owned([path, b"/", name].concat()),
        };
        let (code, _set_count) = (cursor.u8()?, cursor.u64()?);
        Ok(Self {
            name,
            element: coded_type(code)?,
            is_string_array: code == STRING_ARRAY,
            sets: cursor.0,
            end,
        })
    }
}

pub fn coded_type(code: u8) -> Parsed<Type> {
    let known = TYPES.iter().find(|(known, _)| *known == code);
    Ok(known.ok_or(Damage("an entry has an unknown type"))?.1)
}

pub fn type_code(element: Type) -> Option<u8> {
    Some(TYPES.iter().find(|(_, known)| *known == element)?.0)
}
