//! Named columns with units: what is measured in an iteration, and what tables are written from.

use store::{Dtype, Number, Slab};

/// Some rows of a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// How many rows.
    pub rows: usize,
    /// Each has a value for every row, or one value that stands in all of them.
    pub columns: Vec<Column>,
    /// If the rows lie along a line, as slices do: the position of the column with their coordinate.
    pub along: Option<usize>,
    /// What changes how the numbers are to be read.
    pub notes: Vec<String>,
}

impl Table {
    /// A table with as many rows as its longest column.
    pub fn new(columns: Vec<Column>) -> Self {
        let rows = columns.iter().map(|column| column.values.len()).max().unwrap_or(0);
        Self { rows, columns, along: None, notes: Vec::new() }
    }

    /// The first column of that name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }
}

/// One quantity, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its heading.
    pub name: String,
    /// The unit of its values, if they have a known one.
    pub unit: Option<String>,
    /// Its values. Those of null rows mean nothing.
    pub values: Values,
    /// For each value, whether it is not null; `None` if none is.
    pub present: Option<Vec<bool>>,
}

/// The values of a [`Column`].
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each is named for what it holds")]
pub enum Values {
    Int(Vec<i64>),
    UInt(Vec<u64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
    Text(Vec<String>),
}

impl Values {
    /// How many there are.
    pub fn len(&self) -> usize {
        match self {
            Self::Int(values) => values.len(),
            Self::UInt(values) => values.len(),
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
            Self::Text(values) => values.len(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Column {
    /// A column without nulls.
    pub fn new(name: impl Into<String>, unit: Option<&str>, values: Values) -> Self {
        Self { name: name.into(), unit: unit.map(Into::into), values, present: None }
    }

    /// Real numbers and nulls.
    pub fn floats(
        name: impl Into<String>,
        unit: Option<&str>,
        values: impl IntoIterator<Item = Option<f64>>,
    ) -> Self {
        Self::nullable(name, unit, values, Values::F64)
    }

    /// Counts and nulls.
    pub fn counts(name: impl Into<String>, values: impl IntoIterator<Item = Option<u64>>) -> Self {
        Self::nullable(name, None, values, Values::UInt)
    }

    /// Values of the type that `wrap` takes, and nulls.
    pub fn nullable<T: Default>(
        name: impl Into<String>,
        unit: Option<&str>,
        values: impl IntoIterator<Item = Option<T>>,
        wrap: fn(Vec<T>) -> Values,
    ) -> Self {
        let (present, values): (Vec<_>, _) =
            values.into_iter().map(|value| (value.is_some(), value.unwrap_or_default())).unzip();
        let present = present.contains(&false).then_some(present);
        Self { present, ..Self::new(name, unit, wrap(values)) }
    }

    /// The cells of a slab, with null for those that are unwritten. See [`Column::of_bytes`].
    pub fn of_slab(name: &str, unit: Option<&str>, slab: &Slab) -> Vec<Self> {
        Self::of_bytes(name, unit, slab.cells().dtype(), slab.cells().bytes(), slab.written())
    }

    /// Packed cells as one column, or complex ones as the two `real(name)` and `imag(name)`.
    pub fn of_bytes(
        name: &str,
        unit: Option<&str>,
        dtype: Dtype,
        bytes: &[u8],
        written: Option<&[bool]>,
    ) -> Vec<Self> {
        let numbers =
            || bytes.chunks_exact(dtype.size().max(1)).filter_map(|cell| dtype.number(cell));
        let integers = || numbers().filter_map(Number::to_integer);
        let part = |at: usize| Values::F64(numbers().map(|number| number.parts()[at]).collect());
        let column = |name: &str, values| Self {
            present: written.map(<[bool]>::to_vec),
            ..Self::new(name, unit, values)
        };
        let values = match dtype {
            _ if dtype.is_complex() => {
                let names = ["real", "imag"].into_iter().enumerate();
                return names
                    .map(|(at, own)| column(&format!("{own}({name})"), part(at)))
                    .collect();
            }
            Dtype::Float16 | Dtype::Float32 => {
                Values::F32(numbers().map(|number| number.to_f64() as f32).collect())
            }
            _ if dtype.is_float() => part(0),
            Dtype::UInt64 => Values::UInt(integers().map(|integer| integer as u64).collect()),
            _ => Values::Int(integers().map(|integer| integer as i64).collect()),
        };
        vec![column(name, values)]
    }

    /// Whether its one value stands in every row.
    pub fn is_constant(&self) -> bool {
        self.values.len() == 1
    }

    /// The number in a row, unless that is null or text.
    #[inline]
    pub fn number(&self, row: usize) -> Option<Number> {
        let at = self.index(row)?;
        match &self.values {
            Values::Int(values) => values.get(at).copied().map(Number::Int),
            Values::UInt(values) => values.get(at).copied().map(Number::UInt),
            Values::F32(values) => values.get(at).copied().map(Number::F32),
            Values::F64(values) => values.get(at).copied().map(Number::F64),
            Values::Text(_) => None,
        }
    }

    /// The text in a row, unless that is null or a number.
    pub fn text(&self, row: usize) -> Option<&str> {
        let Values::Text(values) = &self.values else { return None };
        values.get(self.index(row)?).map(String::as_str)
    }

    /// Where the value of a row is, unless it is null.
    #[inline]
    pub fn index(&self, row: usize) -> Option<usize> {
        let at = if self.is_constant() { 0 } else { row };
        self.present.as_ref().is_none_or(|present| present.get(at) == Some(&true)).then_some(at)
    }
}
