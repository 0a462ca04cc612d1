//! The way from an iteration's components to their values.

use std::sync::Arc;

use store::format::{Source, Store};
use store::{Array, Dataset, Dtype, Layout, Piece, Region, Selection};

use super::item::{Arrangement, Component, Item};
use super::iteration::Iteration;
use super::patch::{Occupancy, Patch};
use super::rearrange;
use crate::{Error, Result};

/// How many bytes of a refinement level's other components are read to find its patch.
const PATCH_EVIDENCE: u64 = 256 << 20;

impl Iteration {
    /// Where the cells of an item lie. A constant has one piece without bytes.
    pub fn layout(&self, item: &Item) -> Result<Layout> {
        let array = self.component(item)?.array.as_ref();
        self.lazy_layout(item)?
            .list(array.and_then(|array| array.shape.as_deref()).unwrap_or_default())
    }

    /// Like [`Iteration::layout`], where very many chunks may be left in [`Layout::grid`].
    fn lazy_layout(&self, item: &Item) -> Result<Layout> {
        let component = self.component(item)?;
        match (&component.array, component.constant) {
            (Some(array), _) => {
                let layout = self.store(item).layout(&item.stored, array)?;
                match component.arrangement {
                    Arrangement::Paired => {
                        let layout = layout.list(array.shape.as_deref().unwrap_or_default())?;
                        rearrange::pair_up(layout).map_err(|cause| cause.at(&self.file))
                    }
                    _ => Ok(layout),
                }
            }
            (None, value) => {
                let whole = Region::whole(component.shape.as_deref().unwrap_or_default());
                let pieces = value.map(|value| {
                    Piece::new(whole, Source::Constant(component.dtype.cell(value).into()))
                });
                Ok(Layout {
                    pieces: pieces.into_iter().collect(),
                    disjoint: true,
                    ..Layout::default()
                })
            }
        }
    }

    /// Prepares a numeric item for reading.
    pub fn dataset(&self, item: &Item) -> Result<Dataset> {
        let stored = self.stored_dataset(item)?;
        match &self.component(item)?.arrangement {
            Arrangement::Stored | Arrangement::Paired => Ok(stored),
            Arrangement::Flattened => rearrange::flatten(stored, &self.file),
            Arrangement::Patch(patch) => {
                let boxes = self.patch_boxes(item, patch, &stored)?;
                Ok(stored.restrict(boxes))
            }
        }
    }

    /// Like [`Iteration::dataset`], with the pieces that the file holds, filler included.
    pub fn stored_dataset(&self, item: &Item) -> Result<Dataset> {
        let component = self.component(item)?;
        let shape = match (&component.arrangement, &component.array) {
            (Arrangement::Flattened, Some(array)) => &array.shape,
            _ => &component.shape,
        };
        let shape = shape.clone().ok_or_else(|| {
            Error::Request(format!(
                "{} is a local array: choose one of its blocks with --block",
                item.path
            ))
        })?;
        Dataset::new(numeric(item, component)?, shape, self.lazy_layout(item)?)
            .map_err(|cause| cause.at(&self.file))
    }

    /// Prepares each stored piece of a numeric item for reading, as an array of its own.
    pub fn blocks(&self, item: &Item) -> Result<Vec<Dataset>> {
        let (component, layout) = (self.component(item)?, Arc::new(self.layout(item)?));
        let dtype = numeric(item, component)?;
        let block = |piece| Dataset::of_piece(dtype, component.shape.as_deref(), piece, &layout);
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

    fn store(&self, item: &Item) -> Arc<dyn Store> {
        self.stores[item.store].clone()
    }

    /// Where a component of a refinement level, or the fields beside it, are not zero.
    fn patch_boxes(&self, item: &Item, patch: &Patch, stored: &Dataset) -> Result<Vec<Region>> {
        let mut bytes = 0;
        let members = patch.members.iter().filter_map(|&id| self.items.get(id));
        let evidence: Vec<_> = members
            .take_while(|member| {
                let own = member.component.as_ref().map_or(0, Component::logical_bytes);
                let before = bytes;
                bytes = own.saturating_add(before);
                before < PATCH_EVIDENCE
            })
            .collect();
        // A member that cannot be read costs only itself.
        let scan = |member: &&Item| Occupancy::of(&self.stored_dataset(member).ok()?).ok();
        let known = patch.occupancy.get_or_init(|| {
            evidence.iter().filter_map(scan).fold(Occupancy::default(), Occupancy::join)
        });
        let mut occupancy = known.clone();
        if evidence.iter().all(|member| member.id != item.id) {
            occupancy = occupancy.join(Occupancy::of(stored)?);
        }
        let has_modes =
            self.component(item)?.grid.as_ref().is_some_and(|grid| grid.modes.is_some());
        Ok(occupancy.boxes(has_modes.then(|| stored.shape()[0])))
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
