//! A path or an expression as something to plot: real values along axes.

use series::{Axis, Item, Iteration, Place, Quantity, Result, Role, Scope};
use store::{Dtype, Part, Progress, Selection, Shape, Slab, Slice};
use widgets::Label;

use crate::text;
use crate::view::reader::Reader;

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
    /// One refinement level alone; without one, the finest that has data in each place.
    pub level: Option<u32>,
}

impl Reading {
    /// What a place asks for. Modes are summed unless it goes by stored axes.
    pub fn of(place: &Place, part: Part) -> Self {
        let theta = place.theta.or((!place.names_modes()).then_some(0.0));
        Self { theta, part, block: place.block, level: None }
    }
}

/// Real values on a grid.
#[derive(Clone, Debug)]
pub struct Field {
    /// The full path of its item, or else its expression.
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
    /// The refinement levels that it has, from the coarsest on; none if it has only one.
    pub levels: Vec<u32>,
    /// The id of the array that it is, if it is no more than that.
    pub(in crate::view) array: Option<usize>,
    /// The ids of the arrays that it is made of.
    pub(super) operands: Vec<usize>,
    /// What its values follow from, before a part of complex ones is taken.
    pub(in crate::view) expression: String,
    /// Whether each of its cells follows from the same cell of its operands.
    pub(in crate::view) is_cellwise: bool,
    pub(super) place: Place,
    /// The label of the axis along which beams travel.
    beam: &'static str,
}

impl Field {
    /// The field of a path or an expression, from metadata alone unless it is of a block. That of a
    /// vector mesh is its magnitude.
    pub fn of(iteration: &Iteration, text: &str, reading: Reading) -> Result<Self> {
        Self::within(iteration, text, reading, &Place::default())
    }

    /// The same, with each operand narrowed to the slice and the coordinates of `place`.
    pub fn within(
        iteration: &Iteration,
        text: &str,
        reading: Reading,
        place: &Place,
    ) -> Result<Self> {
        let item = iteration.contains(text).then(|| iteration.find(text)).transpose()?;
        let item = item.map(|item| on_level(iteration, item, reading.level));
        let path = item.map_or(text, |item| &item.path);
        let name = ["meshes/", "particles/"].into_iter().find_map(|group| path.strip_prefix(group));
        let name = name.unwrap_or(path);
        let is_vector =
            item.is_some_and(|item| item.role == Role::Mesh && item.component.is_none());
        let array = item.filter(|_| !is_vector);
        let slice = place.slice.clone().or(reading.theta.is_none().then(Slice::default));
        let mut field = Self {
            path: path.into(),
            label: Label::new(if is_vector { format!("|{name}|") } else { name.into() }, ""),
            axes: Vec::new(),
            shape: Shape::new(),
            dtype: Dtype::Float64,
            factor: 1.0,
            reading,
            mode_axis: None,
            levels: Vec::new(),
            array: array.map(|item| item.id),
            operands: Vec::new(),
            expression: match item {
                Some(_) if is_vector => format!("abs({})", series::quoted(name)),
                Some(_) => series::quoted(name),
                None => text.into(),
            },
            is_cellwise: true,
            place: Place { slice, theta: reading.theta, block: reading.block, ..place.clone() },
            beam: iteration.beam_axis,
        };
        match array.map(|item| iteration.component(item)).transpose()? {
            // Text and the local arrays of ADIOS2 have no values, but the browser still lists them.
            Some(own)
                if !own.dtype.is_numeric() || own.shape.is_none() && reading.block.is_none() =>
            {
                (field.shape, field.dtype) = (own.shape.clone().unwrap_or_default(), own.dtype);
                field.axes = (0..field.shape.len())
                    .map(|axis| Axis::indices(format!("axis{axis}")))
                    .collect();
                field.reading = Reading::default();
            }
            _ => field.describe(iteration)?,
        }
        Ok(field)
    }

