//! The variables in a rank's record.

use super::ffs::{Body, Layout};
use super::fields::{Declaration, declared};
use super::index::Placement;
use super::{Records, Section};
use crate::block::{Axes, Put};
use crate::cursor::{Cursor, words};
use crate::error::{Blame, Damage, Parsed};
use crate::variable::{Reader, VisitPut, VisitSite};
use crate::{Block, Kind, Operator, Part, Payload, Result, Type};

/// The bit field's length and address, and the size of the rank's data, come before the variables.
const FIRST_VARIABLE: u64 = 3;
/// The location of a block that has no payload.
const NOWHERE: u64 = u64::MAX;

/// One variable in one rank's record.
pub struct Site {
    body_start: u64,
    body_len: u32,
    rank: u32,
    declaration: Declaration,
}

impl Reader for Records {
    type Site = Site;

    const LAST_SHAPE_WINS: bool = false;

    fn sites(&self, step: usize, visit: &mut VisitSite<'_, Site>) -> Result<()> {
        self.records(step, Section::Variables, |record| {
            let bytes = self.metadata.read(record.start, record.len)?;
            let layout = self.formats.of(&bytes)?;
            let head = layout.record_head(true);
            let body = Body(Cursor::at(&bytes, head).blame(Part::Metadata)?.0);
            let mut fields = Fields::new(&layout);
            for variable in present(body).blame(Part::Metadata)? {
                let found = fields
                    .seek(variable)
                    .and_then(|field| declared(&layout, field));
                let found = found.blame(Part::Formats)?;
                let site = Site {
                    body_start: record.start + head,
                    body_len: body.0.len() as u32,
                    rank: record.rank,
                    declaration: found.declaration,
                };
                visit(found.name, found.declaration.element, site)?;
            }
            Ok(())
        })
    }

    fn puts(&self, step: usize, site: &Site, visit: &mut VisitPut<'_>) -> Result<()> {
        let step = &self.index.steps[step];
        let bytes = self.metadata.read(site.body_start, site.body_len.into())?;
        match site.declaration.kind {
            Kind::GlobalValue | Kind::LocalValue => site.value(Body(&bytes), step.ranks, visit),
            _ => {
                let placement = self.index.placement(step, site.rank)?;
                site.array(Body(&bytes), &placement, self.header.column_major, visit)
            }
        }
        .blame(Part::Metadata)
    }
}

/// The numbers of the variables written in this step, of all that the rank has ever written.
fn present(body: Body<'_>) -> Parsed<impl Iterator<Item = u64>> {
    let [count, pointer] = body.at(0)?.u64s()?;
    let words = (0..).zip(words(body.items(pointer, count, 8)?));
    Ok(words
        .filter(|(_, word)| *word != 0)
        .flat_map(|(index, word)| {
            let set = (0..64).filter(move |bit| word >> bit & 1 == 1);
            set.map(move |bit| 64 * index + bit)
        }))
}

/// Finds the first field of each of a rising series of variables.
struct Fields<'a> {
    layout: &'a Layout,
    variable: u64,
    field: u64,
}

impl<'a> Fields<'a> {
    fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            variable: 0,
            field: FIRST_VARIABLE,
        }
    }

    fn seek(&mut self, variable: u64) -> Parsed<u64> {
        if !self.layout.first_generation {
            return Ok(FIRST_VARIABLE + variable);
        }
        while self.variable < variable {
            self.field += declared(self.layout, self.field)?.fields;
            self.variable += 1;
        }
        Ok(self.field)
    }
}

impl Site {
    fn value(&self, body: Body<'_>, ranks: u32, visit: &mut VisitPut<'_>) -> Parsed<()> {
        let Declaration { element, kind, .. } = self.declaration;
        let mut field = body.at(self.declaration.offset.into())?;
        let bytes = match element {
            Type::String => body.string(field.u64()?)?,
            _ => field.take(element.size() as u64)?,
        };
        let rank = usize::from(kind == Kind::LocalValue);
        visit(&Put {
            element,
            kind,
            shape: &[ranks.into()][..rank],
            block: Block {
                writer: self.rank,
                start: &[self.rank.into()][..rank],
                count: &[1][..rank],
                range: element.number(bytes).map(|value| (value, value)),
                payload: Payload::Inline(bytes),
            },
        });
        Ok(())
    }

