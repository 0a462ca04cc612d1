//! Attributes on their way into an extract.

use std::collections::BTreeMap;

use compact_str::CompactString;
use store::{Attributes, Dtype, Number, Value};

use crate::rules::{Rule, Type};
use crate::{Dimension, Scale};

/// Attributes that can be changed by name.
#[derive(Clone, Debug, Default)]
pub(super) struct AttributeMap(BTreeMap<CompactString, Value>);

pub(super) fn float(value: f64) -> Value {
    Value::scalar(Dtype::Float64, Number::F64(value))
}

pub(super) fn uint32(value: u32) -> Value {
    Value::scalar(Dtype::UInt32, Number::UInt(value.into()))
}

pub(super) fn floats(values: impl IntoIterator<Item = f64>) -> Value {
    list(Dtype::Float64, values.into_iter().map(Number::F64))
}

pub(super) fn list(dtype: Dtype, numbers: impl IntoIterator<Item = Number>) -> Value {
    let numbers: smallvec::SmallVec<_> = numbers.into_iter().collect();
    Value::Numbers { dtype, shape: [numbers.len() as u64].into_iter().collect(), numbers }
}

pub(super) fn text(text: impl Into<CompactString>) -> Value {
    Value::Text(text.into())
}

impl AttributeMap {
    /// A copy in which those that `rules` name have the types that the rules ask for. One that
    /// cannot have that type is left out.
    pub(super) fn new(source: &Attributes, rules: &[&[Rule]]) -> Self {
        let converted = source.iter().filter_map(|(name, value)| {
            let rule = rules.iter().copied().flatten().find(|(own, ..)| *own == name);
            let value = rule.map_or_else(|| Some(value.clone()), |rule| convert(value, rule.2))?;
            Some((name.into(), value))
        });
        Self(converted.collect())
    }

    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    pub(super) fn float(&self, name: &str) -> Option<f64> {
        Some(self.get(name)?.number()?.to_f64())
    }

    pub(super) fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.into(), value);
    }

    /// Gives an attribute a value unless it has one.
    pub(super) fn fill(&mut self, name: &str, value: Value) {
        self.0.entry(name.into()).or_insert(value);
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// Describes a mesh or record. All zeros stand for code units and for an unknown unit too.
    pub(super) fn set_dimension(&mut self, scales: &[&Scale]) {
        let mut dimensions = scales.iter().map(|scale| scale.dimension());
        let first = dimensions.next().flatten();
        let shared = first.filter(|_| dimensions.all(|other| other == first));
        self.set("unitDimension", floats(shared.unwrap_or(Dimension::NONE).0));
        self.fill("timeOffset", float(0.0));
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn to_attributes(&self) -> Attributes {
        self.0.iter().map(|(name, value)| (name.clone(), value.clone())).collect()
    }
}

fn convert(value: &Value, wanted: Type) -> Option<Value> {
    let (Type::One(types) | Type::List(types)) = wanted else {
        return match wanted {
            Type::Text => value.text().map(text),
            _ => (value.texts().len() > 0)
                .then(|| Value::Texts(value.texts().map(Into::into).collect())),
        };
    };
    let Value::Numbers { dtype: own, numbers, .. } = value else { return None };
    let dtype = [own.decoded(), Dtype::Float64].into_iter().find(|dtype| types.contains(dtype));
    let dtype = dtype.or(types.first().copied())?;
    let cast = |&number: &Number| match dtype {
        _ if dtype == *own => Some(number),
        Dtype::Float64 => Some(Number::F64(number.to_f64())),
        _ => Some(Number::UInt(number.to_integer()?.try_into().ok()?)),
    };
    let numbers: Vec<_> = numbers.iter().map(cast).collect::<Option<_>>()?;
    match (wanted, &numbers[..]) {
        (Type::List(_), _) => Some(list(dtype, numbers)),
        (_, &[only]) => Some(Value::scalar(dtype, only)),
        _ => None,
    }
}
