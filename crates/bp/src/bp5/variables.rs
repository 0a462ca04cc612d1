//! The variables in a rank's record.

use std::ops::Range;

use super::ffs::{Body, Layout};
use super::fields::{Declaration, declared};
use super::index::Placement;
use super::lists::{List, Lists};
use super::{Records, Section};
use crate::block::{Axes, Put};
use crate::cursor::{Cursor, words};
use crate::error::{Blame, Parsed};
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
        // A record can be far larger than one variable's part of it, so only that part is read.
        let read = |range: Range<u64>| {
            self.metadata
                .read(site.body_start + range.start, range.end - range.start)
        };
        let len = u64::from(site.body_len);
        if matches!(site.declaration.kind, Kind::GlobalValue | Kind::LocalValue) {
            return site
                .value(Body(&read(0..len)?), step.ranks, visit)
                .blame(Part::Metadata);
        }
        let offset = u64::from(site.declaration.offset).min(len);
        let description = read(offset..len.min(offset + Lists::MOST_BYTES))?;
        let lists = Lists::parse(&description, &site.declaration, len).blame(Part::Metadata)?;
        let placement = self.index.placement(step, site.rank)?;
        site.array(
            &lists,
            &read(lists.span())?,
            &placement,
            self.header.column_major,
            visit,
        )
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
            block: Block {
                shape: &[ranks.into()][..rank],
                writer: self.rank,
                start: &[self.rank.into()][..rank],
                count: &[1][..rank],
                range: element.number(bytes).map(|value| (value, value)),
                payload: Payload::Inline(bytes),
            },
        });
        Ok(())
    }

    /// `span` is the part of the record that holds the `lists`.
    fn array(
        &self,
        lists: &Lists,
        span: &[u8],
        placement: &Placement,
        column_major: bool,
        visit: &mut VisitPut<'_>,
    ) -> Parsed<()> {
        let Declaration { element, kind, .. } = self.declaration;
        let list = |range: &List| lists.bytes(span, range).map(Cursor);
        let (mut counts, mut starts) =
            (list(&lists.counts).unwrap_or_default(), list(&lists.starts));
        let (mut stored_lens, mut ranges) = (list(&lists.stored_lens), list(&lists.ranges));
        let mut axes = Axes::default();
        axes.shape.set(
            words(list(&lists.shape).unwrap_or_default().0),
            column_major,
        )?;
        for location in words(list(&lists.locations).unwrap_or_default().0) {
            axes.count
                .set(words(counts.take(lists.box_len)?), column_major)?;
            if let Some(starts) = &mut starts {
                axes.start
                    .set(words(starts.take(lists.box_len)?), column_major)?;
            }
            let raw_len = axes.count.bytes(element)?;
            let stored_len = stored_lens.as_mut().map(Cursor::u64).transpose()?;
            let mut bound = || element.number(ranges.as_mut()?.take(element.size() as u64).ok()?);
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
                block: Block {
                    shape: &axes.shape,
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
