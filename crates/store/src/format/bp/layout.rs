//! Blocks as pieces for the engine.

use std::sync::Arc;

use bp::{Block, Encoding, Operator, Part, Payload, Type, Variable};

use super::values::{dtype, native, range};
use super::{Bp, Merged, Occurrences};
use crate::codec::operator::{self, LongDoubles, Operated};
use crate::format::Source;
use crate::{
    Array, Cause, Dataset, Extent, Kind, Layout, Piece, Region, Result, Shape, Storage, parallel,
};

/// What a block takes while its array is read: its piece, its place in the index and its task.
const PIECE_BYTES: u64 = 400;

impl Bp {
    /// Prepares the blocks of one variable, from one step or from several, as an array of `shape`.
    /// Where they overlap, the later block counts.
    pub fn array(&self, variables: &[&Variable], shape: &[u64]) -> Result<Dataset> {
        let element = variables.last().map_or(Type::U8, |last| last.element);
        self.dataset(element, shape, self.layout(variables)?)
    }

    /// Prepares one block of a variable as an array of its own.
    pub fn block(&self, variable: &Variable, block: &Block<'_>) -> Result<Dataset> {
        let piece = self.piece(variable.element, &Block { start: &[], ..*block }, &mut None)?;
        let layout =
            Layout { pieces: piece.into_iter().collect(), disjoint: true, ..self.empty_layout() };
        self.dataset(variable.element, block.count, layout)
    }

    fn dataset(&self, element: Type, shape: &[u64], layout: Layout) -> Result<Dataset> {
        match dtype(element) {
            dtype if dtype.is_numeric() => Dataset::new(dtype, Shape::from_slice(shape), layout),
            _ => Err(Cause::Unsupported("strings and structs are not numbers".into())),
        }
        .map_err(|cause| cause.at(self.path()))
    }

    pub(super) fn layout(&self, variables: &[&Variable]) -> Result<Layout> {
        let (mut pieces, mut fault, mut divisible) = (Vec::new(), None, None);
        let blocks: usize = alike(variables).map(|variable| variable.block_count).sum();
        parallel::reserve_for_job(blocks as u64 * PIECE_BYTES);
        pieces.reserve(blocks);
        for variable in alike(variables) {
            let visited = variable.blocks(|block| {
                match self.piece(variable.element, block, &mut divisible) {
                    Ok(piece) => pieces.extend(piece),
                    Err(error) => _ = fault.get_or_insert(error),
                }
            });
            visited.map_err(|error| self.blame(error))?;
            if variable.kind == bp::Kind::GlobalValue {
                pieces.truncate(1);
            }
        }
        fault.map_or(Ok(Layout { pieces, ..self.empty_layout() }), Err)
    }

    fn empty_layout(&self) -> Layout {
        Layout { origin: Some(self.files.clone()), ..Layout::default() }
    }

    /// `divisible` remembers what the first compressed block showed, and stands for all.
    fn piece(
        &self,
        element: Type,
        block: &Block<'_>,
        divisible: &mut Option<bool>,
    ) -> Result<Option<Piece>> {
        let mut region = Region::whole(block.count);
        if !block.start.is_empty() {
            region.start = Shape::from_slice(block.start);
        }
        if block
            .start
            .iter()
            .zip(block.count)
            .any(|(&start, &count)| start.saturating_add(count) > i64::MAX as u64)
        {
            return Err(Cause::damaged("a block lies absurdly far out").at(self.path()));
        }
        let source = match block.payload {
            Payload::Inline(bytes) => {
                let cell = native(element, bytes).map_err(|cause| cause.at(self.path()))?;
                Source::Memory(Arc::new(cell.into_owned()), 0)
            }
            // An empty block has no payload, whatever its metadata says.
            _ if block.is_empty() => Source::Memory(Arc::default(), 0),
            Payload::Absent => return Ok(None),
            Payload::Stored { part, offset, len, operator } if element == Type::LongDouble => {
                let operated = operator.map(|own| Operated::new(own, element, block.count, false));
                Source::Encoded(self.extent(part, offset, len), Arc::new(LongDoubles(operated)))
            }
            Payload::Stored { part, offset, len, operator: None } => {
                Source::Raw(self.extent(part, offset, len))
            }
            Payload::Stored { part, offset, len, operator: Some(operator) } => {
                let extent = self.extent(part, offset, len);
                let divisible = *divisible.get_or_insert_with(|| {
                    matches!(
                        operator::encoding(&operator, &extent),
                        Ok(Encoding::Blosc { .. } | Encoding::Raw { .. })
                    )
                });
                Source::Encoded(
                    extent,
                    Arc::new(Operated::new(operator, element, block.count, divisible)),
                )
            }
        };
        let range = block
            .usable_range()
            .filter(|_| element != Type::Char)
            .map(|stored| range(element, stored));
        Ok(Some(Piece { region, writer: Some(block.writer), range, source }))
    }

