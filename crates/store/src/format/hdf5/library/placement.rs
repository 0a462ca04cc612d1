//! Where a dataset's cells lie, as libhdf5 tells it.

use hdf5_sys::h5::HADDR_UNDEF;
use hdf5_sys::h5d::H5Dget_offset;

use super::dataset::Dataset;
use super::datatype::Bytes;
use super::handle::Handle;
use super::object::Object;
use super::{Result, sources};
use crate::format::hdf5::placement::{Chunk, Content, Grid, LISTED_CHUNKS, Placement};
use crate::{Cause, Region, cells, limits};

/// `home` is the file that the dataset was reached from.
pub(super) fn placement(dataset: &Dataset, home: &Handle) -> Result<Placement> {
    let Dataset { handle, datatype, properties, shape, .. } = dataset;
    limits::check("the number of cells", cells(shape), limits::CELLS)?;
    let is_linked = Object::identity(handle)?.0 != Object::identity(home)?.0;
    let mut placement = Placement {
        elsewhere: is_linked.then(|| handle.file_name()).transpose()?,
        delegated: datatype.bytes == Bytes::Converted,
        swapped: datatype.bytes == Bytes::Swapped,
        fill: properties.fill(datatype),
        ..Placement::default()
    };
    if let Some(index) = dataset.index()? {
        placement.filters = properties.filters()?;
        placement.delegated |= properties.leaves_edges_unfiltered()?;
        if cells(&index.grid.counts) <= LISTED_CHUNKS {
            placement.content = Content::Chunks(index.list(None)?);
        }
        return Ok(Placement { grid: index.grid, ..placement });
    }
    // SAFETY: the dataset is open.
    let (offset, length) = (unsafe { H5Dget_offset(handle.id()) }, dataset.stored_bytes());
    let content = if offset == HADDR_UNDEF
        || length == 0
        || placement.delegated
        || sources::are_elsewhere(dataset)?
    {
        Content::Boxes(sources::written(dataset)?)
    } else {
        Content::Chunks(vec![Chunk { number: 0, offset, length, skipped: 0 }])
    };
    Ok(Placement { grid: Grid::new(shape, shape.clone()), content, ..placement })
}

/// The chunks in a box of places, or all.
pub(super) fn chunks(dataset: &Dataset, places: Option<&Region>) -> Result<Vec<Chunk>> {
    let index = dataset.index()?.ok_or(Cause::Replaced)?;
    let (chunks, filters) = (index.list(places)?, dataset.properties.filters()?.len() as u32);
    // The engine checks this for pieces that it is given up front.
    let size = cells(&index.grid.chunk).saturating_mul(dataset.datatype.dtype.size() as u64);
    let is_short = |chunk: &Chunk| chunk.skipped.trailing_ones() >= filters && chunk.length < size;
    if dataset.datatype.bytes != Bytes::Converted && chunks.iter().any(is_short) {
        return Err(Cause::damaged("a chunk has fewer bytes than its cells take"));
    }
    Ok(chunks)
}
