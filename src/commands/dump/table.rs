//! Values as a table: a row for each particle, or for each cell with its coordinates.

use anyhow::{Result, ensure};
use series::{Axis, Batch, Column, Error, Quantity, Table, Values};
use store::{Dtype, Order, Progress, Region, Selection, Slab, cells};

use super::request::Bound;
use crate::output::Output;
use crate::table::{Chunk, Encoder, Field, Format, Kind, Schema, Sink, Writer};
use crate::text;

/// The room for an iteration's number in text.
const NUMBER_WIDTH: usize = 9;

/// The layout of a table, whose columns are those of the iteration that it was made from.
pub struct Rows {
    format: Format,
    encoder: Encoder,
    /// Whether rows begin with their iteration and time.
    timed: bool,
    /// Each column but those two.
    fields: Vec<Field>,
}

impl Rows {
    pub fn begin(
        bound: &Bound<'_>,
        format: Format,
        timed: bool,
        out: Output,
    ) -> Result<(Self, Writer)> {
        let fields = fields(bound);
        let mut all: Vec<_> = when(bound, timed).iter().map(Field::of).collect();
        all.iter_mut().take(1).for_each(|iteration| iteration.width = NUMBER_WIDTH);
        all.extend(fields.iter().cloned());
        let encoder = Encoder::new(format, Schema::new(all));
        let writer = encoder.writer(out)?;
        Ok((Self { format, encoder, timed, fields }, writer))
    }

    pub fn emit(
        &self,
        bound: &Bound<'_>,
        progress: &Progress,
        sink: Sink<'_>,
    ) -> Result<Vec<String>> {
        let (mut notes, when) = (self.compare(bound)?, when(bound, self.timed));
        let encode = |columns: Vec<Column>| {
            let rows = columns.first().map_or(0, |column| column.values.len());
            let gaps = columns.iter().map(Gaps::of).fold(Gaps::default(), Gaps::plus);
            let columns = when.iter().cloned().chain(columns).collect();
            (self.encoder.encode(Table { rows, columns, ..Table::default() }), gaps)
        };
        let mut gaps = Gaps::default();
        let write = |(chunk, more): (Chunk, Gaps)| {
            gaps = gaps.plus(more);
            sink(chunk)
        };
        if bound.is_particle_table {
            particles(bound, progress, encode, write)?;
        } else {
            let (quantity, axes) = (bound.quantity(), bound.quantity().axes());
            let columns = |window: &Region, slab: &Slab| {
                let mut columns = coordinates(&axes, window);
                columns.extend(Column::of_slab(&bound.columns[0].0, None, slab));
                encode(columns)
            };
            let all = Selection::all(&quantity.shape());
            bound.scope.windows(quantity, &all, Order::Rows, progress, columns, write)?;
        }
        notes.extend(bound.notes());
        for (count, what, has_nan) in
            [(gaps.floats, "value", true), (gaps.integers, "integer", false)]
        {
            let (counted, null) = (text::counted(count, what), self.format.null(has_nan));
            notes.extend((count > 0).then(|| format!("{counted} never written, given as {null}")));
        }
        if bound.has_factor() {
            notes.push(format!("these are stored values, in {}; --si gives SI", bound.unit()));
        }
        Ok(notes)
    }

    /// Fails if an iteration's numbers would be misread under the header, and names what has no column.
    fn compare(&self, bound: &Bound<'_>) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for own in fields(bound) {
            let Some(common) = self.fields.iter().find(|field| field.name == own.name) else {
                notes.push(format!("{} is left out, since the last iteration lacks it", own.name));
                continue;
            };
            let message =
                format!("{} has another type or unit than in the last iteration", own.name);
            let fits = own.kind == common.kind || own.kind == Kind::F32 && common.kind == Kind::F64;
            ensure!(fits && own.unit == common.unit, Error::Request(message));
        }
        Ok(notes)
    }
}

/// The values that were never written.
#[derive(Clone, Copy, Default)]
struct Gaps {
    floats: u64,
    integers: u64,
}

