//! Reads all of a BP dataset whose files are joined by a separator. `fuzz/run` starts it.

#![no_main]

#[path = "../../crates/bp/tests/formats/memory.rs"]
mod memory;

use bp::Part;

const SEPARATOR: &[u8] = b"-NEXT-FILE-";

fn split(mut input: &[u8]) -> Vec<Vec<u8>> {
    let mut files = Vec::new();
    while let Some(at) = input.windows(SEPARATOR.len()).position(|bytes| bytes == SEPARATOR) {
        files.push(input[..at].to_vec());
        input = &input[at + SEPARATOR.len()..];
    }
    files.push(input.to_vec());
    files
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files = split(input);
    let parts = match files.len() {
        1 => &[Part::Main][..],
        _ => &[Part::Index, Part::Metadata, Part::Formats, Part::Data(0)],
    };
    let _ = memory::Memory(parts.iter().copied().zip(files).collect()).walk();
});
