//! Asking libhdf5 where a dataset's chunks lie.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr::NonNull;

use hdf5_sys::h5::{haddr_t, hsize_t};
use hdf5_sys::h5d;
use hdf5_sys::h5p::H5P_DEFAULT;

use super::handle::{Handle, check};
use super::{Result, describe, driver};
use crate::format::hdf5::placement::{Chunk, Grid};
use crate::hdf5::Space;
use crate::{Cause, Region, Shape, worker};

/// The index of an open chunked dataset.
pub(super) struct Index<'a> {
    pub(super) dataset: &'a Handle,
    pub(super) space: &'a Handle,
    pub(super) grid: Grid,
}

impl Index<'_> {
    /// Visits the chunks inside the dataset's shape, in the order of the index.
    pub(super) fn for_each(&self, mut visit: impl FnMut(Chunk)) -> Result<()> {
        type Visitor<'a> = (usize, &'a mut dyn FnMut(&[u64], Chunk));
        unsafe extern "C" fn call(
            start: *const hsize_t,
            skipped: c_uint,
            offset: haddr_t,
            length: hsize_t,
            visitor: *mut c_void,
        ) -> c_int {
            // SAFETY: the library passes our pointer to the visitor, and an index for each axis.
            let (start, visit) = unsafe {
                let (rank, visit) = &mut *visitor.cast::<Visitor<'_>>();
                (std::slice::from_raw_parts(start, *rank), visit)
            };
            visit(start, Chunk { number: 0, offset, length, skipped });
            worker::progress();
            0
        }
        let folded = self.folded_axes()?;
        let mut place = |start: &[u64], chunk| {
            let mut place: Shape =
                start.iter().zip(&self.grid.chunk).map(|(at, each)| at / each).collect();
            for (axis, &count) in folded.iter().enumerate().rev() {
                place[axis] = place[folded.len()] % count;
                place[folded.len()] /= count;
            }
            if let Some(number) = self.grid.number(place) {
                visit(Chunk { number, ..chunk });
            }
        };
        let mut visitor: Visitor<'_> = (self.grid.chunk.len(), &mut place);
        // SAFETY: the callback gets the pointer that it expects, and does not keep it.
        check(unsafe {
            h5d::H5Dchunk_iter(
                self.dataset.id(),
                H5P_DEFAULT,
                Some(call),
                (&raw mut visitor).cast(),
            )
        })
        .map(drop)
    }

    /// An extensible array has the unlimited axis first, but `H5Dchunk_iter` counts as if it had
    /// not moved: the axes before it stay 0, and are folded into it. This gives their most chunks.
    fn folded_axes(&self) -> Result<Shape> {
        const EXTENSIBLE_ARRAY: h5d::H5D_chunk_index_t = 4;
        let mut kind = 0;
        // SAFETY: the dataset is open, and the pointer is valid.
        check(unsafe { h5d::H5Dget_chunk_index_type(self.dataset.id(), &raw mut kind) })?;
        let maximum = describe::space(self.space)?.maximum;
        let unlimited = maximum.iter().position(|&most| most == Space::UNLIMITED);
        let folded = unlimited.filter(|_| kind == EXTENSIBLE_ARRAY);
        let counts = maximum[..folded.unwrap_or(0)].iter().zip(&self.grid.chunk);
        Ok(counts.map(|(most, &each)| most.div_ceil(each).max(1)).collect())
    }

    /// The chunks in a box of places, or all, in order.
    pub(super) fn list(&self, places: Option<&Region>) -> Result<Vec<Chunk>> {
        let Some(places) = places else {
            let mut chunks = Vec::new();
            self.for_each(|chunk| chunks.push(chunk))?;
            chunks.sort_unstable_by_key(|chunk| chunk.number);
            if chunks.windows(2).any(|pair| pair[0].number == pair[1].number) {
                return Err(Cause::damaged("two chunks claim the same cells"));
            }
            return Ok(chunks);
        };
        let numbers = (0..places.cells()).filter_map(|at| self.grid.number(places.index_at(at)));
        numbers.filter_map(|number| self.look_up(number).transpose()).collect()
    }

    /// `H5Dget_chunk_info_by_coord` goes through the whole index. Only a read searches it, so this
    /// starts one, and has the driver note where it would have led.
    fn look_up(&self, number: u64) -> Result<Option<Chunk>> {
        const UNWRITTEN: [&str; 2] = ["chunk address isn't defined", "storage is not initialized"];
        worker::progress();
        let (start, mut skipped, mut room) = (self.grid.region(number).start, 0, usize::MAX);
        let (dataset, buffer) = (self.dataset.id(), NonNull::<c_void>::dangling().as_ptr());
        let (outcome, read) = driver::intercept_read(|| {
            let (skipped, room) = (&raw mut skipped, &raw mut room);
            // SAFETY: there is an index for each axis, and only the driver would touch the buffer.
            check(unsafe {
                h5d::H5Dread_chunk2(dataset, H5P_DEFAULT, start.as_ptr(), skipped, buffer, room)
            })
        });
        match outcome {
            Err(Cause::Damaged(why) | Cause::Unfinished(why)) if UNWRITTEN.contains(&&*why) => {
                Ok(None)
            }
            outcome => outcome
                .map(|_| read.map(|(offset, length)| Chunk { number, offset, length, skipped })),
        }
    }
}
