//! What particular codes write differently from the standard, and the corrections for it.
//!
//! Every correction leaves a note on the component, so that users see what was done.

use std::sync::Arc;

use compact_str::CompactString;
use store::{Attributes, Dtype};

use super::item::{Component, Item, Role};
use super::iteration::{Iteration, Time};
use super::unit::Dimension;

/// The attributes that the corrections read.
pub(super) const ATTRIBUTES: &[&str] = &[
    HIPACE_DENSITY,
    "openPMDextension",
    "totalCharge",
    "x_moved",
    "dr_unit",
    "p_unit",
    "_bin_edges",
    "_units",
];

const HIPACE_DENSITY: &str = "HiPACE++_Plasma_Density";

/// The codes whose output needs more than the standard to be read right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Producer {
    /// Any code that needs no correction of its own.
    #[default]
    Standard,
    /// Codes that write the BeamPhysics extension, such as Bmad and Astra.
    BeamPhysics,
    /// HiPACE++ in normalised units.
    NormalisedHipace,
    /// ImpactX.
    ImpactX,
    /// PIConGPU.
    PIConGpu,
    /// Smilei.
    Smilei,
}

impl Producer {
    fn recognise(series: &Attributes, items: &[Item]) -> Self {
        let software = series.text("software").unwrap_or_default().to_lowercase();
        let mut extensions =
            series.get("openPMDextension").into_iter().flat_map(|extensions| extensions.texts());
        if items
            .iter()
            .any(|item| item.role == Role::Species && item.attributes.get(HIPACE_DENSITY).is_some())
        {
            Self::NormalisedHipace
        } else if software.starts_with("impactx") {
            Self::ImpactX
        } else if software.starts_with("picongpu") {
            Self::PIConGpu
        } else if software.starts_with("smilei") {
            Self::Smilei
        } else if extensions.any(|extension| extension.to_lowercase().contains("beamphysics")) {
            Self::BeamPhysics
        } else {
            Self::Standard
        }
    }
}

/// A component with what its corrections need to know.
struct Subject<'a> {
    component: &'a mut Component,
    path: &'a str,
    attributes: &'a Attributes,
    /// The name and the attributes of its mesh or record.
    record: (&'a str, &'a Attributes),
    iteration: &'a Attributes,
}

pub(super) fn correct(iteration: &mut Iteration) {
    let producer = Producer::recognise(&iteration.series, &iteration.items);
    iteration.producer = producer;
    correct_time(iteration);
    for own in 0..iteration.items.len() {
        let Some(mut component) = iteration.items[own].component.take() else {
            continue;
        };
        let item = &iteration.items[own];
        let record = iteration.record_of(item).unwrap_or(item);
        let mut subject = Subject {
            component: &mut component,
            path: &item.path,
            attributes: &item.attributes,
            record: (record.name(), &record.attributes),
            iteration: &iteration.items[0].attributes,
        };
        subject.mass_as_length();
        subject.bin_edges();
        subject.phase_space();
        match producer {
            Producer::NormalisedHipace => subject.hipace(),
            Producer::PIConGpu => subject.picongpu(),
            Producer::Smilei => subject.smilei(),
            Producer::BeamPhysics => subject
                .beam_physics(record.parent.map(|species| &iteration.items[species].attributes)),
            Producer::ImpactX | Producer::Standard => {}
        }
        iteration.items[own].component = Some(component);
    }
}

/// Without a reference frequency, Smilei computes its SI factors for one of 1/s.
fn smilei_lacks_units(iteration: &Attributes) -> bool {
    iteration.float("timeUnitSI").is_none_or(|unit| unit == 1.0 || unit == 0.0 || !unit.is_finite())
}

fn correct_time(iteration: &mut Iteration) {
    let attributes = &iteration.items[0].attributes;
    // 1 is what openPMD-api writes when a code, such as WarpX, sets no step.
    if attributes.float("dt") == Some(1.0)
        && attributes.float("timeUnitSI").is_none_or(|unit| unit == 1.0)
    {
        iteration.dt = None;
    }
    let unit = match iteration.producer {
        Producer::Smilei if smilei_lacks_units(attributes) => None,
        Producer::NormalisedHipace if attributes.float("timeUnitSI") == Some(1.0) => None,
        Producer::ImpactX => {
            iteration.time =
                iteration.time.map(|time| Time { symbol: "s", unit: Some("m"), ..time });
            iteration.dt = None;
            return;
        }
        _ => return,
    };
    iteration.time = iteration.time.map(|time| Time { unit, ..time });
}