    fn array(
        &self,
        body: Body<'_>,
        placement: &Placement,
        column_major: bool,
        visit: &mut VisitPut<'_>,
    ) -> Parsed<()> {
        let Declaration { element, kind, .. } = self.declaration;
        let mut lists = Lists::parse(body, &self.declaration)?;
        let mut axes = Axes::default();
        axes.shape.set(words(lists.shape), column_major)?;
        for location in words(lists.locations) {
            axes.count
                .set(words(lists.counts.take(lists.box_len)?), column_major)?;
            if let Some(starts) = &mut lists.starts {
                axes.start
                    .set(words(starts.take(lists.box_len)?), column_major)?;
            }
            let raw_len = axes.count.bytes(element)?;
            let stored_len = lists.stored_lens.as_mut().map(Cursor::u64).transpose()?;
            let mut bound = || {
                let bytes = lists.ranges.as_mut()?.take(element.size() as u64).ok()?;
                element.number(bytes)
            };
            let range = bound().zip(bound()).filter(|_| raw_len > 0);
            let payload = match location {
                NOWHERE => Payload::Absent,
                _ => Payload::Stored {
                    part: placement.part,
                    offset: placement.offset(location),
                    len: stored_len.unwrap_or(raw_len),
                    operator: stored_len.and(Some(Operator::TAGGED)),
                },
            };
            visit(&Put {
                element,
                kind,
                shape: &axes.shape,
                block: Block {
                    writer: self.rank,
                    start: &axes.start,
                    count: &axes.count,
                    range,
                    payload,
                },
            });
        }
        Ok(())
    }
}

/// The lists that describe one rank's blocks of an array, each with an item per block.
struct Lists<'a> {
    /// The bytes of one start or count.
    box_len: u64,
    shape: &'a [u8],
    locations: &'a [u8],
    counts: Cursor<'a>,
    starts: Option<Cursor<'a>>,
    stored_lens: Option<Cursor<'a>>,
    ranges: Option<Cursor<'a>>,
}

impl<'a> Lists<'a> {
    fn parse(body: Body<'a>, declaration: &Declaration) -> Parsed<Self> {
        let Declaration { element, kind, .. } = *declaration;
        if element.size() == 0 {
            return Err(Damage("an array has elements of no size"));
        }
        let mut fields = body.at(declaration.offset.into())?;
        let [rank, blocks, _, shape, counts, starts, locations] = fields.u64s()?;
        let stored_lens = declaration.has_operator.then(|| fields.u64()).transpose()?;
        let ranges = declaration.has_ranges.then(|| fields.u64()).transpose()?;
        // For other types the writer reserves the room, and computes nothing.
        let is_real = !matches!(element, Type::ComplexF32 | Type::ComplexF64 | Type::Char);
        let ranges = ranges.filter(|&pointer| pointer != 0 && is_real);
        let box_len = rank.saturating_mul(8);
        let list = |pointer, size| body.items(pointer, blocks, size).map(Cursor);
        Ok(Self {
            box_len,
            shape: body.items(shape, (kind != Kind::LocalArray).into(), box_len)?,
            locations: body.items(locations, blocks, 8)?,
            counts: list(counts, box_len)?,
            starts: (kind == Kind::GlobalArray)
                .then(|| list(starts, box_len))
                .transpose()?,
            stored_lens: stored_lens.map(|pointer| list(pointer, 8)).transpose()?,
            ranges: ranges
                .map(|pointer| list(pointer, 2 * element.size() as u64))
                .transpose()?,
        })
    }
}
