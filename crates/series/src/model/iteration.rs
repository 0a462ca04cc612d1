//! One iteration, and the ways through the tree of its items.

use std::path::PathBuf;
use std::sync::Arc;

use compact_str::CompactString;
use store::format::Store;
use store::{Attributes, Format};

use super::grid::Grid;
use super::item::{Component, Item, Role, usual_length};
use super::unit::Dimension;
use crate::{Error, Result};

/// An iteration that a series lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its number.
    pub number: u64,
    /// Its name, where `%T` stands for names.
    pub label: Option<CompactString>,
    /// How often it was written. The last copy is the one that is read.
    pub copies: u32,
}

impl Entry {
    pub(super) fn numbered(number: u64) -> Self {
        Self { number, label: None, copies: 1 }
    }
}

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

impl Time {
    /// The dimension of its unit; `None` for code units.
    pub fn dimension(&self) -> Option<Dimension> {
        self.unit.map(|unit| if unit == "m" { Dimension::LENGTH } else { Dimension::TIME })
    }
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
    /// The code whose corrections were applied, as a value for [`PRODUCER_MARK`](super::PRODUCER_MARK).
    pub producer_name: &'static str,
    /// The label of the axis along which its beams travel.
    pub beam_axis: &'static str,
    /// Whether it follows an extension that replaces the standard's rules for iterations.
    pub own_rules: bool,
    /// Whether its producer may fill meshes slice by slice, from the upper end of the beam axis.
    pub(super) filled_by_slices: bool,
    /// The root, then the meshes, the species and the rest. Each is followed by all below it.
    pub items: Vec<Item>,
    /// The stores that its items refer to.
    pub(super) stores: Vec<Arc<dyn Store>>,
}

impl Iteration {
    /// The items in a role, such as all meshes.
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.role == role)
    }

    /// The items below one, at any depth.
    pub fn below(&self, item: &Item) -> &[Item] {
        let later = self.items.get(item.id + 1..).unwrap_or_default();
        &later[..later.iter().take_while(|later| later.parent >= Some(item.id)).count()]
    }

    /// An item, its parent, and so on up to the root.
    pub fn ancestry<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Item> {
        std::iter::successors(Some(item), |item| self.items.get(item.parent?))
    }

    /// The mesh or record that an item is, or is a component of.
    pub fn record_of<'a>(&'a self, item: &'a Item) -> Option<&'a Item> {
        self.ancestry(item).find(|item| matches!(item.role, Role::Mesh | Role::Record))
    }

    /// The records of a species and their components, without its patches.
    pub fn records(&self, species: &Item) -> &[Item] {
        self.below(species).split(|item| item.role == Role::Patches).next().unwrap_or_default()
    }

    /// Whether an item is a position without components: the standard requires the record, but
    /// a code may be told not to write its values.
    pub(crate) fn is_omitted_position(&self, item: &Item) -> bool {
        item.role == Role::Record
            && ["position", "positionOffset"].contains(&item.name())
            && item.component.is_none()
            && self.below(item).is_empty()
    }

    /// The item at a path below another, such as `position/x` of a species.
    pub fn member(&self, item: &Item, path: &str) -> Option<&Item> {
        self.below(item).iter().find(|below| below.path.get(item.path.len() + 1..) == Some(path))
    }

    /// The number of macroparticles in a species.
    pub fn particle_count(&self, species: &Item) -> Option<u64> {
        usual_length(self.records(species))
    }

    /// The labels of the Cartesian axes across the beam.
    pub fn transverse_axes(&self) -> [&'static str; 2] {
        match self.beam_axis {
            "x" => ["y", "z"],
            "y" => ["x", "z"],
            _ => ["x", "y"],
        }
    }

    /// The axis of a mesh along which beams travel. A laser's profile may have time instead.
    pub fn axis_along_beam(&self, grid: &Grid) -> Option<usize> {
        let labelled = |label| grid.axes.iter().position(|axis| axis.label == label);
        [self.beam_axis, "xi", "zeta", "t"].into_iter().find_map(labelled)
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
}
