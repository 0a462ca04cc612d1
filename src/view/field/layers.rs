//! What is laid over a field: other fields, the laser's envelope, and particles.

use series::{Error, Item, Iteration, Place, Result, Role};
use store::{Part, Slice};
use widgets::{Heatmap, Label, Plot};

use super::section::Section;
use super::slice::Source;
use super::values::{Field, Reading};
use crate::text;
use crate::view::histogram::HistogramPlot;
use crate::view::reader::Reader;
use crate::view::scene::{ReadBudget, Scene};

/// The layer that stands for the laser's envelope, whichever way a code writes its laser.
const LASER: &str = "laser";
/// No attribute tells a beam from a plasma, but people name them so.
const BEAMS: [&str; 5] = ["beam", "bunch", "driver", "witness", "trapped"];

/// The laser and the beams, as far as the iteration has them and they are not what `path` names.
pub fn usual_layers(iteration: &Iteration, path: &str) -> Vec<String> {
    let is_beam =
        |species: &&Item| BEAMS.iter().any(|word| species.name().to_lowercase().contains(word));
    let beams = iteration.with_role(Role::Species).filter(is_beam).map(|species| species.name());
    let is_shown = |mesh: &&Item| {
        mesh.component.is_some() && iteration.find(path).is_ok_and(|item| item.id == mesh.id)
    };
    let has_laser = series::laser_meshes(iteration).first().is_some_and(|mesh| !is_shown(mesh));
    has_laser.then_some(LASER).into_iter().chain(beams).map(String::from).collect()
}

/// What a name among the layers stands for.
pub(super) enum Layer<'a> {
    Species(&'a Item),
    Field(Box<Field>),
}

impl<'a> Layer<'a> {
    pub fn named(iteration: &'a Iteration, name: &str, beneath: &Field) -> Result<Self> {
        let item = iteration.contains(name).then(|| iteration.find(name)).transpose()?;
        let reading = Reading {
            theta: beneath.reading.theta.or(beneath.mode_axis.is_none().then_some(0.0)),
            part: Part::Modulus,
            block: None,
            level: None,
        };
        // The slice that only keeps modes apart must not keep a layer's apart.
        let place = Place {
            slice: beneath.place.slice.clone().filter(|slice| *slice != Slice::default()),
            ..beneath.place.clone()
        };
        let field = |text: &str| Field::within(iteration, text, reading, &place).map(Box::new);
        match item {
            Some(species) if species.role == Role::Species => Ok(Self::Species(species)),
            None if name == LASER => {
                let (expression, name) = laser(iteration)?;
                let mut field = field(&expression)?;
                field.label.name = name;
                Ok(Self::Field(field))
            }
            _ => field(name).map(Self::Field),
        }
    }
}

/// The expression of the laser's envelope, and what to call it. A resolved field has the wake's
/// own transverse field in it too.
fn laser(iteration: &Iteration) -> Result<(String, String)> {
    let none =
        || Error::Absent("there is no laser envelope, and no transverse electric field".into());
    let mesh = *series::laser_meshes(iteration).first().ok_or_else(none)?;
    if mesh.component.as_ref().is_some_and(|own| own.envelope.is_some()) {
        return Ok((mesh.path.clone(), format!("|{}|", mesh.name())));
    }
    let beam = iteration.beam_axis;
    let paths =
        ["x", "y", "z"].into_iter().filter(|&axis| axis != beam).map(|axis| format!("E/{axis}"));
    let exists = |path: &String| series::Scope::new(iteration).bind(path).is_ok();
    let squares: Vec<_> =
        paths.filter(exists).map(|path| format!("envelope({path}, {beam})^2")).collect();
    let sum = (!squares.is_empty()).then(|| squares.join(" + ")).ok_or_else(none)?;
    Ok((format!("sqrt({sum})"), "laser (transverse E)".into()))
}

