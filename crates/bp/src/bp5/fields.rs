//! The name, kind and type of a variable, which BP5 packs into the name and type text of a field.

use super::ffs::{Field, Layout};
use crate::error::{Damage, Parsed};
use crate::{Kind, Type};

const MALFORMED: Damage = Damage("a field has a malformed name or an unknown type");
const STRUCT_CODE: u32 = 16;

/// What a layout says about one variable.
#[derive(Clone, Copy)]
pub struct Declaration {
    pub element: Type,
    pub kind: Kind,
    /// Where the value, or the struct that describes the array, lies in a record's body.
    pub offset: u32,
    pub has_operator: bool,
    pub has_ranges: bool,
}

pub struct Declared<'a> {
    pub name: &'a [u8],
    pub declaration: Declaration,
    /// The fields that it takes: one, except for the arrays of ADIOS2 2.8.
    pub fields: u64,
}

/// The variable that starts at field `number`.
pub fn declared(layout: &Layout, number: u64) -> Parsed<Declared<'_>> {
    let field = layout.field(number)?;
    let (kind, rest) = match field.name {
        [_, _, b'g', rest @ ..] => (Kind::GlobalValue, rest),
        [_, _, b'l', rest @ ..] => (Kind::LocalValue, rest),
        [_, _, b'G', rest @ ..] => (Kind::GlobalArray, rest),
        [_, _, b'L', rest @ ..] => (Kind::LocalArray, rest),
        [_, _, b'J', rest @ ..] => (Kind::JoinedArray, rest),
        _ => return Err(MALFORMED),
    };
    let declare = |name, element, has_operator, has_ranges, fields| Declared {
        name,
        declaration: Declaration { element, kind, offset: field.offset, has_operator, has_ranges },
        fields,
    };
    if matches!(kind, Kind::GlobalValue | Kind::LocalValue) {
        return Ok(declare(after_prefix(rest)?, value_type(&field)?, false, false, 1));
    }
    if let Some(options) = field.type_text.strip_prefix(b"MetaArray") {
        let (element, _, name) = typed_name(after_prefix(rest)?)?;
        let after_operator = options.strip_prefix(b"Op");
        let has_ranges = after_operator.unwrap_or(options).starts_with(b"MM");
        return Ok(declare(name, element, after_operator.is_some(), has_ranges, 1));
    }
    // ADIOS2 2.8 spells the struct as consecutive fields, of which the fifth has the details.
    let counts = layout.field(number + 4)?.name;
    let details = counts.get(4..).and_then(|name| name.strip_suffix(b"_Count"));
    let (element, options, name) = typed_name(details.ok_or(MALFORMED)?)?;
    let has_operator = options.get(1).is_some_and(u8::is_ascii_digit);
    let has_ranges = options.ends_with(b"+MM");
    let fields = 7 + u64::from(has_operator) + u64::from(has_ranges);
    Ok(declare(name, element, has_operator, has_ranges, fields))
}

/// Skips `_`, or the `-<length>-<expression>-` of a derived variable.
fn after_prefix(name: &[u8]) -> Parsed<&[u8]> {
    match name {
        [b'_', rest @ ..] => Ok(rest),
        [b'-', rest @ ..] => {
            let (len, rest) = number(rest)?;
            rest.get(len as usize + 2..).ok_or(MALFORMED)
        }
        _ => Err(MALFORMED),
    }
}

/// Splits `<size>_<type code><options>_<name>` into type, options and name.
pub fn typed_name(text: &[u8]) -> Parsed<(Type, &[u8], &[u8])> {
    let (size, rest) = number(text)?;
    let (code, rest) = number(rest.get(1..).ok_or(MALFORMED)?)?;
    let (options, name) = split_at_underscore(rest)?;
    if code == STRUCT_CODE {
        let (_layout_id, name) = split_at_underscore(name)?;
        return Ok((Type::Struct(size), options, name));
    }
    Ok((coded_type(code)?, options, name))
}

fn split_at_underscore(text: &[u8]) -> Parsed<(&[u8], &[u8])> {
    let at = text.iter().position(|&byte| byte == b'_').ok_or(MALFORMED)?;
    Ok((&text[..at], &text[at + 1..]))
}

/// The leading decimal number, and what follows it.
fn number(text: &[u8]) -> Parsed<(u32, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|b| b.is_ascii_digit()).count());
    let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
    Ok((number.ok_or(MALFORMED)?, rest))
}

pub fn coded_type(code: u32) -> Parsed<Type> {
    Ok(match code {
        1 => Type::I8,
        2 => Type::I16,
        3 => Type::I32,
        4 => Type::I64,
        5 => Type::U8,
        6 => Type::U16,
        7 => Type::U32,
        8 => Type::U64,
        9 => Type::F32,
        10 => Type::F64,
        11 => Type::LongDouble,
        12 => Type::ComplexF32,
        13 => Type::ComplexF64,
        14 => Type::String,
        15 => Type::Char,
        _ => return Err(MALFORMED),
    })
}

/// The type of a field that holds values, or points to them. A char cannot be told from an `i8`.
pub fn value_type(field: &Field<'_>) -> Parsed<Type> {
    let text = field.type_text.split(|&byte| byte == b'[').next();
    Ok(match (text.unwrap_or_default(), field.size) {
        (b"integer", 1) => Type::I8,
        (b"integer", 2) => Type::I16,
        (b"integer", 4) => Type::I32,
        (b"integer", 8) => Type::I64,
        (b"unsigned integer", 1) => Type::U8,
        (b"unsigned integer", 2) => Type::U16,
        (b"unsigned integer", 4) => Type::U32,
        (b"unsigned integer", 8) => Type::U64,
        (b"float" | b"double", 4) => Type::F32,
        (b"float" | b"double", 8) => Type::F64,
        (b"float" | b"double", 16) => Type::LongDouble,
        (b"complex4", _) => Type::ComplexF32,
        (b"complex8", _) => Type::ComplexF64,
        (b"string", _) => Type::String,
        _ => return Err(MALFORMED),
    })
}
