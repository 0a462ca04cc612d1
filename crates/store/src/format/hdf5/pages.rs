//! Reading metadata, which comes in pieces of some hundred bytes that mostly lie close together.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use crate::{Cause, DataFile, Stat};

const PAGE: u64 = 8 << 10;
const PAGES: usize = 12;

/// A file with its most recently read pages.
pub(super) struct Pages {
    file: Backing,
    pub(super) length: u64,
    /// Page numbers and their bytes, most recently used last.
    pages: Vec<(u64, Vec<u8>)>,
}

enum Backing {
    /// The descriptor that a worker was handed.
    Open(File),
    Named(Arc<DataFile>),
}

/// The little-endian number of `size` bytes at `at`.
pub(super) fn number(bytes: &[u8], at: usize, size: usize) -> Option<u64> {
    let bytes = bytes.get(at..)?.get(..size)?;
    Some(bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}

impl Pages {
    pub(super) fn of_open(file: File, length: u64) -> Self {
        Self { file: Backing::Open(file), length, pages: Vec::new() }
    }

    pub(super) fn of(file: &Arc<DataFile>) -> crate::Result<Self> {
        Ok(Self { file: Backing::Named(file.clone()), length: file.length()?, pages: Vec::new() })
    }

    /// Fills `out` up to the end of the file, and leaves the rest: libhdf5 guesses sizes.
    pub(super) fn read(&mut self, mut offset: u64, out: &mut [u8]) -> Result<(), Cause> {
        let available = self.length.saturating_sub(offset).min(out.len() as u64);
        let mut out = &mut out[..available as usize];
        if available > PAGE {
            return self.fetch(offset, out);
        }
        while !out.is_empty() {
            let page = &self.page(offset / PAGE)?[(offset % PAGE) as usize..];
            let (filled, rest) = out.split_at_mut(page.len().min(out.len()));
            filled.copy_from_slice(&page[..filled.len()]);
            (offset, out) = (offset + filled.len() as u64, rest);
        }
        Ok(())
    }

    /// Has the system cache the pages at some offsets, all at once.
    pub(super) fn prefetch(&self, offsets: &[u64]) {
        let page = |offset: &u64| offset / PAGE * PAGE..(offset / PAGE * PAGE).saturating_add(PAGE);
        let mut pages: Vec<_> = offsets.iter().map(page).collect();
        pages.dedup();
        // For fewer, threads cost more than they save.
        if let (Backing::Open(file), 4..) = (&self.file, pages.len()) {
            crate::system::prefetch(file, &pages);
        }
    }

    fn page(&mut self, number: u64) -> Result<&[u8], Cause> {
        match self.pages.iter().rposition(|&(own, _)| own == number) {
            Some(at) => self.pages[at..].rotate_left(1),
            None => {
                let mut bytes =
                    if self.pages.len() < PAGES { Vec::new() } else { self.pages.remove(0).1 };
                bytes.resize(PAGE.min(self.length - number * PAGE) as usize, 0);
                self.fetch(number * PAGE, &mut bytes)?;
                self.pages.push((number, bytes));
            }
        }
        Ok(self.pages.last().map_or(&[], |(_, bytes)| bytes))
    }

    fn fetch(&self, offset: u64, out: &mut [u8]) -> Result<(), Cause> {
        match &self.file {
            Backing::Named(file) => {
                file.read_into(offset, out).map_err(|error| error.within(file.path()))
            }
            Backing::Open(file) => {
                file.read_exact_at(out, offset).map_err(|error| match Stat::of_open(file) {
                    Ok(now) if now.length < self.length => {
                        Cause::Short { found: now.length, needed: self.length }
                    }
                    _ => error.into(),
                })
            }
        }
    }
}
