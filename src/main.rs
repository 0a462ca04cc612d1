//! A terminal browser and lister for openPMD series.

fn main() {}
