//! The names, units and types of a table's columns, which are fixed before its first row.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use series::{Column, Table, Values};
use store::Number;

/// The type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Int,
    UInt,
    F32,
    F64,
    Text,
}

impl Kind {
    fn of(values: &Values) -> Self {
        match values {
            Values::Int(_) => Self::Int,
            Values::UInt(_) => Self::UInt,
            Values::F32(_) => Self::F32,
            Values::F64(_) => Self::F64,
            Values::Text(_) => Self::Text,
        }
    }
}

/// What is known of a column beforehand.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub unit: Option<String>,
    pub kind: Kind,
    /// The characters of its longest value.
    pub width: usize,
}

impl Field {
    /// That of a column. For text, the column must hold the longest value.
    pub fn of(column: &Column) -> Self {
        let width = match &column.values {
            Values::Text(texts) => texts.iter().map(|text| text.chars().count()).max().unwrap_or(0),
            Values::Int(_) | Values::UInt(_) => 20,
            Values::F32(_) => 14,
            Values::F64(_) => 23,
        };
        let kind = Kind::of(&column.values);
        Self { name: column.name.clone(), unit: column.unit.clone(), kind, width }
    }

    /// A column in this field's type, with null for each value that does not fit.
    fn cast(&self, column: Column) -> Column {
        fn whole<T: TryFrom<i128>>(number: Option<Number>) -> Option<T> {
            number?.to_integer()?.try_into().ok()
        }
        let numbers = (0..column.values.len()).map(|row| column.number(row));
        let floats = numbers.clone().map(|number| number.map(Number::to_f64));
        match self.kind {
            kind if kind == Kind::of(&column.values) => column,
            Kind::Int => Column::nullable("", None, numbers.map(whole), Values::Int),
            Kind::UInt => Column::nullable("", None, numbers.map(whole), Values::UInt),
            Kind::F32 => Column::nullable("", None, floats.map(|x| Some(x? as f32)), Values::F32),
            Kind::F64 => Column::floats("", None, floats),
            Kind::Text => Column::nullable("", None, [None], Values::Text),
        }
    }
}

/// The columns of a table.
pub struct Schema {
    pub fields: Vec<Field>,
    /// Their names, made to differ as pandas does it: `time`, `time.1`.
    pub headings: Vec<String>,
}

impl Schema {
    pub fn new(fields: Vec<Field>) -> Self {
        let mut taken = HashSet::new();
        let heading = |Field { name, .. }: &Field| {
            let numbered = (1..).map(|count| format!("{name}.{count}"));
            [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone()))
        };
        Self { headings: fields.iter().filter_map(heading).collect(), fields }
    }

    /// That of some rows.
    pub fn of(rows: &Table) -> Self {
        Self::new(rows.columns.iter().map(Field::of).collect())
    }

    /// The rows with one column for each field, in its type.
    pub(super) fn arrange(&self, mut rows: Table) -> Table {
        let column = |field: &Field| {
            let at = rows.columns.iter().position(|column| column.name == field.name);
            field.cast(
                at.map_or_else(|| Column::floats("", None, [None]), |at| rows.columns.remove(at)),
            )
        };
        Table { columns: self.fields.iter().map(column).collect(), ..rows }
    }
}
