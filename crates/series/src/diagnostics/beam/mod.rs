//! The charge, energy, sizes, emittances and optics of a beam, as a whole or slice by slice.

mod columns;
mod current;
mod moments;
mod particles;
mod passes;

use store::Progress;

pub use self::columns::beam_columns;
use self::columns::{Row, Slices};
use self::moments::{Moments, Variable};
use self::particles::Particles;
use self::passes::Bins;
use crate::{Error, Filter, Iteration, Result, Table};

/// The slices that a bunch can be cut into.
const MOST_SLICES: u64 = 100_000;

/// Which beam to measure, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BeamRequest {
    /// The name or path of its species.
    pub species: String,
    /// Which of its particles count.
    pub filter: Filter,
    /// Gives a row for each of that many equal slices along the bunch.
    pub slices: Option<usize>,
}

/// The weighted, centred population moments of a beam. What its file cannot give is null.
pub fn beam(iteration: &Iteration, request: &BeamRequest, progress: &Progress) -> Result<Table> {
    if request.slices.is_some_and(|slices| !(1..=MOST_SLICES).contains(&(slices as u64))) {
        return Err(Error::Request(format!("a bunch has 1 to {MOST_SLICES} slices")));
    }
    let particles = Particles::bind(iteration, &request.species, &request.filter)?;
    let whole = particles.survey(progress)?;
    let bunch = whole.bunch_axis();
    let Some(count) = request.slices else {
        let density = bunch.filter(|_| particles.has(Variable::Charge)).map(|(axis, ends)| {
            Ok((axis, current::peak_density(&particles, axis, ends, &whole.moments, progress)?))
        });
        let row = Row { moments: whole.moments, density: density.transpose()? };
        return Ok(columns::table(&particles, &[row], None));
    };
    let Some((axis, ends)) = bunch else {
        let mut table = columns::table(&particles, &[], Some(Slices::default()));
        table.notes.push("a bunch without a length has no slices".into());
        return Ok(table);
    };
    let bins = Bins::new(ends, count);
    let row = |moments: Moments| {
        let charge = moments.weight * moments.mean(Variable::Charge);
        Row { moments, density: Some((axis, charge.abs() / bins.width)) }
    };
    let rows: Vec<_> = particles.slices(axis, bins, progress)?.into_iter().map(row).collect();
    let centers = (0..count).map(|slice| bins.center(slice)).collect();
    Ok(columns::table(&particles, &rows, Some(Slices { axis: Some(axis), centers })))
}
