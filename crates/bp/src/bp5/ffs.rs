//! FFS, in which a record is the memory image of a C struct and `mmd.0` holds the layouts.
//!
//! A writer that adds names in every step writes a new and longer layout each time, so `mmd.0`
//! grows with the square of the steps. It is therefore searched only as far as needed, and a
//! layout is never parsed as a whole: its fields are looked up by number.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::cursor::Cursor;
use crate::error::{Blame, Cause, Damage, Parsed};
use crate::window::{Bytes, MIN_READ, Windowed};
use crate::{Part, Result, Source};

type Id = [u8; 12];

/// The lengths of the id and of the description, and the id.
const ENTRY_HEAD: u64 = 16 + size_of::<Id>() as u64;
/// What precedes the first layout of a description.
const DESCRIPTION_HEAD: usize = 8;
const FIELD_LEN: u64 = 16;
/// How many entries are fetched ahead of a search.
const AHEAD: usize = 32;

pub struct Formats {
    file: Windowed,
    search: Mutex<Search>,
}

#[derive(Default)]
struct Search {
    /// The offset and length of each description met so far.
    found: HashMap<Id, (u64, u64)>,
    next: u64,
    /// The length of the last description.
    last_len: u64,
}

impl Formats {
    pub fn new(source: &Arc<dyn Source>) -> Self {
        Self { file: Windowed::new(source, Part::Formats), search: Mutex::default() }
    }

    /// The layout that a record names.
    pub fn of(&self, record: &[u8]) -> Result<Layout> {
        let (start, len) = self.find(Cursor(record).array().blame(Part::Metadata)?)?;
        Layout::parse(self.file.read(start, len)?).blame(Part::Formats)
    }

    fn find(&self, wanted: Id) -> Result<(u64, u64)> {
        let mut search = self.search.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            if let Some(&found) = search.found.get(&wanted) {
                return Ok(found);
            }
            if search.next >= self.file.size()? {
                let missing = Damage("it lacks the layout that a record in md.0 names");
                return Err(missing).blame(Part::Formats);
            }
            let head = self.file.read(search.next, ENTRY_HEAD)?;
            let (id, len) = entry_head(&head).blame(Part::Formats)?;
            let start = search.next + ENTRY_HEAD;
            search.found.entry(id).or_insert((start, len));
            search.next = start.saturating_add(len);
            if len > MIN_READ && search.found.len().is_multiple_of(AHEAD) {
                self.prefetch_heads(search.next, len, len.saturating_sub(search.last_len));
            }
            search.last_len = len;
        }
    }

    /// Only an entry tells where the next one starts. But they grow evenly, so that can be guessed.
    fn prefetch_heads(&self, first: u64, last_len: u64, growth: u64) {
        let heads = (1..=AHEAD as u64).scan(first, |start, number| {
            let around = start.saturating_sub(MIN_READ / 4)..start.saturating_add(MIN_READ / 4 * 5);
            *start = start
                .checked_add(growth.checked_mul(number)?)?
                .checked_add(last_len)?
                .checked_add(ENTRY_HEAD)?;
            Some(around)
        });
        self.file.prefetch(heads);
    }

    /// Announces that the layouts of some records will be read.
    pub fn prefetch(&self, records: impl Iterator<Item = Bytes>) {
        let found = records.filter_map(|record| self.find(*record.first_chunk()?).ok());
        self.file.prefetch(found.map(|(start, len)| start..start.saturating_add(len)));
    }
}

fn entry_head(bytes: &[u8]) -> Parsed<(Id, u64)> {
    let mut cursor = Cursor(bytes);
    match cursor.u64s()? {
        [12, len] => Ok((cursor.array()?, len)),
        _ => Err(Damage("the id of a layout has the wrong length")),
    }
}

/// The top-level struct of a format.
pub struct Layout {
    description: Bytes,
    /// Written by ADIOS2 2.8.
    pub first_generation: bool,
    name: u32,
    pub fields: u32,
    table: u8,
}

pub struct Field<'a> {
    pub name: &'a [u8],
    /// Such as `unsigned integer` or `MetaArrayMM8`.
    pub type_text: &'a [u8],
    pub size: u32,
    pub offset: u32,
}

