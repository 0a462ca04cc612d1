//! The shuffles of bytes and of bits, and the Fletcher-32 checksum.

use multiversion::multiversion;

/// Undoes the shuffle, which stores byte `j` of all cells together. The slices are equally long.
pub(super) fn unshuffle(input: &[u8], cell_size: usize, out: &mut [u8]) {
    let cells = input.len().checked_div(cell_size).unwrap_or(0);
    let (planes, rest) = input.split_at(cells * cell_size);
    let (joined, out_rest) = out.split_at_mut(planes.len());
    out_rest.copy_from_slice(rest);
    match cell_size {
        2 => interleave::<2>(planes, joined),
        4 => interleave::<4>(planes, joined),
        8 => interleave::<8>(planes, joined),
        _ => {
            for (byte, plane) in planes.chunks_exact(cells.max(1)).enumerate() {
                joined[byte..]
                    .iter_mut()
                    .step_by(cell_size)
                    .zip(plane)
                    .for_each(|(out, &value)| *out = value);
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn interleave<const SIZE: usize>(planes: &[u8], out: &mut [u8]) {
    let cells = out.as_chunks_mut::<SIZE>().0;
    let count = cells.len();
    let planes: [&[u8]; SIZE] = std::array::from_fn(|byte| &planes[byte * count..][..count]);
    for (at, cell) in cells.iter_mut().enumerate() {
        for byte in 0..SIZE {
            cell[byte] = planes[byte][at];
        }
    }
}

/// Undoes, in place, the shuffle that stores bit `j` of all cells together. They come in eights.
pub(super) fn unshuffle_bits(block: &mut [u8], cell_size: usize, spare: &mut Vec<u8>) {
    let cells = (block.len() / cell_size).max(8);
    spare.resize(block.len(), 0);
    for (rows, plane) in block.chunks_exact(cells).zip(spare.chunks_exact_mut(cells)) {
        gather_bits(rows, plane.as_chunks_mut().0);
    }
    unshuffle(spare, cell_size, block);
}

/// Makes bytes of eight rows that hold one bit of each.
#[multiversion(targets("x86_64+avx2"))]
fn gather_bits(rows: &[u8], eights: &mut [[u8; 8]]) {
    interleave::<8>(rows, eights.as_flattened_mut());
    for eight in eights {
        // Transposes the 8 x 8 bits: within squares of 2, then of 4, then of 8.
        let mut word = u64::from_le_bytes(*eight);
        for (distance, mask) in
            [(7, 0x00aa_00aa_00aa_00aa), (14, 0xcccc_0000_cccc), (28, 0xf0f0_f0f0)]
        {
            let differing = (word ^ word >> distance) & mask;
            word ^= differing ^ differing << distance;
        }
        *eight = word.to_le_bytes();
    }
}

/// HDF5's Fletcher-32: over big-endian words, with sums that are 0 only for all zeros.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn fletcher32(bytes: &[u8]) -> u32 {
    /// Words whose weighted sum fits in 32 bits.
    const BATCH: usize = 256;
    let fold = |sum: u64| if sum == 0 { 0 } else { (sum - 1) % 0xffff + 1 };
    let (words, odd) = bytes.as_chunks::<2>();
    let (mut low, mut high) = (0, 0);
    for batch in words.chunks(BATCH) {
        let (mut plain, mut weighted) = (0, 0);
        for (at, &word) in batch.iter().enumerate() {
            let word = u32::from(u16::from_be_bytes(word));
            plain += word;
            weighted += word * (batch.len() - at) as u32;
        }
        high = fold(high + low * batch.len() as u64 + u64::from(weighted));
        low = fold(low + u64::from(plain));
    }
    if let &[byte] = odd {
        low = fold(low + (u64::from(byte) << 8));
        high = fold(high + low);
    }
    (high << 16 | low) as u32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::region::tests::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn unshuffle_undoes_shuffle(bytes in prop::collection::vec(any::<u8>(), 0..300), size in 1..18usize) {
            let whole = bytes.len() / size * size;
            let planes = (0..size).flat_map(|byte| bytes[..whole].iter().skip(byte).step_by(size));
            let shuffled: Vec<u8> = planes.chain(&bytes[whole..]).copied().collect();
            let mut out = vec![0; bytes.len()];
            unshuffle(&shuffled, size, &mut out);
            prop_assert_eq!(out, bytes);
        }

        #[test]
        fn bits_return_to_their_cells(mut bytes in prop::collection::vec(any::<u8>(), 0..400), size in 1..10usize) {
            bytes.truncate(bytes.len() - bytes.len() % (8 * size));
            let (cells, mut shuffled) = (bytes.len() / size, vec![0; bytes.len()]);
            for from in 0..8 * bytes.len() {
                let to = from % (8 * size) * cells + from / (8 * size);
                shuffled[to / 8] |= (bytes[from / 8] >> (from % 8) & 1) << (to % 8);
            }
            unshuffle_bits(&mut shuffled, size, &mut Vec::new());
            prop_assert_eq!(shuffled, bytes);
        }

        #[test]
        fn the_batched_checksum_equals_the_plain_one(bytes in prop::collection::vec(prop_oneof![Just(255), any::<u8>()], 1..1500)) {
            let (mut low, mut high) = (0u32, 0u32);
            for word in bytes.chunks(2) {
                low = (low + (u32::from(word[0]) << 8 | u32::from(*word.get(1).unwrap_or(&0)))) % 0xffff;
                high = (high + low) % 0xffff;
            }
            let sum = fletcher32(&bytes);
            prop_assert_eq!(((sum >> 16) % 0xffff, (sum & 0xffff) % 0xffff), (high, low));
        }
    }
}
