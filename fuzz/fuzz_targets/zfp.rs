//! Undoes HDF5's filter zfp.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| store::fuzz::filter(32013, input));
