//! Values in their shape: as text, CSV, JSON or npy.

use std::io::{Seek, SeekFrom, Write};

use anyhow::{Result, ensure};
use series::{Error, Item, Quantity};
use store::{Dtype, Order, Progress, Region, Selection, Shape, Slab, cells};

use super::grid::Grid;
use super::request::Bound;
use super::scatter::Scatter;
use crate::json::{self, AxisJson, Float};
use crate::output::Output;
use crate::table::{Chunk, Format, Sink, Writer, npy};
use crate::text;

/// Cells that are made up at a time for an iteration that cannot be read.
const GAP_CELLS: u64 = 1 << 16;

/// The layout of an array. In npy, every iteration must be like the one that it was made from.
pub struct Array {
    format: Format,
    dtype: Dtype,
    shape: Shape,
    unit: String,
}

impl Array {
    /// `iterations` is the length of a leading axis, if there is to be one.
    pub fn begin(
        bound: &Bound<'_>,
        format: Format,
        iterations: Option<usize>,
        mut out: Output,
    ) -> Result<(Self, Writer)> {
        let (dtype, shape) = (bound.quantity().dtype(), bound.quantity().shape());
        if format == Format::Npy {
            let leading = iterations.map(|count| count as u64);
            let shape = Vec::from_iter(leading.into_iter().chain(shape.iter().copied()));
            out.write_all(&npy::array_header(dtype, &shape))?;
        }
        Ok((Self { format, dtype, shape, unit: bound.unit() }, Writer::Bytes(out)))
    }

    pub fn emit(
        &self,
        bound: &Bound<'_>,
        progress: &Progress,
        sink: Sink<'_>,
    ) -> Result<Vec<String>> {
        let (quantity, selection) = (bound.quantity(), bound.stored_selection());
        let (grid, all) = (Grid::new(self.format, &selection), Selection::all(&quantity.shape()));
        let whole = Region::whole(&all.counts());
        sink(Chunk::Bytes(self.heading(bound, &selection)?))?;
        let encode = |window: &Region, slab: &Slab| {
            let first = whole.position_of(&window.start);
            let bytes = if self.format == Format::Npy {
                npy_cells(slab)
            } else {
                grid.numbers(first, slab)
            };
            (bytes, slab.unwritten())
        };
        let mut unwritten = 0;
        bound.scope.windows(quantity, &all, Order::Rows, progress, encode, |(bytes, gaps)| {
            unwritten += gaps;
            sink(Chunk::Bytes(bytes))
        })?;
        grid.end(|bytes| sink(Chunk::Bytes(bytes.to_vec())))?;
        Ok(self.notes(bound, unwritten))
    }

    /// Like [`Array::emit`] for an npy file, which can take the cells in the cheapest order. That
    /// leaves out the gaps of a sparse array, for which it gives `None` and goes back to the start.
    pub fn scatter(
        &self,
        bound: &Bound<'_>,
        progress: &Progress,
        out: &mut Output,
    ) -> Result<Option<Vec<String>>> {
        let (start, all) = (out.stream_position()?, Selection::all(&self.shape));
        let mut file = Scatter::new(&mut *out, &self.shape, self.dtype.size())?;
        let encode =
            |window: &Region, slab: &Slab| (window.clone(), npy_cells(slab), slab.unwritten());
        let (mut seen, mut unwritten) = (0, 0);
        bound.scope.windows(
            bound.quantity(),
            &all,
            Order::Any,
            progress,
            encode,
            |(window, bytes, gaps)| {
                (seen, unwritten) = (seen + window.cells(), unwritten + gaps);
                anyhow::Ok(file.write(&window, &bytes)?)
            },
        )?;
        file.flush()?;
        out.seek(SeekFrom::Start(start))?;
        Ok((seen == all.cells()).then(|| self.notes(bound, unwritten)))
    }

    fn notes(&self, bound: &Bound<'_>, unwritten: u64) -> Vec<String> {
        let (all, name) = (cells(&bound.quantity().shape()), bound.name());
        let null = self.format.null(!npy_nan(self.dtype).is_empty());
        let gaps = format!(
            "{unwritten} of {all} cells of {name} were never written, and are given as {null}"
        );
        bound.notes().into_iter().chain((unwritten > 0).then_some(gaps)).collect()
    }

    /// Ends an iteration that failed after `written` bytes, so that the next begins in its place.
    pub fn make_up(&self, written: u64, sink: Sink<'_>) -> Result<()> {
        if self.format != Format::Npy {
            return sink(Chunk::Bytes(Vec::from_iter((written > 0).then_some(b'\n'))));
        }
        let (size, nan) = (self.dtype.size(), npy_nan(self.dtype));
        let gap = if nan.is_empty() { vec![0; size] } else { nan.repeat(size / nan.len()) };
        let missing = cells(&self.shape) - written / size as u64;
        (0..missing).step_by(GAP_CELLS as usize).try_for_each(|done| {
            sink(Chunk::Bytes(gap.repeat(GAP_CELLS.min(missing - done) as usize)))
        })
    }

