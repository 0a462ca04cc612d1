//! The groups and arrays that an extract consists of.

use store::{Dtype, Number, Selection, Value};

use super::attributes::{AttributeMap, float, floats, list, uint32};
use crate::model::marks::CODE_UNITS_MARK;
use crate::rules::{self, Rule};
use crate::{Component, Dimension, Error, Filter, Item, Iteration, Place, Result, Scale};

/// What to take of each mesh and species, and how to store it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The cells of each mesh. Only its slice and its coordinates count.
    pub place: Place,
    /// Keeps every so many cells along each axis with even spacing.
    pub stride: Option<u64>,
    /// The particles of each species.
    pub filter: Filter,
    /// Keeps this share of them, and raises their weights to match.
    pub sample: Option<f64>,
    /// Stores meshes in single precision.
    pub float32: bool,
    /// Shuffles and gzips the arrays.
    pub compress: bool,
}

impl Options {
    /// Whether the size of an extract depends on the values.
    pub fn may_shrink(&self) -> bool {
        self.has_cuts() || self.compress
    }

    pub(super) fn has_cuts(&self) -> bool {
        !self.filter.cuts.is_empty() || self.filter.held.is_some()
    }

    pub(super) fn drops_particles(&self) -> bool {
        self.has_cuts() || self.sample.is_some()
    }
}

/// A group or an array, with its path below the iteration.
#[derive(Clone)]
pub(super) struct Node {
    pub(super) path: String,
    pub(super) attributes: AttributeMap,
    pub(super) content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    Group,
    /// A group that stands for an array of one value. Its `shape` is yet to be set.
    Constant,
    /// Cells of the item with that id.
    Copy {
        item: usize,
        selection: Selection,
        dtype: Dtype,
    },
    /// A value for each particle that is kept.
    Column(Column),
}

#[derive(Clone)]
pub(super) struct Column {
    pub(super) source: Source,
    /// What the values are multiplied by.
    pub(super) factor: f64,
    pub(super) dtype: Dtype,
}

#[derive(Clone)]
pub(super) enum Source {
    /// The stored values of the item with that id.
    Stored(usize),
    Expression(String),
}

impl Node {
    pub(super) fn group(path: impl Into<String>, attributes: AttributeMap) -> Self {
        Self { path: path.into(), attributes, content: Content::Group }
    }

    /// The group that an item is, or a start on its array.
    pub(super) fn of(item: &Item, rules: &[&[Rule]]) -> Self {
        let rules = [rules, &[rules::COMPONENT]].concat();
        let mut node = Self::group(&item.path, AttributeMap::new(&item.attributes, &rules));
        if let Some(component) = &item.component {
            node.set_scale(&component.scale);
        }
        node
    }

    pub(super) fn path_below(&self, group: &str) -> String {
        format!("{group}/{}", self.path)
    }

    fn set_scale(&mut self, scale: &Scale) {
        self.attributes.set("unitSI", float(scale.factor()));
        match scale.code_units {
            true => self.attributes.set(CODE_UNITS_MARK, uint32(1)),
            false => self.attributes.remove(CODE_UNITS_MARK),
        }
        // A component may carry its own, which then must not contradict the model.
        if self.attributes.get("unitDimension").is_some() {
            let powers = scale.dimension().unwrap_or(Dimension::NONE).0;
            self.attributes.set("unitDimension", floats(powers));
        }
    }

    pub(super) fn make_constant(&mut self, dtype: Dtype, value: Number) {
        self.attributes.set("value", Value::scalar(dtype.decoded(), value));
        self.content = Content::Constant;
    }

    pub(super) fn set_shape(&mut self, shape: &[u64]) {
        self.attributes.set("shape", list(Dtype::UInt64, shape.iter().copied().map(Number::UInt)));
    }

    /// Gives it the selected cells of a component.
    pub(super) fn take(
        &mut self,
        item: &Item,
        component: &Component,
        selection: Selection,
        float32: bool,
    ) {
        match component.constant {
            Some(value) => {
                self.make_constant(component.dtype, value);
                self.set_shape(&selection.shape());
            }
            None => {
                let dtype = stored_as(component.dtype, float32);
                self.content = Content::Copy { item: item.id, selection, dtype };
            }
        }
    }
}

/// The type that every reader has for cells of a type.
fn stored_as(dtype: Dtype, float32: bool) -> Dtype {
    match dtype.decoded() {
        Dtype::Float16 => Dtype::Float32,
        Dtype::Float64 if float32 => Dtype::Float32,
        Dtype::Complex128 if float32 => Dtype::Complex64,
        other => other,
    }
}

/// An item's component and its shape, if it is one that can be written.
pub(super) fn numeric<'a>(
    iteration: &Iteration,
    item: &'a Item,
) -> Result<(&'a Component, &'a [u64])> {
    let component = iteration.component(item)?;
    let refusal = |what| Error::Request(format!("{} {what}", item.path));
    let shape = component.shape.as_deref().ok_or_else(|| refusal("is a local array"))?;
    component
        .dtype
        .is_numeric()
        .then_some((component, shape))
        .ok_or_else(|| refusal("holds no numbers"))
}

/// The items at and below one that have nothing below them.
pub(super) fn leaves<'a>(
    iteration: &'a Iteration,
    item: &'a Item,
) -> impl Iterator<Item = &'a Item> {
    std::iter::once(item)
        .chain(iteration.below(item))
        .filter(|item| iteration.below(item).is_empty())
}

/// The nodes of a mesh or record, still without values. The last are those of its `leaves`.
pub(super) fn record_nodes(
    iteration: &Iteration,
    record: &Item,
    leaves: &[&Item],
    rules: &[&[Rule]],
) -> Result<Vec<Node>> {
    let components = leaves.iter().map(|leaf| numeric(iteration, leaf));
    let scales = components.map(|found| Ok(&found?.0.scale)).collect::<Result<Vec<_>>>()?;
    let group = Some(record).filter(|record| record.component.is_none() && !leaves.is_empty());
    let items = group.into_iter().chain(leaves.iter().copied());
    let mut nodes: Vec<_> = items.map(|item| Node::of(item, rules)).collect();
    if let Some(first) = nodes.first_mut() {
        first.attributes.set_dimension(&scales);
    }
    Ok(nodes)
}