impl Layout {
    fn parse(description: Bytes) -> Result<Self, Cause> {
        let mut cursor = Cursor(&description);
        let [_, _, byte_order, ..] = cursor.array::<DESCRIPTION_HEAD>()?;
        let [_, _, generation, _] = cursor.array()?;
        let (name, fields, _size) = (cursor.u32()?, cursor.u32()?, cursor.u32()?);
        let [pointer_size, table] = cursor.array()?;
        if byte_order != 0 || pointer_size != 8 {
            return Err(Cause::Unsupported("the layout of a big-endian or 32-bit writer"));
        }
        cursor.items(fields.into(), FIELD_LEN)?;
        Ok(Self { description, first_generation: generation < 2, name, fields, table })
    }

    fn at(&self, offset: u64) -> Parsed<Cursor<'_>> {
        Cursor::at(&self.description, DESCRIPTION_HEAD as u64 + offset)
    }

    pub fn name(&self) -> Parsed<&[u8]> {
        self.at(self.name.into())?.cstr()
    }

    pub fn field(&self, number: u64) -> Parsed<Field<'_>> {
        if number >= self.fields.into() {
            return Err(Damage("a record has more fields than its layout"));
        }
        let mut entry = self.at(u64::from(self.table) + number * FIELD_LEN)?;
        Ok(Field {
            name: self.at(entry.u32()?.into())?.cstr()?,
            type_text: self.at(entry.u32()?.into())?.cstr()?,
            size: entry.u32()?,
            offset: entry.u32()?,
        })
    }

    /// The bytes before the body of a record. One without pointers has no length there.
    pub fn record_head(&self, has_pointers: bool) -> u64 {
        if has_pointers && !self.first_generation { 24 } else { 16 }
    }
}

/// A struct's image, followed by whatever it points to.
#[derive(Clone, Copy)]
pub struct Body<'a>(pub &'a [u8]);

impl<'a> Body<'a> {
    pub fn at(self, offset: u64) -> Parsed<Cursor<'a>> {
        Cursor::at(self.0, offset)
    }

    /// The `count` items of `size` bytes behind a pointer.
    pub fn items(self, pointer: u64, count: u64, size: u64) -> Parsed<&'a [u8]> {
        match (pointer, count.min(size)) {
            (_, 0) => Ok(&[]),
            (0, _) => Err(Damage("a record lacks a list that it counts")),
            _ => self.at(pointer)?.items(count, size),
        }
    }

    pub fn string(self, pointer: u64) -> Parsed<&'a [u8]> {
        match pointer {
            0 => Ok(&[]),
            _ => self.at(pointer)?.cstr(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io;
    use std::ops::Range;

    use super::*;

    /// A file that counts the reads which start where nothing was announced.
    #[derive(Default)]
    struct Announced {
        bytes: Vec<u8>,
        ranges: Mutex<Vec<Range<u64>>>,
        surprises: Mutex<usize>,
    }

    impl Source for Announced {
        fn size(&self, _: Part) -> io::Result<u64> {
            Ok(self.bytes.len() as u64)
        }

        fn read(&self, _: Part, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
            let is_announced = self.ranges.lock().unwrap().iter().any(|own| own.contains(&offset));
            *self.surprises.lock().unwrap() += usize::from(!is_announced);
            buffer.copy_from_slice(&self.bytes[offset as usize..][..buffer.len()]);
            Ok(())
        }

        fn prefetch(&self, _: Part, ranges: &mut dyn Iterator<Item = Range<u64>>) {
            self.ranges.lock().unwrap().extend(ranges);
        }
    }

    #[test]
    fn a_search_through_growing_layouts_announces_its_reads() {
        let mut file = Announced::default();
        for number in 0..4 * AHEAD as u8 {
            let len = 140_000 + 1500 * u64::from(number);
            file.bytes.extend([12, len].into_iter().flat_map(u64::to_le_bytes).chain([number; 12]));
            file.bytes.resize(file.bytes.len() + len as usize, 0);
        }
        let file = Arc::new(file);
        Formats::new(&(file.clone() as _)).find([4 * AHEAD as u8 - 1; 12]).unwrap();
        assert_eq!(*file.surprises.lock().unwrap(), AHEAD);
    }
}
