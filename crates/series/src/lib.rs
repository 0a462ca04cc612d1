//! Reads openPMD series from HDF5, ADIOS2, JSON and TOML files.
