//! The columns of a beam's table, from its moments.

use super::moments::Moments;
use super::moments::Variable::{self, *};
use super::particles::{Momenta, Particles};
use crate::constants::SPEED_OF_LIGHT;
use crate::{Column, Dimension, Iteration, Table};

/// A relative spread of the momentum below this is rounding.
const ROUNDING: f64 = 1e-14;

/// A beam, or one slice of it.
pub(super) struct Row {
    pub(super) moments: Moments,
    /// The axis along the bunch, and the charge per unit of it.
    pub(super) density: Option<(Variable, f64)>,
}

/// Where the rows lie along the bunch.
#[derive(Default)]
pub(super) struct Slices {
    pub(super) axis: Option<Variable>,
    pub(super) centers: Vec<f64>,
}

/// The columns that each transverse plane has, in pairs.
const OF_PLANES: [&str; 5] = ["norm_emittance", "emittance", "beta", "alpha", "dispersion"];

/// The names of the columns of [`beam`](crate::beam) for a whole beam in an iteration.
pub fn beam_columns(iteration: &Iteration) -> Vec<String> {
    let planes = iteration.transverse_axes();
    let first =
        ["particles", "weight", "charge", "energy", "energy_spread", "gamma"].map(String::from);
    let places = ["mean", "sigma"]
        .into_iter()
        .flat_map(|kind| ["x", "y", "z", "t"].map(|axis| format!("{kind}_{axis}")));
    let slopes = planes.map(|plane| format!("sigma_{plane}p"));
    let optics =
        OF_PLANES.into_iter().flat_map(|kind| planes.map(|plane| format!("{kind}_{plane}")));
    first
        .into_iter()
        .chain(places)
        .chain(slopes)
        .chain(optics)
        .chain(["peak_current".into()])
        .collect()
}

/// The moments of some particles, read as the species gives them.
#[derive(Clone, Copy)]
struct Beam<'a> {
    particles: &'a Particles<'a>,
    moments: &'a Moments,
}

/// The second moments of a position and its momentum.
#[derive(Clone, Copy)]
struct Ellipse {
    xx: f64,
    xp: f64,
    pp: f64,
}

impl Ellipse {
    fn area(self) -> f64 {
        root(self.xx * self.pp - self.xp * self.xp)
    }
}

/// The root of what only rounding makes negative. NaN stays NaN.
fn root(square: f64) -> f64 {
    if square < 0.0 { 0.0 } else { square.sqrt() }
}

