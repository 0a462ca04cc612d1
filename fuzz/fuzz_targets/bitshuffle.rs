//! Undoes HDF5's filter bitshuffle.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| store::fuzz::filter(32008, input));
