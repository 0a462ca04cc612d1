//! `opmd laser`: how a laser pulse evolves.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use series::Iteration;
use store::Progress;

use super::over_time::OverTime;
use crate::arguments;

/// Follow a laser's a0, wavelength, waist, duration and energy
///
/// It measures a laser envelope if there is one, and else the transverse components of E, without
/// the wake and the fields of beams. The duration is the rms of the intensity.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd laser assets/demo
  opmd laser assets/demo E -i last --json
  opmd laser assets/demo --columns a0,waist -o laser.png")]
pub struct Laser {
    /// One or several series, and a mesh [default: . and the laser]
    #[arg(value_name = "SERIES... [MESH]")]
    words: Vec<PathBuf>,

    #[command(flatten)]
    over_time: OverTime,
}

impl Laser {
    pub fn run(self) -> Result<()> {
        if self.over_time.shards.merge {
            return self.over_time.merge(&self.words);
        }
        let (names, meshes) = arguments::split_several(&self.words, 0);
        ensure!(meshes.len() <= 1, "name one mesh, not {}", meshes.join(" and "));
        let mesh = meshes.first().map(String::as_str);
        let measure = move |iteration: &Iteration, progress: &Progress| {
            series::laser(iteration, mesh, progress)
        };
        self.over_time.run(&names, |_, _| Ok(measure))
    }
}
