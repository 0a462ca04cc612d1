//! Reading metadata, which comes in pieces of some hundred bytes that mostly lie close together.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use crate::{Cause, Stat};

const PAGE: u64 = 8 << 10;
const PAGES: usize = 12;

/// An open file with its most recently read pages.
pub(super) struct Pages {
    file: File,
    pub(super) stat: Stat,
    /// Page numbers and their bytes, most recently used last.
    pages: Vec<(u64, Vec<u8>)>,
}

impl Pages {
    pub(super) fn new(file: File, stat: Stat) -> Self {
        Self { file, stat, pages: Vec::new() }
    }

    /// Fills `out` up to the end of the file, and leaves the rest: libhdf5 guesses sizes.
    pub(super) fn read(&mut self, offset: u64, out: &mut [u8]) -> Result<(), Cause> {
        let available = self.stat.length.saturating_sub(offset).min(out.len() as u64);
        self.fill(offset, &mut out[..available as usize]).map_err(|error| {
            match Stat::of_open(&self.file) {
                Ok(now) if now.length < self.stat.length => {
                    Cause::Short { found: now.length, needed: self.stat.length }
                }
                _ => error.into(),
            }
        })
    }

    fn fill(&mut self, mut offset: u64, mut out: &mut [u8]) -> io::Result<()> {
        if out.len() as u64 > PAGE {
            return self.file.read_exact_at(out, offset);
        }
        while !out.is_empty() {
            let page = &self.page(offset / PAGE)?[(offset % PAGE) as usize..];
            let (filled, rest) = out.split_at_mut(page.len().min(out.len()));
            filled.copy_from_slice(&page[..filled.len()]);
            (offset, out) = (offset + filled.len() as u64, rest);
        }
        Ok(())
    }

    fn page(&mut self, number: u64) -> io::Result<&[u8]> {
        match self.pages.iter().rposition(|&(own, _)| own == number) {
            Some(at) => self.pages[at..].rotate_left(1),
            None => {
                let mut bytes =
                    if self.pages.len() < PAGES { Vec::new() } else { self.pages.remove(0).1 };
                bytes.resize(PAGE.min(self.stat.length - number * PAGE) as usize, 0);
                self.file.read_exact_at(&mut bytes, number * PAGE)?;
                self.pages.push((number, bytes));
            }
        }
        Ok(self.pages.last().map_or(&[], |(_, bytes)| bytes))
    }
}
