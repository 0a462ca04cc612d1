//! A dataset of any of the three formats.

use std::sync::Arc;

use crate::error::Blame;
use crate::header::HEADER_LEN;
use crate::reader::Reader as _;
use crate::window::Windowed;
use crate::{Attribute, Cause, Format, Header, Part, Result, Section, Source, Variable};
use crate::{bp4, bp5, reader};

/// What the path of a dataset names. Its extension proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// A folder with `md.idx`: BP4 or BP5.
    Folder,
    /// A plain file: BP3.
    File,
}

/// The steps that were complete when it was opened. Open it again to see later ones.
pub struct Dataset(Reader);

enum Reader {
    Tables(Arc<bp4::Tables>),
    Records(Arc<bp5::Records>),
}

impl Dataset {
    /// Reads the index. It never waits for a writer: a step that is not complete is left out.
    pub fn open(source: Arc<dyn Source>, container: Container) -> Result<Self> {
        if container == Container::File {
            return Ok(Self(Reader::Tables(Arc::new(bp4::Tables::open_bp3(&source)?))));
        }
        // The index comes first: a running writer adds to it last.
        let index = Windowed::new(&source, Part::Index);
        if index.size()? == 0 {
            return Err(Cause::Empty).blame(Part::Index);
        }
        let header = Header::of_index(&index.read(0, HEADER_LEN)?).blame(Part::Index)?;
        Ok(Self(match header.format {
            Format::Bp5 => Reader::Records(Arc::new(bp5::Records::open(&source, header, index)?)),
            _ => Reader::Tables(Arc::new(bp4::Tables::open_bp4(&source, header, &index)?)),
        }))
    }

    /// The properties of the whole dataset.
    pub fn header(&self) -> &Header {
        match &self.0 {
            Reader::Tables(tables) => &tables.header,
            Reader::Records(records) => &records.header,
        }
    }

    /// The number of steps, those in which nothing was written included.
    pub fn steps(&self) -> usize {
        match &self.0 {
            Reader::Tables(tables) => tables.steps(),
            Reader::Records(records) => records.steps(),
        }
    }

    /// Gives back `steps`, and tells the [`Source`] ahead of time what one section of them will take.
    pub fn scan(
        &self,
        mut steps: impl Iterator<Item = usize>,
        section: Section,
    ) -> impl Iterator<Item = usize> {
        const AHEAD: usize = 64;
        let batches = std::iter::from_fn(move || {
            let batch: Vec<usize> = steps.by_ref().take(AHEAD).collect();
            if let (Reader::Records(records), [_, _, ..]) = (&self.0, &batch[..]) {
                records.prefetch(&batch, section);
            }
            (!batch.is_empty()).then_some(batch)
        });
        batches.flatten()
    }

    /// The variables that have blocks in a step, sorted by name. A step past the end has none.
    pub fn variables(&self, step: usize) -> Result<Vec<Variable>> {
        match &self.0 {
            Reader::Tables(tables) => reader::list(tables, step),
            Reader::Records(records) => reader::list(records, step),
        }
    }

    /// Visits the names of a step's variables, some more than once, without looking at any block.
    pub fn names(&self, step: usize, mut visit: impl FnMut(&[u8])) -> Result<()> {
        let mut named = |name: &[u8]| {
            visit(name);
            Ok(())
        };
        match &self.0 {
            Reader::Tables(tables) => tables.sites(step, &mut |found| named(found.name)),
            Reader::Records(records) => records.sites(step, &mut |found| named(found.name)),
        }
    }

    /// Visits the attributes that a step defines or changes. Of two with one name the later counts.
    ///
    /// None is ever removed, so those that hold in step `n` are the result of steps `0..=n`.
    /// BP3 has one value for the whole dataset, which is given in step 0.
    pub fn attributes(&self, step: usize, mut visit: impl FnMut(Attribute<'_>)) -> Result<()> {
        match &self.0 {
            Reader::Tables(tables) => tables.attributes(step, &mut visit),
            Reader::Records(records) => records.attributes(step, &mut visit),
        }
    }
}
