//! Reads the ADIOS2 formats BP3, BP4 and BP5.
