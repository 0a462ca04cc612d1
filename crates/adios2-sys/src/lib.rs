//! The C API of ADIOS2, loaded at run time.