    fn extent(&self, part: Part, offset: u64, length: u64) -> Extent {
        Extent { file: self.files.get(part), offset, length }
    }

    /// The name of the operator of a variable, if it has one. For BP5 this reads a data file.
    pub fn operator(&self, variable: &Variable) -> Result<Option<&'static str>> {
        let mut first = None;
        if variable.has_operator {
            let visited = variable.blocks(|block| match block.payload {
                Payload::Stored { part, offset, operator: Some(operator), .. }
                    if !block.is_empty() =>
                {
                    _ = first.get_or_insert((part, offset, operator))
                }
                _ => {}
            });
            visited.map_err(|error| self.blame(error))?;
        }
        match first {
            Some((part, offset, operator)) if operator.name().is_none() => {
                Ok(self.files.get(part).read(offset, 1)?.first().map(|&tag| Operator::name_in(tag)))
            }
            _ => Ok(first.and_then(|(.., operator)| operator.name())),
        }
    }

    fn storage(&self, variables: &[&Variable]) -> Result<Storage> {
        let mut storage = Storage::default();
        for variable in alike(variables) {
            // Every rank may repeat a single value.
            let copies = if variable.kind == bp::Kind::GlobalValue {
                variable.block_count.max(1) as u64
            } else {
                1
            };
            storage.pieces += variable.block_count as u64 / copies;
            storage.bytes = storage.bytes.saturating_add(variable.stored_bytes / copies);
            if variable.damaged {
                variable.blocks(|_| {}).map_err(|error| self.blame(error))?;
            }
            if storage.codecs.is_empty() {
                // A listing does not fail for want of a data file.
                storage.codecs.extend(
                    self.operator(variable).unwrap_or(Some("an operator")).map(str::to_owned),
                );
            }
        }
        let mut written = alike(variables).filter(|variable| variable.stored_bytes > 0);
        let Some(first) = written.next() else {
            return Ok(storage);
        };
        let (mut chunk, mut whole) = (first.block_shape.as_deref(), first.range);
        for later in written {
            chunk = chunk.filter(|&chunk| Some(chunk) == later.block_shape.as_deref());
            whole = whole.zip(later.range).map(|((low, high), (min, max))| {
                (if min < low { min } else { low }, if max > high { max } else { high })
            });
        }
        storage.chunk =
            chunk.filter(|chunk| !chunk.is_empty() && storage.pieces > 1).map(Shape::from_slice);
        storage.range = whole.map(|whole| range(first.element, whole));
        Ok(storage)
    }
}

impl Merged {
    /// What a node says of a variable.
    pub fn describe(&self, occurrences: &Occurrences<'_>, with_storage: bool) -> Kind {
        let last = occurrences.last();
        // This also brings up the cause of any damage.
        let storage =
            (with_storage || last.damaged).then(|| self.bp.storage(occurrences.variables));
        match storage.transpose() {
            Ok(storage) => Kind::Array(Array {
                dtype: dtype(last.element),
                shape: (last.kind != bp::Kind::LocalArray).then(|| last.shape.clone()),
                key: occurrences.key,
                storage: storage.map(Box::new),
            }),
            Err(error) => Kind::Broken(error.within(self.bp.path())),
        }
    }
}

/// The occurrences whose blocks belong with those of the last. A value replaces the earlier ones.
fn alike<'a>(variables: &'a [&'a Variable]) -> impl Iterator<Item = &'a Variable> {
    let form = |variable: &Variable| (variable.element, variable.kind, variable.shape.len());
    let last = variables.last().map(|last| form(last));
    let replaced = matches!(last, Some((_, bp::Kind::GlobalValue, _)));
    let first = if replaced { variables.len() - 1 } else { 0 };
    variables[first..].iter().copied().filter(move |variable| Some(form(variable)) == last)
}
