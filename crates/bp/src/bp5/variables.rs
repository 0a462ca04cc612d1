//! The variables in a rank's record.

use std::ops::Range;
use std::sync::Arc;

use super::ffs::{Body, Layout};
use super::fields::{Declaration, Declared, declared};
use super::index::Placement;
use super::lists::{List, Lists};
use super::{Records, Section};
use crate::block::{Axes, Put};
use crate::cursor::{Cursor, words};
use crate::error::{Blame, Parsed};
use crate::reader::{Found, Reader, VisitSite};
use crate::variable::VisitPut;
use crate::{Block, Header, Kind, Operator, Part, Payload, Result, Type};

/// The bit field's length and address, and the size of the rank's data, come before the variables.
const FIRST_VARIABLE: u64 = 3;
/// The location of a block that has no payload.
const NOWHERE: u64 = u64::MAX;
/// A record up to this size is fetched whole for each of its variables.
const SMALL_RECORD: u64 = 64 << 10;

/// One variable in one rank's record.
pub struct Site {
    rank: Arc<Rank>,
    declaration: Declaration,
}

/// What the variables of one rank in one step share.
struct Rank {
    number: u32,
    /// How many there are.
    of: u32,
    /// Where the body of its record lies in `md.0`.
    body: Range<u64>,
    placement: Placement,
    header: Header,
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
            let step = &self.index.steps[step];
            let rank = Arc::new(Rank {
                number: record.rank,
                of: step.ranks,
                body: record.start + head..record.start + record.len,
                placement: self.index.placement(step, record.rank)?,
                header: self.header,
            });
            let puts = &|site: &Site, visit: &mut VisitPut<'_>| {
                site.puts(body, visit).blame(Part::Metadata)
            };
            let mut fields = Fields::new(&layout);
            for variable in present(body).blame(Part::Metadata)? {
                let found = fields.seek(variable).and_then(|field| declared(&layout, field));
                let Declared { name, declaration, .. } = found.blame(Part::Formats)?;
                let site = Site { rank: Arc::clone(&rank), declaration };
                visit(Found { name, element: declaration.element, site, puts })?;
            }
            Ok(())
        })
    }

    fn puts(&self, site: &Site, visit: &mut VisitPut<'_>) -> Result<()> {
        let (start, len) = (site.rank.body.start, site.rank.body.end - site.rank.body.start);
        let read =
            |range: Range<u64>| self.metadata.read(start + range.start, range.end - range.start);
        if len <= SMALL_RECORD || site.is_value() {
            return site.puts(Body(&read(0..len)?), visit).blame(Part::Metadata);
        }
        // The record can be far larger than this variable's part of it.
        let offset = u64::from(site.declaration.offset).min(len);
        let description = read(offset..len.min(offset + Lists::MOST_BYTES))?;
        let lists = Lists::parse(&description, &site.declaration, len).blame(Part::Metadata)?;
        let span = lists.span();
        site.array(&lists, &read(span.clone())?, span.start, visit).blame(Part::Metadata)
    }
}

/// The numbers of the variables written in this step, of all that the rank has ever written.
fn present(body: Body<'_>) -> Parsed<impl Iterator<Item = u64>> {
    let [count, pointer] = body.at(0)?.u64s()?;
    let words = (0..).zip(words(body.items(pointer, count, 8)?));
    Ok(words.filter(|(_, word)| *word != 0).flat_map(|(index, word)| {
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
        Self { layout, variable: 0, field: FIRST_VARIABLE }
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
    fn is_value(&self) -> bool {
        matches!(self.declaration.kind, Kind::GlobalValue | Kind::LocalValue)
    }

    fn puts(&self, body: Body<'_>, visit: &mut VisitPut<'_>) -> Parsed<()> {
        if self.is_value() {
            return self.value(body, visit);
        }
        let description = body.at(self.declaration.offset.into())?.0;
        self.array(
            &Lists::parse(description, &self.declaration, body.0.len() as u64)?,
            body.0,
            0,
            visit,
        )
    }

    fn value(&self, body: Body<'_>, visit: &mut VisitPut<'_>) -> Parsed<()> {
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
                shape: &[self.rank.of.into()][..rank],
                writer: self.rank.number,
                start: &[self.rank.number.into()][..rank],
                count: &[1][..rank],
                range: element.number(bytes).map(|value| (value, value)),
                payload: Payload::Inline(bytes),
            },
        });
        Ok(())
    }

    /// `bytes` are the record's body from `origin` on, as far as the `lists` reach.
    fn array(
        &self,
        lists: &Lists,
        bytes: &[u8],
        origin: u64,
        visit: &mut VisitPut<'_>,
    ) -> Parsed<()> {
        let Declaration { element, kind, .. } = self.declaration;
        let Rank { placement, header, .. } = &*self.rank;
        let column_major = header.column_major;
        let list = |list: &List| {
            let Range { start, end } = list.clone()?;
            bytes.get((start - origin) as usize..(end - origin) as usize).map(Cursor)
        };
        let (mut counts, mut starts) =
            (list(&lists.counts).unwrap_or_default(), list(&lists.starts));
        let (mut stored_lens, mut ranges) = (list(&lists.stored_lens), list(&lists.ranges));
        let mut axes = Axes::default();
        axes.shape.set(words(list(&lists.shape).unwrap_or_default().0), column_major)?;
        for location in words(list(&lists.locations).unwrap_or_default().0) {
            axes.count.set(words(counts.take(lists.box_len)?), column_major)?;
            if let Some(starts) = &mut starts {
                axes.start.set(words(starts.take(lists.box_len)?), column_major)?;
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
                    operator: stored_len.map(|_| Operator::tagged(header)),
                },
            };
            visit(&Put {
                element,
                kind,
                block: Block {
                    shape: &axes.shape,
                    writer: self.rank.number,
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
