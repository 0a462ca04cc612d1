//! The stretches of bytes that a selection takes up in a packed box.

use smallvec::{SmallVec, smallvec};

use crate::{Region, Selection, Shape};

/// Equally long runs of bytes at regular, ascending offsets.
#[derive(Clone, Debug)]
pub(crate) struct Runs {
    first: u64,
    length: u64,
    /// How often a run repeats and at what distance, fastest axis first.
    repeats: SmallVec<[(u64, u64); 3]>,
}

impl Runs {
    /// The runs of `selection`, which lies inside `packed` and is not empty.
    pub(crate) fn new(packed: &Region, selection: &Selection, cell_size: usize) -> Self {
        let mut runs = Self { first: 0, length: cell_size as u64, repeats: SmallVec::new() };
        let mut stride = cell_size as u64;
        for (axis, span) in selection.spans.iter().enumerate().rev() {
            runs.first += (span.start - packed.start[axis]) * stride;
            if span.count > 1 {
                if runs.repeats.is_empty() && span.step * stride == runs.length {
                    runs.length *= span.count;
                } else {
                    runs.repeats.push((span.count, span.step * stride));
                }
            }
            stride *= packed.count[axis];
        }
        runs
    }

    /// The bytes in one run.
    pub(crate) fn length(&self) -> usize {
        self.length as usize
    }

    pub(crate) fn count(&self) -> u64 {
        self.repeats.iter().map(|&(count, _)| count).product()
    }

    /// From the start of the first run to the end of the last.
    pub(crate) fn span(&self) -> std::ops::Range<u64> {
        let last: u64 = self.repeats.iter().map(|&(count, distance)| (count - 1) * distance).sum();
        self.first..self.first + last + self.length
    }

    /// Where each run starts.
    pub(crate) fn offsets(&self) -> impl Iterator<Item = u64> + Clone {
        let mut index: Shape = smallvec![0; self.repeats.len()];
        let mut next = Some(self.first);
        std::iter::from_fn(move || {
            let current = next.take()?;
            let mut offset = current;
            for (index, &(count, distance)) in index.iter_mut().zip(&self.repeats) {
                *index += 1;
                if *index < count {
                    next = Some(offset + distance);
                    break;
                }
                *index = 0;
                offset -= (count - 1) * distance;
            }
            Some(current)
        })
    }

    /// Packs the runs of `packed` into `out`.
    pub(crate) fn gather<T: Copy>(&self, packed: &[T], out: &mut [T]) {
        for (offset, run) in self.offsets().zip(out.chunks_exact_mut(self.length())) {
            run.copy_from_slice(&packed[offset as usize..][..run.len()]);
        }
    }

    /// Spreads `runs` over their places in `packed`.
    pub(crate) fn scatter(&self, runs: &[u8], packed: &mut [u8]) {
        self.for_each_mut(packed, |number, run| {
            run.copy_from_slice(&runs[number * run.len()..][..run.len()])
        });
    }

    /// The runs inside `packed`, one after another.
    pub(crate) fn for_each_mut<T>(&self, packed: &mut [T], mut visit: impl FnMut(usize, &mut [T])) {
        for (number, offset) in self.offsets().enumerate() {
            visit(number, &mut packed[offset as usize..][..self.length()]);
        }
    }
}
