//! Blocks as pieces for the engine.

use std::sync::Arc;

use bp::{Block, Encoding, Operator, Part, Payload, Type, Variable};

use super::values::{dtype, range};
use super::{Bp, Merged, Occurrences};
use crate::codec::operator::{self, Operated};
use crate::store::Source;
use crate::{Array, Cause, Dataset, Extent, Kind, Layout, Piece, Region, Result, Shape, Storage};

impl Bp {
    /// Prepares the blocks of one variable, from one step or from several, as an array of `shape`.
    /// Where they overlap, the later block counts.
    pub fn array(&self, variables: &[&Variable], shape: &[u64]) -> Result<Dataset> {
        let element = variables.last().map_or(Type::U8, |last| last.element);
        self.dataset(element, shape, self.layout(variables)?)
    }

    /// Prepares one block of a variable as an array of its own.
    pub fn block(&self, variable: &Variable, block: &Block<'_>) -> Result<Dataset> {
        let piece = self.piece(
            variable.element,
            &Block {
                start: &[],
                ..*block
            },
            &mut None,
        )?;
        let layout = Layout {
            pieces: piece.into_iter().collect(),
            swapped: false,
            disjoint: true,
        };
        self.dataset(variable.element, block.count, layout)
    }

    fn dataset(&self, element: Type, shape: &[u64], layout: Layout) -> Result<Dataset> {
        match dtype(element) {
            dtype if dtype.is_numeric() => Dataset::new(dtype, Shape::from_slice(shape), layout),
            _ => Err(Cause::Unsupported(
                "strings and structs are not numbers".into(),
            )),
        }
        .map_err(|cause| cause.at(self.path()))
    }

    pub(super) fn layout(&self, variables: &[&Variable]) -> Result<Layout> {
        let (mut pieces, mut fault, mut divisible) = (Vec::new(), None, None);
        for variable in alike(variables) {
            pieces.reserve(variable.block_count);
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
        fault.map_or(
            Ok(Layout {
                pieces,
                swapped: false,
                disjoint: false,
            }),
            Err,
        )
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
            Payload::Inline(bytes) => Source::Memory(Arc::new(bytes.to_vec()), 0),
            // An empty block has no payload, whatever its metadata says.
            _ if block.is_empty() => Source::Memory(Arc::default(), 0),
            Payload::Absent => return Ok(None),
            Payload::Stored {
                part,
                offset,
                len,
                operator: None,
            } => Source::Raw(self.extent(part, offset, len)),
            Payload::Stored {
                part,
                offset,
                len,
                operator: Some(operator),
            } => {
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
        Ok(Some(Piece {
            region,
            writer: Some(block.writer),
            range,
            source,
        }))
    }

    fn extent(&self, part: Part, offset: u64, length: u64) -> Extent {
        Extent {
            file: self.files.get(part),
            offset,
            length,
        }
    }

    /// The name of the operator that encoded a block, if one did. For BP5 this reads a data file.
    pub fn operator(&self, block: &Block<'_>) -> Result<Option<&'static str>> {
        let Payload::Stored {
            part,
            offset,
            operator: Some(operator),
            ..
        } = block.payload
        else {
            return Ok(None);
        };
        if operator.name().is_some() || block.is_empty() {
            return Ok(operator.name());
        }
        Ok(self
            .files
            .get(part)
            .read(offset, 1)?
            .first()
            .map(|&tag| Operator::name_in(tag)))
    }

    fn storage(&self, variables: &[&Variable]) -> Result<Storage> {
        let (mut storage, mut uniform, mut ranges) = (Storage::default(), true, Vec::new());
        for variable in alike(variables) {
            let mut is_empty = true;
            let visited = variable.blocks(|block| {
                if variable.kind == bp::Kind::GlobalValue && storage.pieces > 0 {
                    return;
                }
                storage.pieces += 1;
                if block.is_empty() {
                    return;
                }
                is_empty = false;
                storage.bytes = storage.bytes.saturating_add(stored_bytes(block));
                uniform &= storage
                    .chunk
                    .get_or_insert_with(|| Shape::from_slice(block.count))[..]
                    == *block.count;
                if storage.codecs.is_empty() {
                    // A listing does not fail for want of a data file.
                    storage.codecs.extend(
                        self.operator(block)
                            .unwrap_or(Some("an operator"))
                            .map(str::to_owned),
                    );
                }
            });
            visited.map_err(|error| self.blame(error))?;
            ranges.extend((!is_empty).then_some((variable.element, variable.range)));
        }
        storage
            .chunk
            .take_if(|chunk| !uniform || chunk.is_empty() || storage.pieces == 1);
        storage.range = union(&ranges);
        Ok(storage)
    }
}

impl Merged {
    /// What a node says of a variable.
    pub(crate) fn describe(&self, occurrences: &Occurrences<'_>, with_storage: bool) -> Kind {
        let last = occurrences.last();
        // Going through the blocks also brings up the cause of any damage.
        let storage =
            (with_storage || last.damaged).then(|| self.bp.storage(occurrences.variables));
        match storage.transpose() {
            Ok(storage) => Kind::Array(Array {
                dtype: dtype(last.element),
                shape: (last.kind != bp::Kind::LocalArray).then(|| Shape::from_slice(&last.shape)),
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
    variables[first..]
        .iter()
        .copied()
        .filter(move |variable| Some(form(variable)) == last)
}

fn stored_bytes(block: &Block<'_>) -> u64 {
    match block.payload {
        Payload::Inline(bytes) => bytes.len() as u64,
        Payload::Stored { len, .. } => len,
        Payload::Absent => 0,
    }
}

/// The range over several steps, if each has one.
fn union(
    ranges: &[(Type, Option<(bp::Number, bp::Number)>)],
) -> Option<(crate::Number, crate::Number)> {
    let &(element, first) = ranges.first()?;
    let whole = ranges.iter().try_fold(first?, |(low, high), &(_, own)| {
        let (min, max) = own?;
        Some((
            if min < low { min } else { low },
            if max > high { max } else { high },
        ))
    });
    Some(range(element, whole?))
}
