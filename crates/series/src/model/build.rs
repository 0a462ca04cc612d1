//! Reading a tree of groups and arrays as meshes, species, records and components.

use store::format::join;
use store::{Attributes, Cause, Kind, Node, Shape, Value};

use super::grid::{Grid, is_fortran};
use super::item::{Component, Envelope, EnvelopeField, Item, Role, Scale, usual_length};
use super::paths::{self, detach};
use super::species_type;
use super::unit::Dimension;
use crate::natural_order;

/// Collects items in the order of a tree: each is followed by all that lies below it.
#[derive(Default)]
pub(super) struct Builder {
    pub(super) items: Vec<Item>,
    /// The store of the items that are added next.
    pub(super) store: usize,
}

/// A node that has become an item, with the members that have not yet.
type Placed = (usize, Vec<Node>);

impl Builder {
    /// Adds an iteration, laid out as the series' attributes say.
    pub(super) fn iteration(&mut self, mut node: Node, stored: &str, series: &Attributes) {
        self.items.reserve(node.count());
        let [meshes_path, particles_path] = paths::records(series);
        let own_attributes = node.attributes.clone();
        let shared = paths::names(meshes_path).eq(paths::names(particles_path));
        let (mut meshes, mut particles) = (None, None);
        if paths::is_openpmd(series) {
            // The deeper group goes first, since the other may be the iteration itself.
            if paths::names(meshes_path).count() > paths::names(particles_path).count() {
                meshes = detach(&mut node, meshes_path);
            }
            particles = detach(&mut node, particles_path);
            meshes = meshes.or_else(|| detach(&mut node, meshes_path));
        }
        if let Some(group) = particles.as_mut().filter(|group| shared && !is_species(group))
            && let Kind::Group(members) = &mut group.kind
        {
            meshes = Some(Node::new(
                "",
                Kind::Group(members.extract_if(.., |member| !is_species(member)).collect()),
            ));
        }
        node.attributes = own_attributes;
        let (root, rest) = self.place(node, String::new(), stored.to_owned(), Role::Root, None);
        let below =
            |path: &str| paths::names(path).fold(stored.to_owned(), |path, name| join(&path, name));
        if let Some(meshes) = meshes {
            let (group, members) =
                self.place(meshes, "meshes".into(), below(meshes_path), Role::Meshes, Some(root));
            members.into_iter().for_each(|mesh| self.mesh(mesh, group));
        }
        if let Some(particles) = particles {
            self.particles(particles, below(particles_path), root);
        }
        rest.into_iter().for_each(|node| self.other(node, root, stored));
    }

    /// Adds what lies outside of all iterations: under a root of its own, or else under the first item.
    pub(super) fn outside(&mut self, node: Node, stored: &str) {
        let (root, members) = self.place(node, "/".into(), stored.to_owned(), Role::Root, None);
        self.items.truncate(root.max(1));
        members.into_iter().for_each(|node| self.other(node, 0, stored));
    }

    fn place(
        &mut self,
        node: Node,
        path: String,
        stored: String,
        role: Role,
        parent: Option<usize>,
    ) -> Placed {
        let (mut members, mut component) = (Vec::new(), None);
        let role = match node.kind {
            Kind::Group(own) => {
                members = own;
                members.sort_by(|a, b| natural_order(&a.name, &b.name));
                role
            }
            Kind::Array(array) => {
                let (dtype, shape) = (array.dtype, array.shape.clone());
                component = Some(Component { array: Some(array), ..Component::new(dtype, shape) });
                role
            }
            Kind::Link(target) => Role::Link(target),
            Kind::Dangling(target) if role == Role::Other => {
                Role::Link(format!("{target}, which is missing"))
            }
            // Where openPMD has data, this is data that is lost.
            Kind::Dangling(target) => {
                Role::Broken(Cause::Io(format!("a link leads to {target}, which is missing")))
            }
            Kind::Broken(cause) => Role::Broken(cause),
            Kind::Unvisited => role,
        };
        let species =
            (role == Role::Species).then(|| Box::new(species_type::info(&node.attributes)));
        self.items.push(Item {
            id: self.items.len(),
            path,
            stored,
            role,
            parent,
            attributes: node.attributes,
            component,
            species,
            store: self.store,
        });
        (self.items.len() - 1, members)
    }

