//! Writing the boxes of an array to their places in a file, in whatever order they are read.
//!
//! C order would hold a whole row of compressed chunks, or decode them again and again.

use std::collections::HashMap;
use std::io::{self, Seek, SeekFrom, Write};

use store::{Region, Shape, cells};

/// What waits in memory, so that short runs join into long ones before they are written.
const HELD_BYTES: usize = 24 << 20;
/// A run of this size is worth a write of its own.
const LONG_BYTES: usize = 64 << 10;
/// What it takes to keep track of a run.
const RUN_OVERHEAD: usize = 64;

pub struct Scatter<W> {
    out: W,
    whole: Region,
    cell_size: u64,
    /// Where in the file the array starts, and where the next byte would go.
    start: u64,
    position: u64,
    /// Runs of bytes, by the place in the file that follows each.
    runs: HashMap<u64, Vec<u8>>,
    held: usize,
}

impl<W: Write + Seek> Scatter<W> {
    /// The array starts where `out` stands.
    pub fn new(mut out: W, shape: &[u64], cell_size: usize) -> io::Result<Self> {
        let (start, whole, runs) = (out.stream_position()?, Region::whole(shape), HashMap::new());
        Ok(Self { out, whole, cell_size: cell_size as u64, start, position: start, runs, held: 0 })
    }

    /// Takes the cells of a box, in C order.
    pub fn write(&mut self, window: &Region, bytes: &[u8]) -> io::Result<()> {
        // The axes behind the last one that the box cuts make one run together with it.
        let cut = window.count.iter().zip(&self.whole.count).rposition(|(own, all)| own != all);
        let (outer, inner) = window.count.split_at(cut.unwrap_or(0));
        let (outer, length) = (Region::whole(outer), (cells(inner) * self.cell_size) as usize);
        for (number, run) in (0..).zip(bytes.chunks(length.max(1))) {
            let mut index: Shape = window.start.clone();
            index.iter_mut().zip(outer.index_at(number)).for_each(|(at, more)| *at += more);
            let offset = self.start + self.whole.position_of(&index) * self.cell_size;
            if length >= LONG_BYTES {
                self.write_at(offset, run)?;
                continue;
            }
            let mut joined = self.runs.remove(&offset).unwrap_or_default();
            self.held += length + if joined.is_empty() { RUN_OVERHEAD } else { 0 };
            joined.extend_from_slice(run);
            self.runs.insert(offset + length as u64, joined);
        }
        if self.held >= HELD_BYTES { self.flush() } else { Ok(()) }
    }

    /// Writes what is held.
    pub fn flush(&mut self) -> io::Result<()> {
        let mut runs: Vec<_> = self.runs.drain().collect();
        runs.sort_unstable_by_key(|&(end, _)| end);
        self.held = 0;
        runs.iter().try_for_each(|(end, run)| self.write_at(end - run.len() as u64, run))
    }

    fn write_at(&mut self, offset: u64, run: &[u8]) -> io::Result<()> {
        if offset != self.position {
            self.out.seek(SeekFrom::Start(offset))?;
        }
        self.position = offset + run.len() as u64;
        self.out.write_all(run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_in_any_order_make_the_array() {
        let (shape, mut file) = ([4, 5, 6], io::Cursor::new(vec![255]));
        file.set_position(1);
        let (whole, mut scatter) =
            (Region::whole(&shape), Scatter::new(&mut file, &shape, 1).unwrap());
        let boxes =
            [[3..4, 0..5, 0..6], [0..3, 2..5, 0..6], [0..3, 0..2, 0..4], [0..3, 0..2, 4..6]];
        for window in boxes.map(Region::from_iter) {
            let inside = |&cell: &u8| {
                let index = whole.index_at(cell.into());
                (0..3).all(|axis| window.range(axis).contains(&index[axis]))
            };
            scatter.write(&window, &Vec::from_iter((0..120).filter(inside))).unwrap();
        }
        scatter.flush().unwrap();
        assert_eq!(file.into_inner(), Vec::from_iter([255].into_iter().chain(0..120)));
    }
}
