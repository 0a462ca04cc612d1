//! Which libraries are inside.

/// The name of each library that reads or decodes, and its version or its state.
///
/// It loads the site's ADIOS2 into this process, to see whether there is one.
pub fn libraries() -> Vec<(&'static str, String)> {
    let hdf5 = hdf5_sys::HDF5_VERSION;

    vec![
        ("HDF5", format!("{}.{}.{}", hdf5.major, hdf5.minor, hdf5.micro)),
        ("Blosc2", crate::codec::blosc_ffi::version()),
        ("zstd", zstd::zstd_safe::version_string().into()),
        ("HDF5 filters", crate::codec::filters::BUILT_IN.map(|(_, name)| name).join(", ")),
        ("BP operators", "Blosc, Blosc2, bzip2, zfp".into()),
        (
            "site's ADIOS2",
            match adios2_sys::Library::load() {
                Ok(library) => format!("{}, for other operators", library.name().display()),
                Err(error) => format!("not found, so no SZ, MGARD or PNG: {error}"),
            },
        ),
    ]
}