impl Subject<'_> {
    fn note(&mut self, note: impl Into<String>) {
        self.component.notes.push(note.into());
    }

    fn attribute(&self, name: &str) -> Option<&Attributes> {
        [self.record.1, self.attributes]
            .into_iter()
            .find(|attributes| attributes.get(name).is_some())
    }

    fn float(&self, name: &str) -> Option<f64> {
        self.attribute(name)?.float(name)
    }

    /// Multiplies the coordinates of an axis by `factor` instead of by `gridUnitSI`.
    fn rescale_axis(&mut self, number: usize, factor: f64, unit: Option<&'static str>) {
        let applied = self
            .attribute("gridUnitSI")
            .and_then(|mesh| mesh.floats("gridUnitSI").first().copied());
        let ratio =
            factor / applied.filter(|factor| factor.is_finite() && *factor != 0.0).unwrap_or(1.0);
        if let Some(axis) = self.component.grid.as_mut().and_then(|grid| grid.axes.get_mut(number))
        {
            (axis.start, axis.step, axis.unit) =
                (axis.start * ratio, axis.step * ratio, unit.map(CompactString::const_new));
        }
    }

    fn labels(&self) -> Vec<CompactString> {
        self.component
            .grid
            .iter()
            .flat_map(|grid| &grid.axes)
            .map(|axis| axis.label.clone())
            .collect()
    }

    /// FBPIC gives mass the dimension of a length.
    fn mass_as_length(&mut self) {
        if self.record.0 == "mass"
            && self.component.grid.is_none()
            && self.component.scale.unit.as_deref() == Some("m")
        {
            self.component.scale.unit = Some("kg".into());
            self.note("unitDimension says length; mass is taken to be in kg");
        }
    }

    /// PIConGPU's binning plugin leaves the spacing at 1, and lists the true edges in SI.
    fn bin_edges(&mut self) {
        if !self.record.1.iter().any(|(name, _)| name.ends_with("_bin_edges")) {
            return;
        }
        let (mesh, shape) = (self.record.1, self.component.shape.clone().unwrap_or_default());
        for (axis, extent) in
            self.component.grid.iter_mut().flat_map(|grid| &mut grid.axes).zip(shape)
        {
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
            axis.samples =
                Some(all.windows(2).map(|pair| f64::midpoint(pair[0], pair[1])).collect());
            axis.edges = Some(all);
            (axis.start, axis.step) =
                (axis.coordinate(0), (last - first) / (edges.len() - 1) as f64);
            axis.unit = Dimension::from_powers(&mesh.floats(&format!("{}_units", axis.label)))
                .and_then(Dimension::unit);
            self.component
                .notes
                .push(format!("coordinates along {} are the centres of {name}", axis.label));
        }
    }

    /// PIConGPU's phase-space plugin has a length and a momentum as axes, each with a unit of its own.
    fn phase_space(&mut self) {
        let (Some(length), Some(momentum)) = (self.float("dr_unit"), self.float("p_unit")) else {
            return;
        };
        for (number, label) in self.labels().iter().enumerate() {
            match label.starts_with('p') {
                true => self.rescale_axis(number, momentum, Some("kg·m/s")),
                false => self.rescale_axis(number, length, Some("m")),
            }
        }
        self.note("the axes are scaled by dr_unit and p_unit");
    }

    fn beam_physics(&mut self, species: Option<&Attributes>) {
        // The extension itself puts `unitDimension` on components.
        self.component.notes.retain(|note| !note.starts_with("unitDimension"));
        let has_charge = species.is_some_and(|species| species.get("totalCharge").is_some());
        if self.record.0 == "weight" && self.component.scale.unit.is_none() && has_charge {
            self.component.scale.unit = Dimension::CHARGE.unit();
            self.note("weight has no unitDimension; beside totalCharge it is taken to be a charge");
        }
    }

    fn picongpu(&mut self) {
        if self.path.contains("/particlePatches/") && self.component.scale.unit.take().is_some() {
            self.component.scale.unit_si = None;
            self.note("PIConGPU gives patch boxes in cells: shown as stored");
        }
        let position = self.attributes.floats("position");
        if self.labels().last().is_some_and(|label| label == "x")
            && !position.iter().eq(position.iter().rev())
        {
            self.note("PIConGPU may list position as x, y, z beside labels z, y, x: coordinates can be half a cell off");
        }
    }

    fn hipace(&mut self) {
        let scale = &mut self.component.scale;
        // The momentum's factor makes p/(mc) right, and does not lead to SI either.
        if scale.factor() == 1.0 || self.record.0 == "momentum" && scale.factor() > 1.0 {
            (scale.unit, scale.code_units) = (None, true);
            self.note("HiPACE++ ran in normalised units: values are in code units");
        }
        if self.float("gridUnitSI") == Some(1.0) {
            self.component
                .grid
                .iter_mut()
                .flat_map(|grid| &mut grid.axes)
                .for_each(|axis| axis.unit = None);
        }
    }

    fn smilei(&mut self) {
        let moved = self.iteration.float("x_moved").filter(|&moved| moved != 0.0);
        let factor = self
            .float("gridUnitSI")
            .filter(|factor| factor.is_finite() && *factor != 0.0)
            .unwrap_or(1.0);
        let along_x = self
            .component
            .grid
            .iter_mut()
            .flat_map(|grid| &mut grid.axes)
            .find(|axis| axis.label == "x");
        if let Some((axis, moved)) = along_x.zip(moved) {
            axis.start += moved * factor;
            self.note(format!("the window's shift x_moved = {moved} is added to x"));
        }
        self.smilei_modes();
        // The factors of these three do not depend on the frequency.
        if smilei_lacks_units(self.iteration)
            && !["momentum", "charge", "mass"].contains(&self.record.0)
        {
            (0..self.labels().len()).for_each(|axis| self.rescale_axis(axis, 1.0, None));
            let scale = &mut self.component.scale;
            (scale.unit_si, scale.unit, scale.code_units) = (None, None, true);
            self.note(
                "Smilei ran without a reference frequency: values and axes are in code units",
            );
        }
    }

    /// In its azimuthal geometry, Smilei alternates real and imaginary parts along an axis `y` that is r.
    fn smilei_modes(&mut self) {
        let component = &mut *self.component;
        let complex = match component.dtype {
            Dtype::Float32 => Dtype::Complex64,
            Dtype::Float64 => Dtype::Complex128,
            _ => return,
        };
        if self.record.0.contains("_mode_")
            && let (Some([_, radial]), Some(grid)) =
                (component.shape.as_deref_mut(), &mut component.grid)
            && radial.is_multiple_of(2)
            && component.array.is_some()
        {
            (*radial, component.dtype, grid.axes[1].label) = (*radial / 2, complex, "r".into());
            self.note("real and imaginary parts alternate in the file: shown as complex numbers over x and r");
        }
    }
}
