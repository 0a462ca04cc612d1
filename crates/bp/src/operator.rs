//! Operators: which codec encoded a block, with what parameters, and where its stream begins.

use crate::Version;
use crate::cursor::Cursor;
use crate::error::{Damage, Parsed};

const BLOSC: u8 = 0;
const BZIP2: u8 = 1;
const PNG: u8 = 4;
const ZFP: u8 = 7;
const NULL: u8 = 127;
const UNKNOWN: &str = "an unknown operator";

/// The number that starts a payload, and the name by which writers ask for the operator.
const NAMES: [(u8, &str); 17] = [
    (BLOSC, "blosc"),
    (BZIP2, "bzip2"),
    (2, "libpressio"),
    (3, "mgard"),
    (PNG, "png"),
    (5, "sirius"),
    (6, "sz"),
    (ZFP, "zfp"),
    (8, "mgardplus"),
    (9, "bigwhoop"),
    (10, "mgardcomplex"),
    (11, "sz3"),
    (41, "mdr"),
    (42, "prodm"),
    (45, "caesar"),
    (53, "plugin"),
    (NULL, "null"),
];

/// What the metadata says about the operator of a block. The payload tells the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operator {
    name: Option<&'static str>,
    layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    /// From ADIOS2 2.8 on, each payload starts with the number of its operator.
    Tagged,
    Blosc,
    Bzip2,
    Zfp(ZfpMode),
    Foreign,
}

/// How to decode a payload. Offsets count from its first byte.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    /// Packed elements: the operator left them as they were.
    Raw {
        /// Where they begin.
        offset: usize,
    },
    /// Blosc 1 or Blosc 2 chunks, back to back.
    Blosc {
        /// Where the first begins.
        offset: usize,
    },
    /// bzip2 streams, back to back.
    Bzip2 {
        /// Where the first begins.
        offset: usize,
    },
    /// A zfp stream without its header.
    Zfp {
        /// Where it begins.
        offset: usize,
        /// The setting that it was written with.
        mode: ZfpMode,
    },
    /// Any other operator, which only ADIOS2 itself can undo.
    Foreign {
        /// Its name, for a message.
        name: &'static str,
    },
}

/// The setting of zfp, which its stream does not record.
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

impl Operator {
    pub(crate) const TAGGED: Self = Self { name: None, layout: Layout::Tagged };

    /// From the name and the operator's own data in a BP3 or BP4 table.
    pub(crate) fn of_table(name: &[u8], data: &[u8], writer: Option<Version>) -> Parsed<Self> {
        let known = NAMES.iter().find(|(_, known)| name.eq_ignore_ascii_case(known.as_bytes()));
        let layout = match (writer, known) {
            // ADIOS 1 has transforms of the same names, with other layouts.
            (Some(Version(..2, ..)), _) => Layout::Foreign,
            (None | Some(Version(2, 8.., _) | Version(3.., ..)), _) => Layout::Tagged,
            (_, Some((BLOSC, _))) => Layout::Blosc,
            (_, Some((BZIP2, _))) => Layout::Bzip2,
            (_, Some((ZFP, _))) => {
                let mut cursor = Cursor::at(data, 16)?;
                let keys = ["accuracy", "precision", "rate"];
                let key = keys.get(cursor.u32()? as usize).unwrap_or(&"");
                let mode = ZfpMode::parse(key.as_bytes(), cursor.cstr()?)?;
                Layout::Zfp(mode.unwrap_or(ZfpMode::Default))
            }
            _ => Layout::Foreign,
        };
        let name = Some(known.map_or(UNKNOWN, |(_, name)| name));
        Ok(Self { name, layout })
    }

    /// The name, if the metadata has it. For BP5 it takes [`Operator::name_in`].
    pub fn name(&self) -> Option<&'static str> {
        self.name
    }

    /// The name of the operator of a payload that starts with `first_byte`.
    pub fn name_in(first_byte: u8) -> &'static str {
        let known = NAMES.iter().find(|(number, _)| *number == first_byte);
        known.map_or(UNKNOWN, |(_, name)| name)
    }

    /// What today's ADIOS2 expects before a payload of this operator, if it can read it at all.
    pub(crate) fn missing_tag(&self, raw_len: u64) -> Option<Vec<u8>> {
        match (self.layout, self.name) {
            (Layout::Tagged, _) => Some(Vec::new()),
            (Layout::Foreign, Some("png")) => {
                Some([&[PNG, 1, 0, 0][..], &raw_len.to_le_bytes(), &[0; 3]].concat())
            }
            _ => None,
        }
    }

    /// Reads the head of a payload. The first kilobyte is enough.
    pub fn encoding(&self, payload: &[u8]) -> Result<Encoding, Damage> {
        let mut cursor = Cursor(payload);
        let offset = |cursor: Cursor<'_>| payload.len() - cursor.0.len();
        match self.layout {
            Layout::Tagged => {}
            Layout::Blosc => return blosc(payload, 0),
            Layout::Bzip2 => return Ok(Encoding::Bzip2 { offset: 0 }),
            Layout::Zfp(mode) => return Ok(Encoding::Zfp { offset: 0, mode }),
            Layout::Foreign => {
                return Ok(Encoding::Foreign { name: self.name.unwrap_or(UNKNOWN) });
            }
        }
        Ok(match cursor.array()? {
            [BLOSC, 1, 0, 0] => blosc(payload, 15)?,
            [BZIP2, 1, 0, 0] => {
                let [_raw_len, streams] = cursor.u64s()?;
                cursor.items(streams, 16)?;
                Encoding::Bzip2 { offset: offset(cursor) }
            }
            [ZFP, 1, 0, 0] => {
                let mode = zfp_mode(&mut cursor)?;
                Encoding::Zfp { offset: offset(cursor), mode }
            }
            [NULL, 1, 0, 0] => {
                cursor.u64()?;
                Encoding::Raw { offset: offset(cursor) }
            }
            [number, 1..=u8::MAX, _, _] => Encoding::Foreign { name: Self::name_in(number) },
            _ => {
                return Err(Damage("a compressed block does not start with its operator"));
            }
        })
    }
}

fn blosc(payload: &[u8], offset: usize) -> Parsed<Encoding> {
    let mut cursor = Cursor::at(payload, offset as u64)?;
    Ok(match (cursor.u32()?, cursor.u32()?) {
        // Inputs too small to compress get no chunk.
        (0, 0) => Encoding::Raw { offset: offset + 8 },
        (0, _) => Encoding::Blosc { offset: offset + 8 },
        // The oldest writers have no count, and these bytes belong to their only chunk.
        _ => Encoding::Blosc { offset },
    })
}

fn zfp_mode(cursor: &mut Cursor<'_>) -> Parsed<ZfpMode> {
    let rank = cursor.u64()?;
    cursor.items(rank, 8)?;
    let _type_and_version = cursor.take(4 + 3)?;
    let mut mode = ZfpMode::Default;
    for _ in 0..cursor.u8()? {
        mode = ZfpMode::parse(cursor.str8()?, cursor.str8()?)?.unwrap_or(mode);
    }
    Ok(mode)
}