    fn place_member(&mut self, node: Node, parent: usize, role: Role) -> Placed {
        let above = &self.items[parent];
        let (path, stored) = (join(&above.path, &node.name), join(&above.stored, &node.name));
        self.place(node, path, stored, role, Some(parent))
    }

    fn other(&mut self, node: Node, parent: usize, above: &str) {
        let stored = if above.is_empty() { node.name.to_string() } else { join(above, &node.name) };
        let (own, members) =
            self.place(node, stored.clone(), stored.clone(), Role::Other, Some(parent));
        self.scale(own, own);
        members.into_iter().for_each(|node| self.other(node, own, &stored));
    }

    /// Adds a mesh or particle record with its components, and returns its position.
    fn record(&mut self, node: Node, parent: usize, role: Role) -> usize {
        let (record, members) = self.place_member(node, parent, role);
        self.constant(record, members.is_empty());
        self.scale(record, record);
        members.into_iter().for_each(|node| self.component(node, record, record));
        record
    }

    fn component(&mut self, node: Node, parent: usize, record: usize) {
        let (own, members) = self.place_member(node, parent, Role::Component);
        self.constant(own, members.is_empty());
        self.scale(own, record);
        members.into_iter().for_each(|node| self.component(node, own, record));
    }

    /// Makes an empty group with a `value` a constant.
    fn constant(&mut self, own: usize, empty: bool) {
        let item = &mut self.items[own];
        let value = item.attributes.get("value").filter(|_| empty && item.component.is_none());
        if let Some(value @ &Value::Numbers { dtype, .. }) = value
            && let Some(number) = value.number()
        {
            let extents = item.attributes.get("shape").map_or(&[][..], Value::numbers).iter();
            let shape = Some(
                extents
                    .map(|extent| {
                        extent.to_integer().and_then(|extent| extent.try_into().ok()).unwrap_or(0)
                    })
                    .collect(),
            );
            item.component =
                Some(Component { constant: Some(number), ..Component::new(dtype, shape) });
        }
    }

    fn scale(&mut self, own: usize, record: usize) {
        if self.items[own].component.is_none() {
            return;
        }
        let (attributes, inherited) = (&self.items[own].attributes, &self.items[record].attributes);
        let dimension = Dimension::of(inherited);
        let scale = Scale::new(
            attributes.float("unitSI").or_else(|| inherited.float("unitSI")),
            dimension.or_else(|| Dimension::of(attributes)),
        );
        let misplaced = dimension.is_none() && scale.unit.is_some();
        if let Some(component) = &mut self.items[own].component {
            component.notes.extend(
                scale
                    .code_units
                    .then(|| "there is no usable unitSI: values are in code units".into()),
            );
            component.notes.extend(misplaced.then(|| {
                "unitDimension is taken from the component, as its record has none".into()
            }));
            component.scale = scale;
        }
    }

    fn mesh(&mut self, node: Node, meshes: usize) {
        let mesh = self.record(node, meshes, Role::Mesh);
        let arrays = self.items[mesh..].iter().filter_map(|item| item.component.as_ref());
        let array_shape = arrays
            .filter(|component| component.constant.is_none())
            .find_map(|component| component.shape.clone());
        for own in mesh..self.items.len() {
            let Some(mut component) = self.items[own].component.take() else {
                continue;
            };
            let (record, attributes) = (&self.items[mesh].attributes, &self.items[own].attributes);
            if let (Some(shape), Some(_)) = (&mut component.shape, component.constant) {
                if is_fortran(record) {
                    shape.reverse();
                }
                if let Some(array_shape) =
                    array_shape.as_ref().filter(|array_shape| array_shape.len() != shape.len())
                {
                    shape.clone_from(array_shape);
                }
            }
            component.grid = component
                .shape
                .as_ref()
                .map(|shape| Grid::new(record, attributes, shape, &mut component.notes));
            read_envelope(record, &mut component);
            self.items[own].component = Some(component);
        }
    }

