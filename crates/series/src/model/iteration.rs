//! One iteration, and the way from its components to their values.

use std::path::PathBuf;
use std::sync::Arc;

use store::format::{Source, Store};
use store::{
    Array, Attributes, Cause, Dataset, Dtype, Format, Layout, Number, Piece, Region, Selection,
};

use super::build::Builder;
use super::container::{Container, Detail, Entry};
use super::dialect::{self, Producer};
use super::item::{Component, Item, Role};
use super::room::Room;
use crate::{Error, Result};

/// When an iteration was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    /// `t`; or `s` in codes that step along a beam line.
    pub symbol: &'static str,
    /// The value, in `unit`.
    pub value: f64,
    /// `None` for code units.
    pub unit: Option<&'static str>,
}

/// The metadata of one iteration, or of all that lies outside of a file's iterations.
#[derive(Clone)]
pub struct Iteration {
    /// Its number in the series; `None` outside of all.
    pub number: Option<u64>,
    /// What its own file calls it, which may differ from `number`.
    pub entry: Option<Entry>,
    /// The file that holds it.
    pub file: PathBuf,
    /// How many iterations that file holds.
    pub(crate) in_file: usize,
    /// The format of that file.
    pub format: Format,
    /// Whether that file says that its writer has not closed it.
    pub unfinished: bool,
    /// The series' attributes, as that file gives them.
    pub series: Attributes,
    /// Its time.
    pub time: Option<Time>,
    /// Its time step, in the unit of `time`, if the writer set one.
    pub dt: Option<f64>,
    /// Whose corrections were applied.
    pub producer: Producer,
    /// The root, then the meshes, the species and the rest. Each is followed by all below it.
    pub items: Vec<Item>,
    /// The stores, each with the position of the first item that belongs to it.
    stores: Vec<(usize, Arc<dyn Store>)>,
}

/// What to read of a container.
pub(super) struct Parts {
    /// The position of an entry.
    pub(super) iteration: Option<usize>,
    pub(super) outside: bool,
}

impl Iteration {
    pub(super) fn read(
        container: &dyn Container,
        file: PathBuf,
        number: Option<u64>,
        parts: Parts,
        detail: Detail,
    ) -> Result<Self> {
        let (mut builder, mut stores) = (Builder::default(), Vec::new());
        let series = container.attributes().clone();
        if let Some(position) = parts.iteration {
            let tree = container.iteration(position, detail)?;
            builder.iteration(tree.node, &tree.path, &series);
            stores.push((0, tree.store));
        }
        if parts.outside {
            let tree = container.outside(detail)?;
            stores.push((builder.items.len(), tree.store));
            builder.outside(tree.node, &tree.path);
        }
        let items = builder.items;
        let own = items.first().map(|root| &root.attributes).filter(|_| parts.iteration.is_some());
        let unit = own
            .and_then(|own| own.float("timeUnitSI"))
            .filter(|unit| unit.is_finite() && *unit != 0.0);
        let scaled = |name: &str| Some(own?.float(name)? * unit.unwrap_or(1.0));
        let (time, dt) = (
            scaled("time").map(|value| Time { symbol: "t", value, unit: unit.map(|_| "s") }),
            scaled("dt"),
        );
        let entry = parts.iteration.map(|position| container.entries()[position].clone());
        let unfinished = container.unfinished();
        let mut iteration = Self {
            number,
            entry,
            file,
            in_file: container.entries().len(),
            format: container.format(),
            unfinished,
            series,
            time,
            dt,
            producer: Producer::Standard,
            items,
            stores,
        };
        dialect::correct(&mut iteration);
        Ok(iteration)
    }

    /// A copy in which each item is replaced by one, and followed by any new siblings.
    pub(crate) fn rewrite(&self, replace: impl Fn(&Item) -> Vec<Item>) -> Self {
        let (mut items, mut moved) = (Vec::new(), Vec::new());
        for item in &self.items {
            moved.push(items.len());
            let parent = item.parent.map(|parent| moved[parent]);
            items.extend(replace(item).into_iter().map(|item| Item { parent, ..item }));
        }
        let stores = self
            .stores
            .iter()
            .map(|(first, store)| {
                (moved.get(*first).copied().unwrap_or(items.len()), store.clone())
            })
            .collect();
        Self { items, stores, ..self.clone() }
    }

