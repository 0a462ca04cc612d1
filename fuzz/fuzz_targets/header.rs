//! Reads the header of an HDF5 object, and the index of its chunks.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(store::fuzz::object_header(input)));
