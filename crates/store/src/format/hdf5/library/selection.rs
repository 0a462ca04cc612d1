//! Selections of cells in a dataspace, and their arithmetic.

use std::ffi::c_int;
use std::ptr::null;

use hdf5_sys::h5s::{self as h5s, H5S_sel_type, H5S_seloper_t};
use smallvec::smallvec;

use super::Result;
use super::handle::{Handle, check};
use crate::hdf5::Space;
use crate::{Cause, Region, Shape, limits};

const OTHER_AXES: &str = "a selection has other axes than its dataset";

/// A dataspace, with some of its cells selected.
pub(super) struct Selected(pub(super) Handle);

/// Blocks at regular distances.
#[derive(Clone)]
pub(super) struct Hyperslab {
    pub(super) start: Shape,
    pub(super) stride: Shape,
    pub(super) count: Shape,
    pub(super) block: Shape,
}

impl Hyperslab {
    fn of(region: &Region) -> Self {
        let ones: Shape = smallvec![1; region.rank()];
        Self {
            start: region.start.clone(),
            stride: ones.clone(),
            count: ones,
            block: region.count.clone(),
        }
    }

    /// Combines it with what is selected in a dataspace of as many axes.
    fn apply(&self, space: &Handle, operation: H5S_seloper_t) -> Result<()> {
        let Self { start, stride, count, block } = self;
        if start.is_empty() {
            return Ok(());
        }
        let [start, stride, count, block] = [start, stride, count, block].map(|list| list.as_ptr());
        // SAFETY: each list has an entry for each axis.
        check(unsafe {
            h5s::H5Sselect_hyperslab(space.id(), operation, start, stride, count, block)
        })
        .map(drop)
    }
}

/// A dataspace of that shape.
fn space(shape: &[u64]) -> Result<Handle> {
    // SAFETY: the list has the length that is passed.
    Handle::new(unsafe { h5s::H5Screate_simple(shape.len() as c_int, shape.as_ptr(), null()) })
}

impl Selected {
    pub(super) fn new(shape: &[u64], hyperslab: &Hyperslab) -> Result<Self> {
        if hyperslab.start.len() != shape.len() {
            return Err(Cause::damaged(OTHER_AXES));
        }
        let space = space(shape)?;
        hyperslab.apply(&space, H5S_seloper_t::H5S_SELECT_SET).map(|()| Self(space))
    }

    pub(super) fn of_box(shape: &[u64], region: &Region) -> Result<Self> {
        Self::new(shape, &Hyperslab::of(region))
    }

    pub(super) fn whole(shape: &[u64]) -> Result<Self> {
        Self::of_box(shape, &Region::whole(shape))
    }

    pub(super) fn copy(&self) -> Result<Self> {
        // SAFETY: the dataspace is open.
        Handle::new(unsafe { h5s::H5Scopy(self.0.id()) }).map(Self)
    }

    /// The same cells in a dataspace of another shape, which they may reach out of.
    pub(super) fn in_shape(&self, shape: &[u64]) -> Result<Self> {
        if self.0.shape()?.len() != shape.len() {
            return Err(Cause::damaged(OTHER_AXES));
        }
        let space = space(shape)?;
        // SAFETY: both are open, and have as many axes.
        check(unsafe { h5s::H5Sselect_copy(space.id(), self.0.id()) }).map(|_| Self(space))
    }

    /// The box around cells, of which there are some.
    pub(super) fn bounds(&self) -> Result<Region> {
        let Region { start: mut first, count: mut last } = Region::whole(&self.0.shape()?);
        // SAFETY: both lists have an entry for each axis.
        check(unsafe {
            h5s::H5Sget_select_bounds(self.0.id(), first.as_mut_ptr(), last.as_mut_ptr())
        })?;
        Ok(first.into_iter().zip(last).map(|(first, last)| first..last.saturating_add(1)).collect())
    }

    /// Keeps only what lies in a box.
    pub(super) fn clip(self, region: &Region) -> Result<Self> {
        Hyperslab::of(region).apply(&self.0, H5S_seloper_t::H5S_SELECT_AND).map(|()| self)
    }

    pub(super) fn is_all(&self) -> bool {
        // SAFETY: the dataspace is open.
        unsafe { h5s::H5Sget_select_type(self.0.id()) == H5S_sel_type::H5S_SEL_ALL }
    }

    pub(super) fn is_empty(&self) -> bool {
        // SAFETY: the dataspace is open.
        unsafe { h5s::H5Sget_select_npoints(self.0.id()) == 0 }
    }

    /// The cells that any of these hyperslabs has. Halving keeps the cost from growing with the square.
    pub(super) fn union(mut parts: Vec<Self>) -> Result<Option<Self>> {
        crate::worker::progress();
        parts.retain(|part| !part.is_empty());
        if parts.len() < 2 {
            return Ok(parts.pop());
        }
        let later = parts.split_off(parts.len() / 2);
        let Some((Self(low), Self(high))) = Self::union(parts)?.zip(Self::union(later)?) else {
            return Ok(None);
        };
        // SAFETY: both are open.
        let both =
            unsafe { h5s::H5Scombine_select(low.id(), H5S_seloper_t::H5S_SELECT_OR, high.id()) };
        Handle::new(both).map(|both| Some(Self(both)))
    }