impl Beam<'_> {
    fn knows(self, variable: Variable) -> bool {
        self.particles.has(variable) && self.moments.weight != 0.0
    }

    fn mean(self, variable: Variable) -> Option<f64> {
        self.knows(variable).then(|| self.moments.mean(variable))
    }

    fn covariance(self, a: Variable, b: Variable) -> Option<f64> {
        self.moments.covariance(a, b).filter(|_| self.knows(a) && self.knows(b))
    }

    fn rms(self, variable: Variable) -> Option<f64> {
        self.covariance(variable, variable).map(root)
    }

    /// The rms of a slope, which particles that do not move along the beam lack.
    fn divergence(self, slope: Variable) -> Option<f64> {
        self.rms(slope)
            .filter(|rms| rms.is_finite() || self.mean(Momentum).is_some_and(f64::is_nan))
    }

    /// What turns a transverse momentum into x′, and the variable of momentum into δ.
    fn over_p0(self) -> Option<[f64; 2]> {
        match self.particles.momenta {
            Momenta::Relative(_) => Some([1.0, -1.0]),
            _ => self.mean(Momentum).filter(|&mean| mean != 0.0).map(|mean| [mean.recip(); 2]),
        }
    }

    fn ellipse(self, [x, p]: [Variable; 2], factor: f64) -> Option<Ellipse> {
        let (xx, xp, pp) = (self.covariance(x, x)?, self.covariance(x, p)?, self.covariance(p, p)?);
        Some(Ellipse { xx, xp: xp * factor, pp: pp * factor * factor })
    }

    /// The dispersion, and the ellipse of x and x′ without it.
    fn betatron(self, [x, p]: [Variable; 2]) -> Option<(f64, Ellipse)> {
        let [to_slope, to_delta] = self.over_p0()?;
        let whole = self.ellipse([x, p], to_slope)?;
        let dd = self.covariance(Momentum, Momentum)? * to_delta * to_delta;
        if dd <= ROUNDING * ROUNDING {
            return Some((0.0, whole));
        }
        let xd = self.covariance(x, Momentum)? * to_delta;
        let pd = self.covariance(p, Momentum)? * to_delta * to_slope;
        let (xx, xp, pp) =
            (whole.xx - xd * xd / dd, whole.xp - xd * pd / dd, whole.pp - pd * pd / dd);
        Some((xd / dd, Ellipse { xx, xp, pp }))
    }

    /// The values [`OF_PLANES`] for one of them.
    fn optics(self, plane: [Variable; 2]) -> [Option<f64>; 5] {
        let to_u = match self.particles.momenta {
            Momenta::Normalised => Some(1.0),
            Momenta::Plain => None,
            Momenta::Relative(beta_gamma) => beta_gamma,
        };
        let area = |factor: Option<f64>| Some(self.ellipse(plane, factor?)?.area());
        let betatron = self.betatron(plane);
        // Three particles always lie on a line once the dispersion is removed.
        let twiss = betatron
            .map(|(_, own)| own)
            .filter(|own| own.area() != 0.0 && self.moments.particles > 3);
        [
            area(to_u),
            area(self.over_p0().map(|[to_slope, _]| to_slope)),
            twiss.map(|own| own.xx / own.area()),
            twiss.map(|own| -own.xp / own.area()),
            betatron.map(|(dispersion, _)| dispersion),
        ]
    }

    /// The current of a charge per unit of an axis.
    fn current(self, (axis, density): (Variable, f64)) -> Option<f64> {
        let speed = match (axis, self.particles.quantity(axis)?.dimension()?) {
            (_, Dimension::TIME) => 1.0,
            (Time, Dimension::LENGTH) => SPEED_OF_LIGHT,
            _ if density == 0.0 => 0.0,
            (_, Dimension::LENGTH) => SPEED_OF_LIGHT * self.mean(Speed)?.abs(),
            _ => return None,
        };
        Some(density * speed)
    }

    /// All that follows `particles` among the [`beam_columns`].
    fn values(self, density: Option<(Variable, f64)>) -> Vec<Option<f64>> {
        let weight = self.particles.counted.ok().map(|_| self.moments.weight);
        let charge = weight
            .filter(|_| has_charge(self.particles))
            .map(|weight| weight * self.moments.mean(Charge) + 0.0);
        let places = places(self.particles);
        let [first, second] = [[FirstPosition, FirstMomentum], [SecondPosition, SecondMomentum]]
            .map(|plane| self.optics(plane));
        [weight, charge, self.mean(Energy), self.rms(Energy), self.mean(Gamma)]
            .into_iter()
            .chain(places.map(|place| self.mean(place)))
            .chain(places.map(|place| self.rms(place)))
            .chain([FirstSlope, SecondSlope].map(|slope| self.divergence(slope)))
            .chain(first.into_iter().zip(second).flat_map(<[_; 2]>::from))
            .chain([charge.and(density).and_then(|density| self.current(density))])
            .collect()
    }
}

fn has_charge(particles: &Particles<'_>) -> bool {
    particles.quantity(Charge).is_some_and(|charge| !charge.code_units())
}

/// The variables of x, y, z and t.
fn places(particles: &Particles<'_>) -> [Variable; 4] {
    match particles.scope.iteration().beam_axis {
        "x" => [Along, FirstPosition, SecondPosition, Time],
        "y" => [FirstPosition, Along, SecondPosition, Time],
        _ => [FirstPosition, SecondPosition, Along, Time],
    }
}

