//! BP4 and BP3: tables with an entry per name, and in each entry a set of items per block.
//!
//! BP4 has tables for each step and an index of them. BP3 has one table for all steps.

pub mod entry;
mod index;
pub mod set;

use crate::block::{Axes, Put};
use crate::cursor::Cursor;
use crate::error::{Blame, Parsed};
use crate::reader::{Found, Reader, VisitSite};
use crate::variable::VisitPut;

use crate::{Attribute, Block, Kind, Payload, Result, Type};
use entry::Entry;
pub use index::Tables;
use index::{Index, Site};
use set::Set;

impl Tables {
    pub fn steps(&self) -> usize {
        let last = match &self.index {
            Index::Rows(rows) => rows.last().map(|row| row.step),
            Index::Runs { runs, .. } => Some(runs.last().map_or(0, |run| run.step)),
        };
        last.map_or(0, |step| step + 1)
    }

    pub fn attributes(&self, step: usize, visit: &mut dyn FnMut(Attribute<'_>)) -> Result<()> {
        let mut of_table = |table| {
            entry::each(&self.file, table, |entry| {
                let attribute = set::attribute(entry).blame(self.file.part)?;
                attribute.into_iter().for_each(&mut *visit);
                Ok(())
            })
        };
        match &self.index {
            Index::Rows(rows) => {
                let mut rows = of_step(rows, step, |row| row.step);
                rows.try_for_each(|row| of_table(&row.attributes))
            }
            Index::Runs { attributes, .. } if step == 0 => of_table(attributes),
            Index::Runs { .. } => Ok(()),
        }
    }

    fn sets(&self, bytes: &[u8], element: Type, visit: &mut VisitPut<'_>) -> Result<()> {
        let (mut sets, mut axes) = (Cursor(bytes), Axes::default());
        while !sets.0.is_empty() {
            let set = Set::parse(&mut sets, element).blame(self.file.part)?;
            self.put(&set, &mut axes, visit).blame(self.file.part)?;
        }
        Ok(())
    }

    fn put(&self, set: &Set<'_>, axes: &mut Axes, visit: &mut VisitPut<'_>) -> Parsed<()> {
        let kind = set.place(axes, self.header.column_major)?;
        let (element, raw_len) = (set.element, axes.count.bytes(set.element)?);
        let value = set.value.filter(|_| matches!(kind, Kind::GlobalValue | Kind::LocalValue));
        let number = value.and_then(|bytes| element.number(bytes));
        let payload = match (value, set.offset) {
            (Some(bytes), _) => Payload::Inline(bytes),
            (None, Some(offset)) => {
                let (operator, len) = set.operator(&self.header)?.unzip();
                Payload::Stored {
                    part: (self.data)(set.subfile),
                    offset,
                    len: len.unwrap_or(raw_len),
                    operator,
                }
            }
            (None, None) => Payload::Absent,
        };
        visit(&Put {
            element,
            kind,
            block: Block {
                shape: &axes.shape,
                // ADIOS 1 writes -1 where there are no subfiles.
                writer: if set.subfile == u32::MAX { 0 } else { set.subfile },
                start: &axes.start,
                count: &axes.count,
                range: number.zip(number).or(set.min.zip(set.max)).filter(|_| raw_len > 0),
                payload,
            },
        });
        Ok(())
    }
}

impl Reader for Tables {
    type Site = Site;

    const LAST_SHAPE_WINS: bool = true;

    fn sites(&self, step: usize, visit: &mut VisitSite<'_, Site>) -> Result<()> {
        match &self.index {
            Index::Rows(rows) => of_step(rows, step, |row| row.step).try_for_each(|row| {
                entry::each(&self.file, &row.variables, |entry| {
                    let puts = &|_: &Site, visit: &mut VisitPut<'_>| {
                        self.sets(entry.sets, entry.element, visit)
                    };
                    visit(Found {
                        name: &entry.name,
                        element: entry.element,
                        site: Site::all_of(entry),
                        puts,
                    })
                })
            }),
            Index::Runs { runs, names, .. } => {
                of_step(runs, step, |run| run.step).try_for_each(|run| {
                    let puts = &|site: &Site, visit: &mut VisitPut<'_>| self.puts(site, visit);
                    visit(Found {
                        name: &names[run.name],
                        element: run.site.element,
                        site: run.site.clone(),
                        puts,
                    })
                })
            }
        }
    }

    fn puts(&self, site: &Site, visit: &mut VisitPut<'_>) -> Result<()> {
        let bytes = self.file.read(site.sets.start, site.sets.end - site.sets.start)?;
        self.sets(&bytes, site.element, visit)
    }
}

impl Site {
    fn all_of(entry: &Entry<'_>) -> Self {
        Self { sets: entry.end - entry.sets.len() as u64..entry.end, element: entry.element }
    }
}

/// The items of one step, from a list that is sorted by step.
fn of_step<T>(items: &[T], step: usize, key: fn(&T) -> usize) -> impl Iterator<Item = &T> {
    let first = items.partition_point(|item| key(item) < step);
    items[first..].iter().take_while(move |item| key(item) == step)
}
