//! ADIOS2's BP formats. The `bp` crate reads the metadata; here its blocks become pieces.

mod files;
mod layout;
pub(crate) mod library;
mod recent;
mod tree;
mod values;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use bp::{Container, Part, Variable};

use self::files::Files;
pub use self::recent::Recent;
pub use self::tree::Outline;
pub use self::values::{dtype, value};
use super::{Content, Store, recognise};
use crate::{Array, Cause, DataFile, Error, Layout, Result, Selection};

/// The steps whose variables stay decoded. With very many ranks each takes tens of megabytes.
const RECENT_STEPS: usize = 3;
/// A step this small is decoded again sooner than another thread would free it.
const FEW_BLOCKS: usize = 128;

/// A BP dataset as it is stored: steps, variables and blocks.
pub struct Bp {
    files: Arc<Files>,
    metadata: bp::Dataset,
    variables: Recent<Vec<Variable>>,
}

impl Bp {
    /// Opens the BP3 file, or the BP4 or BP5 folder, at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        match recognise(path) {
            Ok((Content::Bp(container), file)) => Self::with(path, container, file),
            Err(error) if error.cause() != Some(&Cause::Foreign) => Err(error),
            _ => Err(Cause::Unsupported("not an ADIOS2 BP file or folder".into()).at(path)),
        }
    }

    /// `first` is the index of a folder, or the file itself.
    pub fn with(path: &Path, container: Container, first: Arc<DataFile>) -> Result<Self> {
        let part = if container == Container::Folder { Part::Index } else { Part::Main };
        let files = Arc::new(Files::new(path, part, first));
        let metadata =
            bp::Dataset::open(files.clone(), container).map_err(|error| files.blame(error))?;
        if metadata.steps() == 0 && metadata.header().unfinished {
            return Err(files.blame(bp::Error { part, cause: bp::Cause::Empty }));
        }
        Ok(Self { files, metadata, variables: Recent::new(RECENT_STEPS) })
    }

    /// Its metadata. [`Bp::blame`] gives the errors from there their file's path.
    pub fn metadata(&self) -> &bp::Dataset {
        &self.metadata
    }

    /// Turns an error from [`Bp::metadata`] into one of this crate.
    pub fn blame(&self, error: bp::Error) -> Error {
        self.files.blame(error)
    }

    /// The dataset's folder or file.
    pub fn path(&self) -> &Path {
        self.files.path()
    }

    /// The variables of a step, sorted by name.
    pub fn variables(&self, step: usize) -> Result<Arc<Vec<Variable>>> {
        let decode = || self.metadata.variables(step).map_err(|error| self.blame(error));
        let variables = self.variables.get(step, decode)?;
        let blocks: usize = variables.iter().map(|variable| variable.block_count).sum();
        // The first step is asked for again and again.
        if step > 0 && blocks <= FEW_BLOCKS {
            self.variables.forget(step);
        }
        Ok(variables)
    }
}

/// Some steps seen as one: a variable has the blocks of them all, and the shape of the last.
pub struct Merged {
    bp: Arc<Bp>,
    /// Ascending.
    steps: Vec<usize>,
    /// Their variables, from the time that the first is read.
    kept: OnceLock<Result<Vec<Arc<Vec<Variable>>>>>,
}

/// A variable in [`Merged`] steps.
pub struct Occurrences<'a> {
    /// Its [`Array::key`].
    key: u64,
    /// One for each step that has it. There is at least one.
    variables: &'a [&'a Variable],
}

impl Occurrences<'_> {
    /// The variable as the latest step has it.
    pub fn last(&self) -> &Variable {
        self.variables[self.variables.len() - 1]
    }
}

impl Merged {
    /// Prepares to read those steps as one.
    pub fn new(bp: &Arc<Bp>, steps: Vec<usize>) -> Self {
        Self { bp: Arc::clone(bp), steps, kept: OnceLock::new() }
    }

    fn lists(&self) -> Result<Vec<Arc<Vec<Variable>>>> {
        self.steps.iter().map(|&step| self.bp.variables(step)).collect()
    }

    /// Visits the variables whose names start with `prefix`, by name.
    pub fn each(&self, prefix: &str, mut visit: impl FnMut(Occurrences<'_>)) -> Result<()> {
        let (lists, prefix) = (self.lists()?, prefix.as_bytes());
        let mut found = Vec::new();
        for (position, list) in (0u64..).zip(&lists) {
            let first = list.partition_point(|variable| &variable.name[..] < prefix);
            let fitting =
                list[first..].iter().take_while(|variable| variable.name.starts_with(prefix));
            found.extend(fitting.zip(position << 32 | first as u64..));
        }
        found.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        let (variables, keys): (Vec<&Variable>, Vec<u64>) = found.into_iter().unzip();
        let mut first = 0;
        for variables in variables.chunk_by(|a, b| a.name == b.name) {
            visit(Occurrences { key: keys[first], variables });
            first += variables.len();
        }
        Ok(())
    }

    fn with_variable<T>(
        &self,
        array: &Array,
        read: impl FnOnce(&[&Variable]) -> Result<T>,
    ) -> Result<T> {
        let lists = self.kept.get_or_init(|| self.lists()).as_ref().map_err(Clone::clone)?;
        let first = lists
            .get((array.key >> 32) as usize)
            .and_then(|list| list.get(array.key as u32 as usize));
        let name = &first.ok_or_else(|| Cause::Replaced.at(self.bp.path()))?.name;
        let found = lists.iter().filter_map(|list| {
            list.get(list.binary_search_by(|variable| variable.name.cmp(name)).ok()?)
        });
        read(&found.collect::<Vec<_>>())
    }
}

impl Store for Merged {
    fn layout(self: Arc<Self>, _: &str, array: &Array) -> Result<Layout> {
        self.with_variable(array, |variables| self.bp.layout(variables))
    }

    fn texts(&self, _: &str, array: &Array, selection: &Selection) -> Result<Vec<String>> {
        self.with_variable(array, |variables| self.bp.texts(variables, selection))
    }
}