/// The units of [`Beam::values`].
fn units(particles: &Particles<'_>) -> Vec<Option<String>> {
    let named = |symbol: &str| Some(symbol.to_owned());
    let of = |variable| Some(particles.quantity(variable)?.unit()?.to_string());
    let counted = |dimension: Dimension| {
        Some((dimension * particles.counted.unwrap_or(Dimension::NONE)).unit()?.to_string())
    };
    let (places, lengths) = (places(particles).map(of), [FirstPosition, SecondPosition].map(of));
    [counted(Dimension::NONE), counted(Dimension::CHARGE), named("eV"), named("eV"), None]
        .into_iter()
        .chain(places.clone())
        .chain(places)
        .chain([named("rad"), named("rad")])
        .chain(
            OF_PLANES
                .into_iter()
                .flat_map(|kind| if kind == "alpha" { [None, None] } else { lengths.clone() }),
        )
        .chain([counted(Dimension::CURRENT)])
        .collect()
}

/// Why columns are null, or are not in SI.
fn reasons(particles: &Particles<'_>, rows: &[Row]) -> Vec<String> {
    let basic =
        [FirstPosition, SecondPosition, Along, FirstMomentum, SecondMomentum, Energy, Charge];
    let mut reasons: Vec<_> = basic
        .into_iter()
        .filter_map(|variable| particles.reason(variable))
        .map(|why| format!("some columns are null: {why}"))
        .collect();
    reasons.extend(
        particles.counted.err().map(|why| format!("{why}, so there is no charge or current")),
    );
    let mut positions = [FirstPosition, SecondPosition, Along]
        .into_iter()
        .filter_map(|place| particles.quantity(place));
    let beams = || rows.iter().map(|row| Beam { particles, moments: &row.moments });
    let others = [
        (positions.any(|place| place.code_units()), "lengths are in code units"),
        (
            particles.momenta == Momenta::Plain && particles.has(FirstMomentum),
            "without a mass there is no normalised emittance",
        ),
        (
            beams().any(|beam| beam.knows(FirstSlope) && beam.divergence(FirstSlope).is_none()),
            "where a particle does not move along the beam, there is no divergence",
        ),
        (
            rows.iter().any(|row| row.density.is_none() && row.moments.particles > 0)
                && has_charge(particles)
                && (particles.has(Along) || particles.has(Time)),
            "a bunch without a length has no current",
        ),
    ];
    reasons.extend(others.into_iter().filter(|(holds, _)| *holds).map(|(_, reason)| reason.into()));
    reasons.dedup();
    reasons
}

pub(super) fn table(particles: &Particles<'_>, rows: &[Row], slices: Option<Slices>) -> Table {
    let mut names = beam_columns(particles.scope.iteration());
    let mut columns = Vec::new();
    if let Some(Slices { axis, centers }) = &slices {
        let unit = axis.and_then(|axis| particles.quantity(axis)?.unit());
        columns.push(Column::counts("slice", (0..rows.len() as u64).map(Some)));
        columns.push(Column::floats("center", unit.as_deref(), centers.iter().copied().map(Some)));
        names.pop();
        names.push("current".into());
    }
    columns.push(Column::counts(&names[0], rows.iter().map(|row| Some(row.moments.particles))));
    let values: Vec<_> = rows
        .iter()
        .map(|row| Beam { particles, moments: &row.moments }.values(row.density))
        .collect();
    for (at, (name, unit)) in names[1..].iter().zip(units(particles)).enumerate() {
        columns.push(Column::floats(name, unit.as_deref(), values.iter().map(|row| row[at])));
    }
    let notes = [reasons(particles, rows), particles.scope.notes()].concat();
    Table { notes, along: slices.map(|_| 1), ..Table::new(columns) }
}