    /// Fills in what follows from binding it.
    fn describe(&mut self, iteration: &Iteration) -> Result<()> {
        let scope = self.narrow(Scope::new(iteration));
        let quantity = self.bind(&scope)?;
        (self.axes, self.shape, self.dtype) = (quantity.axes(), quantity.shape(), quantity.dtype());
        (self.operands, self.is_cellwise) = (quantity.items(), quantity.is_cellwise());
        if let Some(item) = self.array.map(|id| &iteration.items[id]) {
            self.dtype = scope.stored(&item.path)?.dtype();
            self.factor = iteration.component(item)?.scale.factor();
            self.operands = vec![item.id];
        }
        let operands = || self.operands.iter().map(|&id| &iteration.items[id]);
        let has_modes = operands().any(|item| {
            item.component
                .as_ref()
                .and_then(|own| own.grid.as_ref())
                .is_some_and(|grid| grid.modes.is_some())
        });
        self.mode_axis = self.axes.iter().position(|axis| has_modes && axis.label == "mode");
        self.levels = common_levels(iteration, operands());
        self.reading.theta = self.reading.theta.filter(|_| has_modes && self.mode_axis.is_none());
        self.reading.level = self.reading.level.filter(|level| self.levels.contains(level));

        let name = &self.label.name;
        self.label.name = match self.reading.part {
            _ if !self.dtype.is_complex() => {
                self.reading.part = Part::default();
                name.clone()
            }
            Part::Modulus => format!("|{name}|"),
            Part::Phase => format!("arg {name}"),
            Part::Real => format!("Re {name}"),
            Part::Imaginary => format!("Im {name}"),
        };
        let quantity = quantity.part(self.reading.part);
        let unit = quantity.unit().or(quantity.code_units().then_some("code units".into()));
        self.label.unit = unit.unwrap_or_default().into();
        Ok(())
    }

    /// The scope in which its names stand for its operands.
    pub(super) fn narrow<'a>(&self, scope: Scope<'a>) -> Scope<'a> {
        let level = self.reading.level.filter(|_| self.array.is_none());
        level.into_iter().fold(scope.at(&self.place), Scope::level)
    }

    /// Its values in SI, which may yet be complex.
    pub(super) fn bind(&self, scope: &Scope<'_>) -> Result<Quantity> {
        if self.array.is_some() { scope.scaled(&self.path) } else { scope.bind(&self.expression) }
    }

    /// The expression of its real values.
    pub(in crate::view) fn real_expression(&self) -> String {
        let function = match self.reading.part {
            _ if !self.dtype.is_complex() => return self.expression.clone(),
            Part::Modulus => "abs",
            Part::Phase => "phase",
            Part::Real => "real",
            Part::Imaginary => "imag",
        };
        format!("{function}({})", self.expression)
    }

    /// The field of a function of `operand` that runs along some of its axes.
    pub(super) fn along(
        &self,
        iteration: &Iteration,
        function: &str,
        operand: &str,
        axes: &[usize],
    ) -> Result<Self> {
        let labels =
            text::join(axes.iter().map(|&axis| series::quoted(&self.axes[axis].label)), ", ");
        Self::within(
            iteration,
            &format!("{function}({operand}, {labels})"),
            self.reading,
            &self.place,
        )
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
        [take(&[self.beam, "xi", "zeta", "t"]), take(&["x", "r", "y"])]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Where the cursor and the slice start along an axis.
    pub fn home(&self, axis: usize) -> u64 {
        let listed = self.shape.len() == 1 && self.axes[axis] == Axis::indices("index");
        if listed || Some(axis) == self.mode_axis {
            0
        } else {
            self.axes[axis].on_axis(self.shape[axis])
        }
    }

    /// Whether a coordinate has a sample on either side, and none of its own.
    pub(super) fn lies_between(&self, axis: usize, coordinate: f64) -> bool {
        let (own, extent) = (&self.axes[axis], self.shape[axis]);
        let off = |index| own.coordinate(index) - coordinate;
        let misses = |index| off(index).abs() > 1e-6 * own.step.abs();
        off(0) * off(extent.saturating_sub(1)) < 0.0
            && own.edges.is_none()
            && own.nearest(coordinate, extent).is_some_and(misses)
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

    /// Reads a few cells. Those of an array are as stored.
    pub fn read(
        &self,
        reader: &Reader,
        selection: &Selection,
        progress: &Progress,
    ) -> Result<Slab> {
        let scope = self.narrow(reader.scope());
        let quantity =
            if self.array.is_some() { scope.stored(&self.path) } else { self.bind(&scope) };
        scope.read(&quantity?, selection, progress)
    }
}

/// What stands for an item on a level, if it has that level.
fn on_level<'a>(iteration: &'a Iteration, item: &'a Item, level: Option<u32>) -> &'a Item {
    let found = iteration.levels(item).into_iter().find(|own| Some(own.number) == level);
    found.map_or(item, |level| level.item)
}

fn common_levels<'a>(iteration: &Iteration, operands: impl Iterator<Item = &'a Item>) -> Vec<u32> {
    let levels = operands
        .map(|item| Vec::from_iter(iteration.levels(item).iter().map(|level| level.number)));
    let common =
        levels.reduce(|own, other| own.into_iter().filter(|level| other.contains(level)).collect());
    common.filter(|levels| levels.len() > 1).unwrap_or_default()
}
