//! Listing the variables of a step, alike for every format.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use smallvec::SmallVec;

use crate::summary::Summary;
use crate::variable::{Puts, VisitPut};
use crate::{Cause, Error, Result, Type, Variable};

const USUAL_VARIABLES: usize = 28;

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
