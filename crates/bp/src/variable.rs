//! Variables: the blocks of one name in one step, put together alike for every format.

use std::fmt;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use smallvec::SmallVec;

use crate::block::Put;
use crate::summary::Summary;
use crate::{Block, Cause, Error, MAX_RANK, Number, Result, Type};

const USUAL_VARIABLES: usize = 28;

/// A number for each axis: a shape, or an index.
pub type Shape = SmallVec<[u64; 4]>;

/// How the blocks of a variable relate to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Boxes in a common shape.
    GlobalArray,
    /// Laid end to end along one axis. Shape and starts are given as for a global array.
    JoinedArray,
    /// Unrelated arrays, with no shape and no start.
    LocalArray,
    /// A single value, repeated by each rank that wrote it.
    GlobalValue,
    /// A value per rank (BP5) or per block (BP3, BP4), given as an array with one axis.
    LocalValue,
}

/// A variable in one step.
pub struct Variable {
    /// The whole name; `/` means nothing to the format.
    pub name: Vec<u8>,
    /// The type of its elements.
    pub element: Type,
    /// How its blocks relate.
    pub kind: Kind,
    /// In C order; no axes for a local array or a global value.
    pub shape: Shape,
    /// The number of blocks, empty ones included.
    pub block_count: usize,
    /// The extent of its blocks with elements, if there are any and all have the same.
    pub block_shape: Option<Shape>,
    /// The bytes that its blocks take, in the data files or in the metadata.
    pub stored_bytes: u64,
    /// Whether an operator encoded any of its blocks.
    pub has_operator: bool,
    /// The stored minimum and maximum, if every block with elements has usable ones.
    pub range: Option<(Number, Number)>,
    /// Some of its metadata is unreadable, so the other fields may be incomplete.
    /// [`Variable::blocks`] gives the cause.
    pub damaged: bool,
    pub(crate) joined_axis: Option<usize>,
    pub(crate) puts: Box<dyn Puts>,
}

impl Variable {
    /// Visits the blocks in stored order: by rank, then by write call.
    pub fn blocks(&self, mut visit: impl FnMut(&Block<'_>)) -> Result<()> {
        let mut joined = [0u64; MAX_RANK];
        self.puts.visit(&mut |Put { block, .. }| match self.joined_axis {
            Some(axis) if axis < block.count.len() => {
                let start = &joined[..block.count.len()];
                visit(&Block { shape: &self.shape, start, ..*block });
                joined[axis] = joined[axis].saturating_add(block.count[axis]);
            }
            _ if self.kind == Kind::LocalArray => {
                visit(&Block { shape: &[], start: &[], ..*block })
            }
            _ => visit(block),
        })
    }
}

impl fmt::Debug for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name.escape_ascii();
        write!(f, "{name}: {:?} {:?} {:?}", self.kind, self.element, self.shape)
    }
}

/// What a format provides for its variables to be listed.
pub trait Reader: Send + Sync + 'static {
    /// Where some blocks of one variable are described. A step may hold millions, so it is small.
    type Site: Send + Sync;

    /// Whose word counts when blocks disagree on the shape, as in ADIOS2's own readers.
    const LAST_SHAPE_WINS: bool;

    /// Visits the sites of a step in stored order.
    fn sites(&self, step: usize, visit: &mut VisitSite<'_, Self::Site>) -> Result<()>;

    fn puts(&self, site: &Self::Site, visit: &mut VisitPut<'_>) -> Result<()>;
}

/// A site, while the bytes around it are at hand.
pub struct Found<'a, Site> {
    pub name: &'a [u8],
    pub element: Type,
    pub site: Site,
    /// Does what [`Reader::puts`] does, without looking for those bytes again.
    pub puts: &'a dyn Fn(&Site, &mut VisitPut<'_>) -> Result<()>,
}

pub type VisitSite<'a, Site> = dyn FnMut(Found<'_, Site>) -> Result<()> + 'a;
pub type VisitPut<'a> = dyn FnMut(&Put<'_>) + 'a;

pub trait Puts: Send + Sync {
    fn visit(&self, visit: &mut VisitPut<'_>) -> Result<()>;
}

struct Sites<R: Reader> {
    reader: Arc<R>,
    sites: SmallVec<[R::Site; 1]>,
}

impl<R: Reader> Puts for Sites<R> {
    fn visit(&self, visit: &mut VisitPut<'_>) -> Result<()> {
        let mut sites = self.sites.iter();
        sites.try_for_each(|site| self.reader.puts(site, visit))
    }
}

/// The variables of a step, by name. This is one pass over its metadata, which is not kept.
pub fn list<R: Reader>(reader: &Arc<R>, step: usize) -> Result<Vec<Variable>> {
    let mut found: IndexMap<Vec<u8>, (Summary, SmallVec<_>), _> =
        IndexMap::with_capacity_and_hasher(USUAL_VARIABLES, RandomState::default());
    reader.sites(step, &mut |Found { name, element, site, puts }| {
        let (summary, sites) = match found.get_mut(name) {
            Some(known) => known,
            None => found.entry(name.to_vec()).or_insert((Summary::new(element), SmallVec::new())),
        };
        match puts(&site, &mut |put| summary.add(put, R::LAST_SHAPE_WINS)) {
            Err(Error { cause: Cause::Damaged(_), .. }) => summary.damaged = true,
            other => other?,
        }
        sites.push(site);
        Ok(())
    })?;
    let mut variables = Vec::with_capacity(found.len());
    for (name, (summary, sites)) in found {
        if summary.blocks > 0 || summary.damaged {
            let reader = Arc::clone(reader);
            variables.push(summary.finish(name, Box::new(Sites { reader, sites })));
        }
    }
    // They are stored nearly in this order, which makes the sort quick.
    variables.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(variables)
}