    /// What comes before the values of an iteration.
    fn heading(&self, bound: &Bound<'_>, selection: &Selection) -> Result<Vec<u8>> {
        let quantity = bound.quantity();
        Ok(match self.format {
            Format::Text => format!("# {}\n", text::escape(&title(bound, selection))).into(),
            Format::Json => json_heading(bound, quantity),
            Format::Npy => {
                let describe = |dtype: Dtype, shape: &[u64], unit: &str| {
                    format!("{} {} {unit}", text::shape(shape), dtype.name()).trim_end().to_owned()
                };
                let own = describe(quantity.dtype(), &quantity.shape(), &bound.unit());
                let common = describe(self.dtype, &self.shape, &self.unit);
                let message = format!("{} is {own}, and the array is of {common}", bound.name());
                ensure!(own == common, Error::Request(message));
                Vec::new()
            }
            Format::Csv | Format::Parquet => Vec::new(),
        })
    }
}

fn json_heading(bound: &Bound<'_>, quantity: &Quantity) -> Vec<u8> {
    #[derive(serde::Serialize)]
    struct Heading<'a> {
        iteration: Option<u64>,
        time: Option<Float>,
        unit: Option<&'a str>,
        /// What the numbers are worth instead, as in `stats`.
        #[serde(skip_serializing_if = "Option::is_none")]
        scale: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        axes: Option<Vec<AxisJson<'a>>>,
        shape: &'a [u64],
    }
    let (unit, axes, shape, mut out) =
        (quantity.unit(), quantity.axes(), quantity.shape(), Vec::new());
    let is_gridless = |item: &Item| item.component.as_ref().is_some_and(|own| own.grid.is_none());
    let has_axes = quantity.species().is_none() && !bound.item.is_some_and(is_gridless);
    let heading = Heading {
        iteration: bound.scope.iteration().number,
        time: bound.scope.iteration().time.map(|time| Float(time.value)),
        unit: unit.as_deref(),
        scale: Some(bound.unit()).filter(|scale| unit.is_none() && !scale.is_empty()),
        axes: has_axes.then(|| axes.iter().map(AxisJson::new).collect()),
        shape: &shape,
    };
    json::push(&mut out, &heading);
    // The values are streamed into the same object.
    out.pop();
    out.extend(b",\"values\":");
    out
}

fn title(bound: &Bound<'_>, selection: &Selection) -> String {
    let component = bound.item.and_then(|item| item.component.as_ref());
    let axes = component.and_then(|component| component.grid.as_ref()).map(|grid| &grid.axes);
    let dropped = axes.into_iter().flatten().zip(&selection.spans).filter(|(_, span)| span.dropped);
    let places = dropped.map(|(axis, span)| {
        let place = text::quantity(axis.coordinate(span.start), axis.unit.as_deref());
        format!("{} = {place}", axis.label)
    });
    let facts = [
        bound.name().into(),
        bound
            .scope
            .iteration()
            .number
            .map(|number| format!("iteration {number}"))
            .unwrap_or_default(),
        bound.quantity().dtype().name().into(),
        text::shape(&selection.shape()),
        bound.unit(),
    ];
    let notes = component.into_iter().flat_map(|component| component.notes.iter().cloned());
    text::join(facts.into_iter().filter(|fact| !fact.is_empty()).chain(places).chain(notes), ", ")
}

/// The bytes of one NaN in a type, or none if it has no such value.
fn npy_nan(dtype: Dtype) -> Vec<u8> {
    match dtype {
        Dtype::Float16 => store::f16::NAN.to_ne_bytes().into(),
        Dtype::Float32 | Dtype::Complex64 => f32::NAN.to_ne_bytes().into(),
        Dtype::Float64 | Dtype::Complex128 => f64::NAN.to_ne_bytes().into(),
        _ => Vec::new(),
    }
}

/// The cells, with NaN for those that are unwritten if the type has it.
fn npy_cells(slab: &Slab) -> Vec<u8> {
    let (dtype, mut bytes) = (slab.cells().dtype(), slab.cells().bytes().to_vec());
    let nan = npy_nan(dtype);
    let cells = bytes.chunks_exact_mut(dtype.size()).zip(slab.written().unwrap_or_default());
    for (cell, _) in cells.filter(|(_, written)| !**written) {
        cell.iter_mut().zip(nan.iter().cycle()).for_each(|(byte, nan)| *byte = *nan);
    }
    bytes
}
