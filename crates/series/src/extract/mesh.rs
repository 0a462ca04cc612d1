//! The part of a mesh that is kept, and the grid attributes that put it in its place.

use compact_str::format_compact;
use store::{Selection, Span, Value};

use super::attributes::{AttributeMap, float, floats, text};
use super::node::{Node, Options, numeric, record_nodes};
use crate::{Axis, Component, Dimension, Error, Grid, Item, Iteration, Result, rules};

/// One component of a mesh.
struct Part<'a> {
    item: &'a Item,
    component: &'a Component,
    grid: &'a Grid,
    selection: Selection,
}

/// The nodes of a mesh, with those of its `components` that are chosen.
pub(super) fn nodes(
    iteration: &Iteration,
    mesh: &Item,
    components: &[&Item],
    options: &Options,
) -> Result<Vec<Node>> {
    let parts = components.iter().map(|item| Part::new(iteration, item, options));
    let mut parts = parts.collect::<Result<Vec<_>>>()?;
    align(&mut parts);
    for part in &mut parts {
        part.thin(options.stride.unwrap_or(1))?;
    }

    let all_rules = [rules::MESH, rules::MESH_COMPONENT, rules::PIC_MESH];
    let mut nodes = record_nodes(iteration, mesh, components, &all_rules)?;
    let own = nodes.len() - parts.len()..nodes.len();
    for (node, part) in nodes[own.clone()].iter_mut().zip(&parts) {
        node.take(part.item, part.component, part.selection.clone(), options.float32);
        part.note_cut(&mut node.attributes);
    }

    let grids: Vec<_> = parts.iter().map(Part::kept_grid).collect();
    let reads_back = |nodes: &[Node], same: fn(&Grid, &Grid) -> bool| {
        let record = nodes[0].attributes.to_attributes();
        nodes[own.clone()].iter().zip(&parts).zip(&grids).all(|((node, part), grid)| {
            let (own, shape) = (node.attributes.to_attributes(), part.selection.shape());
            same(&Grid::new(&record, &own, &shape, &mut Vec::new()), grid)
        })
    };
    if !is_standard(&nodes[0], &nodes[own.clone()], &grids[0]) || !reads_back(&nodes, Grid::eq) {
        let positions = describe(&mut nodes[0].attributes, &grids);
        for (node, position) in nodes[own.clone()].iter_mut().zip(positions) {
            node.attributes.set("position", position);
        }
        // Version 1.1 knows only lengths, so other units take this attribute of version 2.
        if !reads_back(&nodes, |a, b| dimensions(a).eq(dimensions(b))) {
            let powers = dimensions(&grids[0]).flat_map(|own| own.unwrap_or(Dimension::NONE).0);
            nodes[0].attributes.set("gridUnitDimension", floats(powers));
        }
    }
    parts[0].narrow_bin_edges(&mut nodes[0].attributes);
    if grids[0].geometry == "thetaMode" {
        let count = grids[0].modes.map_or(1, |modes| modes.count);
        nodes[0].attributes.fill("geometryParameters", text(format_compact!("m={count};imag=+")));
    }
    Ok(nodes)
}

impl<'a> Part<'a> {
    fn new(iteration: &Iteration, item: &'a Item, options: &Options) -> Result<Self> {
        let (component, shape) = numeric(iteration, item)?;
        let refusal = |why: &dyn std::fmt::Display| Error::Request(format!("{}: {why}", item.path));
        let grid = component.grid.as_ref().filter(|_| !shape.is_empty());
        let grid = grid.ok_or_else(|| refusal(&"it has no axes"))?;
        let selection = options.place.select(Some(grid), shape).map_err(|why| refusal(&why))?;
        let mut selection = selection.ascending();
        if grid.modes.is_some() && selection.spans[0] != Span::range(0..shape[0]) {
            return Err(refusal(&"its first axis holds the azimuthal modes, which stay whole"));
        }
        // A mesh needs an axis.
        let spatial = &mut selection.spans[usize::from(grid.modes.is_some())..];
        if spatial.iter().all(|span| span.dropped) {
            spatial.iter_mut().for_each(|span| span.dropped = false);
        }
        Ok(Self { item, component, grid, selection })
    }

    /// Keeps every `stride`th cell along the axes that a spacing describes.
    fn thin(&mut self, stride: u64) -> Result<()> {
        let axes = self.selection.spans.iter_mut().zip(&self.grid.axes);
        for (span, axis) in axes.skip(usize::from(self.grid.modes.is_some())) {
            if axis.edges.is_none() && !span.dropped {
                (span.count, span.step) =
                    (span.count.div_ceil(stride), span.step.saturating_mul(stride));
            } else if span.step > 1 {
                let (path, label) = (&self.item.path, &axis.label);
                return Err(Error::Request(format!("{path}: no bin along {label} can be skipped")));
            }
        }
        Ok(())
    }

