//! PIConGPU and its plugins.

use std::sync::Arc;

use super::subject::{self, Subject, is_corrected};
use crate::model::iteration::Iteration;
use crate::model::unit::Dimension;

pub(super) const ATTRIBUTES: &[&str] =
    &["dr_unit", "p_unit", "_global_start", "_bin_edges", "_units"];

pub(super) fn interpret(iteration: &mut Iteration) {
    iteration.beam_axis = "y";
    subject::each(iteration, |subject| {
        let scale = &mut subject.component.scale;
        if subject.item.path.contains("/particlePatches/") && scale.unit.take().is_some() {
            scale.unit_si = None;
            subject.note("PIConGPU gives patch boxes in cells: shown as stored");
        }
        if !is_corrected(subject.iteration) {
            stagger(subject);
        }
    });
}

/// `position` may be listed as x, y, z beside the labels z, y, x. The Yee cell tells: along its own
/// axis, a component of E or J lies at the middle, and one of B at the edge.
fn stagger(subject: &mut Subject<'_>) {
    let expected = match subject.record.name() {
        "E" | "J" => 0.5,
        "B" => 0.0,
        _ => return,
    };
    let (name, position) = (subject.item.name(), subject.item.attributes.floats("position"));
    let axes = subject.axes();
    if let Some(own) = axes.iter().position(|axis| axis.label == name)
        && position.len() == axes.len()
        && position[own] != expected
        && position[axes.len() - 1 - own] == expected
    {
        for (axis, (listed, meant)) in
            axes.iter_mut().zip(position.iter().zip(position.iter().rev()))
        {
            axis.start += (meant - listed) * axis.step;
        }
        subject.note("position is listed as x, y, z beside the labels z, y, x, and was reversed");
    }
}

/// The axes of the plugins' meshes, which attributes of their own describe.
pub(super) fn plugin_axes(subject: &mut Subject<'_>) {
    if subject.component.grid.is_some() {
        bin_edges(subject);
        phase_space(subject);
    }
}

/// The binning plugin leaves the spacing at 1, and lists the true edges in SI.
fn bin_edges(subject: &mut Subject<'_>) {
    let (mesh, component) = (&subject.record.attributes, &mut *subject.component);
    if !mesh.iter().any(|(name, _)| name.ends_with("_bin_edges")) {
        return;
    }
    let axes = component.grid.iter_mut().flat_map(|grid| &mut grid.axes);
    for (axis, &extent) in axes.zip(component.shape.iter().flatten()) {
        let name = format!("{}_bin_edges", axis.label);
        let edges = mesh.floats(&name);
        // With overflow bins, the first and the last cell hold all that lies beyond the edges.
        let overflow = match (edges.len() as u64).checked_sub(extent) {
            _ if edges.len() < 2 => continue,
            Some(1) => false,
            None if edges.len() as u64 + 1 == extent => true,
            _ => continue,
        };
        let (first, last) = (edges[0], edges[edges.len() - 1]);
        let outer = [2.0 * first - edges[1], 2.0 * last - edges[edges.len() - 2]]
            .map(|edge| overflow.then_some(edge));
        let all: Arc<[f64]> =
            outer[0].into_iter().chain(edges.iter().copied()).chain(outer[1]).collect();
        axis.samples = Some(all.windows(2).map(|pair| f64::midpoint(pair[0], pair[1])).collect());
        axis.edges = Some(all);
        (axis.start, axis.step) = (axis.coordinate(0), (last - first) / (edges.len() - 1) as f64);
        axis.unit = Dimension::from_powers(&mesh.floats(&format!("{}_units", axis.label)))
            .and_then(Dimension::unit);
        component.notes.push(format!("coordinates along {} are the centres of {name}", axis.label));
    }
}

/// The phase-space plugin has a length and a momentum as axes, each with a unit of its own.
fn phase_space(subject: &mut Subject<'_>) {
    let (Some(length), Some(momentum)) = (subject.float("dr_unit"), subject.float("p_unit")) else {
        return;
    };
    let (corrected, applied) = (is_corrected(subject.iteration), subject.grid_factor());
    let first_cell = subject.holder("_global_start").floats("_global_start").first().copied();
    let stagger = subject.item.attributes.floats("position").first().copied().unwrap_or(0.0);
    for axis in subject.axes() {
        let is_momentum = axis.label.starts_with('p');
        axis.unit = if is_momentum { Dimension::MOMENTUM } else { Dimension::LENGTH }.unit();
        if corrected {
            continue;
        }
        axis.scale(if is_momentum { momentum } else { length } / applied);
        // The array spans the global domain, while gridGlobalOffset is the window's place in it.
        if let Some(first_cell) = first_cell.filter(|_| !is_momentum) {
            axis.start = (first_cell + stagger) * axis.step;
        }
    }
    if !corrected {
        let start =
            if first_cell.is_some() { ", and the first begins at _global_start" } else { "" };
        subject.note(format!("the axes are scaled by dr_unit and p_unit{start}"));
    }
}
