//! Undoes HDF5's filter LZ4.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| store::fuzz::filter(32004, input));
