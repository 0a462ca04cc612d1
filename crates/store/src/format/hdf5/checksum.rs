//! The checksum of HDF5's metadata: Bob Jenkins' lookup3.

pub(super) fn lookup3(bytes: &[u8]) -> u32 {
    let mut state = [0xdead_beef_u32.wrapping_add(bytes.len() as u32); 3];
    let add = |state: &mut [u32; 3], block: &[u8; 12]| {
        for (sum, &word) in state.iter_mut().zip(block.as_chunks().0) {
            *sum = sum.wrapping_add(u32::from_le_bytes(word));
        }
    };
    let (blocks, last) = bytes.split_at(bytes.len().saturating_sub(1) / 12 * 12);
    for block in blocks.as_chunks().0 {
        add(&mut state, block);
        for rotation in [4, 6, 8, 16, 19, 4] {
            let [a, b, c] = state;
            state = [b, c.wrapping_add(b), a.wrapping_sub(c) ^ c.rotate_left(rotation)];
        }
    }
    add(&mut state, &std::array::from_fn(|at| last.get(at).copied().unwrap_or(0)));
    for rotation in [14, 11, 25, 16, 4, 14, 24] {
        let [a, b, c] = state;
        state = [b, (c ^ b).wrapping_sub(b.rotate_left(rotation)), a];
    }
    state[1]
}

#[test]
fn it_gives_the_published_sum() {
    assert_eq!(lookup3(b"Four score and seven years ago"), 0x1777_0551);
}
