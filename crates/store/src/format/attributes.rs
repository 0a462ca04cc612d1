//! Attributes, with accessors that forgive the ways in which writers spell the same thing.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use crate::{Dtype, Number, Shape};

/// The value of an attribute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// A number, or an array of them.
    Numbers {
        /// Their stored type.
        dtype: Dtype,
        /// Empty for a single number.
        shape: Shape,
        /// The numbers in C order.
        numbers: SmallVec<[Number; 1]>,
    },
    /// A string.
    Text(CompactString),
    /// A list of strings.
    Texts(Vec<CompactString>),
    /// Why the value cannot be read.
    Unreadable(String),
}

impl Value {
    /// A single number.
    pub fn scalar(dtype: Dtype, number: Number) -> Self {
        Self::Numbers { dtype, shape: Shape::new(), numbers: [number].into() }
    }

    /// Numbers from packed cells in native byte order.
    pub fn from_cells(dtype: Dtype, shape: Shape, cells: &[u8]) -> Self {
        let numbers = match dtype {
            // Nearly all attributes are doubles, and a loop of their own is several times faster.
            Dtype::Float64 => {
                let cells = cells.as_chunks().0;
                let mut numbers = smallvec![Number::F64(0.0); cells.len()];
                for (number, &cell) in numbers.iter_mut().zip(cells) {
                    *number = Number::F64(f64::from_ne_bytes(cell));
                }
                numbers
            }
            _ => cells.chunks(dtype.size().max(1)).filter_map(|cell| dtype.number(cell)).collect(),
        };
        Self::Numbers { dtype, shape, numbers }
    }

    /// The numbers; a single one is a list of one, and anything else an empty list.
    pub fn numbers(&self) -> &[Number] {
        match self {
            Self::Numbers { numbers, .. } => numbers,
            _ => &[],
        }
    }

    /// The number, also from a list of one.
    pub fn number(&self) -> Option<Number> {
        match self.numbers() {
            &[number] => Some(number),
            _ => None,
        }
    }

    /// The strings without padding; a single one is a list of one.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        let texts = match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::Texts(texts) => texts,
            _ => &[],
        };
        texts.iter().map(|text| text.trim_matches([' ', '\0']))
    }

    /// The string without padding, also from a list of one.
    pub fn text(&self) -> Option<&str> {
        let mut texts = self.texts();
        if texts.len() == 1 { texts.next() } else { None }
    }
}

/// The attributes of one group or array.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attributes {
    list: Vec<(CompactString, Value)>,
    /// The names of strings that HDF5 stores with variable length, which openPMD rules out.
    variable_length: Vec<CompactString>,
}

impl Attributes {
    /// Adds an attribute whose name is not there yet.
    pub fn push(&mut self, name: impl Into<CompactString>, value: Value) {
        self.list.push((name.into(), value));
    }

    /// Makes room for more attributes.
    pub fn reserve(&mut self, more: usize) {
        self.list.reserve_exact(more);
    }

    pub(crate) fn sort(&mut self) {
        self.list.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    }

    pub(crate) fn mark_variable_length(&mut self, name: CompactString) {
        self.variable_length.push(name);
    }

    /// Whether an attribute is stored as strings of variable length.
    pub fn has_variable_length(&self, name: &str) -> bool {
        self.variable_length.iter().any(|own| own == name)
    }

    /// Names and values, in the store's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.list.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The value of that name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.list.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// The string of that name.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.text()
    }

    /// The number of that name.
    pub fn float(&self, name: &str) -> Option<f64> {
        Some(self.get(name)?.number()?.to_f64())
    }

    /// The numbers of that name; none if it is absent or not numeric.
    pub fn floats(&self, name: &str) -> SmallVec<[f64; 8]> {
        self.get(name)
            .map_or(&[][..], Value::numbers)
            .iter()
            .map(|number| number.to_f64())
            .collect()
    }
}

impl FromIterator<(CompactString, Value)> for Attributes {
    fn from_iter<I: IntoIterator<Item = (CompactString, Value)>>(attributes: I) -> Self {
        Self { list: attributes.into_iter().collect(), variable_length: Vec::new() }
    }
}
