//! A set of tagged items, which describes one block or one attribute.

use super::entry::{Entry, coded_type};
use crate::block::{Axes, JOINED};
use crate::cursor::{Cursor, words};
use crate::error::{Damage, Parsed};
use crate::{Attribute, Header, Kind, Number, Operator, Type, Values, Version};

/// The shape that marks a local value.
const LOCAL_VALUE: u64 = u64::MAX - 2;

const VALUE: u8 = 0;
const MIN: u8 = 1;
const MAX: u8 = 2;
const HEADER_OFFSET: u8 = 3;
pub const DIMENSIONS: u8 = 4;
pub const PAYLOAD_OFFSET: u8 = 6;
pub const SUBFILE: u8 = 7;
pub const STEP: u8 = 8;
const STATISTICS_MASK: u8 = 9;
const STATISTICS: u8 = 10;
pub const OPERATOR: u8 = 11;
const MIN_MAX: u8 = 12;

pub struct Set<'a> {
    pub element: Type,
    /// Count, shape and start of each axis in turn.
    dimensions: &'a [u8],
    pub value: Option<&'a [u8]>,
    pub min: Option<Number>,
    pub max: Option<Number>,
    pub offset: Option<u64>,
    pub subfile: u32,
    pub step: u32,
    statistics_mask: u32,
    /// The operator's name and its own data.
    operator: Option<(&'a [u8], &'a [u8])>,
}

impl<'a> Set<'a> {
    pub fn parse(sets: &mut Cursor<'a>, element: Type) -> Parsed<Self> {
        let mut items = items(sets)?;
        let mut set = Self::new(element);
        while !items.0.is_empty() {
            match items.u8()? {
                VALUE if element == Type::String => set.value = Some(items.str16()?),
                VALUE => set.value = Some(items.take(element.size() as u64)?),
                tag => set.read(tag, &mut items)?,
            }
        }
        Ok(set)
    }

    fn new(element: Type) -> Self {
        Self {
            element,
            dimensions: &[],
            value: None,
            min: None,
            max: None,
            offset: None,
            subfile: 0,
            step: 0,
            statistics_mask: 0,
            operator: None,
        }
    }

    /// Reads any item but the value, whose length depends on what the set describes.
    fn read(&mut self, tag: u8, items: &mut Cursor<'a>) -> Parsed<()> {
        match tag {
            MIN => self.min = self.number(items)?,
            MAX => self.max = self.number(items)?,
            HEADER_OFFSET => _ = items.u64()?,
            DIMENSIONS => self.dimensions = dimensions(items)?,
            PAYLOAD_OFFSET => self.offset = Some(items.u64()?),
            SUBFILE => self.subfile = items.u32()?,
            STEP => self.step = items.u32()?,
            STATISTICS_MASK => self.statistics_mask = items.u32()?,
            STATISTICS => self.read_statistics(items)?,
            OPERATOR => {
                let name = items.str8()?;
                // ADIOS 1 describes the compressed bytes in the entry, and the array only here.
                self.element = coded_type(items.u8()?)?;
                self.dimensions = dimensions(items)?;
                self.operator = Some((name, items.str16()?));
            }
            MIN_MAX => {
                let parts = u64::from(items.u16()?);
                (self.min, self.max) = (self.number(items)?, self.number(items)?);
                if parts > 1 {
                    let rank = self.dimensions.len() as u64 / 24;
                    items.take(1 + 8 + 2 * rank + 2 * parts * self.element.size() as u64)?;
                }
            }
            // Items have no length, so nothing after an unknown one can be found.
            _ => items.0 = &[],
        }
        Ok(())
    }

    fn number(&self, items: &mut Cursor<'_>) -> Parsed<Option<Number>> {
        Ok(self.element.number(items.take(self.element.size() as u64)?))
    }

    /// ADIOS 1's minimum, maximum, count, sum, sum of squares, histogram and finite flag.
    fn read_statistics(&mut self, items: &mut Cursor<'_>) -> Parsed<()> {
        let has = |bit: u32| self.statistics_mask >> bit & 1 == 1;
        if has(5) || matches!(self.element, Type::ComplexF32 | Type::ComplexF64) {
            items.0 = &[];
            return Ok(());
        }
        let min = if has(0) { self.number(items)? } else { None };
        let max = if has(1) { self.number(items)? } else { None };
        let rest = [(2, 4), (3, 8), (4, 8), (6, 1)].into_iter().filter(|&(bit, _)| has(bit));
        items.take(rest.map(|(_, len)| len).sum())?;
        (self.min, self.max) = (min, max);
        Ok(())
    }

    /// Fills in the block's axes, which also tell the kind of its variable.
    pub fn place(&self, axes: &mut Axes, column_major: bool) -> Parsed<Kind> {
        let Axes { shape, start, count } = axes;
        for (first, dims) in [&mut *count, shape, start].into_iter().enumerate() {
            dims.set(words(self.dimensions).skip(first).step_by(3), column_major)?;
        }
        let is_zero = |dims: &[u64]| dims.iter().all(|&extent| extent == 0);
        Ok(match **shape {
            [] => Kind::GlobalValue,
            [LOCAL_VALUE] => {
                (shape[0], count[0]) = (JOINED, 1);
                Kind::LocalValue
            }
            _ if shape.contains(&JOINED) => Kind::JoinedArray,
            _ if is_zero(shape) && !count.contains(&0) => Kind::LocalArray,
            _ => Kind::GlobalArray,
        })
    }

    /// The operator, and the stored length.
    pub fn operator(&self, header: &Header) -> Parsed<Option<(Operator, u64)>> {
        let Some((name, data)) = self.operator else {
            return Ok(None);
        };
        let len = match header.version {
            Some(Version(..2, ..)) => 0,
            _ => Cursor::at(data, 8)?.u64()?,
        };
        Ok(Some((Operator::of_table(name, data, header)?, len)))
    }
}

/// The attribute in an entry, unless it has no value: ADIOS 1 could name a variable instead.
pub fn attribute<'a>(entry: &'a Entry<'_>) -> Parsed<Option<Attribute<'a>>> {
    let mut items = items(&mut Cursor(entry.sets))?;
    let mut set = Set::new(entry.element);
    while !items.0.is_empty() {
        let tag = items.u8()?;
        if tag != VALUE {
            set.read(tag, &mut items)?;
            continue;
        }
        let count = words(set.dimensions).next().unwrap_or(1);
        let (is_array, values) = match entry.element {
            Type::String => {
                let count = if entry.is_string_array { count } else { 1 };
                let strings = (0..count).map(|_| items.str16()).collect::<Parsed<_>>()?;
                (entry.is_string_array, Values::Strings(strings))
            }
            element => {
                let bytes = items.items(count, element.size() as u64)?;
                (count != 1, Values::Numbers(element, bytes))
            }
        };
        return Ok(Some(Attribute { name: &entry.name, is_array, restated: false, values }));
    }
    Ok(None)
}

/// The items of the next set.
fn items<'a>(sets: &mut Cursor<'a>) -> Parsed<Cursor<'a>> {
    let (_count, len) = (sets.u8()?, sets.u32()?);
    sets.take(len.into()).map(Cursor)
}

fn dimensions<'a>(items: &mut Cursor<'a>) -> Parsed<&'a [u8]> {
    let (rank, triples) = (items.u8()?, items.str16()?);
    if triples.len() != 24 * usize::from(rank) {
        return Err(Damage("the axes of a block do not match their number"));
    }
    Ok(triples)
}
