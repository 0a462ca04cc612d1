//! The messages in an object's header, as the HDF5 file format specifies them.
//!
//! Only the common forms are known here. Anything else, damage included, gives `None`, and the
//! object is then left to libhdf5.

use std::ops::Range;

use super::checksum::lookup3;
use super::pages::{Pages, number};
use crate::hdf5::Space;
use crate::{Shape, limits};

const DATASPACE: u16 = 0x01;
const LINK_INFO: u16 = 0x02;
pub(super) const DATATYPE: u16 = 0x03;
pub(super) const FILL_VALUE: u16 = 0x05;
pub(super) const EXTERNAL_FILES: u16 = 0x07;
pub(super) const LAYOUT: u16 = 0x08;
pub(super) const FILTERS: u16 = 0x0b;
pub(super) const ATTRIBUTE: u16 = 0x0c;
const CONTINUATION: u16 = 0x10;
pub(super) const SYMBOL_TABLE: u16 = 0x11;
pub(super) const ATTRIBUTE_INFO: u16 = 0x15;
const REFERENCE_COUNT: u16 = 0x16;

/// The flag of a message that only points to the real one.
const SHARED: u8 = 0x02;
const MOST_BYTES: usize = 256 << 10;
const MOST_CHUNKS: usize = 256;

/// The header of one object. Its memory is reused for the next.
#[derive(Default)]
pub(super) struct Header {
    bytes: Vec<u8>,
    messages: Vec<(u16, Range<usize>)>,
}

/// An attribute message.
pub(super) struct Attribute<'a> {
    pub(super) name: &'a [u8],
    pub(super) datatype: &'a [u8],
    pub(super) dataspace: &'a [u8],
    /// The values, perhaps with padding behind them.
    pub(super) data: &'a [u8],
}

impl Header {
    /// Reads the header at an address.
    pub(super) fn read(&mut self, file: &mut Pages, address: u64) -> Option<()> {
        self.bytes.clear();
        self.messages.clear();
        let mut head = [0; 34];
        file.read(address, &mut head).ok()?;
        // What stands before the messages of the first and of later chunks, and before each message's body.
        let (first, length, later, prefix) = match head {
            [1, ..] => (16, number(&head, 8, 4)?, 0, 8),
            [b'O', b'H', b'D', b'R', 2, flags, ..] => {
                let (at, size) = (
                    6 + usize::from(flags & 0x20) / 2 + usize::from(flags & 0x10) / 4,
                    1 << (flags & 3),
                );
                (
                    at + size,
                    number(&head, at, size)?.checked_add(4)?,
                    4,
                    4 + usize::from(flags & 0x04) / 2,
                )
            }
            _ => return None,
        };
        let summed = later > 0;
        let mut chunks = vec![(address, length.checked_add(first as u64)?, first)];
        for _ in 0..MOST_CHUNKS {
            let Some((address, length, skip)) = chunks.pop() else {
                return Some(());
            };
            let mut rest = self.append(file, address, length)?;
            if summed {
                let (body, sum) = self.bytes[rest.clone()].split_last_chunk()?;
                (lookup3(body) == u32::from_le_bytes(*sum)).then_some(())?;
                rest.end -= sum.len();
            }
            rest.start += skip;
            while rest.len() >= prefix {
                let width = if summed { 1 } else { 2 };
                let (kind, size) = (
                    number(&self.bytes, rest.start, width)? as u16,
                    number(&self.bytes, rest.start + width, 2)?,
                );
                let body = rest.start + prefix..rest.start + prefix + size as usize;
                (body.end <= rest.end && self.bytes[rest.start + width + 2] & SHARED == 0)
                    .then_some(())?;
                if kind == CONTINUATION {
                    let body = &self.bytes[body.clone()];
                    chunks.push((number(body, 0, 8)?, number(body, 8, 8)?, later));
                }
                rest.start = body.end;
                self.messages.push((kind, body));
            }
        }
        None
    }

