//! Where the cells of a virtual dataset come from.
//!
//! libhdf5 makes up the cells of a source that is missing, and keeps every source open at half a
//! megabyte each. So numbers are read from the sources here, one source at a time.

use std::ffi::CString;
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};
use hdf5_sys::h5p;

use super::dataset::Dataset;
use super::external::path;
use super::handle::Handle;
use super::object::Object;
use super::selection::Selected;
use super::{Result, file};
use crate::{Cause, Region, Stat, worker};

/// Some cells of a virtual dataset, paired in order with some of a source.
pub(super) struct Mapping {
    pub(super) target: Selected,
    /// The box around `target`.
    pub(super) bounds: Region,
    /// `None` for all, which is stored without a shape.
    cells: Option<Selected>,
    pub(super) source: Source,
}

/// The names of a file and of a dataset in it.
pub(super) struct Source([BString; 2]);

impl Mapping {
    /// Those of a dataset, of which none goes on for ever or has a pattern for a name.
    pub(super) fn all(dataset: &Dataset) -> Result<Vec<Self>> {
        let (shape, list, mut all) = (&dataset.shape, dataset.properties.0.id(), Vec::new());
        let mut add = |target: Selected, cells: &Selected, source| {
            if !target.is_empty() {
                let cells = (!cells.is_all()).then(|| cells.copy()).transpose()?;
                all.push(Self { bounds: target.bounds()?, target, cells, source });
            }
            Ok::<_, Cause>(())
        };
        for number in 0..dataset.properties.mappings()? {
            worker::progress();
            // SAFETY: the list is open.
            let [target, cells] = [h5p::H5Pget_virtual_vspace, h5p::H5Pget_virtual_srcspace]
                .map(|get| Handle::new(unsafe { get(list, number) }).map(Selected));
            let (target, cells, names) = (target?, cells?, dataset.properties.source(number)?);
            let source = Source::new(&names, 0);
            match (target.endless()?, cells.endless()?) {
                (None, _) if target.is_all() => add(Selected::whole(shape)?, &cells, source)?,
                (None, _) => add(target, &cells, source)?,
                (Some(target), Some(cells)) => {
                    let own = source.read(dataset, |own| Ok(own.shape.clone()))?;
                    let length = cells.length_in(&own).min(target.length_in(shape));
                    if length > 0 {
                        add(target.first(shape, length)?, &cells.first(&own, length)?, source)?;
                    }
                }
                // A source for each block. They end with the first that does not exist yet.
                (Some(target), None) => {
                    for block in 0..target.blocks_in(shape) {
                        let source = Source::new(&names, block);
                        if source.open(dataset).map_err(|cause| source.blame(cause))?.is_none() {
                            break;
                        }
                        add(target.block(shape, block)?, &cells, source)?;
                    }
                }
            }
        }
        Ok(all)
    }

    /// Its cells in the open source.
    pub(super) fn cells(&self, source: &Dataset) -> Result<Selected> {
        match &self.cells {
            Some(cells) => cells.in_shape(&source.shape),
            None => Selected::whole(&source.shape),
        }
    }
}

impl Source {
    /// In `names`, `%b` stands for the number of a block.
    fn new(names: &[Vec<u8>; 2], block: u64) -> Self {
        let fill = |part: &[u8]| part.replace("%b", block.to_string());
        Self(names.each_ref().map(|name| bstr::join("%", name.split_str("%%").map(fill)).into()))
    }

    /// Opens it for as long as `read` takes, and names it in any error. `home` is the virtual dataset.
    pub(super) fn read<T>(
        &self,
        home: &Dataset,
        read: impl FnOnce(&Dataset) -> Result<T>,
    ) -> Result<T> {
        let missing = || Cause::Io("it is missing".into());
        self.open(home)
            .and_then(|own| read(&own.ok_or_else(missing)?))
            .map_err(|cause| self.blame(cause))
    }

    fn open(&self, home: &Dataset) -> Result<Option<Dataset>> {
        worker::progress();
        let [file, dataset] = &self.0;
        let root = if file == "." {
            Object::open(&home.handle, c"/")?.0
        } else if let Some(found) = find(path(file), path(&home.handle.file_name()?)) {
            file::open(&found)?
        } else {
            return Ok(None);
        };
        let name = CString::new(dataset.as_bytes()).map_err(Cause::damaged)?;
        Object::find(&root, &name)?.map(Dataset::new).transpose()
    }

    fn blame(&self, cause: Cause) -> Cause {
        let [file, dataset] = &self.0;
        match cause {
            Cause::Limit { .. } => cause,
            _ => Cause::Io(format!("{file}:{dataset}, a source of a virtual dataset: {cause}")),
        }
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
