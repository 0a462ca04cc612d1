//! Undoes HDF5's filter Blosc, with Snappy among its compressors.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| store::fuzz::filter(32001, input));
