//! Stored arrays as quantities: in a place, and with azimuthal modes summed.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use store::{Dtype, Part, Shape, Span};

use crate::expression::frame::{Frame, Kind, Side, View};
use crate::expression::node::{Array, Mirror, Node, Transform};
use crate::expression::notes::Notes;
use crate::expression::place::Place;
use crate::expression::quantity::Quantity;
use crate::expression::unit::Unit;
use crate::{Axis, Component, Error, Grid, Item, Iteration, Modes, Result};

/// Beyond these, a thetaMode mesh is shown mode by mode.
const RADII: u64 = 1 << 24;
const MODES: u64 = 1 << 8;

/// An array as it is stored, or times its factor if `si`.
pub(super) fn stored(
    item: &Item,
    component: &Component,
    block: Option<usize>,
    si: bool,
    frame: Arc<Frame>,
) -> Result<Quantity> {
    let (dtype, scale) = (component.dtype.decoded(), &component.scale);
    if !dtype.is_numeric() {
        return Err(Error::Request(format!("{} holds no numbers", item.path)));
    }
    let (array, factor) = (Array { item: item.id, block }, if si { scale.factor() } else { 1.0 });
    let exact =
        !si || factor == 1.0 && !dtype.is_float() && !dtype.is_complex() && dtype != Dtype::Bool;
    let node = |part: Part| match component.constant.filter(|_| !exact) {
        Some(value) => Node::Constant(part.of(value.parts()) * factor),
        None => Node::Stored(array, part, factor),
    };
    Ok(Quantity {
        real: node(Part::Real),
        imaginary: dtype.is_complex().then(|| node(Part::Imaginary)),
        unit: Unit::of(scale.dimension().filter(|_| factor == scale.factor()), scale.code_units),
        frame: Some(frame),
        exact: exact.then_some((array, dtype)),
    })
}

/// The paths of the components x and y that a thetaMode mesh gains when its modes are summed.
pub fn cartesian_paths(iteration: &Iteration, mesh: &Item) -> Vec<String> {
    let gains = polar(iteration, mesh).is_some();
    ["x", "y"].into_iter().filter(|_| gains).map(|axis| format!("{}/{axis}", mesh.path)).collect()
}

/// The components r and t of a thetaMode mesh that lacks x and y.
pub(super) fn polar<'a>(iteration: &'a Iteration, mesh: &Item) -> Option<[&'a Item; 2]> {
    let [r, t, x, y] = ["r", "t", "x", "y"].map(|name| iteration.member(mesh, name));
    let summable = |item: &&Item| item.component.as_ref().and_then(Cylinder::of).is_some();
    x.or(y).is_none().then_some([r.filter(summable)?, t.filter(summable)?])
}

/// The layout of a thetaMode component.
pub(super) struct Cylinder<'a> {
    grid: &'a Grid,
    shape: &'a [u64],
    pub(super) modes: Modes,
    /// The stored axes of r and of z.
    r: usize,
    z: usize,
}

impl<'a> Cylinder<'a> {
    pub(super) fn of(component: &'a Component) -> Option<Self> {
        let (grid, shape) = (component.grid.as_ref()?, component.shape.as_deref()?);
        let modes = grid.modes.filter(|modes| shape.len() == 3 && modes.count <= MODES)?;
        let (r, z) =
            if grid.axes[2].label == "r" || grid.axes[1].label == "z" { (2, 1) } else { (1, 2) };
        (shape[r] <= RADII).then_some(Self { grid, shape, modes, r, z })
    }