    /// Pairs the cells of `self` and `target` in order, and gives those of `target` whose partner is in `part`.
    pub(super) fn project(&self, part: &Self, target: &Self) -> Result<Self> {
        if part.0.shape()?.len() != self.0.shape()?.len() {
            return Err(Cause::damaged(OTHER_AXES));
        }
        // SAFETY: all three are open.
        Handle::new(unsafe {
            h5s::H5Sselect_project_intersection(self.0.id(), target.0.id(), part.0.id())
        })
        .map(Self)
    }

    /// The disjoint boxes that a hyperslab is made of.
    pub(super) fn boxes(&self) -> Result<Vec<Region>> {
        let (id, shape) = (self.0.id(), self.0.shape()?);
        if self.is_all() {
            return Ok(vec![Region::whole(&shape)]);
        }
        // SAFETY: the dataspace is open.
        let count = check(unsafe { h5s::H5Sget_select_hyper_nblocks(id) })? as u64;
        limits::check("the number of boxes in a selection", count, limits::BOXES)?;
        let mut corners = vec![0; 2 * shape.len() * count as usize];
        // SAFETY: there is room for the first and the last index of each.
        check(unsafe { h5s::H5Sget_select_hyper_blocklist(id, 0, count, corners.as_mut_ptr()) })?;
        let region = |corners: &[u64]| {
            corners
                .iter()
                .zip(&corners[shape.len()..])
                .map(|(&first, last)| first..last + 1)
                .collect()
        };
        Ok(corners.chunks_exact(2 * shape.len().max(1)).map(region).collect())
    }

    /// The selection as a pattern, if it goes on for ever along one axis.
    pub(super) fn endless(&self) -> Result<Option<Endless>> {
        let id = self.0.id();
        // SAFETY: the dataspace is open; if it holds no hyperslab, the call fails.
        if unsafe { h5s::H5Sis_regular_hyperslab(id) } <= 0 {
            return Ok(None);
        }
        let mut slab = Hyperslab::of(&Region::whole(&self.0.shape()?));
        let Hyperslab { start, stride, count, block } = &mut slab;
        let [start, stride, count, block] =
            [start, stride, count, block].map(|list| list.as_mut_ptr());
        // SAFETY: each list has an entry for each axis.
        check(unsafe { h5s::H5Sget_regular_hyperslab(id, start, stride, count, block) })?;
        let unlimited = |list: &Shape| list.iter().position(|&extent| extent == Space::UNLIMITED);
        if let Some(axis) = unlimited(&slab.block) {
            (slab.stride[axis], slab.count[axis], slab.block[axis]) = (1, Space::UNLIMITED, 1);
        }
        Ok(unlimited(&slab.count).map(|axis| Endless { slab, axis }))
    }
}

/// A hyperslab with an unlimited count along one axis.
pub(super) struct Endless {
    slab: Hyperslab,
    axis: usize,
}

impl Endless {
    /// Start, stride and block along the axis.
    fn pattern(&self) -> [u64; 3] {
        let Self { slab, axis } = self;
        [slab.start[*axis], slab.stride[*axis].max(1), slab.block[*axis].max(1)]
    }

    /// How many indices along the axis it selects in an array of that shape.
    pub(super) fn length_in(&self, shape: &[u64]) -> u64 {
        let [start, stride, block] = self.pattern();
        let room = shape.get(self.axis).map_or(0, |extent| extent.saturating_sub(start));
        (room / stride).saturating_mul(block).saturating_add(block.min(room % stride))
    }

    /// How many of its blocks start in an array of that shape.
    pub(super) fn blocks_in(&self, shape: &[u64]) -> u64 {
        self.length_in(shape).div_ceil(self.pattern()[2])
    }

    /// The block of that number.
    pub(super) fn block(&self, shape: &[u64], number: u64) -> Result<Selected> {
        let ([start, stride, _], mut slab) = (self.pattern(), self.slab.clone());
        (slab.start[self.axis], slab.count[self.axis]) = (start + number * stride, 1);
        Selected::new(shape, &slab)
    }

    /// Its first `length` indices along the axis, which lie in an array of that shape.
    pub(super) fn first(&self, shape: &[u64], length: u64) -> Result<Selected> {
        let ([start, stride, block], mut slab) = (self.pattern(), self.slab.clone());
        slab.count[self.axis] = length.div_ceil(block);
        let end = start + length / block * stride + length % block;
        let everything = Region::whole(&vec![i64::MAX as u64; shape.len()]);
        Selected::new(shape, &slab)?.clip(&everything.with_range(self.axis, 0..end))
    }
}
