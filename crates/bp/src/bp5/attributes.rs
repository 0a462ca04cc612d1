//! The attributes in a rank's record, in both of BP5's encodings.

use super::ffs::{Body, Layout};
use super::fields::{coded_type, typed_name, value_type};
use super::{Records, Section};
use crate::cursor::{Cursor, words};
use crate::error::{Blame, Damage, Parsed};
use crate::window::Bytes;
use crate::{Attribute, Part, Result, Type, Values};

/// What the tag before a name adds to the type code if the attribute is a list.
const ARRAY_TAG: u8 = 18;
const ENTRY_LEN: u64 = 24;

type Visit<'a> = dyn FnMut(Attribute<'_>) + 'a;

impl Records {
    pub fn attributes(&self, step: usize, visit: &mut Visit<'_>) -> Result<()> {
        let mut previous: Option<Bytes> = None;
        self.records(step, Section::Attributes, |record| {
            let bytes = self.metadata.read(record.start, record.len)?;
            // Up to ADIOS2 2.10 every rank repeats the attributes that all ranks define.
            if previous.as_deref() != Some(&bytes) {
                let layout = self.formats.of(&bytes)?;
                match layout.name().blame(Part::Formats)? {
                    b"GenericAttributes" => listed(&layout, &bytes, visit),
                    _ => as_fields(&layout, &bytes, visit),
                }
                .blame(Part::Metadata)?;
                previous = Some(bytes);
            }
            Ok(())
        })
    }
}

/// From ADIOS2 2.9 on: a list of the numeric and a list of the string attributes that changed.
fn listed(layout: &Layout, record: &[u8], visit: &mut Visit<'_>) -> Parsed<()> {
    let body = Body(Cursor::at(record, layout.record_head(true))?.0);
    let [numeric_count, numeric, string_count, strings] = body.at(0)?.u64s()?;
    for (pointer, count) in [(numeric, numeric_count), (strings, string_count)] {
        let mut entries = Cursor(body.items(pointer, count, ENTRY_LEN)?);
        for _ in 0..count {
            let [name, len, data] = entries.u64s()?;
            let tagged = body.string(name)?.split_first();
            let (tag, name) = tagged.ok_or(Damage("an attribute has no name"))?;
            let code = tag.wrapping_sub(b'0');
            let is_array = code >= ARRAY_TAG;
            let element = coded_type((code - ARRAY_TAG * u8::from(is_array)).into())?;
            // The length counts strings, but bytes of numbers.
            let count = len / element.size().max(1) as u64;
            let values = values(body, element, data, count)?;
            visit(Attribute { name, is_array, restated: false, values });
        }
    }
    Ok(())
}

/// ADIOS2 2.8, and later without `UseOneTimeAttributes`: all attributes, named by the layout.
fn as_fields(layout: &Layout, record: &[u8], visit: &mut Visit<'_>) -> Parsed<()> {
    let fields = || (0..layout.fields.into()).map(|number| layout.field(number));
    let points = |text: &[u8]| text == b"string" || text.contains(&b'[');
    let has_pointers = fields().flatten().any(|field| points(field.type_text));
    let body = Body(Cursor::at(record, layout.record_head(has_pointers))?.0);
    let mut fields = fields();
    while let Some(field) = fields.next().transpose()? {
        let mut at = body.at(field.offset.into())?;
        visit(match field.name {
            [_, _, b'g', b'_', typed @ ..] => {
                let (element, _, name) = typed_name(typed)?;
                let values = match element {
                    Type::String => Values::Strings(vec![body.string(at.u64()?)?]),
                    _ => Values::Numbers(element, at.take(element.size() as u64)?),
                };
                Attribute { name, is_array: false, restated: true, values }
            }
            _ => {
                let list = fields.next().ok_or(Damage("an attribute has no values"))??;
                let pointer = body.at(list.offset.into())?.u64()?;
                Attribute {
                    name: list.name.get(4..).unwrap_or_default(),
                    is_array: true,
                    restated: true,
                    values: values(body, value_type(&list)?, pointer, at.u64()?)?,
                }
            }
        });
    }
    Ok(())
}

fn values(body: Body<'_>, element: Type, pointer: u64, count: u64) -> Parsed<Values<'_>> {
    if element != Type::String {
        let bytes = body.items(pointer, count, element.size() as u64)?;
        return Ok(Values::Numbers(element, bytes));
    }
    let strings = words(body.items(pointer, count, 8)?).map(|string| body.string(string));
    let mut room = body.0.len();
    // Pointers that share one long string would multiply it for whoever copies them.
    let fitting = strings.map(|string| {
        let string = string?;
        room = room.checked_sub(string.len()).ok_or(Damage("an attribute's strings overlap"))?;
        Ok(string)
    });
    fitting.collect::<Parsed<_>>().map(Values::Strings)
}
