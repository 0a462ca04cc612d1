//! Reading part of a Blosc chunk.
//!
//! A chunk is a header, a table of offsets, and blocks that decode independently. For a part we
//! read only the blocks it touches and hand them to Blosc as a shorter chunk.

use super::{Scratch, Wanted, blosc_ffi, expect_size, run_decoder, snappy};
use crate::{Cause, Result};

const HEADER: usize = 16;
const EXTENDED_HEADER: usize = 32;
/// Both shuffle flags at once mark the extended header of Blosc 2.
const EXTENDED: u8 = 0b101;
const STORED_FLAG: u8 = 0b10;
const DELTA_FILTER: u8 = 3;
/// Enough for the table of most chunks, to save a second request.
const HEAD_BYTES: u64 = 16 << 10;
/// Blocks that lie closer than this are read in one request.
const GAP: usize = 64 << 10;

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// The decoded and the stored size that a chunk claims.
pub(super) fn sizes(chunk: &[u8]) -> Option<(usize, usize)> {
    word(chunk, 4).zip(word(chunk, 12))
}

struct Header {
    bytes: Vec<u8>,
    block_size: usize,
    stored_size: usize,
}

impl Header {
    /// `None` unless the chunk has the expected size and several independent blocks.
    fn parse(head: &[u8], wanted: &Wanted<'_>) -> Option<Self> {
        let flags = *head.get(2)?;
        let bytes =
            head.get(..if flags & EXTENDED == EXTENDED { EXTENDED_HEADER } else { HEADER })?;
        // The last byte flags dictionaries and chunks of one value; delta refers to the first block.
        let entangled = matches!(bytes.get(HEADER..), Some([filters @ .., _, _, _, _, _, _, _, _, _, more]) if *more != 0 || filters.contains(&DELTA_FILTER));
        let (size, block_size, stored_size) = (word(head, 4)?, word(head, 8)?, word(head, 12)?);
        let sound = size as u64 == wanted.size
            && stored_size as u64 <= wanted.stored.length
            && (1..size).contains(&block_size);
        (sound && !entangled).then(|| Self { bytes: bytes.to_vec(), block_size, stored_size })
    }
}

/// Fills `out` with the wanted runs of a piece that is one Blosc chunk.
pub(crate) fn read(wanted: &Wanted<'_>, out: &mut [u8], scratch: &mut Scratch) -> Result<()> {
    let stored = wanted.stored;
    let is_at_hand = scratch.preloaded.get(&stored.file, stored.offset, stored.length).is_some();
    if (out.len() as u64) < wanted.size && !is_at_hand {
        let head = stored.file.read(stored.offset, stored.length.min(HEAD_BYTES))?;
        if let Some(header) = Header::parse(&head, wanted) {
            if head[2] & STORED_FLAG == 0 {
                return read_blocks(wanted, &header, head, out, scratch);
            }
            if (header.bytes.len() as u64) + wanted.size == header.stored_size as u64 {
                return super::raw::read(
                    &stored.file,
                    stored.offset + header.bytes.len() as u64,
                    wanted.runs,
                    out,
                    scratch,
                );
            }
        }
    }
    wanted.decode_whole(out, scratch, |input, _, out| decode(input, out))
}

/// Decodes a whole chunk, which must fill `out`.
pub(crate) fn decode(chunk: &[u8], out: &mut [u8]) -> Result<(), Cause> {
    expect_size("blosc", decode_chunk(chunk, out)?, out.len())
}

/// Decodes a whole chunk into the start of `out`, and returns the length of the result.
pub(super) fn decode_chunk(chunk: &[u8], out: &mut [u8]) -> Result<usize, Cause> {
    if snappy::made(chunk) {
        return snappy::decode(chunk, out)
            .map_err(|error| Cause::Damaged(format!("blosc: {error}")));
    }
    blosc_ffi::decode_chunk(chunk, out)
}

