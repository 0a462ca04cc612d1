//! Finding the cells of an ordinary dataset from its header, without a worker.
//!
//! For a small array a request and an open in libhdf5 cost several times as much as the cells.
//! Anything unusual, damage included, gives `None`, and the dataset is then left to libhdf5.

use super::header::{self, Header};
use super::pages::{Pages, number};
use super::placement::{Chunk, Content, Grid, LISTED_CHUNKS, Placement};
use crate::codec::filters::Filter;
use crate::{Array, Dtype, Shape, cells};

const UNDEFINED: u64 = u64::MAX;
const CONTIGUOUS: u8 = 1;
const CHUNKED: u8 = 2;

pub(super) fn locate(file: &mut Pages, array: &Array) -> Option<Placement> {
    let mut header = Header::default();
    header.read(file, array.key)?;
    let shape = header::shape(header.dataspace()?)?;
    let is_ordinary = array.shape.as_ref() == Some(&shape)
        && is_native(header.first(header::DATATYPE)?, array.dtype)
        && has_default_fill(header.first(header::FILL_VALUE)?)
        && header.first(header::EXTERNAL_FILES).is_none();
    let layout = header.first(header::LAYOUT).filter(|_| is_ordinary)?;
    let (grid, filters, chunks) = match *layout {
        [3 | 4, CONTIGUOUS, ..] => {
            let (offset, length) = (number(layout, 2, 8)?, number(layout, 10, 8)?);
            let chunk =
                (offset != UNDEFINED).then_some(Chunk { number: 0, offset, length, skipped: 0 });
            (Grid::new(&shape, shape.clone()), Vec::new(), chunk.into_iter().collect())
        }
        // The size of a cell counts as one more axis.
        [3, CHUNKED, axes, ..] if usize::from(axes) == shape.len() + 1 => {
            let extent = |axis| number(layout, 11 + 4 * axis, 4).filter(|&extent| extent > 0);
            let grid = Grid::new(&shape, (0..shape.len()).map(extent).collect::<Option<Shape>>()?);
            let filters = header.first(header::FILTERS).map_or(Some(Vec::new()), filters)?;
            let chunks = chunks(file, number(layout, 3, 8)?, &grid)?;
            (grid, filters, chunks)
        }
        _ => return None,
    };
    Some(Placement { filters, grid, content: Content::Chunks(chunks), ..Placement::default() })
}

/// Whether a datatype message describes a little-endian integer or IEEE number of that type.
fn is_native(message: &[u8], dtype: Dtype) -> bool {
    let Some((&[class, order, ..], fields)) = message.split_first_chunk::<8>() else {
        return false;
    };
    let bits = 8 * dtype.size();
    let is_plain = match (class & 0xf, dtype) {
        (0, _) => fields.starts_with(&[0, 0, bits as u8, 0]),
        (1, Dtype::Float32) => fields.starts_with(&[0, 0, 32, 0, 23, 8, 0, 23, 127, 0, 0, 0]),
        (1, Dtype::Float64) => fields.starts_with(&[0, 0, 64, 0, 52, 11, 0, 52, 255, 3, 0, 0]),
        _ => false,
    };
    // Bit 0 stands for big-endian, and bit 6 for VAX.
    is_plain && order & 0x41 == 0 && number(message, 4, 4) == Some(dtype.size() as u64)
}

fn has_default_fill(message: &[u8]) -> bool {
    match *message {
        [1 | 2, _, _, 0, ..] | [1 | 2, _, _, _, 0, 0, 0, 0, ..] => true,
        [3, flags, ..] => flags & 0x20 == 0,
        _ => false,
    }
}

/// The filters in a pipeline message of version 1, if all are built in.
fn filters(message: &[u8]) -> Option<Vec<Filter>> {
    let (&[1, count, ..], mut rest) = message.split_first_chunk::<8>()? else {
        return None;
    };
    let filter = |_| {
        let head = rest.split_off(..8)?;
        let [id, name, values] = [0, 2, 6].map(|at| number(head, at, 2).unwrap_or(0) as usize);
        let words = rest.split_off(..name + 4 * values.next_multiple_of(2))?[name..].as_chunks().0;
        let parameters = words[..values].iter().copied().map(u32::from_le_bytes).collect();
        let filter = Filter { id: id as u32, label: String::new(), parameters };
        (!filter.needs_library()).then_some(filter)
    };
    (0..count).map(filter).collect()
}

/// The chunks in a B-tree of version 1, if they are few.
fn chunks(file: &mut Pages, root: u64, grid: &Grid) -> Option<Vec<Chunk>> {
    let places = Some(cells(&grid.counts)).filter(|&places| places <= LISTED_CHUNKS)?;
    // An entry is a length, the skipped filters, the first index and an address.
    let entry_size = 8 + 8 * (grid.chunk.len() + 1) + 8;
    let (mut chunks, mut entries) = (Vec::<Chunk>::new(), Vec::new());
    let mut nodes = Vec::from_iter((root != UNDEFINED).then_some((root, None)));
    while let Some((address, expected)) = nodes.pop() {
        let mut head = [0; 24];
        file.read(address, &mut head).ok()?;
        let [b'T', b'R', b'E', b'E', 1, level, ..] = head else {
            return None;
        };
        // Levels fall, no node is empty and chunks rise, so that no damage can keep this going.
        let count = number(&head, 6, 2).filter(|count| (1..=places).contains(count))?;
        expected.is_none_or(|expected| expected == level).then_some(())?;
        entries.clear();
        entries.resize(count as usize * entry_size, 0);
        (address + (24 + entries.len() as u64) <= file.length).then_some(())?;
        file.read(address + 24, &mut entries).ok()?;
        let (entries, child) = (entries.chunks_exact(entry_size), entry_size - 8);
        if let Some(below) = level.checked_sub(1) {
            nodes.extend(
                entries.rev().filter_map(|entry| Some((number(entry, child, 8)?, Some(below)))),
            );
            continue;
        }
        for entry in entries {
            let index = |(axis, &each): (usize, &u64)| {
                number(entry, 8 + 8 * axis, 8)
                    .filter(|first| first % each == 0)
                    .map(|first| first / each)
            };
            let place = grid.chunk.iter().enumerate().map(index).collect::<Option<Shape>>()?;
            let chunk = Chunk {
                number: grid.number(place)?,
                offset: number(entry, child, 8)?,
                length: number(entry, 0, 4)?,
                skipped: number(entry, 4, 4)? as u32,
            };
            chunks
                .last()
                .is_none_or(|last| last.number < chunk.number)
                .then(|| chunks.push(chunk))?;
        }
    }
    Some(chunks)
}
