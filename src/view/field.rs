//! An item as something to plot: an array, the magnitude of a vector, or summed azimuthal modes.

use std::sync::Arc;

use series::{Axis, Error, Item, Iteration, Picture, PictureRequest, Result, Role};
use store::{Dataset, Dtype, Part, Progress, Selection, Shape, Slab};
use widgets::Label;

use super::Reader;
use crate::arguments::RegionArgs;
use crate::text;

/// The parts of a complex number, by their names on the command line.
pub const PARTS: [(Part, &str); 4] = [
    (Part::Modulus, "modulus"),
    (Part::Phase, "phase"),
    (Part::Real, "real"),
    (Part::Imaginary, "imaginary"),
];

/// The choices that turn stored cells into real values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// The angle at which thetaMode meshes are summed; without one they are shown mode by mode.
    pub theta: Option<f64>,
    pub part: Part,
    /// One stored piece, as an array of its own.
    pub block: Option<usize>,
}

/// Real values on a grid.
#[derive(Clone, Debug)]
pub struct Field {
    pub path: String,
    pub label: Label,
    pub axes: Vec<Axis>,
    pub shape: Shape,
    /// The type of the cells that [`Field::read`] gives.
    pub dtype: Dtype,
    /// What turns those cells into the unit of the label.
    pub factor: f64,
    /// With only those choices that apply to it.
    pub reading: Reading,
    /// The axis that counts azimuthal modes, if they are shown one by one.
    pub mode_axis: Option<usize>,
    /// Whether it is the magnitude of its components.
    pub is_magnitude: bool,
    /// The positions of its components among the iteration's items.
    pub components: Vec<usize>,
    /// The label of the axis along which the producer's beams travel.
    beam: &'static str,
}

impl Field {
    /// The field of an array or a vector mesh, from metadata alone.
    pub fn of(iteration: &Iteration, item: &Item, reading: Reading) -> Result<Self> {
        let parts: Vec<&Item> = match (&item.component, &item.role) {
            (None, Role::Mesh) => vector_components(iteration.below(item)),
            _ => vec![item],
        };
        let component = iteration.component(parts.first().unwrap_or(&item))?;
        if parts.iter().flat_map(|part| &part.component).any(|other| other.shape != component.shape)
        {
            return Err(Error::Request(format!(
                "the components of {} differ in shape; choose one of them",
                item.path
            )));
        }
        let shape = component.shape.clone().unwrap_or_default();
        let grid = component.grid.as_ref();
        let vector = item.component.is_none();
        let part =
            if component.dtype.is_complex() && !vector { reading.part } else { Part::default() };
        let name = item
            .path
            .strip_prefix("meshes/")
            .or_else(|| item.path.strip_prefix("particles/"))
            .unwrap_or(&item.path);
        let unit = if component.scale.code_units {
            "code units"
        } else {
            component.scale.unit.as_deref().unwrap_or_default()
        };
        let label = match part {
            Part::Modulus if vector || component.dtype.is_complex() => {
                Label::new(format!("|{name}|"), unit)
            }
            Part::Modulus => Label::new(name, unit),
            Part::Phase => Label::new(format!("arg {name}"), "rad"),
            Part::Real => Label::new(format!("Re {name}"), unit),
            Part::Imaginary => Label::new(format!("Im {name}"), unit),
        };
        Ok(Self {
            path: item.path.clone(),
            label,
            axes: grid.map_or_else(|| index_axes(shape.len()), |grid| grid.axes.clone()),
            shape,
            dtype: if vector { Dtype::Float64 } else { component.dtype },
            factor: if vector { 1.0 } else { component.scale.factor() },
            reading: Reading { theta: component.angle(), part, block: reading.block },
            mode_axis: grid.and_then(|grid| grid.modes).map(|_| 0),
            is_magnitude: vector,
            components: parts.iter().map(|part| part.id).collect(),
            beam: iteration.beam_axis,
        })
    }

    /// The field at `path`. It may read, since only the layout tells the shape of a block.
    pub fn open(reader: &Reader, path: &str, reading: Reading) -> Result<Self> {
        let mut field = Self::of(&reader.iteration, reader.iteration.find(path)?, reading)?;
        if reading.block.is_some() {
            field.shape = field.datasets(reader)?[0].shape().into();
            (field.axes, field.mode_axis) = (index_axes(field.shape.len()), None);
        }
        Ok(field)
    }

    /// The axes that a plane can lie along.
    pub fn free_axes(&self) -> Vec<usize> {
        (0..self.shape.len())
            .filter(|&axis| self.shape[axis] > 1 && Some(axis) != self.mode_axis)
            .collect()
    }