    /// The axes and their extents, once the modes are summed.
    fn axes(&self, view: View) -> (Vec<Axis>, Shape) {
        let (mut axes, mut shape) = (self.grid.axes.clone(), Shape::from(self.shape));
        let (r, radii) = (&self.grid.axes[self.r], self.shape[self.r]);
        match view {
            View::Stored => {}
            View::Volume(angles) => {
                (axes[0], shape[0]) =
                    (Axis { step: TAU / angles as f64, ..Axis::indices("theta") }, angles);
            }
            View::Plane(_) => {
                let outward = (0..radii).map(|row| r.coordinate(row));
                let outer = r.coordinate(radii.saturating_sub(1));
                let across = Axis {
                    start: -outer,
                    step: 2.0 * outer / (2.0 * radii as f64 - 1.0),
                    samples: Some(
                        outward.clone().rev().map(|radius| -radius).chain(outward).collect(),
                    ),
                    edges: None,
                    ..r.clone()
                };
                (axes, shape) =
                    (vec![across, axes[self.z].clone()], [2 * radii, shape[self.z]][..].into());
            }
        }
        (axes, shape)
    }

    /// The sum over the modes, times a factor that depends on the angle.
    fn sum(&self, modes: Node, view: View, factor: impl Fn(f64) -> f64) -> Node {
        // The planes are mode 0, and then the cosine and the sine part of each mode.
        let weight = |plane: u64, angle: f64| {
            let (sin, cos) = (plane.div_ceil(2) as f64 * angle).sin_cos();
            factor(angle)
                * if plane > 0 && plane.is_multiple_of(2) { self.modes.sign * sin } else { cos }
        };
        let planes = 0..self.shape[0];
        let at = |angles: &mut dyn Iterator<Item = f64>| {
            let weights =
                angles.map(|angle| planes.clone().map(|plane| weight(plane, angle)).collect());
            Node::along(
                0,
                Span::range(planes.clone()),
                vec![modes.clone()],
                Transform::Blend(weights.collect()),
            )
        };
        match view {
            View::Stored => modes,
            View::Volume(angles) => {
                at(&mut (0..angles).map(|turn| TAU * turn as f64 / angles as f64))
            }
            View::Plane(theta) => Node::Mirror(Arc::new(Mirror {
                halves: at(&mut [theta + PI, theta].into_iter()),
                radii: self.shape[self.r],
                z_first: self.z < self.r,
            })),
        }
    }
}

/// How to take arrays.
#[derive(Clone, Copy)]
pub(in crate::expression) struct Arrays<'a> {
    pub(in crate::expression) iteration: &'a Iteration,
    pub(in crate::expression) place: &'a Place,
    pub(in crate::expression) notes: &'a Notes,
    pub(in crate::expression) view: View,
    pub(in crate::expression) si: bool,
    /// The level of refinement that the path of a mesh stands for.
    pub(in crate::expression) level: Option<u32>,
    /// The sides, as bits, that are needed whole and so are interpolated only later.
    pub(in crate::expression) whole: u64,
}

