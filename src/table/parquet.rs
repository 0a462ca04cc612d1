//! Parquet, plain and uncompressed: simulation data hardly shrinks, and this is as fast as the disk.

use std::io;
use std::sync::Arc;

use anyhow::Result;
use parquet::basic::{LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use series::{Column, Table, Values};

use super::arrow;
use super::schema::{Field, Kind, Schema};
use crate::output::Output;

/// A row group is written once it has this many cells, which wait in memory until then.
const GROUP_CELLS: usize = 2 << 20;
/// Rows that the library encodes at a time, and that make a page.
const PAGE_ROWS: usize = 1 << 15;

pub struct Writer {
    file: SerializedFileWriter<Output>,
    waiting: Vec<Table>,
    waiting_cells: usize,
}

impl Writer {
    pub(super) fn new(out: Output, schema: &Schema) -> Result<Self> {
        let columns = schema.fields.iter().zip(&schema.headings);
        let columns = columns.map(|(field, name)| column_type(field, name).map(Arc::new));
        let root =
            Type::group_type_builder("schema").with_fields(columns.collect::<Result<_, _>>()?);
        let units = KeyValue::new(arrow::KEY.into(), arrow::encode(schema));
        let mut properties = WriterProperties::builder()
            .set_dictionary_enabled(false)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_write_batch_size(PAGE_ROWS)
            .set_data_page_row_count_limit(PAGE_ROWS)
            .set_key_value_metadata(Some(vec![units]));
        for (field, name) in schema.fields.iter().zip(&schema.headings) {
            if field.kind == Kind::Text {
                properties = properties.set_column_dictionary_enabled(name.as_str().into(), true);
            }
        }
        let file = SerializedFileWriter::new(out, root.build()?.into(), properties.build().into());
        Ok(Self { file: file.map_err(cause)?, waiting: Vec::new(), waiting_cells: 0 })
    }

    pub(super) fn write(&mut self, rows: Table) -> Result<()> {
        self.waiting_cells += rows.rows * rows.columns.len();
        self.waiting.extend((rows.rows > 0).then_some(rows));
        if self.waiting_cells >= GROUP_CELLS {
            self.write_group().map_err(cause)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<()> {
        if !self.waiting.is_empty() {
            self.write_group().map_err(cause)?;
        }
        self.file.into_inner().map_err(cause)?.finish()
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let (mut group, mut at) = (self.file.next_row_group()?, 0);
        while let Some(mut out) = group.next_column()? {
            for table in &self.waiting {
                write_column(&mut out, &table.columns[at], table.rows)?;
            }
            out.close()?;
            at += 1;
        }
        group.close()?;
        self.waiting.clear();
        self.waiting_cells = 0;
        Ok(())
    }
}

fn column_type(field: &Field, name: &str) -> Result<Type, ParquetError> {
    let (physical, logical) = match field.kind {
        Kind::Int => (Physical::INT64, None),
        Kind::UInt => (Physical::INT64, Some(LogicalType::integer(64, false))),
        Kind::F32 => (Physical::FLOAT, None),
        Kind::F64 => (Physical::DOUBLE, None),
        Kind::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    Type::primitive_type_builder(name, physical)
        .with_logical_type(logical)
        .with_repetition(Repetition::OPTIONAL)
        .build()
}

fn write_column(
    out: &mut SerializedColumnWriter<'_>,
    column: &Column,
    rows: usize,
) -> Result<usize, ParquetError> {
    match &column.values {
        Values::Int(values) => write_values::<Int64Type>(out, column, rows, values),
        Values::UInt(values) => {
            write_values::<Int64Type>(out, column, rows, bytemuck::cast_slice(values))
        }
        Values::F32(values) => write_values::<FloatType>(out, column, rows, values),
        Values::F64(values) => write_values::<DoubleType>(out, column, rows, values),
        Values::Text(texts) => {
            let values: Vec<_> = texts.iter().map(|text| text.as_str().into()).collect();
            write_values::<ByteArrayType>(out, column, rows, &values)
        }
    }
}

/// Parquet takes the values that are there, and a level for each row: 1, or 0 for a null.
fn write_values<T: DataType>(
    out: &mut SerializedColumnWriter<'_>,
    column: &Column,
    rows: usize,
    values: &[T::T],
) -> Result<usize, ParquetError> {
    if column.present.is_none() && values.len() == rows {
        return out.typed::<T>().write_batch(values, Some(&vec![1; rows]), None);
    }
    let indices = (0..rows).map(|row| column.index(row));
    let levels: Vec<i16> = indices.clone().map(|at| at.is_some().into()).collect();
    let values: Vec<_> = indices.flatten().map(|at| values[at].clone()).collect();
    out.typed::<T>().write_batch(&values, Some(&levels), None)
}

/// The system's own error if there is one, so that a closed pipe is known for what it is.
fn cause(error: ParquetError) -> anyhow::Error {
    match error {
        ParquetError::External(inner) => inner
            .downcast::<io::Error>()
            .map_or_else(anyhow::Error::from_boxed, |error| (*error).into()),
        other => other.into(),
    }
}