    fn particles(&mut self, node: Node, stored: String, root: usize) {
        if !is_species(&node) {
            let (group, members) =
                self.place(node, "particles".into(), stored, Role::Particles, Some(root));
            members.into_iter().for_each(|member| self.species_or_bunch(member, group));
            return;
        }
        // BeamPhysics has no species level: the group is its one species.
        let name = node
            .attributes
            .text("speciesType")
            .filter(|name| !name.is_empty())
            .unwrap_or("beam")
            .replace('/', "_");
        let (group, _) = self.place(
            Node::new("", Kind::Group(Vec::new())),
            "particles".into(),
            stored.clone(),
            Role::Particles,
            Some(root),
        );
        let placed = self.place(node, join("particles", &name), stored, Role::Species, Some(group));
        self.species(placed);
    }

    /// BeamPhysics may put the name of a bunch between the particles and their species.
    fn species_or_bunch(&mut self, node: Node, particles: usize) {
        let inner = node.members();
        let is_bunch = !inner.is_empty() && inner.iter().all(is_species);
        match node.kind {
            Kind::Group(all) if is_bunch => {
                let above = &self.items[particles];
                let (path, stored) =
                    (join(&above.path, &node.name), join(&above.stored, &node.name));
                let is_alone = all.len() == 1;
                for species in all {
                    let path =
                        if is_alone { path.clone() } else { format!("{path}_{}", species.name) };
                    let stored = join(&stored, &species.name);
                    let placed = self.place(species, path, stored, Role::Species, Some(particles));
                    self.species(placed);
                }
            }
            _ => {
                let placed = self.place_member(node, particles, Role::Species);
                self.species(placed);
            }
        }
    }

    fn species(&mut self, (species, mut members): Placed) {
        let patches = members
            .iter()
            .position(|member| member.name == "particlePatches")
            .map(|at| members.remove(at));
        self.records(members, species);
        if let Some(patches) = patches {
            let (group, members) = self.place_member(patches, species, Role::Patches);
            self.records(members, group);
        }
    }

    /// Adds records of one length, which their constants take whatever their own `shape` says.
    fn records(&mut self, members: Vec<Node>, parent: usize) {
        let first = self.items.len();
        for node in members {
            self.record(node, parent, Role::Record);
        }
        let Some(length) = usual_length(&self.items[first..]) else {
            return;
        };
        let constants = self.items[first..].iter_mut().filter_map(|item| item.component.as_mut());
        for component in constants.filter(|component| component.constant.is_some()) {
            let own = component.shape.replace(Shape::from_slice(&[length])).unwrap_or_default();
            if own[..] != [length] {
                component.notes.push(format!(
                    "a constant with the shape {own:?} is given the length of its species' arrays"
                ));
            }
        }
    }
}

/// Reads the attributes of the LaserEnvelope extension.
fn read_envelope(mesh: &Attributes, component: &mut Component) {
    let field = match mesh.text("envelopeField") {
        Some("electric_field") => EnvelopeField::Electric,
        Some("normalized_vector_potential") => EnvelopeField::Potential,
        _ => return,
    };
    let angular_frequency = mesh.float("angularFrequency").filter(|frequency| *frequency > 0.0);
    component.envelope = Some(Envelope { field, angular_frequency });
    if field == EnvelopeField::Potential {
        // Wake-T gives it the dimension of the vector potential itself.
        component.notes.extend(component.scale.unit.as_ref().map(|unit| {
            format!("unitDimension says {unit}, but a normalised vector potential has no unit")
        }));
        component.scale = Scale::si(component.scale.factor(), Dimension::NONE);
    }
}

fn is_species(group: &Node) -> bool {
    ["position", "momentum"].iter().any(|record| group.member(record).is_some())
}