    fn append(&mut self, file: &mut Pages, address: u64, length: u64) -> Option<Range<usize>> {
        let start = self.bytes.len();
        (length <= (MOST_BYTES - start) as u64 && address.checked_add(length)? <= file.length)
            .then_some(())?;
        self.bytes.resize(start + length as usize, 0);
        file.read(address, &mut self.bytes[start..]).ok()?;
        Some(start..self.bytes.len())
    }

    /// The bodies of the messages of a kind.
    pub(super) fn all(&self, kind: u16) -> impl Iterator<Item = &[u8]> {
        self.messages
            .iter()
            .filter(move |(own, _)| *own == kind)
            .map(|(_, body)| &self.bytes[body.clone()])
    }

    /// How many hard links lead to the object.
    pub(super) fn links(&self) -> Option<u32> {
        let count = match self.bytes.first() {
            Some(1) => number(&self.bytes, 4, 4),
            _ => self.first(REFERENCE_COUNT).map_or(Some(1), |count| number(count, 1, 4)),
        };
        count.map(|count| count as u32)
    }

    pub(super) fn is_group(&self) -> bool {
        self.first(SYMBOL_TABLE).or(self.first(LINK_INFO)).is_some()
    }

    /// The dataspace message of a dataset, unless it is virtual and so may take its shape from its sources.
    pub(super) fn dataspace(&self) -> Option<&[u8]> {
        let is_virtual = matches!(self.first(LAYOUT)?, [3..=u8::MAX, 3, ..]);
        self.first(DATATYPE).and(self.first(DATASPACE)).filter(|_| !is_virtual && !self.is_group())
    }

    pub(super) fn first(&self, kind: u16) -> Option<&[u8]> {
        self.all(kind).next()
    }
}

/// What a dataspace message says.
pub(super) fn space(dataspace: &[u8]) -> Option<Space> {
    let (rank, flags, first, null) = match *dataspace {
        [1, rank, flags, ..] => (rank, flags, 8, false),
        [2, rank, flags, kind @ 0..=2, ..] => (rank, flags, 4, kind == 2),
        _ => return None,
    };
    let rank = Some(usize::from(rank)).filter(|&rank| rank as u64 <= limits::RANK)?;
    let extents = |first: usize| {
        (0..rank).map(|axis| number(dataspace, first + 8 * axis, 8)).collect::<Option<Shape>>()
    };
    let (shape, maximum) = (extents(first)?, extents(first + 8 * rank * usize::from(flags & 1))?);
    shape.iter().zip(&maximum).all(|(extent, most)| extent <= most).then_some(Space {
        shape,
        maximum,
        null,
    })
}

/// The shape in a dataspace message; one that is null has no cells.
pub(super) fn shape(dataspace: &[u8]) -> Option<Shape> {
    space(dataspace).map(|space| if space.null { Shape::from_slice(&[0]) } else { space.shape })
}

/// Whether an attribute info message says that all attributes are in the header, and none in a heap.
pub(super) fn has_only_own_attributes(info: &[u8]) -> bool {
    matches!(*info, [0, flags, ..] if number(info, 2 + 2 * usize::from(flags & 1), 8) == Some(u64::MAX))
}

impl<'a> Attribute<'a> {
    pub(super) fn parse(message: &'a [u8]) -> Option<Self> {
        let (mut rest, alignment) = match *message {
            [1, ..] => (message.get(8..)?, 8),
            [2, 0, ..] => (message.get(8..)?, 1),
            [3, 0, ..] => (message.get(9..)?, 1),
            _ => return None,
        };
        let mut field = |size_at: usize| {
            let size = number(message, size_at, 2)? as usize;
            rest.split_off(..size.next_multiple_of(alignment))?.get(..size)
        };
        Some(Self {
            name: field(2)?.strip_suffix(&[0])?,
            datatype: field(4)?,
            dataspace: field(6)?,
            data: rest,
        })
    }
}
