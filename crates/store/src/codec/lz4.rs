//! HDF5's filters LZ4 and bitshuffle, which frame their blocks alike: the decoded size, the size of
//! a block, and each block behind its stored length, all big-endian.

use super::shuffle::unshuffle_bits;
use super::{Decoded, copy, expect_filled, room};

const ENDS_EARLY: &str = "the chunk ends too early";
/// What bitshuffle's fifth parameter calls its compressors.
const WITH_LZ4: u32 = 2;
const WITH_ZSTD: u32 = 3;

struct Blocks<'a> {
    /// The length of them all, decoded.
    total: u64,
    /// The length of each but the last, decoded.
    size: usize,
    rest: &'a [u8],
}

impl<'a> Blocks<'a> {
    fn new(input: &'a [u8]) -> Result<Self, &'static str> {
        let (&total, rest) = input.split_first_chunk().ok_or(ENDS_EARLY)?;
        let (&size, rest) = rest.split_first_chunk().ok_or(ENDS_EARLY)?;
        Ok(Self { total: u64::from_be_bytes(total), size: u32::from_be_bytes(size) as usize, rest })
    }

    fn next(&mut self) -> Result<&'a [u8], &'static str> {
        let (&length, rest) = self.rest.split_first_chunk().ok_or(ENDS_EARLY)?;
        self.rest = rest;
        self.rest.split_off(..u32::from_be_bytes(length) as usize).ok_or(ENDS_EARLY)
    }
}

/// Undoes the filter LZ4 into the start of `out`.
pub(super) fn decode(input: &[u8], out: &mut [u8]) -> Decoded {
    let mut blocks = Blocks::new(input)?;
    let out = room(out, blocks.total)?;
    for block in out.chunks_mut(blocks.size.max(1)) {
        let length = match blocks.next()? {
            stored if stored.len() == block.len() => copy(stored, block)?,
            stored => lz4_flex::block::decompress_into(stored, block)?,
        };
        expect_filled(length, block)?;
    }
    Ok(out.len())
}

/// Undoes the filter bitshuffle into the start of `out`.
pub(super) fn decode_bitshuffle(input: &[u8], parameters: &[u32], out: &mut [u8]) -> Decoded {
    let [cell_size, block_cells, compressor] =
        [2, 3, 4].map(|at| parameters.get(at).copied().unwrap_or(0));
    let cell_size = cell_size.max(1) as usize;
    let is_compressed = matches!(compressor, WITH_LZ4 | WITH_ZSTD);
    let mut blocks = if is_compressed {
        Blocks::new(input)?
    } else {
        Blocks { total: input.len() as u64, size: block_cells as usize * cell_size, rest: input }
    };
    let block_cells = match blocks.size / cell_size {
        0 => (8192 / cell_size / 8 * 8).max(128),
        cells if cells.is_multiple_of(8) => cells,
        _ => return Err("its blocks are no multiple of 8 cells".into()),
    };
    let out = room(out, blocks.total)?;
    let (shuffled, rest) = out.split_at_mut(out.len() - out.len() % (8 * cell_size));
    let (mut zstd, mut spare) = (zstd::bulk::Decompressor::default(), Vec::new());
    for block in shuffled.chunks_mut(block_cells * cell_size) {
        let length = match compressor {
            WITH_LZ4 => lz4_flex::block::decompress_into(blocks.next()?, block)?,
            WITH_ZSTD => zstd.decompress_to_buffer(blocks.next()?, block)?,
            _ => copy(blocks.rest.split_off(..block.len()).ok_or(ENDS_EARLY)?, block)?,
        };
        expect_filled(length, block)?;
        unshuffle_bits(block, cell_size, &mut spare);
    }
    // Cells that do not make up eight follow as they are.
    rest.copy_from_slice(blocks.rest.get(..rest.len()).ok_or(ENDS_EARLY)?);
    Ok(out.len())
}
