//! One file or ADIOS2 folder, seen as the iterations that it holds.

mod detail;
mod hierarchy;
mod interface;
mod steps;

use std::path::Path;
use std::sync::Arc;

use store::Format;
use store::format::bp::Bp;
use store::format::hdf5::Hdf5;
use store::format::json::Json;
use store::format::{Content, recognise};

pub use self::detail::Detail;
use self::hierarchy::Hierarchy;
pub(super) use self::interface::Container;
use self::steps::Steps;
pub(super) use super::iteration::Entry;
use crate::Result;

/// Opens what lies at `path`. With `only`, the file is expected to hold one iteration, and will
/// be asked for nothing but that detail of it.
pub(super) fn open(path: &Path, only: Option<Detail>) -> Result<Arc<dyn Container>> {
    let (content, file) = recognise(path)?;
    Ok(match content {
        Content::Hdf5 => {
            Arc::new(Hierarchy::open(Arc::new(Hdf5::open(file)?), path, Format::Hdf5, only)?)
        }
        Content::Bp(container) => Arc::new(Steps::open(Bp::with(path, container, file)?)?),
        Content::Text(format) => {
            Arc::new(Hierarchy::open(Arc::new(Json::open(file, format)?), path, format, None)?)
        }
    })
}
