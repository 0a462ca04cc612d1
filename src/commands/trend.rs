//! `opmd trend`: expressions over time, in one series or in many.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, bail, ensure};
use clap::Args;
use series::{Error, Iteration};
use store::{Progress, Stat};

use super::over_time::OverTime;
use crate::arguments::{self, FilterArgs, RegionArgs};

/// Follow expressions over time: a row for each iteration, or a waterfall
///
/// Each expression must reduce to a number. One that keeps an axis makes a waterfall.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd trend assets/demo 'max(abs(E/z))' 'mean(beam/energy) in MeV'
  opmd trend assets/demo 'sum(beam/q) in pC' --where 'energy>20MeV' -o charge.png
  opmd trend assets/demo E/z --at x=0,y=0 --comoving")]
#[command(mut_arg("merge", |merge| merge.conflicts_with_all(["comoving", "RegionArgs", "FilterArgs"])))]
pub struct Trend {
    /// One or several series, then expressions such as 'max(abs(E))'
    #[arg(value_name = "SERIES EXPR", required = true)]
    words: Vec<PathBuf>,

    #[command(flatten)]
    region: RegionArgs,

    #[command(flatten)]
    filter: FilterArgs,

    /// In a waterfall, count each line's coordinate from the start of its mesh
    #[arg(long)]
    comoving: bool,

    #[command(flatten)]
    over_time: OverTime,
}

impl Trend {
    pub fn run(self) -> Result<()> {
        if self.over_time.shards.merge {
            return self.over_time.merge(&self.words);
        }
        let (names, expressions) = arguments::split_several(&self.words, 1);
        ensure!(
            self.words.len() > 1 || !Stat::of(&self.words[0]).is_ok_and(Stat::is_folder),
            "trend needs an expression too, such as 'max(abs(E))' or 'mean(beam/energy)'"
        );
        let measured = &AtomicUsize::new(0);
        // For each expression, how many iterations lack what it names, and the words for that.
        let lacks =
            &Vec::from_iter(expressions.iter().map(|_| (AtomicUsize::new(0), OnceLock::new())));
        self.over_time.run(&names, |series, progress| {
            let trend = series::Trend {
                filter: self.filter.resolve(series, &expressions, progress)?,
                expressions: expressions.clone(),
                place: self.region.place(),
                comoving: self.comoving,
            };
            Ok(move |iteration: &Iteration, progress: &Progress| {
                measured.fetch_add(1, Relaxed);
                trend.measure(iteration, progress, |at, error: &Error| {
                    lacks[at].0.fetch_add(1, Relaxed);
                    lacks[at].1.get_or_init(|| error.clone());
                })
            })
        })?;
        // Species come and go, so a name is wrong only if no iteration has it. Another shard's may.
        let never = lacks.iter().find(|(count, _)| count.load(Relaxed) == measured.load(Relaxed));
        match never.and_then(|(_, error)| error.get()) {
            Some(error) if self.over_time.shards.shard.is_none() => bail!(error.clone()),
            _ => Ok(()),
        }
    }
}
