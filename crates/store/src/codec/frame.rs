//! The frames that HDF5's Blosc2 filter stores: one chunk, plain or cut into N-dimensional blocks.
//!
//! The frame is taken apart here, because Blosc's own code for that trusts the sizes in it.

use bstr::ByteSlice;

use super::blosc_ffi::decode_chunk;
use super::expect_size;
use crate::cell::Buffer;
use crate::region::Runs;
use crate::{Cause, Region, Selection, Shape, cells};

fn damaged() -> Cause {
    Cause::damaged("blosc2: not the frame of this chunk")
}

/// A header in MessagePack, the chunks, and a chunk of their offsets.
struct Frame<'a> {
    header: &'a [u8],
    chunks: &'a [u8],
    offsets: &'a [u8],
    cell_size: usize,
    /// The length of the chunks, decoded.
    length: usize,
}

/// The big-endian number of `size` bytes at `at`.
fn number(bytes: &[u8], at: usize, size: usize) -> Option<usize> {
    let bytes = bytes.get(at..)?.get(..size)?;
    Some(bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

impl<'a> Frame<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        bytes.get(2..)?.strip_prefix(b"b2frame\0")?;
        let (header, rest) = bytes.split_at_checked(number(bytes, 11, 4)?)?;
        let (chunks, offsets) = rest.split_at_checked(number(header, 39, 8)?)?;
        let (length, cell_size) = (number(header, 30, 8)?, number(header, 48, 4)?.max(1));
        Some(Self { header, chunks, offsets, cell_size, length })
    }

    /// What describes the blocks of an N-dimensional array, if this is one.
    fn metalayer(&self) -> Option<&'a [u8]> {
        const NAME: &[u8] = b"\xa4b2nd\xd2";
        let start = number(self.header, self.header.find(NAME)? + NAME.len(), 4)?;
        Some(self.header.get(start + 5..).unwrap_or_default())
    }

    /// Decodes its only chunk into the start of `out`, and returns the length of the result.
    fn decode(&self, out: &mut [u8]) -> Result<usize, Cause> {
        /// The offset of a chunk of zeros, which is not stored.
        const ZEROS: u64 = 0x81 << 56;
        let mut offset = [0; 8];
        expect_size("blosc2", decode_chunk(self.offsets, &mut offset)?, offset.len())?;
        match u64::from_le_bytes(offset) {
            ZEROS => {
                out.get_mut(..self.length).ok_or_else(damaged)?.fill(0);
                Ok(self.length)
            }
            offset => decode_chunk(self.chunks.get(offset as usize..).ok_or_else(damaged)?, out),
        }
    }
}

/// Decodes a frame into the start of `out`, and returns the length of the result.
pub(super) fn decode(bytes: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
    let frame = Frame::parse(bytes).ok_or_else(damaged)?;
    let Some(layer) = frame.metalayer() else {
        return frame.decode(out);
    };
    let ([shape, chunk, block], size) = (shapes(layer).ok_or_else(damaged)?, frame.cell_size);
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    const SOUND: &[u8] = include_bytes!("../../../../tests/fixtures/sound.b2frame");
    const OVERLONG: &[u8] = include_bytes!("../../../../tests/fixtures/overlong.b2frame");
    const ROOM: usize = 64 << 10;

    #[test]
    fn a_chunk_that_claims_more_bytes_than_its_frame_has_is_refused() {
        let mut out = vec![0; ROOM];
        assert!(decode(SOUND, &mut out).is_ok() && decode(OVERLONG, &mut out).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, ..crate::region::tests::seeded() })]

        #[test]
        fn a_damaged_frame_is_refused_or_fits(changes in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
            let mut frame = SOUND.to_vec();
            for (at, byte) in changes {
                *at.get_mut(&mut frame) = byte;
            }
            prop_assert!(decode(&frame, &mut vec![0; ROOM]).unwrap_or(0) <= ROOM);
        }
    }
}
