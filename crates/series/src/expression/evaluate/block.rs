//! Computed cells in memory, and moving them between boxes of different shapes.

use store::{Region, Selection, Shape};

/// Real values in C order.
#[derive(Clone, Debug, Default)]
pub(in crate::expression) struct Block {
    /// NaN where a cell is unwritten.
    pub(in crate::expression) values: Vec<f64>,
    /// `None` if all are.
    pub(in crate::expression) written: Option<Vec<bool>>,
}

/// Where the cells of a box lie in some memory.
pub(super) struct Layout {
    pub(super) counts: Shape,
    pub(super) first: isize,
    /// 0 along an axis repeats the cells, and a negative stride reverses them.
    pub(super) strides: Vec<isize>,
}

impl Layout {
    /// That of all cells of an array in C order.
    pub(super) fn whole(counts: &[u64]) -> Self {
        let stride = |axis: usize| counts[axis + 1..].iter().product::<u64>() as isize;
        Self { counts: counts.into(), first: 0, strides: (0..counts.len()).map(stride).collect() }
    }

    /// That of a box in such an array.
    pub(super) fn within(counts: &[u64], region: &Region) -> Self {
        let whole = Self::whole(counts);
        let first =
            region.start.iter().zip(&whole.strides).map(|(&start, stride)| start as isize * stride);
        Self { counts: region.count.clone(), first: first.sum(), ..whole }
    }

    /// The length and the stride of the rows, and where each starts.
    pub(super) fn rows(&self) -> (usize, isize, impl Iterator<Item = isize>) {
        let last = self.counts.iter().rposition(|&count| count != 1);
        let outer = Region::whole(&self.counts[..last.unwrap_or(0)]);
        let starts = (0..outer.cells()).map(move |row| {
            let index = outer.index_at(row);
            self.first
                + index
                    .iter()
                    .zip(&self.strides)
                    .map(|(&at, stride)| at as isize * stride)
                    .sum::<isize>()
        });
        let (length, stride) =
            last.map_or((1, 1), |axis| (self.counts[axis] as usize, self.strides[axis]));
        (length, stride, starts)
    }

    /// Where the cell at a position in the box lies, the stride after it, and for how many cells
    /// that stride holds.
    pub(super) fn run_at(&self, mut position: usize) -> (usize, isize, usize) {
        let (mut offset, mut step, mut run, mut done, mut unbroken) =
            (self.first, None, 1, 0, true);
        for (&count, &stride) in
            self.counts.iter().zip(&self.strides).rev().filter(|(count, _)| **count > 1)
        {
            let (count, step) = (count as usize, *step.get_or_insert(stride));
            let at = position % count;
            unbroken &= stride == step * run as isize;
            if unbroken {
                (done, run) = (done + at * run, run * count);
            }
            (offset, position) = (offset + at as isize * stride, position / count);
        }
        (offset as usize, step.unwrap_or(0), run - done)
    }

    fn gather<T: Copy>(&self, from: &[T]) -> Vec<T> {
        let (length, stride, starts) = self.rows();
        let mut cells = Vec::with_capacity(store::cells(&self.counts) as usize);
        for start in starts.filter(|_| length > 0) {
            match stride {
                0 => cells.resize(cells.len() + length, from[start as usize]),
                1 => cells.extend_from_slice(&from[start as usize..][..length]),
                _ => cells
                    .extend((0..length as isize).map(|at| from[(start + at * stride) as usize])),
            }
        }
        cells
    }

    /// Only for a box [within](Self::within) an array, whose rows do not repeat or run backwards.
    fn scatter<T: Copy>(&self, cells: &[T], to: &mut [T]) {
        let (length, stride, starts) = self.rows();
        for (start, row) in starts.zip(cells.chunks(length.max(1))) {
            let to = &mut to[start as usize..];
            match stride {
                1 => to[..length].copy_from_slice(row),
                _ => to
                    .iter_mut()
                    .step_by(stride as usize)
                    .zip(row)
                    .for_each(|(to, cell)| *to = *cell),
            }
        }
    }
}

impl Block {
    pub(super) fn new(values: Vec<f64>, written: Vec<bool>) -> Self {
        Self { values, written: written.contains(&false).then_some(written) }
    }

    pub(super) fn unwritten(cells: u64) -> Self {
        Self { values: vec![f64::NAN; cells as usize], written: Some(vec![false; cells as usize]) }
    }

    /// Forgets the record of gaps if there are none.
    pub(super) fn tidy(self) -> Self {
        Self { written: self.written.filter(|written| written.contains(&false)), ..self }
    }

    pub(super) fn is_written(&self, at: usize) -> bool {
        self.written.as_ref().is_none_or(|written| written[at])
    }

    pub(super) fn gather(&self, layout: &Layout) -> Self {
        Self {
            values: layout.gather(&self.values),
            written: self.written.as_ref().map(|written| layout.gather(written)),
        }
    }

    /// The `wanted` cells, which are among those `held`. One cell along an axis stands for all.
    pub(super) fn spread(&self, held: &Selection, wanted: &Selection) -> Self {
        let mut layout = Layout::whole(&held.counts());
        for ((stride, held), wanted) in
            layout.strides.iter_mut().zip(&held.spans).zip(&wanted.spans)
        {
            let position = |at| {
                if held.count > 1 {
                    (wanted.at(at).saturating_sub(held.start) / held.step) as isize
                } else {
                    0
                }
            };
            layout.first += position(0) * *stride;
            *stride *= if wanted.count > 1 { position(1) - position(0) } else { 0 };
        }
        self.gather(&Layout { counts: wanted.counts(), ..layout })
    }

    /// Fills a part of a block that began as [`Block::unwritten`].
    pub(super) fn scatter(&mut self, layout: &Layout, part: &Self) {
        layout.scatter(&part.values, &mut self.values);
        if let Some(written) = &mut self.written {
            let all = || vec![true; part.values.len()];
            layout.scatter(&part.written.clone().unwrap_or_else(all), written);
        }
    }

    pub(super) fn extend(&mut self, values: &[f64], written: Option<&[bool]>) {
        if written.is_some() || self.written.is_some() {
            let own = self.written.get_or_insert_with(|| vec![true; self.values.len()]);
            own.extend((0..values.len()).map(|at| written.is_none_or(|written| written[at])));
        }
        self.values.extend_from_slice(values);
    }
}
