//! The two calls that the safe interface lacks. Both take bytes whose type is known only at run time.
#![expect(unsafe_code, reason = "the edge to libhdf5")]

use hdf5::sync::sync;
use hdf5::{Attribute, Dataset, Datatype, h5check};
use hdf5_sys::h5a::H5Awrite;
use hdf5_sys::h5d::H5Dwrite_chunk;
use hdf5_sys::h5p::H5P_DEFAULT;

/// Fills an attribute with packed values of a type without pointers.
pub(super) fn write_attribute(
    attribute: &Attribute,
    datatype: &Datatype,
    bytes: &[u8],
) -> hdf5::Result<()> {
    if attribute.space()?.size() * datatype.size() != bytes.len() {
        return Err("an attribute's values do not fill its shape".into());
    }
    // SAFETY: the library is locked, and reads as many bytes as were just counted.
    sync(|| h5check(unsafe { H5Awrite(attribute.id(), datatype.id(), bytes.as_ptr().cast()) }))?;
    Ok(())
}

/// Stores the chunk that starts at `start`, which has been through the dataset's filters.
pub(super) fn write_chunk(dataset: &Dataset, start: &[u64], bytes: &[u8]) -> hdf5::Result<()> {
    if dataset.space()?.ndim() != start.len() {
        return Err("a chunk has other axes than its array".into());
    }
    let (id, start, length) = (dataset.id(), start.as_ptr(), bytes.len());
    // SAFETY: it runs under the lock, `start` has an entry for each axis, and `bytes` that length.
    let write =
        || unsafe { H5Dwrite_chunk(id, H5P_DEFAULT, 0, start, length, bytes.as_ptr().cast()) };
    sync(|| h5check(write()))?;
    Ok(())
}
