//! Which cells of a dataset are written, even if they lie in other files.
//!
//! Where a source of a virtual dataset or an external file is missing or short, libhdf5 makes up
//! the cells without a word. So those are checked here, in the places where it will look.

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use hdf5_sys::h5d::H5Dget_access_plist;
use hdf5_sys::h5p;

use super::dataset::Dataset;
use super::handle::{Handle, name};
use super::object::Object;
use super::selection::Selected;
use super::{Result, file};
use crate::{Cause, Region, Stat, cells, limits, worker};

/// Whether the dataset is virtual, or its storage external.
pub(super) fn are_elsewhere(dataset: &Dataset) -> Result<bool> {
    Ok(dataset.is_virtual() || !dataset.properties.segments()?.is_empty())
}

/// Disjoint boxes that cover the written cells.
pub(super) fn written(dataset: &Dataset) -> Result<Vec<Region>> {
    let Some(selected) = select_written(dataset, 0)? else {
        return Ok(Vec::new());
    };
    let whole = Region::whole(&dataset.shape);
    Ok(selected.boxes()?.iter().filter_map(|region| region.intersect(&whole)).collect())
}

/// `level` counts the virtual datasets that led to this one.
fn select_written(dataset: &Dataset, level: u64) -> Result<Option<Selected>> {
    limits::check("the nesting of virtual datasets", level, limits::VIRTUAL_NESTING)?;
    let (shape, mappings) = (&dataset.shape, dataset.properties.mappings()?);
    let mut parts = Vec::new();
    if dataset.is_virtual() {
        for mapping in 0..mappings {
            parts.extend(Mapping::new(dataset, mapping, level)?.written()?);
        }
        return Selected::union(parts);
    }
    let is_whole = match dataset.index()? {
        Some(index) => {
            let chunks = index.list(None)?;
            if (chunks.len() as u64) < cells(&index.grid.counts) {
                let select = |number| Selected::of_box(shape, &index.grid.region(number));
                parts = chunks.iter().map(|chunk| select(chunk.number)).collect::<Result<_>>()?;
            }
            parts.is_empty() && !chunks.is_empty()
        }
        None => require_segments(dataset)? || dataset.stored_bytes() > 0,
    };
    if is_whole && cells(shape) > 0 {
        return Selected::of_box(shape, &Region::whole(shape)).map(Some);
    }
    Selected::union(parts)
}

fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// Whether libhdf5 should look for external storage beside the dataset's file.
pub(super) fn has_segments_beside(dataset: &Dataset) -> Result<bool> {
    let Some(first) = dataset.properties.segments()?.into_iter().next() else {
        return Ok(false);
    };
    let beside = path(&dataset.handle.file_name()?).with_file_name(path(&first.file));
    Ok(Stat::of(beside).is_ok())
}

/// Whether the storage is external. It is an error if that does not hold every cell.
fn require_segments(dataset: &Dataset) -> Result<bool> {
    let segments = dataset.properties.segments()?;
    let mut left = cells(&dataset.shape).saturating_mul(dataset.datatype.size as u64);
    for segment in &segments {
        // SAFETY: the dataset is open, and the buffer has the size that is passed.
        let folder = unsafe {
            let access = Handle::new(H5Dget_access_plist(dataset.handle.id()))?;
            name(|buffer, size| h5p::H5Pget_efile_prefix(access.id(), buffer, size))?
        };
        let length = segment.length.min(left);
        let needed = segment.offset.saturating_add(length);
        let fault = match Stat::of(path(&folder).join(path(&segment.file))) {
            _ if length == 0 => continue,
            Ok(stat) if !stat.is_file() => Cause::Io("not a regular file".into()),
            Ok(Stat { length: found, .. }) if found < needed => Cause::Short { found, needed },
            Ok(_) => {
                left -= length;
                continue;
            }
            Err(error) => error.into(),
        };
        return Err(Cause::Io(format!(
            "{}, its external storage: {fault}",
            segment.file.as_bstr()
        )));
    }
    Ok(!segments.is_empty())
}

/// Some cells of a virtual dataset, and where they come from.
struct Mapping<'a> {
    dataset: &'a Dataset,
    level: u64,
    target: Selected,
    source: Selected,
    /// The file and the dataset, in which `%b` may stand for the number of a block.
    names: [Vec<u8>; 2],
}

