//! `opmd beam`: how a beam evolves, or varies along its bunch.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use series::{BeamRequest, Column, Iteration, Table};
use store::Progress;

use super::over_time::{Measured, OverTime};
use crate::arguments::{self, FilterArgs};

/// The columns that text and pictures show of several rows, in this order. A name that ends in `_`
/// stands for all that begin with it.
const MAIN: &[&str] = &[
    "center",
    "charge",
    "transmission",
    "energy",
    "spread",
    "norm_emittance_",
    "sigma_",
    "beta_",
    "peak_current",
    "current",
    "particles",
];

/// Follow a beam's charge, energy, sizes, emittances, Twiss parameters and current
///
/// They are weighted moments of the live particles that pass the cuts, over time or along a beam
/// line, or with --slices along the bunch.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd beam assets/demo beam
  opmd beam assets/demo beam -i last --where 'energy>20MeV'
  opmd beam assets/demo beam -i last --slices 10 --columns current,energy
  opmd beam assets/demo beam --columns energy,norm_emittance_x -o beam.png")]
pub struct Beam {
    /// One or several series, and the species
    #[arg(value_name = "SERIES... SPECIES", required = true)]
    words: Vec<PathBuf>,

    #[command(flatten)]
    filter: FilterArgs,

    /// Give a row for each of N equal slices along the bunch
    #[arg(long, value_name = "N")]
    slices: Option<usize>,

    #[command(flatten)]
    over_time: OverTime,
}

impl Beam {
    pub fn run(self) -> Result<()> {
        let over_time = self.over_time.with_digest(digest);
        if over_time.shards.merge {
            return over_time.merge(&self.words);
        }
        let (names, species) = arguments::split_several(&self.words, 1);
        let [name] = &species[..] else {
            bail!("name one species, not {}", species.join(" and "));
        };
        over_time.run(&names, |series, progress| {
            let filter = self.filter.resolve(series, &species, progress)?;
            let request = BeamRequest { species: name.clone(), filter, slices: self.slices };
            Ok(move |iteration: &Iteration, progress: &Progress| {
                series::beam(iteration, &request, progress)
            })
        })
    }
}

/// Adds the percentages, and of several rows keeps the main columns.
fn digest(iterations: &mut [Measured], chosen: bool) -> Option<String> {
    for run in iterations.chunk_by_mut(|a, b| a.when.series == b.when.series) {
        // A beam that grows, as by injection, has no transmission.
        let keeps_or_loses = |first: &f64| {
            let is_less = |rows: &Table| amount(rows).is_none_or(|own| own <= first * (1.0 + 1e-9));
            *first > 0.0 && run.iter().all(|own| own.rows.along.is_none() && is_less(&own.rows))
        };
        let first = amount(&run[0].rows).filter(|_| run.len() > 1).filter(keeps_or_loses);
        for Measured { rows, .. } in run {
            let spreads = (0..rows.rows)
                .map(|row| percent(value(rows, "energy_spread", row), value(rows, "energy", row)));
            let spread = Column::floats("spread", Some("%"), spreads);
            if rows.column("energy").is_some() {
                insert(rows, "energy_spread", spread);
            }
            if first.is_some() {
                let transmission =
                    Column::floats("transmission", Some("%"), [percent(amount(rows), first)]);
                insert(rows, "charge", transmission);
            }
        }
    }
    if chosen || iterations.iter().map(|own| own.rows.rows).sum::<usize>() < 2 {
        return None;
    }
    let columns = iterations.iter().flat_map(|own| &own.rows.columns);
    let filled: HashSet<_> = columns
        .filter(|column| column.present.as_ref().is_none_or(|present| present.contains(&true)))
        .map(|column| column.name.clone())
        .collect();
    for Measured { rows, .. } in iterations {
        let rank = |column: &Column| {
            let name = column.name.as_str();
            MAIN.iter()
                .position(|&main| name == main || main.ends_with('_') && name.starts_with(main))
        };
        rows.columns.retain(|column| {
            rank(column).is_some() && (column.name == "center" || filled.contains(&column.name))
        });
        rows.columns.sort_by_key(rank);
        rows.along = rows.along.map(|_| 0);
    }
    Some("these are the main columns; --columns or a single row shows others".into())
}

fn value(rows: &Table, name: &str, row: usize) -> Option<f64> {
    Some(rows.column(name)?.number(row)?.to_f64())
}

/// How much of the beam there is, by the best measure among the columns.
fn amount(rows: &Table) -> Option<f64> {
    ["weight", "charge", "particles"].iter().find_map(|name| value(rows, name, 0)).map(f64::abs)
}

fn percent(part: Option<f64>, whole: Option<f64>) -> Option<f64> {
    Some(100.0 * part? / whole.filter(|&whole| whole != 0.0)?)
}

/// Puts a column behind another, if that is there.
fn insert(rows: &mut Table, behind: &str, column: Column) {
    if let Some(at) = rows.columns.iter().position(|own| own.name == behind) {
        rows.columns.insert(at + 1, column);
    }
}