    /// The items in a role, such as all meshes.
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.role == role)
    }

    /// The position of one of its items in [`Iteration::items`].
    pub fn position(&self, item: &Item) -> Option<usize> {
        self.items.element_offset(item)
    }

    /// The items below one, at any depth.
    pub fn below(&self, item: &Item) -> &[Item] {
        let Some(own) = self.position(item) else {
            return &[];
        };
        let later = &self.items[own + 1..];
        &later[..later.iter().take_while(|later| later.parent >= Some(own)).count()]
    }

    /// An item, its parent, and so on up to the root.
    pub fn ancestry<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Item> {
        std::iter::successors(Some(item), |item| self.items.get(item.parent?))
    }

    /// The mesh or record that an item is, or is a component of.
    pub fn record_of<'a>(&'a self, item: &'a Item) -> Option<&'a Item> {
        self.ancestry(item).find(|item| matches!(item.role, Role::Mesh | Role::Record))
    }

    /// The number of macroparticles in a species.
    pub fn particle_count(&self, species: &Item) -> Option<u64> {
        let below = self.below(species);
        super::build::usual_length(
            &below
                [..below.iter().position(|item| item.role == Role::Patches).unwrap_or(below.len())],
        )
    }

    /// An item's component, or else an error that says what the item is instead.
    pub fn component<'a>(&self, item: &'a Item) -> Result<&'a Component> {
        item.component.as_ref().ok_or_else(|| match &item.role {
            Role::Broken(cause) => cause.clone().at(&self.file),
            Role::Link(target) => Error::Request(format!("{} is a link to {target}", item.path)),
            _ if self.below(item).is_empty() => {
                Error::Request(format!("{} has neither data nor a constant value", item.path))
            }
            _ => {
                let below = self.below(item).iter().filter(|item| item.component.is_some());
                Error::Request(format!(
                    "{} is a group{}",
                    item.path,
                    store::suggest("", below.map(|item| item.path.as_str()))
                ))
            }
        })
    }

    /// Where the cells of an item lie. A constant has one piece without bytes.
    pub fn layout(&self, item: &Item) -> Result<Layout> {
        let component = self.component(item)?;
        if let Some(sum) = &component.sum {
            return sum.layout(self, component.dtype);
        }
        match (&component.array, component.constant) {
            (Some(array), _) => {
                let layout = self.store(item).layout(&item.stored, array)?;
                if array.dtype == component.dtype {
                    Ok(layout)
                } else {
                    pair_up(layout).map_err(|cause| cause.at(&self.file))
                }
            }
            (None, value) => {
                let whole = Region::whole(component.shape.as_deref().unwrap_or_default());
                let pieces = value.map(|value| {
                    Piece::new(whole, Source::Constant(cell(component.dtype, value).into()))
                });
                Ok(Layout { pieces: pieces.into_iter().collect(), swapped: false, disjoint: true })
            }
        }
    }

    /// Prepares a numeric item for reading.
    pub fn dataset(&self, item: &Item) -> Result<Dataset> {
        let component = self.component(item)?;
        let shape = component.shape.clone().ok_or_else(|| {
            Error::Request(format!(
                "{} is a local array: choose one of its blocks with --block",
                item.path
            ))
        })?;
        Dataset::new(numeric(item, component)?, shape, self.layout(item)?)
            .map_err(|cause| cause.at(&self.file))
    }

    /// Prepares each stored piece of a numeric item for reading, as an array of its own.
    pub fn blocks(&self, item: &Item) -> Result<Vec<Dataset>> {
        let (component, layout) = (self.component(item)?, self.layout(item)?);
        let dtype = numeric(item, component)?;
        let block =
            |piece| Dataset::of_piece(dtype, component.shape.as_deref(), piece, layout.swapped);
        layout
            .pieces
            .iter()
            .map(block)
            .collect::<Result<_, _>>()
            .map_err(|cause| cause.at(&self.file))
    }

    /// One of the [`Iteration::blocks`].
    pub fn block(&self, item: &Item, number: usize) -> Result<Dataset> {
        let blocks = self.blocks(item)?;
        let count = blocks.len();
        blocks.into_iter().nth(number).ok_or_else(|| {
            Error::Request(format!("{} has {count} blocks, counted from 0", item.path))
        })
    }

    /// The cells of an item that is not numeric, as text, from the lowest index up.
    pub fn texts(&self, item: &Item, selection: &Selection) -> Result<Vec<String>> {
        let array: &Array = self
            .component(item)?
            .array
            .as_ref()
            .ok_or_else(|| Error::Request(format!("{} is a constant", item.path)))?;
        if selection.cells() == 0 {
            Ok(Vec::new())
        } else {
            self.store(item).texts(&item.stored, array, selection)
        }
    }

    /// Waits until there is memory for an item's pieces. It is for work on many items at once.
    pub fn room_for(&self, item: &Item) -> Room {
        let array = item.component.as_ref().and_then(|component| component.array.as_ref());
        Room::take(array.map_or(0, |array| self.store(item).piece_count(array)))
    }

    fn store(&self, item: &Item) -> Arc<dyn Store> {
        let position = self.position(item).unwrap_or(0);
        self.stores[self.stores.partition_point(|&(first, _)| first <= position) - 1].1.clone()
    }
}

/// The type in which an item's pieces hold their cells.
fn numeric(item: &Item, component: &Component) -> Result<Dtype> {
    match component.dtype {
        dtype if !dtype.is_numeric() => {
            Err(Error::Request(format!("{} holds no numbers", item.path)))
        }
        dtype if component.constant.is_some() => Ok(dtype.decoded()),
        dtype => Ok(dtype),
    }
}

/// The bytes of a number in the decoded form of its type.
fn cell(dtype: Dtype, number: Number) -> Vec<u8> {
    match number {
        Number::Bool(value) => vec![value.into()],
        Number::Int(value) => value.to_le_bytes()[..dtype.size()].to_vec(),
        Number::UInt(value) => value.to_le_bytes()[..dtype.size()].to_vec(),
        Number::F32(value) if dtype == Dtype::Float16 => {
            store::f16::from_f32(value).to_ne_bytes().to_vec()
        }
        Number::F32(value) => value.to_ne_bytes().to_vec(),
        Number::F64(value) => value.to_ne_bytes().to_vec(),
        Number::C64(parts) => bytemuck::bytes_of(&parts).to_vec(),
        Number::C128(parts) => bytemuck::bytes_of(&parts).to_vec(),
    }
}

/// Takes each two neighbours along the last axis as one complex cell.
fn pair_up(mut layout: Layout) -> Result<Layout, Cause> {
    for piece in &mut layout.pieces {
        let Region { start, count } = &mut piece.region;
        match (start.last_mut(), count.last_mut(), &piece.source) {
            (
                Some(start),
                Some(count),
                Source::Raw(_) | Source::Encoded(..) | Source::Memory(..),
            ) if (*start | *count).is_multiple_of(2) => (*start, *count) = (*start / 2, *count / 2),
            _ => {
                return Err(Cause::Unsupported(
                    "its chunks separate real from imaginary parts".into(),
                ));
            }
        }
    }
    Ok(layout)
}