impl Arrays<'_> {
    pub(in crate::expression) fn item(&self, item: &Item) -> Result<Quantity> {
        self.weighted(item, |_| 1.0)
    }

    /// The component x or y of a thetaMode mesh, from r and t.
    pub(super) fn cartesian(&self, [r, t]: [&Item; 2], x: bool) -> Result<Quantity> {
        let name = format!("{}{}", &r.path[..r.path.len() - 1], if x { "x" } else { "y" });
        if self.view == View::Stored {
            return Err(Error::Request(format!(
                "{name} is not stored, but follows from the modes at an angle theta"
            )));
        }
        let ratio = match (self.si, &r.component, &t.component) {
            (false, Some(r), Some(t)) => t.scale.factor() / r.scale.factor(),
            _ => 1.0,
        };
        let radial = self.weighted(r, if x { f64::cos } else { f64::sin })?;
        let azimuthal =
            self.weighted(t, |angle| ratio * if x { -angle.sin() } else { angle.cos() })?;
        if let (Some(own), Some(other)) = (&radial.frame, &azimuthal.frame)
            && own.join(other).map_err(Error::Request)?.1
        {
            self.notes
                .add("r and t are staggered against each other, and were combined index by index");
        }
        let imaginary =
            radial.imaginary.clone().into_iter().chain(azimuthal.imaginary).reduce(|a, b| a + b);
        Ok(Quantity { real: radial.real + azimuthal.real, imaginary, ..radial })
    }

    fn weighted(&self, item: &Item, factor: impl Fn(f64) -> f64) -> Result<Quantity> {
        let item = self.level.map_or(Ok(item), |number| self.refined(item, number))?;
        let component = self.iteration.component(item)?;
        component.notes.iter().for_each(|note| self.notes.add(note));
        let cylinder = Cylinder::of(component).filter(|_| self.view != View::Stored);
        let frame = Arc::new(self.frame(item, component, cylinder.as_ref())?);
        let mut quantity = stored(item, component, self.place.block, self.si, frame.clone())?;
        if let Some(cylinder) = cylinder {
            if cylinder.shape[0].is_multiple_of(2) {
                let shape = cylinder.shape;
                return Err(Error::Request(format!(
                    "thetaMode needs an odd number of planes, but the shape is {shape:?}"
                )));
            }
            self.notes.add(match self.view {
                View::Plane(theta) => format!("the modes are summed at theta = {theta}"),
                _ => "the modes are summed over the whole volume".into(),
            });
            quantity = quantity.map(|modes| cylinder.sum(modes, self.view, &factor));
        }
        let now =
            frame.sides.iter().enumerate().filter(|(number, _)| self.whole >> number & 1 == 0);
        Ok(now.fold(quantity, |quantity, (number, side)| quantity.at_point(number, side)))
    }

    fn refined<'i>(&'i self, item: &'i Item, number: u32) -> Result<&'i Item> {
        let level = self.iteration.levels(item).into_iter().find(|level| level.number == number);
        (level.map(|level| level.item).or((number == 0).then_some(item)))
            .ok_or_else(|| Error::Absent(format!("{} has no level {number}", item.path)))
    }

    fn frame(
        &self,
        item: &Item,
        component: &Component,
        cylinder: Option<&Cylinder<'_>>,
    ) -> Result<Frame> {
        let (axes, shape) = match (cylinder, self.place.block, &component.shape) {
            (Some(cylinder), ..) => cylinder.axes(self.view),
            (_, Some(number), _) => {
                (Vec::new(), self.iteration.block(item, number)?.shape().into())
            }
            (.., Some(shape)) => {
                (component.grid.iter().flat_map(|grid| grid.axes.clone()).collect(), shape.clone())
            }
            (.., None) => (Vec::new(), self.iteration.dataset(item)?.shape().into()),
        };
        let grid = (!axes.is_empty()).then(|| Grid { geometry: "".into(), axes, modes: None });
        let (selection, points) = self.place.resolve(grid.as_ref(), &shape).map_err(|error| {
            let kind = if error.is_absent() { Error::Absent } else { Error::Request };
            kind(format!("{}: {error}", item.path))
        })?;
        let index = |axis| {
            Axis::indices(if shape.len() == 1 { "index".into() } else { format!("axis{axis}") })
        };
        let axes = grid.map_or_else(|| (0..shape.len()).map(index).collect(), |grid| grid.axes);
        let mut sides: Vec<_> = (axes.into_iter().zip(shape.iter()).zip(selection.spans))
            .map(|((axis, &extent), span)| Side::new(axis, extent, span))
            .collect();
        points.into_iter().for_each(|(side, point)| sides[side].point = Some(point));

        let mesh = &self.iteration.record_of(item).unwrap_or(item).attributes;
        let unit = mesh.floats("gridUnitSI").first().copied().unwrap_or(1.0);
        let offset = mesh.floats("gridGlobalOffset").iter().map(|offset| offset * unit).collect();
        let view = cylinder.map_or(View::Stored, |_| self.view);
        let name = item.path.strip_prefix("meshes/").unwrap_or(&item.path).into();
        Ok(Frame { name, kind: Kind::Mesh(offset, view), sides })
    }
}
