//! The real binary, on files from the real writers.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod analysis;
mod bp;
mod bpls;
mod browser;
mod check;
mod common;
mod copied;
mod damage;
mod diagnostics;
mod engine;
mod examples;
mod expressions;
mod extract;
mod faults;
mod figures;
mod h5ls;
mod hdf5_storage;
mod naming;
mod output;
mod pictures;
mod producers;
mod reading;
mod restart;
mod scans;
mod tables;
