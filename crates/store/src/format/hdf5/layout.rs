//! Chunks as pieces for the engine.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::placement::{Chunk, Content, Grid, Placement};
use super::request::{Address, Client, Request};
use crate::codec::filters::{Filter, Pipeline};
use crate::codec::{Codec, Scratch, Wanted, expect_size};
use crate::format::{ChunkGrid, Delegate, Source};
use crate::{Cause, DataFile, Dtype, Extent, Layout, Piece, Region, Result, Selection};

/// After looking up this many chunks one by one, it is quicker to fetch the whole index.
const LOOKUPS: u64 = 16_384;

/// Reads a dataset through libhdf5: a compact or virtual one, or one with a rare type or filter.
pub(super) struct Library {
    pub(super) client: Client,
    pub(super) address: Address,
}

impl Delegate for Library {
    fn read(&self, _: &Piece, selection: &Selection, out: &mut [u8]) -> Result<()> {
        let cells: serde_bytes::ByteBuf =
            self.client.ask(Request::Read(self.address.clone(), selection.clone()))?;
        expect_size("libhdf5", cells.len(), out.len())
            .map_err(|cause| self.client.file.blame(cause))?;
        out.copy_from_slice(&cells);
        Ok(())
    }
}

impl Library {
    /// A piece for some written cells.
    pub(super) fn piece(self: &Arc<Self>, region: Region) -> Piece {
        Piece::new(region, Source::Delegated(None, self.clone()))
    }

    /// `is_open` says whether the file's writer has not closed it.
    pub(super) fn layout(
        self: &Arc<Self>,
        placement: Placement,
        dtype: Dtype,
        is_open: bool,
    ) -> Layout {
        let Placement { elsewhere, delegated, swapped, filters, mut fill, grid, content } =
            placement;
        let file = elsewhere.map_or_else(
            || self.client.file.clone(),
            |path| DataFile::new(OsStr::from_bytes(&path)),
        );
        let filters = Filters { all: filters, delegated, is_open };
        let chunks =
            Chunks { library: self.clone(), file, grid, usual: filters.decoding(0), filters };
        fill.resize(dtype.size(), 0);
        let layout =
            Layout { swapped, disjoint: true, fill: dtype.number(&fill), ..Layout::default() };
        match content {
            Content::Chunks(listed) => Layout {
                pieces: listed.iter().map(|chunk| chunks.piece(chunk)).collect(),
                ..layout
            },
            Content::Boxes(boxes) => {
                Layout { pieces: boxes.into_iter().map(|own| self.piece(own)).collect(), ..layout }
            }
            Content::Unlisted => {
                let index = Index { chunks, some: Mutex::default(), all: OnceLock::new() };
                Layout { grid: Some(Arc::new(index)), ..layout }
            }
        }
    }
}

/// What the chunks of a dataset share.
struct Chunks {
    library: Arc<Library>,
    file: Arc<DataFile>,
    grid: Grid,
    filters: Filters,
    /// For those that went through every filter.
    usual: Decoding,
}

#[derive(Clone)]
enum Decoding {
    None,
    Own(Arc<dyn Codec>),
    Delegated,
}

/// A dataset's filters, and what else decides how its chunks are decoded.
struct Filters {
    all: Vec<Filter>,
    delegated: bool,
    is_open: bool,
}

impl Filters {
    fn decoding(&self, skipped: u32) -> Decoding {
        let applied = self.all.iter().zip(0..u32::BITS).filter(|&(_, bit)| skipped >> bit & 1 == 0);
        let applied: Vec<_> = applied.map(|(filter, _)| filter.clone()).collect();
        if self.delegated || applied.iter().any(Filter::needs_library) {
            Decoding::Delegated
        } else if applied.is_empty() {
            Decoding::None
        } else if self.is_open {
            Decoding::Own(Arc::new(Unfinished(Pipeline(applied))))
        } else {
            Decoding::Own(Arc::new(Pipeline(applied)))
        }
    }
}

/// The pipeline of a file that is still open, where a chunk may have moved since its index was flushed.
struct Unfinished(Pipeline);

impl Codec for Unfinished {
    fn divisible(&self) -> bool {
        self.0.divisible()
    }

