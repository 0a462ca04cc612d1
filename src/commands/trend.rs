//! `opmd trend`: expressions over time, in one series or in many.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, bail, ensure};
use clap::Args;
use series::{Detail, Error, Iteration, Table};
use store::{Progress, Stat};

use super::over_time::{Measure, OverTime};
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
        let lacks = Vec::from_iter(expressions.iter().map(|_| Lack::default()));
        self.over_time.run(&names, |series, progress| {
            let trend = series::Trend {
                filter: self.filter.resolve(series, &expressions, progress)?,
                expressions: expressions.clone(),
                place: self.region.place(),
                comoving: self.comoving,
            };
            Ok(Follower { detail: trend.detail(series), trend, lacks: &lacks })
        })?;
        // Species come and go, so a name is wrong only if no iteration has it. Another shard's may.
        let mut never_found = lacks.into_iter().filter(|lack| !lack.found.load(Relaxed));
        match never_found.find_map(|lack| lack.error.into_inner()) {
            Some(error) if self.over_time.shards.shard.is_none() => bail!(error),
            _ => Ok(()),
        }
    }
}

/// Whether any iteration has had what an expression names, and what one said that had not.
#[derive(Default)]
struct Lack {
    found: AtomicBool,
    error: OnceLock<Error>,
}

/// The expressions in one series.
struct Follower<'a> {
    trend: series::Trend,
    detail: Detail,
    lacks: &'a [Lack],
}

impl Measure for Follower<'_> {
    fn rows(&self, iteration: &Iteration, progress: &Progress) -> series::Result<Table> {
        let mut found = vec![true; self.lacks.len()];
        let rows = self.trend.measure(iteration, progress, |at, error| {
            found[at] = false;
            self.lacks[at].error.get_or_init(|| error.clone());
        })?;
        for (lack, found) in self.lacks.iter().zip(found) {
            lack.found.fetch_or(found, Relaxed);
        }
        Ok(rows)
    }

    fn detail(&self) -> Detail {
        self.detail
    }
}
