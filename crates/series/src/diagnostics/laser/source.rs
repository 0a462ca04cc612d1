//! Which components of an iteration hold its laser.

use crate::{Component, Envelope, EnvelopeField, Error, Item, Iteration, Result, Role};

/// The one or two components to measure.
pub(super) struct Source<'a> {
    pub(super) items: Vec<&'a Item>,
    /// Of components along r and theta, takes only what lies along x (0) or along y (1).
    pub(super) polarisation: Option<usize>,
    pub(super) note: Option<String>,
}

/// The meshes that [`laser`](crate::laser) can measure: the envelopes, or else the electric field.
pub fn laser_meshes(iteration: &Iteration) -> Vec<&Item> {
    let envelopes = envelopes(iteration);
    if !envelopes.is_empty() {
        return envelopes;
    }
    let field = transverse_field(iteration, "E");
    field.first().and_then(|first| iteration.record_of(first)).into_iter().collect()
}

/// What a component says of a laser. A complex pure number is taken for a potential.
pub(super) fn envelope(component: &Component) -> Option<Envelope> {
    let is_potential = component.dtype.is_complex() && component.scale.dimensionless;
    let potential = Envelope { field: EnvelopeField::Potential, angular_frequency: None };
    component.envelope.or(is_potential.then_some(potential))
}

fn envelopes(iteration: &Iteration) -> Vec<&Item> {
    let meshes = iteration.with_role(Role::Mesh);
    meshes.filter(|mesh| mesh.component.as_ref().and_then(envelope).is_some()).collect()
}

/// Those components of a vector mesh that it has, be they stored as `E/x` or as `Ex`.
fn components<'a>(iteration: &'a Iteration, mesh: &str, axes: &[&str]) -> Vec<&'a Item> {
    axes.iter().filter_map(|axis| iteration.find(&format!("{mesh}/{axis}")).ok()).collect()
}

fn polar_field<'a>(iteration: &'a Iteration, mesh: &str) -> Option<Vec<&'a Item>> {
    Some(components(iteration, mesh, &["r", "t"])).filter(|both| both.len() == 2)
}

fn transverse_field<'a>(iteration: &'a Iteration, mesh: &str) -> Vec<&'a Item> {
    polar_field(iteration, mesh)
        .unwrap_or_else(|| components(iteration, mesh, &iteration.transverse_axes()))
}

impl<'a> Source<'a> {
    fn new(items: Vec<&'a Item>, note: Option<String>) -> Self {
        Self { items, polarisation: None, note }
    }

    /// The first envelope, or else the electric field.
    pub(super) fn usual(iteration: &'a Iteration) -> Result<Self> {
        let [first, others @ ..] = &envelopes(iteration)[..] else {
            return Self::named(iteration, "E").map_err(|_| {
                Error::Absent(
                    "there is neither a laser envelope nor a transverse component of E".into(),
                )
            });
        };
        let note = others.first().map(|other| {
            format!("of several envelopes, such as {}, this is {}", other.name(), first.name())
        });
        Ok(Self::new(vec![first], note))
    }

    /// A mesh or one of its components.
    pub(super) fn named(iteration: &'a Iteration, name: &str) -> Result<Self> {
        if let Some((mesh, axis)) = name.rsplit_once('/')
            && let Some(items) = polar_field(iteration, mesh)
        {
            let polarisation = ["x", "y"].iter().position(|own| *own == axis).ok_or_else(|| {
                Error::Request(format!(
                    "a laser has no one direction in r and theta; name {mesh}, {mesh}/x or {mesh}/y"
                ))
            })?;
            return Ok(Self { polarisation: Some(polarisation), ..Self::new(items, None) });
        }
        let (found, field) = (iteration.find(name), transverse_field(iteration, name));
        match (found, &field[..]) {
            (Ok(item), _) if item.component.is_some() => Ok(Self::new(vec![item], None)),
            (Ok(item), []) => {
                Err(Error::Absent(format!("{} has no transverse components", item.path)))
            }
            (Err(error), []) => Err(Error::Absent(error.to_string())),
            (_, [only]) => {
                let note = format!("of the transverse field there is only {}", only.path);
                Ok(Self::new(field, Some(note)))
            }
            _ => Ok(Self::new(field, None)),
        }
    }
}