impl Gaps {
    fn of(column: &Column) -> Self {
        let count = column.present.iter().flatten().filter(|&&present| !present).count() as u64;
        match column.values {
            Values::Int(_) | Values::UInt(_) => Self { floats: 0, integers: count },
            _ => Self { floats: count, integers: 0 },
        }
    }

    fn plus(self, other: Self) -> Self {
        Self { floats: self.floats + other.floats, integers: self.integers + other.integers }
    }
}

fn when(bound: &Bound<'_>, timed: bool) -> Vec<Column> {
    let time = bound.scope.iteration().time;
    let columns = [
        Column::counts("iteration", [bound.scope.iteration().number]),
        Column::floats("time", time.and_then(|time| time.unit), [time.map(|time| time.value)]),
    ];
    columns.into_iter().filter(|_| timed).collect()
}

fn fields(bound: &Bound<'_>) -> Vec<Field> {
    let mut columns = Vec::new();
    if !bound.is_particle_table {
        let axes = bound.quantity().axes();
        columns = coordinates(&axes, &Region::whole(&vec![0; axes.len()]));
    }
    for (name, quantity) in &bound.columns {
        let unit = Some(bound.unit_of(quantity)).filter(|unit| !unit.is_empty());
        let dtype = quantity.dtype();
        let dtype =
            if bound.is_particle_table && dtype.is_float() { Dtype::Float64 } else { dtype };
        columns.extend(Column::of_bytes(name, unit.as_deref(), dtype, &[], None));
    }
    columns.iter().map(Field::of).collect()
}

/// For each axis, the coordinate of every cell of a window.
fn coordinates(axes: &[Axis], window: &Region) -> Vec<Column> {
    let column = |(at, axis): (usize, &Axis)| {
        let (outer, inner) = (cells(&window.count[..at]), cells(&window.count[at + 1..]));
        let run = |index| std::iter::repeat_n(axis.coordinate(index), inner as usize);
        let values = Vec::from_iter(window.range(at).flat_map(run)).repeat(outer as usize);
        let name = if axis.label.is_empty() { "index" } else { &axis.label };
        Column::new(name, axis.unit.as_deref(), Values::F64(values))
    };
    axes.iter().enumerate().map(column).collect()
}

/// One quantity of the particles in a window.
#[derive(Default)]
struct Gathered {
    /// Its values, if they are real.
    floats: Vec<f64>,
    /// Or else its cells, which keeps integers exact.
    bytes: Vec<u8>,
    /// As far as the last one that is unwritten.
    written: Vec<bool>,
    count: usize,
}

fn particles<R: Send>(
    bound: &Bound<'_>,
    progress: &Progress,
    encode: impl Fn(Vec<Column>) -> R + Sync,
    sink: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let quantities: Vec<_> = bound.columns.iter().map(|(_, quantity)| quantity.clone()).collect();
    let gather = |all: &mut Vec<Gathered>, batch: &Batch<'_>| {
        all.resize_with(quantities.len(), Gathered::default);
        for (at, (own, quantity)) in all.iter_mut().zip(&quantities).enumerate() {
            if quantity.dtype().is_float() {
                own.floats.extend_from_slice(batch.values(at));
            } else {
                batch.append_cells(at, &mut own.bytes);
            }
            if let Some(written) = batch.written(at) {
                own.written.resize(own.count, true);
                own.written.extend_from_slice(written);
            }
            own.count += batch.len();
        }
    };
    let columns = &bound.columns;
    let finish = |all: Vec<Gathered>| {
        let each = columns.iter().zip(all);
        encode(
            each.flat_map(|((name, quantity), own)| particle_columns(name, quantity, own))
                .collect(),
        )
    };
    bound.scope.scan(&quantities, progress, gather, finish, sink)
}

fn particle_columns(name: &str, quantity: &Quantity, mut own: Gathered) -> Vec<Column> {
    let written = (!own.written.is_empty()).then(|| {
        own.written.resize(own.count, true);
        own.written
    });
    if quantity.dtype().is_float() {
        vec![Column { present: written, ..Column::new(name, None, Values::F64(own.floats)) }]
    } else {
        Column::of_bytes(name, None, quantity.dtype(), &own.bytes, written.as_deref())
    }
}