    fn read(&self, wanted: &Wanted<'_>, out: &mut [u8], scratch: &mut Scratch) -> Result<()> {
        self.0.read(wanted, out, scratch).map_err(|error| match error.cause() {
            Some(Cause::Damaged(what)) => wanted.blame(Cause::Unfinished(what.clone())),
            _ => error,
        })
    }
}

impl Chunks {
    fn piece(&self, &Chunk { number, offset, length, skipped }: &Chunk) -> Piece {
        let extent = Extent { file: self.file.clone(), offset, length };
        let decoding = match skipped {
            0 => self.usual.clone(),
            _ => self.filters.decoding(skipped),
        };
        let source = match decoding {
            Decoding::None => Source::Raw(extent),
            Decoding::Own(codec) => Source::Encoded(extent, codec),
            Decoding::Delegated => Source::Delegated(Some(extent), self.library.clone()),
        };
        Piece::new(self.grid.region(number), source)
    }
}

/// As much of a large dataset's index as has been needed.
struct Index {
    chunks: Chunks,
    /// The places that were looked up, by number.
    some: Mutex<BTreeMap<u64, Option<Chunk>>>,
    all: OnceLock<Result<Vec<Chunk>>>,
}

impl Index {
    fn fetch(&self, places: Option<Region>) -> Result<Vec<Chunk>> {
        let Library { client, address } = &*self.chunks.library;
        client.ask(Request::Chunks(address.clone(), places))
    }

    fn look_up(&self, places: Region) -> Result<Vec<usize>> {
        let numbers: Vec<u64> = (0..places.cells())
            .filter_map(|at| self.chunks.grid.number(places.index_at(at)))
            .collect();
        let mut known = self.some.lock();
        if !numbers.iter().all(|number| known.contains_key(number)) {
            let found = self.fetch(Some(places))?;
            for &number in &numbers {
                known.entry(number).or_default();
            }
            known.extend(found.into_iter().map(|chunk| (chunk.number, Some(chunk))));
        }
        Ok(numbers.iter().filter_map(|number| Some(known[number]?.number as usize)).collect())
    }
}

impl ChunkGrid for Index {
    fn chunk(&self) -> &[u64] {
        &self.chunks.grid.chunk
    }

    fn touching(&self, region: &Region) -> Result<Vec<usize>> {
        let grid = &self.chunks.grid;
        let Some(places) = grid.places_in(region) else {
            return Ok(Vec::new());
        };
        if self.all.get().is_none() && self.some.lock().len() as u64 + places.cells() <= LOOKUPS {
            return self.look_up(places);
        }
        let all = self.all.get_or_init(|| self.fetch(None)).as_ref().map_err(Clone::clone)?;
        let (mut found, row) = (Vec::new(), places.count.last().copied().unwrap_or(1));
        if places.cells() / row < all.len() as u64 {
            let firsts =
                (0..places.cells() / row).filter_map(|at| grid.number(places.index_at(at * row)));
            for first in firsts {
                let later = &all[all.partition_point(|chunk| chunk.number < first)..];
                let numbers =
                    later.iter().map(|chunk| chunk.number).take_while(|&n| n < first + row);
                found.extend(numbers.map(|number| number as usize));
            }
        } else {
            let inside = all.iter().filter(|chunk| grid.region(chunk.number).overlaps(region));
            found.extend(inside.map(|chunk| chunk.number as usize));
        }
        Ok(found)
    }

    fn piece(&self, number: usize) -> Piece {
        let chunk = match self.all.get() {
            // Most arrays lack no chunk.
            Some(Ok(all)) => {
                all.get(number).filter(|chunk| chunk.number == number as u64).copied().or_else(
                    || {
                        Some(
                            all[all
                                .binary_search_by_key(&(number as u64), |chunk| chunk.number)
                                .ok()?],
                        )
                    },
                )
            }
            _ => self.some.lock().get(&(number as u64)).copied().flatten(),
        };
        match chunk {
            Some(chunk) => self.chunks.piece(&chunk),
            None => self.chunks.library.piece(self.chunks.grid.region(number as u64)),
        }
    }
}