    /// Of the axes in `plane`, or else of all, the one to show across and the one to show upward.
    /// The beam travels to the right, whatever the stored order.
    pub fn orient(&self, plane: &[usize]) -> Vec<usize> {
        let mut axes = self.free_axes();
        if axes.iter().any(|axis| plane.contains(axis)) {
            axes.retain(|axis| plane.contains(axis));
        }
        let mut take = |labels: &[&str]| {
            let liked = labels
                .iter()
                .find_map(|label| axes.iter().position(|&axis| self.axes[axis].label == *label));
            Some(axes.remove(liked.or(axes.len().checked_sub(1))?))
        };
        [take(&[self.beam]), take(&["x", "r", "y"])].into_iter().flatten().collect()
    }

    /// Where the cursor and the slice start along an axis.
    pub fn home(&self, axis: usize) -> u64 {
        let listed = self.shape.len() == 1 && self.axes[axis] == index_axes(1)[0];
        if listed || Some(axis) == self.mode_axis {
            0
        } else {
            self.axes[axis].on_axis(self.shape[axis])
        }
    }

    /// Whether the coordinates along an axis are only its indices.
    pub fn is_indexed(&self, axis: usize) -> bool {
        self.axes[axis] == Axis::indices(self.axes[axis].label.clone())
    }

    /// A place along an axis: `y = 1.5 µm`.
    pub fn place(&self, axis: usize, index: u64) -> String {
        let own = &self.axes[axis];
        if Some(axis) == self.mode_axis {
            let part = [" sin", " cos"][index as usize % 2];
            format!("mode {}{}", index.div_ceil(2), if index == 0 { "" } else { part })
        } else if self.is_indexed(axis) {
            format!("{} = {index}", own.label)
        } else {
            // What is left of zero after rounding errors would read as zeptometres.
            let coordinate = Some(own.coordinate(index))
                .filter(|coordinate| coordinate.abs() > own.step.abs() * 1e-9);
            format!(
                "{} = {}",
                own.label,
                text::quantity(coordinate.unwrap_or(0.0), own.unit.as_deref())
            )
        }
    }

    /// The real value of a cell, in the unit of the label.
    pub fn value(&self, cell: store::Number) -> f64 {
        let cell = cell.scaled(self.factor);
        if self.dtype.is_complex() { self.reading.part.of(cell.parts()) } else { cell.to_f64() }
    }

    /// Reads a few cells.
    pub fn read(
        &self,
        reader: &Reader,
        selection: &Selection,
        progress: &Progress,
    ) -> Result<Slab> {
        let datasets = self.datasets(reader)?;
        if self.is_magnitude {
            Slab::magnitude(&self.scaled(reader, &datasets), selection, progress)
        } else {
            datasets[0].read(selection, progress)
        }
    }

    /// Reads a line or plane of any size.
    pub fn picture(&self, reader: &Reader, request: PictureRequest<'_>) -> Result<Picture> {
        let datasets = self.datasets(reader)?;
        if self.is_magnitude {
            Picture::of_magnitude(&self.scaled(reader, &datasets), request)
        } else {
            Picture::of(&datasets[0], self.reading.part, self.factor, request)
        }
    }

    fn items<'a>(&self, reader: &'a Reader) -> impl Iterator<Item = &'a Item> {
        self.components.iter().map(|&position| &reader.iteration.items[position])
    }

    fn datasets(&self, reader: &Reader) -> Result<Vec<Arc<Dataset>>> {
        let open = |item| match self.reading.block {
            Some(number) => reader.iteration.block(item, number).map(Arc::new),
            None => reader.dataset(item),
        };
        self.items(reader).map(open).collect()
    }

    fn scaled<'a>(&self, reader: &Reader, datasets: &'a [Arc<Dataset>]) -> Vec<(&'a Dataset, f64)> {
        let factors = self
            .items(reader)
            .flat_map(|item| &item.component)
            .map(|component| component.scale.factor());
        datasets.iter().map(Arc::as_ref).zip(factors).collect()
    }
}

impl Reading {
    /// What the command line asks for. Modes are summed unless the region goes by stored axes.
    pub fn of(region: &RegionArgs, part: Part) -> Self {
        let stored = region.slice.is_some() || region.block.is_some();
        Self { theta: region.theta.or((!stored).then_some(0.0)), part, block: region.block }
    }
}

/// Summed modes have x and y beside r and t, which must not count twice.
fn vector_components(items: &[Item]) -> Vec<&Item> {
    let cylindrical = items.iter().any(|item| item.name() == "r");
    let counts = |item: &&Item| {
        item.component.as_ref().is_some_and(|component| {
            !(cylindrical && component.angle().is_some() && matches!(item.name(), "x" | "y"))
        })
    };
    items.iter().filter(counts).collect()
}

fn index_axes(rank: usize) -> Vec<Axis> {
    (0..rank)
        .map(|axis| Axis::indices(if rank == 1 { "index".into() } else { format!("axis{axis}") }))
        .collect()
}
