//! How ADIOS2 drives zfp, whose stream records neither its setting nor its axes.

use crate::cursor::Cursor;
use crate::error::{Damage, Parsed};
use crate::{Header, Shape, Version};

/// What it takes to decode a zfp stream.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zfp {
    /// The setting that it was written with.
    pub mode: ZfpMode,
    writer: Writer,
}

/// The setting of zfp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ZfpMode {
    /// The largest absolute error.
    Accuracy(f64),
    /// Bits per value.
    Rate(f64),
    /// Bit planes kept.
    Precision(u32),
    /// The writer gave no setting, so the library's own applies.
    Default,
}

/// What the axes that zfp is given depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Writer {
    column_major: bool,
    /// The rule of its release, and the other one that may apply: a dataset names only the release
    /// that created it, and a build between two releases names the earlier.
    rules: [Rule; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Rule {
    /// The block's axes as they are.
    Unchanged,
    /// Axes of one cell are dropped, and the leading ones merged until so many remain.
    AtMost(usize),
}

impl Writer {
    pub(crate) fn of(header: &Header) -> Self {
        let rules = match header.version {
            Some(Version(2, ..8, _)) => [Rule::Unchanged, Rule::AtMost(3)],
            Some(Version(2, ..11, _)) => [Rule::AtMost(3), Rule::AtMost(4)],
            _ => [Rule::AtMost(4), Rule::AtMost(3)],
        };
        Self { column_major: header.column_major, rules }
    }
}

impl Zfp {
    /// From the operator's data in a table, where releases before 2.8 keep the setting.
    pub(crate) fn of_table(data: &[u8], writer: Writer) -> Parsed<Self> {
        let mut cursor = Cursor::at(data, 16)?;
        let key = ["accuracy", "precision", "rate"].get(cursor.u32()? as usize).unwrap_or(&"");
        let mode = ZfpMode::parse(key.as_bytes(), cursor.cstr()?)?;
        Ok(Self { mode: mode.unwrap_or(ZfpMode::Default), writer })
    }

    /// From the head of a payload, behind its tag.
    pub(crate) fn of_payload(cursor: &mut Cursor<'_>, writer: Writer) -> Parsed<Self> {
        let rank = cursor.u64()?;
        cursor.items(rank, 8)?;
        let _type_and_version = cursor.take(4 + 3)?;
        let mut mode = ZfpMode::Default;
        for _ in 0..cursor.u8()? {
            mode = ZfpMode::parse(cursor.str8()?, cursor.str8()?)?.unwrap_or(mode);
        }
        Ok(Self { mode, writer })
    }

    /// The axes that zfp may have been given for a block of `count` cells, the likelier first.
    ///
    /// They are in the writer's own order, although zfp always takes the first as the fastest.
    pub fn possible_axes(&self, count: &[u64], is_complex: bool) -> Vec<Shape> {
        let axes = |rule| {
            let mut axes = Shape::from_slice(count);
            if self.writer.column_major {
                axes.reverse();
            }
            if let Rule::AtMost(most) = rule {
                axes.retain(|extent| *extent != 1);
                let leading = axes.len().saturating_sub(most - 1).max(1).min(axes.len());
                let merged = axes.drain(..leading).product();
                axes.insert(0, merged);
            }
            if let Some(last) = axes.last_mut().filter(|_| is_complex) {
                *last *= 2;
            }
            axes
        };
        let mut possible = Vec::from(self.writer.rules.map(axes));
        possible.dedup();
        possible.retain(|axes| (1..=4).contains(&axes.len()));
        possible
    }
}

impl ZfpMode {
    fn parse(key: &[u8], value: &[u8]) -> Parsed<Option<Self>> {
        let number = || {
            let number = str::from_utf8(value).ok().and_then(|text| text.trim().parse().ok());
            number.ok_or(Damage("the setting of zfp is not a number"))
        };
        Ok(match key {
            b"accuracy" => Some(Self::Accuracy(number()?)),
            b"rate" => Some(Self::Rate(number()?)),
            b"precision" => Some(Self::Precision(number()? as u32)),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Format;

    fn axes(minor: u8, column_major: bool, count: &[u64], is_complex: bool) -> Vec<u64> {
        let version = Some(Version(2, minor, 0));
        let header = Header {
            format: Format::Bp4,
            version,
            unfinished: false,
            column_major,
            flatten: false,
        };
        let zfp = Zfp { mode: ZfpMode::Default, writer: Writer::of(&header) };
        zfp.possible_axes(count, is_complex)[0].to_vec()
    }

    #[test]
    fn axes_are_those_that_each_release_passes() {
        assert_eq!(axes(7, false, &[10, 1, 30], false), [10, 1, 30]);
        assert_eq!(axes(8, false, &[10, 1, 30], false), [10, 30]);
        assert_eq!(axes(10, false, &[2, 3, 4, 5], false), [6, 4, 5]);
        assert_eq!(axes(10, true, &[2, 3, 4, 5], false), [20, 3, 2]);
        assert_eq!(axes(11, false, &[2, 3, 4, 5], false), [2, 3, 4, 5]);
        assert_eq!(axes(12, false, &[2, 3, 4, 5, 6, 7], false), [24, 5, 6, 7]);
        assert_eq!(axes(12, false, &[5, 6, 1], true), [5, 12]);
        assert_eq!(axes(12, true, &[5, 6], true), [6, 10]);
    }
}
