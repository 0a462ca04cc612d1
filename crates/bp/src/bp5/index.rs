//! `md.idx`: where each step's metadata lies, and where each rank put its data.

use std::ops::Range;

use crate::cursor::{Cursor, words};
use crate::error::{Blame, Damage, Parsed};
use crate::header::HEADER_LEN;
use crate::window::Windowed;
use crate::{Part, Result};

/// A record's kind and length.
const RECORD_HEAD: u64 = 9;
/// The three numbers that start the body of either kind.
const BODY_HEAD: u64 = 24;

/// The tables by rank stay in the file: over many ranks and steps they run to gigabytes.
pub struct Index {
    file: Windowed,
    pub steps: Vec<Step>,
    /// The file ends inside a record.
    pub torn: bool,
}

pub struct Step {
    /// Its range of `md.0`.
    pub metadata: Range<u64>,
    pub ranks: u32,
    flushes: u32,
    /// The offset of each rank's subfile number.
    subfiles: u64,
    /// The offset of each rank's positions in its subfile.
    positions: u64,
}

/// Where one rank's data of one step went.
pub struct Placement {
    pub part: Part,
    /// Position and size of each flush, then the position of the rest.
    positions: Vec<u64>,
}

impl Index {
    pub fn read(file: Windowed) -> Result<Self> {
        let size = file.size()?;
        let (mut steps, mut writers) = (Vec::new(), None);
        let (mut scan, mut at) = (file.scan(), HEADER_LEN);
        while size - at >= RECORD_HEAD + BODY_HEAD {
            let mut cursor = Cursor(scan.read(at, RECORD_HEAD + BODY_HEAD)?);
            let kind = cursor.u8().blame(Part::Index)?;
            let [len, numbers @ ..] = cursor.u64s::<4>().blame(Part::Index)?;
            // After a crash a file can have its new length, and zeros for its new content.
            if kind == 0 || len > size - at - RECORD_HEAD {
                break;
            }
            let table = at + RECORD_HEAD + BODY_HEAD..at + RECORD_HEAD + len;
            at = table.end;
            match kind {
                b'w' => writers = Some(Writers::parse(numbers, table).blame(Part::Index)?),
                b's' => steps.push(Step::parse(numbers, table, writers).blame(Part::Index)?),
                _ => return Err(Damage("a record is of no known kind")).blame(Part::Index),
            }
        }
        let torn = at < size;
        Ok(Self { file, steps, torn })
    }

    pub fn placement(&self, step: &Step, rank: u32) -> Result<Placement> {
        let subfile = self.file.read(step.subfiles + 8 * u64::from(rank), 4)?;
        let len = 8 * (2 * u64::from(step.flushes) + 1);
        Ok(Placement {
            part: Part::Data(Cursor(&subfile).u32().blame(Part::Index)?),
            positions: words(&self.file.read(step.positions + len * u64::from(rank), len)?)
                .collect(),
        })
    }
}

/// The ranks that write the steps after this record. Their number can change when a run appends.
#[derive(Clone, Copy)]
struct Writers {
    ranks: u32,
    subfiles: u64,
}

impl Writers {
    fn parse([ranks, _aggregators, _subfiles]: [u64; 3], table: Range<u64>) -> Parsed<Self> {
        match u32::try_from(ranks) {
            Ok(ranks @ 1..) if holds(&table, u64::from(ranks)) => {
                Ok(Self { ranks, subfiles: table.start })
            }
            _ => Err(Damage("the number of writers is absurd")),
        }
    }
}

impl Step {
    fn parse(numbers: [u64; 3], table: Range<u64>, writers: Option<Writers>) -> Parsed<Self> {
        let [start, len, flushes] = numbers;
        let Writers { ranks, subfiles } = writers.ok_or(Damage("a step has no writers"))?;
        let words = |flushes| (2 * u64::from(flushes) + 1).saturating_mul(ranks.into());
        match u32::try_from(flushes) {
            Ok(flushes) if holds(&table, words(flushes)) => Ok(Self {
                metadata: start..start.saturating_add(len),
                ranks,
                flushes,
                subfiles,
                positions: table.start,
            }),
            _ => Err(Damage("the number of flushes in a step is absurd")),
        }
    }
}

fn holds(table: &Range<u64>, words: u64) -> bool {
    table.end.saturating_sub(table.start) / 8 >= words
}

impl Placement {
    /// The offset in the subfile of a `location`, which counts through all that the rank wrote.
    pub fn offset(&self, mut location: u64) -> u64 {
        let mut words = self.positions.iter().copied();
        loop {
            let position = words.next().unwrap_or(0);
            match words.next() {
                Some(size) if location >= size => location -= size,
                _ => return position.saturating_add(location),
            }
        }
    }
}
