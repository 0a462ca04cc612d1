//! The frames that HDF5's Blosc2 filter stores: one chunk, plain or cut into N-dimensional blocks.
//!
//! The blocks are put in place here, because Blosc's own code for that trusts the sizes in the frame.

use super::blosc_ffi::Frame;
use super::expect_size;
use crate::cell::Buffer;
use crate::region::Runs;
use crate::{Cause, Region, Selection, Shape, cells};

/// Decodes a frame into the start of `out`, and returns the length of the result.
pub(super) fn decode(bytes: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
    let damaged = || Cause::damaged("blosc2: not the frame of this chunk");
    let frame = Frame::open(bytes).filter(|frame| frame.chunks() == 1).ok_or_else(damaged)?;
    let Some(layer) = frame.metalayer(c"b2nd") else {
        return frame.decode(out);
    };
    let ([shape, chunk, block], size) = (shapes(layer).ok_or_else(damaged)?, frame.cell_size());
    let bytes = |shape: &[u64]| (cells(shape) as usize).saturating_mul(size);
    let grid: Shape =
        chunk.iter().zip(&block).map(|(chunk, &block)| chunk.div_ceil(block)).collect();
    let padded = bytes(&block).saturating_mul(cells(&grid) as usize);
    let covers = shape.iter().zip(&chunk).all(|(shape, chunk)| shape <= chunk);
    let out = out
        .get_mut(..bytes(&shape))
        .filter(|_| covers && i32::try_from(padded).is_ok())
        .ok_or_else(damaged)?;

    let (mut blocks, mut inside, whole) =
        (Buffer::default(), Buffer::default(), Region::whole(&shape));
    expect_size("blosc2", frame.decode(blocks.reset(padded)?)?, padded)?;
    for (number, stored) in (0..).zip(blocks.chunks_exact(bytes(&block))) {
        let start = Region::whole(&grid)
            .index_at(number)
            .iter()
            .zip(&block)
            .map(|(index, extent)| index * extent)
            .collect();
        let own = Region { start, count: block.clone() };
        let Some(part) = own.intersect(&whole) else {
            continue;
        };
        let wanted = Selection::all(&shape).narrow(&part);
        Runs::new(&own, &wanted, size).gather(stored, inside.reset(bytes(&part.count))?);
        Runs::new(&whole, &wanted, size).scatter(&inside, out);
    }
    Ok(out.len())
}

/// The shapes of the array, its chunks and their blocks: three MessagePack lists behind the rank.
fn shapes(layer: &[u8]) -> Option<[Shape; 3]> {
    let (&[_, _, rank], mut rest) = layer.split_first_chunk()?;
    let mut list = |width: usize| {
        let entries =
            rest.split_off(..1 + usize::from(rank) * (1 + width))?[1..].chunks_exact(1 + width);
        let extents = entries
            .map(|entry| entry[1..].iter().fold(0, |extent, &byte| extent << 8 | u64::from(byte)));
        extents.map(|extent| (extent > 0).then_some(extent)).collect::<Option<Shape>>()
    };
    Some([list(8)?, list(4)?, list(4)?])
}