/// The blocks that the runs touch, ascending.
fn touched(wanted: &Wanted<'_>, block_size: usize) -> Vec<usize> {
    let mut blocks: Vec<usize> = Vec::new();
    for offset in wanted.runs.offsets().map(|offset| offset as usize) {
        let unseen = blocks.last().map_or(0, |last| last + 1);
        if offset + wanted.runs.length() > unseen * block_size {
            blocks.extend(
                unseen.max(offset / block_size)
                    ..(offset + wanted.runs.length()).div_ceil(block_size),
            );
        }
    }
    // A short last block is only recognised as one behind a full block.
    if let [only] = blocks[..]
        && (only + 1) * block_size > wanted.size as usize
    {
        blocks.insert(0, only - 1);
    }
    blocks
}

fn read_blocks(
    wanted: &Wanted<'_>,
    header: &Header,
    mut head: Vec<u8>,
    out: &mut [u8],
    scratch: &mut Scratch,
) -> Result<()> {
    let (size, block_size) = (wanted.size as usize, header.block_size);
    let table = header.bytes.len()..header.bytes.len() + 4 * size.div_ceil(block_size);
    if head.len() < table.end {
        head = wanted
            .stored
            .file
            .read(wanted.stored.offset, table.end.min(header.stored_size) as u64)?;
    }
    let starts: Vec<usize> = table.step_by(4).map_while(|at| word(&head, at)).collect();
    if starts.len() < size.div_ceil(block_size)
        || starts.iter().any(|&start| start >= header.stored_size)
    {
        return Err(wanted.blame(Cause::damaged("blosc: a block lies outside its chunk")));
    }
    let blocks = touched(wanted, block_size);
    let short_size = blocks.iter().map(|block| block_size.min(size - block * block_size)).sum();
    shorten(wanted, header, &starts, &blocks, short_size, scratch)?;

    let blame = |cause| wanted.blame(cause);
    if short_size == out.len() {
        return run_decoder(short_size, || decode(&scratch.stored, out)).map_err(blame);
    }
    let decoded = scratch.decoded.reset(short_size).map_err(blame)?;
    run_decoder(short_size, || decode(&scratch.stored, decoded)).map_err(blame)?;
    let mut slot = 0;
    for (offset, run) in wanted.runs.offsets().zip(out.chunks_exact_mut(wanted.runs.length())) {
        while (blocks[slot] + 1) * block_size <= offset as usize {
            slot += 1;
        }
        run.copy_from_slice(
            &decoded[offset as usize - (blocks[slot] - slot) * block_size..][..run.len()],
        );
    }
    Ok(())
}

/// Builds in `scratch.stored` a chunk that holds only `blocks`.
fn shorten(
    wanted: &Wanted<'_>,
    header: &Header,
    starts: &[usize],
    blocks: &[usize],
    size: usize,
    scratch: &mut Scratch,
) -> Result<()> {
    // Threaded writers store blocks in any order, so one ends where the next by offset starts.
    let mut borders: Vec<usize> = starts.iter().copied().chain([header.stored_size]).collect();
    borders.sort_unstable();
    let mut ranges: Vec<_> = blocks
        .iter()
        .map(|&block| {
            starts[block]..borders[borders.partition_point(|&border| border <= starts[block])]
        })
        .collect();
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, merged| {
        let close = next.start <= merged.end + GAP;
        if close {
            merged.end = next.end;
        }
        close
    });

    let body = header.bytes.len() + 4 * blocks.len();
    let total = body + ranges.iter().map(ExactSizeIterator::len).sum::<usize>();
    let chunk = scratch.stored.reset(total).map_err(|cause| wanted.blame(cause))?;
    let mut places = Vec::with_capacity(ranges.len());
    let mut place = body;
    for range in &ranges {
        wanted.stored.file.read_into(
            wanted.stored.offset + range.start as u64,
            &mut chunk[place..][..range.len()],
        )?;
        places.push(place);
        place += range.len();
    }
    chunk[..header.bytes.len()].copy_from_slice(&header.bytes);
    let mut put =
        |at: usize, value: usize| chunk[at..][..4].copy_from_slice(&(value as u32).to_le_bytes());
    put(4, size);
    put(12, total);
    for (slot, &block) in blocks.iter().enumerate() {
        let range = ranges.partition_point(|range| range.end <= starts[block]);
        put(header.bytes.len() + 4 * slot, places[range] + starts[block] - ranges[range].start);
    }
    Ok(())
}
