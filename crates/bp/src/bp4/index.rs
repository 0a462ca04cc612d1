//! Finds the steps: in BP4's `md.idx`, or by going through BP3's only table.

use std::ops::Range;
use std::sync::Arc;

use super::entry;
use super::set::Set;
use crate::cursor::Cursor;
use crate::error::{Blame, Damage, Parsed};
use crate::header::{Footer, HEADER_LEN};
use crate::window::Windowed;
use crate::{FOOTER_LEN, Header, Part, Result, Source, Type};

const ROW_LEN: u64 = 64;
/// Empty steps leave no trace but a gap in the numbers, so one wrong number could claim billions.
const MAX_EMPTY_STEPS: u64 = 1_000_000;

pub struct Tables {
    pub header: Header,
    pub(super) file: Windowed,
    pub(super) index: Index,
    /// Where the payloads of a subfile number are.
    pub(super) data: fn(u32) -> Part,
}

/// Consecutive sets of one entry.
#[derive(Clone)]
pub struct Site {
    pub(super) sets: Range<u64>,
    pub(super) element: Type,
}

/// Both lists are sorted by step.
pub enum Index {
    /// BP4. A step has no row if it is empty, and another for each flush.
    Rows(Vec<Row>),
    /// BP3.
    Runs { runs: Vec<Run>, names: Vec<Vec<u8>>, attributes: Range<u64> },
}

pub struct Row {
    pub step: usize,
    groups: u64,
    pub variables: Range<u64>,
    pub attributes: Range<u64>,
}

/// Sets of one variable that belong to one step.
pub struct Run {
    pub step: usize,
    pub name: usize,
    pub site: Site,
}

impl Tables {
    pub fn open_bp4(
        source: &Arc<dyn Source>,
        mut header: Header,
        index: &Windowed,
    ) -> Result<Self> {
        let len = index.size()? - HEADER_LEN;
        let mut rows = Vec::new();
        for number in 0..len / ROW_LEN {
            let bytes = index.read(HEADER_LEN + number * ROW_LEN, ROW_LEN)?;
            // After a crash a file can have its new length, and zeros for its new content.
            if bytes.iter().all(|&byte| byte == 0) {
                break;
            }
            rows.push(Row::parse(&bytes, number).blame(Part::Index)?);
        }
        let torn = rows.len() as u64 * ROW_LEN < len;
        let mut file = Windowed::new(source, Part::Metadata);
        if header.unfinished {
            // Another node's view of a growing `md.0` can lag behind its view of the index.
            let size = file.size()?;
            while rows.pop_if(|row| row.attributes.end > size).is_some() {}
        }
        header.unfinished |= torn;
        rows.sort_by_key(|row| row.step);
        let lens = rows.iter().map(|row| row.attributes.end - row.groups);
        file.reserve(lens.max().unwrap_or(0));
        if let Some(row) = rows.first() {
            header.column_major = is_column_major(&file, row.groups..row.variables.start)?;
        }
        Ok(Self { header, file, index: Index::Rows(rows), data: Part::Data })
    }

    pub fn open_bp3(source: &Arc<dyn Source>) -> Result<Self> {
        let mut file = Windowed::new(source, Part::Main);
        let size = file.size()?;
        let tail = file.read(size.saturating_sub(FOOTER_LEN as u64), FOOTER_LEN as u64)?;
        let Footer { mut header, tables, has_subfiles } =
            Footer::parse(&tail, size).blame(Part::Main)?;
        let [groups, variables, attributes] = tables;
        file.reserve(size.saturating_sub(groups));
        header.column_major = is_column_major(&file, groups..variables)?;
        let (mut runs, mut names) = (Vec::new(), Vec::new());
        entry::each(&file, &(variables..attributes), |entry| {
            add_runs(entry, names.len(), &mut runs).blame(Part::Main)?;
            names.push(entry.name.to_vec());
            Ok(())
        })?;
        runs.sort_by_key(|run| run.step);
        let attributes = attributes..size;
        Ok(Self {
            header,
            file,
            index: Index::Runs { runs, names, attributes },
            data: if has_subfiles { Part::Subfile } else { |_| Part::Main },
        })
    }
}

impl Row {
    fn parse(bytes: &[u8], rows_before: u64) -> Parsed<Self> {
        let [number, _, offsets @ ..] = Cursor(bytes).u64s::<6>()?;
        let [groups, variables, attributes, end] = offsets;
        if !offsets.is_sorted() {
            return Err(Damage("the tables of a step are out of order"));
        }
        Ok(Self {
            step: step_of(number, rows_before)?,
            groups,
            variables: variables..attributes,
            attributes: attributes..end,
        })
    }
}

/// The files count steps from 1.
fn step_of(number: u64, records_before: u64) -> Parsed<usize> {
    if number > records_before + MAX_EMPTY_STEPS {
        return Err(Damage("the number of a step is absurd"));
    }
    Ok(number.saturating_sub(1) as usize)
}

fn add_runs(entry: &entry::Entry<'_>, name: usize, runs: &mut Vec<Run>) -> Parsed<()> {
    let (mut sets, element) = (Cursor(entry.sets), entry.element);
    while !sets.0.is_empty() {
        let start = entry.end - sets.0.len() as u64;
        let step = step_of(Set::parse(&mut sets, element)?.step.into(), runs.len() as u64)?;
        let end = entry.end - sets.0.len() as u64;
        match runs.last_mut() {
            Some(run) if (run.name, run.step) == (name, step) => run.site.sets.end = end,
            _ => runs.push(Run { step, name, site: Site { sets: start..end, element } }),
        }
    }
    Ok(())
}

/// Asks the first entry of a process-group table.
fn is_column_major(file: &Windowed, table: Range<u64>) -> Result<bool> {
    const TABLE_HEAD: u64 = 16;
    let len = table.end - table.start;
    if len <= TABLE_HEAD {
        return Ok(false);
    }
    let bytes = file.read(table.start + TABLE_HEAD, (len - TABLE_HEAD).min(1 << 12))?;
    let mut entry = Cursor(&bytes);
    let flag = entry.u16().and_then(|_len| entry.str16()).and_then(|_name| entry.u8());
    Ok(flag.blame(file.part)? == b'y')
}