impl<'a> Mapping<'a> {
    fn new(dataset: &'a Dataset, mapping: usize, level: u64) -> Result<Self> {
        let list = dataset.properties.0.id();
        // SAFETY: the list is open.
        let (mut target, source) = unsafe {
            let target = Handle::new(h5p::H5Pget_virtual_vspace(list, mapping))?;
            (Selected(target), Selected(Handle::new(h5p::H5Pget_virtual_srcspace(list, mapping))?))
        };
        if target.is_all() {
            target = Selected::of_box(&dataset.shape, &Region::whole(&dataset.shape))?;
        }
        Ok(Self { dataset, level, target, source, names: dataset.properties.source(mapping)? })
    }

    /// The cells of the virtual dataset whose sources are written.
    fn written(&self) -> Result<Vec<Selected>> {
        let shape = &self.dataset.shape;
        let mut parts = Vec::new();
        match (self.target.endless()?, self.source.endless()?) {
            (Some(target), None) => {
                // A file or dataset for each block. They end with the first that does not exist yet.
                for block in 0..target.blocks_in(shape) {
                    let Some(source) = self.open(block)? else { break };
                    parts.extend(self.project(
                        &source,
                        &self.source,
                        &target.block(shape, block)?,
                    )?);
                }
            }
            (Some(target), Some(from)) => {
                let source = self.require()?;
                let length = from.length_in(&source.shape).min(target.length_in(shape));
                if length > 0 && self.source.0.shape()?.len() == source.shape.len() {
                    let from = from.first(&source.shape, length)?;
                    parts.extend(self.project(&source, &from, &target.first(shape, length)?)?);
                }
            }
            (None, _) => {
                parts.extend(self.project(&self.require()?, &self.source, &self.target)?)
            }
        }
        Ok(parts)
    }

    fn project(
        &self,
        source: &Dataset,
        from: &Selected,
        to: &Selected,
    ) -> Result<Option<Selected>> {
        let project = |written| {
            // A selection of everything is stored without a shape.
            let all = Selected::of_box(&source.shape, &Region::whole(&source.shape))?;
            (if from.is_all() { &all } else { from }).project(&written, to)
        };
        let written = select_written(source, self.level + 1);
        written.and_then(|written| written.map(project).transpose()).map_err(|cause| match cause {
            Cause::Limit { .. } => cause,
            _ => self.blame(0, &cause),
        })
    }

    fn require(&self) -> Result<Dataset> {
        self.open(0)?.ok_or_else(|| self.blame(0, &Cause::Io("it is missing".into())))
    }

    /// The source of a block, unless there is none of its name.
    fn open(&self, block: u64) -> Result<Option<Dataset>> {
        worker::progress();
        let [file, dataset] = self.names(block);
        let open = || {
            let root = match &file[..] {
                b"." => Object::open(&self.dataset.handle, c"/")?.0,
                name => match find(path(name), path(&self.dataset.handle.file_name()?)) {
                    Some(found) => file::open(&found)?,
                    None => return Ok(None),
                },
            };
            Object::find(&root, &CString::new(dataset).map_err(Cause::damaged)?)?
                .map(Dataset::new)
                .transpose()
        };
        open().map_err(|cause| self.blame(block, &cause))
    }

    fn names(&self, block: u64) -> [Vec<u8>; 2] {
        let fill = |part: &[u8]| part.replace("%b", block.to_string());
        self.names.each_ref().map(|name| bstr::join("%", name.split_str("%%").map(fill)))
    }

    fn blame(&self, block: u64, cause: &Cause) -> Cause {
        let [file, dataset] = self.names(block).map(bstr::BString::from);
        Cause::Io(format!("{file}:{dataset}, a source of a virtual dataset: {cause}"))
    }
}

/// The first of the places where libhdf5 looks for the file `name`, which `home` refers to.
fn find(name: &Path, home: &Path) -> Option<PathBuf> {
    let absolute = name.is_absolute().then(|| name.to_owned());
    let name = if absolute.is_some() { Path::new(name.file_name()?) } else { name };
    let prefixes = std::env::var_os("HDF5_VDS_PREFIX").unwrap_or_default();
    let prefixed =
        std::env::split_paths(&prefixes).filter(|prefix| prefix != Path::new("")).map(|prefix| {
            prefix
                .strip_prefix("${ORIGIN}")
                .map_or(prefix.join(name), |below| home.with_file_name(below.join(name)))
        });
    let places =
        absolute.into_iter().chain(prefixed).chain([home.with_file_name(name), name.to_owned()]);
    places.into_iter().find(|place| Stat::of(place).is_ok())
}
