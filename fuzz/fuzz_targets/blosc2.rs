//! Undoes HDF5's filter Blosc2.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| store::fuzz::filter(32026, input));
