//! Operators: which codec encoded a block, with what parameters, and where its stream begins.

use crate::cursor::Cursor;
use crate::error::{Damage, Parsed};
use crate::zfp::Writer;
use crate::{Header, Version, Zfp};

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
    Tagged(Writer),
    Blosc,
    Bzip2,
    Zfp(Zfp),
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
        /// How it was written.
        zfp: Zfp,
    },
    /// Any other operator, which only ADIOS2 itself can undo.
    Foreign {
        /// Its name, for a message.
        name: &'static str,
    },
}

impl Operator {
    /// That of a BP5 block, which only its payload names.
    pub(crate) fn tagged(header: &Header) -> Self {
        Self { name: None, layout: Layout::Tagged(Writer::of(header)) }
    }

    /// From the name and the operator's own data in a BP3 or BP4 table.
    pub(crate) fn of_table(name: &[u8], data: &[u8], header: &Header) -> Parsed<Self> {
        let known = NAMES.iter().find(|(_, known)| name.eq_ignore_ascii_case(known.as_bytes()));
        let layout = match (header.version, known) {
            // ADIOS 1 has transforms of the same names, with other layouts.
            (Some(Version(..2, ..)), _) => Layout::Foreign,
            (None | Some(Version(2, 8.., _) | Version(3.., ..)), _) => {
                Layout::Tagged(Writer::of(header))
            }
            (_, Some((BLOSC, _))) => Layout::Blosc,
            (_, Some((BZIP2, _))) => Layout::Bzip2,
            (_, Some((ZFP, _))) => Layout::Zfp(Zfp::of_table(data, Writer::of(header))?),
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
            (Layout::Tagged(_), _) => Some(Vec::new()),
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
        let writer = match self.layout {
            Layout::Tagged(writer) => writer,
            Layout::Blosc => return blosc(payload, 0),
            Layout::Bzip2 => return Ok(Encoding::Bzip2 { offset: 0 }),
            Layout::Zfp(zfp) => return Ok(Encoding::Zfp { offset: 0, zfp }),
            Layout::Foreign => {
                return Ok(Encoding::Foreign { name: self.name.unwrap_or(UNKNOWN) });
            }
        };
        Ok(match cursor.array()? {
            [BLOSC, 1, 0, 0] => blosc(payload, 15)?,
            [BZIP2, 1, 0, 0] => {
                let [_raw_len, streams] = cursor.u64s()?;
                cursor.items(streams, 16)?;
                Encoding::Bzip2 { offset: offset(cursor) }
            }
            [ZFP, 1, 0, 0] => {
                let zfp = Zfp::of_payload(&mut cursor, writer)?;
                Encoding::Zfp { offset: offset(cursor), zfp }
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