/// Lays what `name` stands for over the scene of a field.
pub(super) fn lay(
    name: &str,
    scene: &mut Scene,
    (field, section): (&Field, &Section),
    source: Source<'_>,
) -> Result<()> {
    let Source { reader, budget, .. } = source;
    let share = match (Layer::named(&reader.iteration, name, field)?, &mut scene.plot) {
        (Layer::Species(species), Plot::Heatmap(beneath)) => {
            let particles = particles(reader, species, (field, section), beneath, budget)?;
            if let Plot::Heatmap(over) = &particles.plot {
                beneath.overlay(species.name().into(), over, budget.size);
            }
            particles.share
        }
        (Layer::Species(_), Plot::Chart(_)) => {
            return Err(Error::Request(format!("{name} goes over a plane, but not over a line")));
        }
        (Layer::Field(over), plot) => {
            let over = projected_like(&reader.iteration, *over, field)?;
            let astray = || {
                Error::Request(format!("{name} does not lie where {} is shown", field.label.name))
            };
            let section = section.carried(field, &over).ok_or_else(astray)?;
            let mut slice = source.slice(&over, &section, None)?;
            source.refine(&mut slice, &over, &section)?;
            lay_field(plot, slice.plot, budget.size)?;
            slice.share
        }
    };
    scene.share = scene.share.min(share);
    Ok(())
}

/// Along the axes that the field beneath has lost to a reduction, a layer shows its peak.
fn projected_like(iteration: &Iteration, over: Field, beneath: &Field) -> Result<Field> {
    let is_lost = |&axis: &usize| beneath.axes.iter().all(|own| own.label != over.axes[axis].label);
    let lost: Vec<_> = (0..over.axes.len()).filter(is_lost).collect();
    if lost.is_empty() || beneath.is_cellwise {
        return Ok(over);
    }
    let mut projected =
        over.along(iteration, "max", &format!("abs({})", over.expression), &lost)?;
    projected.label.name = over.label.name;
    Ok(projected)
}

/// Lays the plot of one field over that of another: as a colour over a plane, or as one more curve.
fn lay_field(beneath: &mut Plot, over: Plot, most: [usize; 2]) -> Result<()> {
    let Label { name, unit } = over.value().clone();
    match (beneath, over) {
        (Plot::Heatmap(beneath), Plot::Heatmap(over)) => {
            let peak = over.extremes().max.max(-over.extremes().min).max(0.0);
            beneath.overlay(format!("{name}, up to {}", widgets::si(peak, &unit, 3)), &over, most);
        }
        (Plot::Chart(beneath), Plot::Chart(mut over)) if unit == beneath.value.unit => {
            if let [only] = &mut beneath.curves[..] {
                only.name = std::mem::take(&mut beneath.value.name);
            }
            over.curves[0].name = name;
            beneath.curves.append(&mut over.curves);
        }
        _ => {
            return Err(Error::Request(format!(
                "{name} has another unit, so it goes over a plane but not over a line"
            )));
        }
    }
    Ok(())
}

/// The scene of all particles of a species, projected on the plane of a heatmap.
fn particles(
    reader: &Reader,
    species: &Item,
    (field, section): (&Field, &Section),
    beneath: &Heatmap,
    budget: ReadBudget<'_>,
) -> Result<Scene> {
    let position = |&axis: &usize| match (field.axes[axis].label.as_str(), field.reading.theta) {
        ("r", Some(theta)) => format!("x*cos({theta:e}) + y*sin({theta:e})"),
        (label, _) => series::quoted(label),
    };
    // In finer bins, the few particles of a small beam would be too small to see.
    let across = (6 * reader.iteration.particle_count(species).unwrap_or(0).isqrt()).clamp(160, 400)
        as usize;
    let bins = [across.min(budget.size[0]), (across * 5 / 8).min(budget.size[1])];
    let quantities: Vec<_> = section.shown.iter().map(position).collect();
    let mut histogram = HistogramPlot::new(&species.path, &quantities, bins);
    histogram.zoom(
        [&beneath.x, &beneath.y].map(|axis| [axis.start.min(axis.end), axis.start.max(axis.end)]),
    );
    histogram.scene(reader, None, budget).map_err(|error| match error {
        Error::Request(_) | Error::Mistake(_) => Error::Request(format!(
            "{} has no positions along {}",
            species.name(),
            text::join([&beneath.x.label.name, &beneath.y.label.name], " and ")
        )),
        error => error,
    })
}
