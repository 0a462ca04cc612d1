//! Blosc 1 chunks that are compressed with Snappy, which C-Blosc2 has dropped.

use super::shuffle::{unshuffle, unshuffle_bits};
use super::{Decoded, copy, expect_filled, room};

const HEADER: usize = 16;
const BYTE_SHUFFLE: u8 = 1;
const STORED: u8 = 1 << 1;
const BIT_SHUFFLE: u8 = 1 << 2;
const UNSPLIT: u8 = 1 << 4;
/// The compressor's number, in the three highest flags.
const SNAPPY: u8 = 2;
const ENDS_EARLY: &str = "the chunk ends too early";

/// Whether a Blosc chunk is one for [`decode`].
pub(super) fn made(chunk: &[u8]) -> bool {
    matches!(*chunk, [..=2, _, flags, ..] if flags >> 5 == SNAPPY && flags & STORED == 0)
}

/// Decodes a chunk into the start of `out`.
pub(super) fn decode(chunk: &[u8], out: &mut [u8]) -> Decoded {
    let word = |at: usize| {
        let bytes = chunk.get(at..).and_then(<[u8]>::first_chunk).ok_or(ENDS_EARLY)?;
        Ok::<_, &str>(u32::from_le_bytes(*bytes) as usize)
    };
    let (out, block_size) = (room(out, word(4)? as u64)?, word(8)?.max(1));
    let (flags, cell_size) = (chunk[2], usize::from(chunk[3]).max(1));
    let mut spare = Vec::new();
    for (number, block) in out.chunks_mut(block_size).enumerate() {
        let cells = block.len() / cell_size;
        // A full block is compressed in as many parts as a cell has bytes.
        let is_split =
            flags & UNSPLIT == 0 && block.len() == block_size && cell_size <= 16 && cells >= 128;
        let mut at = word(HEADER + 4 * number)?;
        for part in block.chunks_mut(if is_split { cells } else { block_size }) {
            let stored = chunk.get(at + 4..at + 4 + word(at)?).ok_or(ENDS_EARLY)?;
            let length = if stored.len() == part.len() {
                copy(stored, part)?
            } else {
                snap::raw::Decoder::new().decompress(stored, part)?
            };
            expect_filled(length, part)?;
            at += 4 + stored.len();
        }
        if flags & BYTE_SHUFFLE != 0 {
            block.clone_into(&mut spare);
            unshuffle(&spare, cell_size, block);
        } else if flags & BIT_SHUFFLE != 0 && cells.is_multiple_of(8) {
            unshuffle_bits(&mut block[..cells * cell_size], cell_size, &mut spare);
        }
    }
    Ok(out.len())
}
