//! The Arrow schema in a Parquet file's footer, which is where readers look for a column's metadata.
//!
//! It is one message of Arrow's `Message.fbs` and `Schema.fbs`, whose fields go by position.

use base64::{Engine, prelude::BASE64_STANDARD};
use flatbuffers::{
    FlatBufferBuilder, TableFinishedWIPOffset, WIPOffset, field_index_to_field_offset as slot,
};

use super::schema::{Field, Kind, Schema};

/// The key in the footer.
pub(super) const KEY: &str = "ARROW:schema";

const VERSION_5: i16 = 4;
const SCHEMA_MESSAGE: u8 = 1;
const INT: u8 = 2;
const FLOATING_POINT: u8 = 3;
const UTF8: u8 = 5;
const SINGLE: i16 = 1;
const DOUBLE: i16 = 2;

type Built = WIPOffset<TableFinishedWIPOffset>;

/// The value in the footer.
pub(super) fn encode(schema: &Schema) -> String {
    let out = &mut FlatBufferBuilder::new();
    let fields = schema.fields.iter().zip(&schema.headings);
    let fields: Vec<_> = fields.map(|(own, name)| field(out, own, name)).collect();
    let fields = out.create_vector(&fields);
    let schema = table(out, |out| out.push_slot_always(slot(1), fields));
    let message = table(out, |out| {
        out.push_slot_always(slot(0), VERSION_5);
        out.push_slot_always(slot(1), SCHEMA_MESSAGE);
        out.push_slot_always(slot(2), schema);
    });
    out.finish(message, None);
    let mut body = out.finished_data().to_vec();
    body.resize(body.len().next_multiple_of(8), 0);
    BASE64_STANDARD.encode([&[0xff; 4], &(body.len() as u32).to_le_bytes(), &body[..]].concat())
}

fn field(out: &mut FlatBufferBuilder<'_>, field: &Field, name: &str) -> Built {
    let (tag, kind) = kind(out, field.kind);
    let unit = field.unit.as_ref().map(|unit| {
        let (key, value) = (out.create_string("unit"), out.create_string(unit));
        table(out, |out| {
            out.push_slot_always(slot(0), key);
            out.push_slot_always(slot(1), value);
        })
    });
    let (name, children) = (out.create_string(name), out.create_vector::<Built>(&[]));
    let (nullable, metadata) = (true, out.create_vector(unit.as_slice()));
    table(out, |out| {
        out.push_slot_always(slot(0), name);
        out.push_slot_always(slot(1), nullable);
        out.push_slot_always(slot(2), tag);
        out.push_slot_always(slot(3), kind);
        out.push_slot_always(slot(5), children);
        out.push_slot_always(slot(6), metadata);
    })
}

/// A member of the union `Type`, and its tag.
fn kind(out: &mut FlatBufferBuilder<'_>, kind: Kind) -> (u8, Built) {
    match kind {
        Kind::Int | Kind::UInt => {
            let integer = table(out, |out| {
                out.push_slot_always(slot(0), i64::BITS);
                out.push_slot_always(slot(1), kind == Kind::Int);
            });
            (INT, integer)
        }
        Kind::F32 => (FLOATING_POINT, table(out, |out| out.push_slot_always(slot(0), SINGLE))),
        Kind::F64 => (FLOATING_POINT, table(out, |out| out.push_slot_always(slot(0), DOUBLE))),
        Kind::Text => (UTF8, table(out, |_| ())),
    }
}

fn table<'a>(
    out: &mut FlatBufferBuilder<'a>,
    fill: impl FnOnce(&mut FlatBufferBuilder<'a>),
) -> Built {
    let start = out.start_table();
    fill(out);
    out.end_table(start)
}
