//! Wraps one payload as a BP3 file of its own, for ADIOS2 to undo a foreign operator.
//!
//! Given the user's dataset instead, the library would parse all its metadata, could crash or wait
//! on an unfinished one, and numbers steps and blocks in ways that differ between formats.

use crate::bp4::{entry::type_code, set};
use crate::{Operator, Type};

/// The name of the only variable in an isolated block's file.
pub const ISOLATED_NAME: &str = "block";

impl Operator {
    /// A BP3 file whose only variable, [`ISOLATED_NAME`], has the shape `count` and this payload.
    ///
    /// It is `None` where no release of ADIOS2 from 2.8 on could decode the payload.
    pub fn isolate(&self, element: Type, count: &[u64], payload: &[u8]) -> Option<Vec<u8>> {
        let raw_len = count.iter().try_fold(element.size() as u64, |n, &c| n.checked_mul(c))?;
        let mut file = [&self.missing_tag(raw_len)?, payload].concat();
        let name = Self::name_in(*file.first()?);
        let (code, rank) = (type_code(element)?, u8::try_from(count.len()).ok()?);

        let triples: Vec<u8> = count.iter().flat_map(|&c| words([c, c, 0])).collect();
        let dimensions = [&[rank], &str16(&triples)[..]].concat();
        let lens = str16(&words([raw_len, file.len() as u64]));
        let operator = [&[name.len() as u8], name.as_bytes(), &[code], &dimensions, &lens].concat();
        let items = [
            (set::STEP, &1u32.to_le_bytes()[..]),
            (set::SUBFILE, &0u32.to_le_bytes()),
            (set::DIMENSIONS, &dimensions),
            (set::PAYLOAD_OFFSET, &words([0])),
            (set::OPERATOR, &operator),
        ];

        let mut offsets = [0; 3];
        for (offset, table) in
            offsets.iter_mut().zip([groups(), variables(code, &items), vec![0; 12]])
        {
            *offset = file.len() as u64;
            file.extend(table);
        }
        file.extend(format!("{:\0<24}280\0", "ADIOS-BP v2.8.0").bytes());
        file.extend(words(offsets));
        // Little-endian, with the payloads in this file.
        file.extend([0, 0, 0, 3]);
        Some(file)
    }
}

/// The table of process groups: rank 0, row-major, in step 1.
fn groups() -> Vec<u8> {
    let (unnamed, step) = (str16(b""), 1u32.to_le_bytes());
    let entry = str16(&[&unnamed[..], b"n", &[0; 4], &unnamed, &step, &words([0])].concat());
    [words([1, entry.len() as u64]), entry].concat()
}

/// The table of variables: one entry with one set.
fn variables(type_code: u8, items: &[(u8, &[u8])]) -> Vec<u8> {
    let tagged = items.iter().flat_map(|(tag, body)| [&[*tag], *body].concat());
    let set = [vec![items.len() as u8], str32(&tagged.collect::<Vec<_>>())].concat();
    let names = [str16(b""), str16(ISOLATED_NAME.as_bytes()), str16(b"")].concat();
    let entry = str32(&[&[0; 4], &names[..], &[type_code], &words([1]), &set].concat());
    [&1u32.to_le_bytes(), &words([entry.len() as u64])[..], &entry].concat()
}

fn words<const N: usize>(numbers: [u64; N]) -> Vec<u8> {
    numbers.into_iter().flat_map(u64::to_le_bytes).collect()
}

fn str16(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u16).to_le_bytes(), bytes].concat()
}

fn str32(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes(), bytes].concat()
}
