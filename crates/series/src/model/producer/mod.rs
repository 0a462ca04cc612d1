//! What particular codes write differently from the standard, a file for each.
//!
//! A producer turns what it knows into data on the iteration: factors, units, offsets, the beam
//! axis, the reference particle. Nothing else asks who wrote a file. Every correction leaves a
//! note on its component, so that users see what was done.

mod beam_physics;
mod fbpic;
mod hipace;
mod impactx;
pub(crate) mod marks;
mod picongpu;
mod smilei;
mod subject;
mod wake_t;
mod warpx;

use store::Attributes;

pub use self::hipace::{assume_density, assumed_density};
pub use self::subject::PRODUCER_MARK;
use super::iteration::Iteration;
use super::paths;

/// The attributes that the producers read. One that begins with `_` stands for all that end so.
pub(super) const ATTRIBUTES: [&[&str]; 7] = [
    beam_physics::ATTRIBUTES,
    hipace::ATTRIBUTES,
    impactx::ATTRIBUTES,
    marks::ATTRIBUTES,
    picongpu::ATTRIBUTES,
    smilei::ATTRIBUTES,
    warpx::ATTRIBUTES,
];

/// The codes whose output needs more than the standard to be read right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Producer {
    Other,
    BeamPhysics,
    Hipace(hipace::Units),
    ImpactX,
    PIConGpu,
    Smilei,
    WakeT,
    WarpX,
}

const NAMES: [(&str, Producer); 9] = [
    ("other", Producer::Other),
    ("BeamPhysics", Producer::BeamPhysics),
    (hipace::IN_SI, Producer::Hipace(hipace::Units::Si)),
    ("HiPACE++ in normalised units", Producer::Hipace(hipace::Units::Normalised)),
    ("ImpactX", Producer::ImpactX),
    ("PIConGPU", Producer::PIConGpu),
    ("Smilei", Producer::Smilei),
    ("Wake-T", Producer::WakeT),
    ("WarpX", Producer::WarpX),
];

impl Producer {
    /// The producer that a series' attributes name.
    fn named(series: &Attributes) -> Option<Self> {
        let software = series.text(PRODUCER_MARK).or_else(|| series.text("software"));
        let software = software.unwrap_or_default().to_lowercase();
        let known = NAMES.iter().find(|(name, _)| software.starts_with(&name.to_lowercase()));
        known
            .map(|&(_, producer)| producer)
            .or_else(|| beam_physics::is_declared(series).then_some(Self::BeamPhysics))
    }

    /// The producer of a series, unless it takes [`Producer::infer`] to tell.
    pub(super) fn evident(series: &Attributes, iteration: &Iteration) -> Option<Self> {
        let is_open = || paths::is_openpmd(series) && hipace::may_have_written(series, iteration);
        Self::named(series).or_else(|| (!is_open()).then_some(Self::Other))
    }

    /// The producer of a series that names none, from some of its iterations as they were written.
    pub(super) fn infer(iterations: impl Iterator<Item = Iteration>) -> Self {
        hipace::recognise(iterations).map_or(Self::Other, Self::Hipace)
    }

    /// Whether a series steps along a beam line, whose path length may lie with its species.
    pub(super) fn steps_along_beam_line(series: &Attributes) -> bool {
        Self::named(series) == Some(Self::ImpactX)
    }

    /// Corrects an iteration.
    pub(super) fn interpret(self, iteration: &mut Iteration) {
        let name = NAMES.iter().find(|(_, producer)| *producer == self);
        iteration.producer_name = name.map_or("", |(name, _)| name);
        if subject::is_corrected(iteration) {
            marks::interpret(iteration);
        }
        match self {
            Self::Other => {}
            Self::BeamPhysics => beam_physics::interpret(iteration),
            Self::Hipace(units) => hipace::interpret(iteration, units),
            Self::ImpactX => impactx::interpret(iteration),
            Self::PIConGpu => picongpu::interpret(iteration),
            Self::Smilei => smilei::interpret(iteration),
            Self::WakeT => wake_t::interpret(iteration),
            Self::WarpX => warpx::interpret(iteration),
        }
        // These are plain from the attributes, also in files that other tools have copied.
        subject::each(iteration, |subject| {
            fbpic::mass_as_length(subject);
            picongpu::plugin_axes(subject);
        });
    }
}