    /// Each axis with its span, if that drops it or else if it does not.
    fn axes(&self, dropped: bool) -> impl Iterator<Item = (&Axis, &Span)> + Clone {
        self.grid
            .axes
            .iter()
            .zip(&self.selection.spans)
            .filter(move |(_, span)| span.dropped == dropped)
    }

    fn kept_grid(&self) -> Grid {
        let narrow = |(axis, span): (&Axis, &Span)| Axis {
            start: if span.start == 0 { axis.start } else { axis.coordinate(span.start) },
            step: axis.step * span.step as f64,
            ..axis.clone()
        };
        Grid { axes: self.axes(false).map(narrow).collect(), ..self.grid.clone() }
    }

    /// Records where the axes that are gone were cut.
    fn note_cut(&self, attributes: &mut AttributeMap) {
        let cut = self.axes(true);
        if cut.clone().next().is_some() {
            let labels = cut.clone().map(|(axis, _)| axis.label.clone());
            attributes.set("opmdCutAxes", Value::Texts(labels.collect()));
            attributes
                .set("opmdCutAt", floats(cut.map(|(axis, span)| axis.coordinate(span.start))));
        }
    }

    fn narrow_bin_edges(&self, attributes: &mut AttributeMap) {
        for (axis, span) in self.axes(false) {
            let (first, count) = (span.start as usize, span.count as usize + 1);
            if let Some(edges) = axis.edges.as_deref().filter(|edges| edges.len() != count) {
                let kept = edges.iter().copied().skip(first).take(count);
                attributes.set(&format!("{}_bin_edges", axis.label), floats(kept));
            }
        }
    }
}

/// Gives components of one shape the same cells along the axes that are kept. A range of coordinates
/// may hold more samples of one than of a staggered other, and openPMD-api would skip such a mesh.
fn align(parts: &mut [Part<'_>]) {
    let Some(first) = parts.first() else { return };
    if parts.iter().any(|part| part.component.shape != first.component.shape) {
        return;
    }
    for axis in 0..first.selection.spans.len() {
        let spans = || parts.iter().map(|part| part.selection.spans[axis]);
        let start = spans().map(|span| span.start).min().unwrap_or(0);
        let end = spans().map(|span| span.start + span.count * span.step).max().unwrap_or(0);
        for span in parts.iter_mut().map(|part| &mut part.selection.spans[axis]) {
            if !span.dropped {
                (span.start, span.count) = (start, (end - start) / span.step);
            }
        }
    }
}

/// The axes that the attributes list, which are all but that of the modes.
fn listed(grid: &Grid) -> &[Axis] {
    &grid.axes[usize::from(grid.modes.is_some())..]
}

fn dimensions(grid: &Grid) -> impl Iterator<Item = Option<Dimension>> {
    listed(grid).iter().map(Axis::dimension)
}

/// Whether the attributes are such that no reader has to guess.
fn is_standard(record: &Node, components: &[Node], grid: &Grid) -> bool {
    let has_entries = |node: &Node, name: &str| {
        let entries =
            node.attributes.get(name).map(|list| list.numbers().len() + list.texts().len());
        entries == Some(listed(grid).len())
    };
    let attributes = &record.attributes;
    ["axisLabels", "gridSpacing", "gridGlobalOffset"].iter().all(|name| has_entries(record, name))
        && components.iter().all(|component| has_entries(component, "position"))
        && ["geometry", "gridUnitSI"].iter().all(|name| attributes.get(name).is_some())
        && attributes.get("dataOrder").and_then(Value::text) == Some("C")
}

/// Sets the grid attributes of a mesh, and returns the `position` of each component.
fn describe(attributes: &mut AttributeMap, grids: &[Grid]) -> Vec<Value> {
    let axes = listed(&grids[0]);
    // Of staggered components, the foremost lies on the corner of the cell.
    let corner = |(number, axis): (usize, &Axis)| {
        let starts = grids.iter().filter_map(|grid| Some(listed(grid).get(number)?.start));
        starts.fold(axis.start, if axis.step < 0.0 { f64::max } else { f64::min })
    };
    let offsets: Vec<_> = axes.iter().enumerate().map(corner).collect();
    attributes.set("geometry", text(grids[0].geometry.clone()));
    attributes.set("dataOrder", text("C"));
    attributes
        .set("axisLabels", Value::Texts(axes.iter().map(|axis| axis.label.clone()).collect()));
    attributes.set("gridSpacing", floats(axes.iter().map(|axis| axis.step)));
    attributes.set("gridGlobalOffset", floats(offsets.iter().copied()));
    attributes.set("gridUnitSI", float(1.0));
    attributes.remove("gridUnitDimension");
    let within_cell = |(axis, offset): (&Axis, &f64)| match axis.step {
        0.0 => 0.0,
        step => (axis.start - offset) / step,
    };
    grids.iter().map(|grid| floats(listed(grid).iter().zip(&offsets).map(within_cell))).collect()
}
