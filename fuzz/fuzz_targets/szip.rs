//! Undoes HDF5's filter szip.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| store::fuzz::filter(4, input));
