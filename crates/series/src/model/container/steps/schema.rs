//! How openPMD-api spells attributes and arrays in ADIOS2.
//!
//! Ordinarily they are ADIOS2's attributes and variables. In the schema of 2021, which only
//! openPMD-api 0.14 and 0.15 know, attributes are variables too and arrays end in `/__data__`.

use std::borrow::Cow;
use std::sync::Arc;

use bp::{Attribute, Type, Values, Variable};
use store::Value;
use store::format::bp::{Bp, Recent, value};

use super::assignments::Assignments;
use crate::Result;

/// Put before the name of a `uint8` attribute, it names another that marks the first as a boolean.
pub(super) const BOOLEAN_MARK: &str = "__is_boolean__";
/// Put before the path of a group, it names the attribute that holds the last step with that group.
pub(super) const GROUP_TABLE: &str = "__openPMD_groups";
const BOOLEAN_MARK_2021: &str = "__openPMD_internal/is_boolean";
const SCHEMA_NUMBER: &[u8] = b"__openPMD_internal/openPMD2_adios2_schema";
const SCHEMA_2021: u64 = 20210209;
const ARRAY_ENDING_2021: &str = "/__data__";

/// The steps whose attributes stay decoded: the first, and a few for each thread at work.
const RECENT_STEPS: usize = 24;

pub(super) struct Schema {
    pub(super) bp: Arc<Bp>,
    /// Whether it is that of 2021, in which each step writes all of its iteration anew.
    pub(super) of_2021: bool,
    decoded: Recent<Assignments>,
}

impl Schema {
    pub(super) fn of(bp: Arc<Bp>) -> Result<Self> {
        let mut schema = Self { bp, of_2021: false, decoded: Recent::new(RECENT_STEPS) };
        let number =
            schema.attribute(0, SCHEMA_NUMBER)?.and_then(|number| number.number()?.to_integer());
        schema.of_2021 = number == Some(SCHEMA_2021.into());
        Ok(schema)
    }

    /// The path of the array that a variable holds, unless it holds an attribute.
    pub(super) fn array_path<'a>(&self, variable: &'a str) -> Option<&'a str> {
        if self.of_2021 { variable.strip_suffix(ARRAY_ENDING_2021) } else { Some(variable) }
    }

    /// All steps, for going through their attributes.
    pub(super) fn steps(&self) -> impl Iterator<Item = usize> {
        let metadata = self.bp.metadata();
        metadata.scan(0..metadata.steps(), bp::Section::Attributes)
    }

    /// Visits the names of the attributes that a step sets, and says whether it may only repeat them.
    pub(super) fn names(&self, step: usize, mut visit: impl FnMut(&[u8], bool)) -> Result<()> {
        self.stored_attributes(step, |attribute| visit(attribute.name, attribute.restated))?;
        self.attribute_variables(step, |variable| visit(&variable.name, false))
    }

    /// One attribute, if the step sets it.
    pub(super) fn attribute(&self, step: usize, name: &[u8]) -> Result<Option<Value>> {
        let mut found = None;
        self.stored_attributes(step, |attribute| {
            if attribute.name == name {
                found = Some(value(&attribute.values, attribute.is_array));
            }
        })?;
        self.attribute_variables(step, |variable| {
            if variable.name == name {
                found = Some(self.value_of(variable));
            }
        })?;
        Ok(found)
    }

    /// All attributes that a step sets.
    pub(super) fn assignments(&self, step: usize) -> Result<Arc<Assignments>> {
        self.decoded.get(step, || {
            let mut all = Assignments::default();
            self.stored_attributes(step, |attribute| {
                all.push(&self.name(attribute.name), &attribute)
            })?;
            self.attribute_variables(step, |variable| {
                all.push_value(&self.name(&variable.name), self.value_of(variable))
            })?;
            Ok(all.sorted())
        })
    }

    fn stored_attributes(&self, step: usize, visit: impl FnMut(Attribute<'_>)) -> Result<()> {
        self.bp.metadata().attributes(step, visit).map_err(|error| self.bp.blame(error))
    }

    fn attribute_variables(&self, step: usize, mut visit: impl FnMut(&Variable)) -> Result<()> {
        if self.of_2021 {
            for variable in self
                .bp
                .variables(step)?
                .iter()
                .filter(|variable| !variable.name.ends_with(ARRAY_ENDING_2021.as_bytes()))
            {
                visit(variable);
            }
        }
        Ok(())
    }

    fn name<'a>(&self, stored: &'a [u8]) -> Cow<'a, str> {
        let name = String::from_utf8_lossy(stored);
        match name.strip_prefix(BOOLEAN_MARK_2021).filter(|_| self.of_2021) {
            Some(marked) => format!("{BOOLEAN_MARK}{marked}").into(),
            None => name,
        }
    }

    /// Every rank writes all of an attribute, so the first block has it.
    fn value_of(&self, variable: &Variable) -> Value {
        let (count, bytes) = match self.bp.first_block(variable) {
            Ok(block) => block,
            Err(error) => return Value::Unreadable(error.to_string()),
        };
        let values = match (variable.element, &count[..]) {
            (Type::String, _) => Values::Strings(vec![&bytes]),
            // A list of strings is a table of characters, padded with NUL.
            (Type::Char | Type::I8 | Type::U8, &[_, width @ 1..=u64::MAX]) => Values::Strings(
                bytes
                    .chunks(width as usize)
                    .filter_map(|row| row.split(|&byte| byte == 0).next())
                    .collect(),
            ),
            (element, _) => Values::Numbers(element, &bytes),
        };
        value(&values, !count.is_empty())
    }
}

/// The name that an attribute marks as a boolean, or else its own.
pub(super) fn unmarked(name: &str) -> &str {
    [BOOLEAN_MARK, BOOLEAN_MARK_2021]
        .into_iter()
        .find_map(|mark| name.strip_prefix(mark))
        .unwrap_or(name)
}
