//! Ways into the private decoders, for the targets in `fuzz/`.

use crate::cell::Buffer;
use crate::codec::filters::Filter;
pub use crate::format::hdf5::fuzz::object_header;

/// Undoes an HDF5 filter. The input is the number of parameters, those, and a chunk.
pub fn filter(id: u32, input: &[u8]) {
    let Some((words, chunk)) = input
        .split_first()
        .and_then(|(&count, rest)| rest.split_at_checked(4 * usize::from(count)))
    else {
        return;
    };
    let parameters = words.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (filter, mut out) = (Filter { id, label: String::new(), parameters }, Buffer::default());
    if let Ok(out) = out.reset(16 << 10) {
        assert!(filter.undo(chunk, out).unwrap_or(0) <= out.len());
    }
}
