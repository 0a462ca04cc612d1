//! Splitting a scan among the tasks of a batch job, and reading back what they print.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use series::Shard;

use crate::status::{self, Reported};
use crate::text;

/// How many missing shards a message names.
const NAMED: usize = 10;

/// The share of one task, or the joining of all.
#[derive(Args)]
pub struct ShardArgs {
    /// Do every Nth iteration from the Kth, counted from 0; "slurm" takes both from srun
    #[arg(long, value_name = "K/N", value_parser = parse)]
    pub shard: Option<Shard>,

    /// Read the JSON of shards instead of a series, and print what one run would have
    #[arg(long, conflicts_with_all = ["shard", "pick"])]
    pub merge: bool,
}

fn parse(text: &str) -> Result<Shard> {
    let text = if text.eq_ignore_ascii_case("slurm") { slurm()? } else { text.into() };
    let number = |text: &str| text.trim().parse().ok();
    let numbers = text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
    let (index, count) = numbers.context("expected K/N, such as 0/4, or slurm")?;
    Shard::new(index, count).context("shards are counted from 0, so K must be below N")
}

/// A batch script has `SLURM_PROCID` and `SLURM_NTASKS` too, but runs once. Only `srun` makes a step.
fn slurm() -> Result<String> {
    let variable = |name| std::env::var(name).ok();
    let (index, count) = variable("SLURM_PROCID")
        .zip(variable("SLURM_STEP_NUM_TASKS"))
        .filter(|(_, count)| count == "1" || variable("SLURM_PTY_PORT").is_none())
        .context("this is no task of srun, so no others would do the rest; put srun in front")?;
    Ok(format!("{index}/{count}"))
}

/// What a line says of the shard that printed it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Origin {
    index: usize,
    count: usize,
    /// Those of all shards together.
    pub iterations: usize,
}

impl Origin {
    pub fn new(shard: Shard, iterations: usize) -> Self {
        Self { index: shard.index(), count: shard.count(), iterations }
    }
}

/// The lines of all files. One that is cut off costs itself. `printer` is what they come from.
pub fn read<T: DeserializeOwned>(files: &[PathBuf], printer: &str) -> Result<Vec<T>> {
    ensure!(!files.is_empty(), "--merge needs the files that the shards wrote");
    let (mut lines, mut spoiled) = (Vec::new(), false);
    for path in files {
        let (name, mut wrong) = (|| path.display().to_string(), None);
        let file = BufReader::new(File::open(path).with_context(name)?);
        for (number, text) in (1..).zip(file.split(b'\n')) {
            let text = text.with_context(name)?;
            let text = String::from_utf8_lossy(&text);
            // `srun --label` puts the task's number in front.
            let is_label = |char: char| char.is_ascii_digit() || " :\u{feff}".contains(char);
            let text = text.trim_start_matches(is_label).trim();
            match serde_json::from_str(text) {
                Ok(line) => lines.push(line),
                Err(_) if text.is_empty() => {}
                Err(_) => wrong = wrong.or(Some(number)),
            }
        }
        if let Some(number) = wrong {
            status::problem(format!("{}: line {number} is not a whole line of {printer}", name()));
            spoiled = true;
        }
    }
    ensure!(!(spoiled && lines.is_empty()), Reported);
    Ok(lines)
}

/// Tells of the shards that had iterations to do and left no line, and returns whether there are any.
pub fn report_missing(origins: impl Iterator<Item = Origin>) -> Result<bool> {
    let (mut seen, mut counts, mut iterations) = (BTreeSet::new(), BTreeSet::new(), 0);
    for origin in origins {
        seen.insert(origin.index);
        counts.insert(origin.count);
        iterations = origin.iterations.max(iterations);
    }
    ensure!(
        counts.len() < 2,
        "these shards are of runs with {} tasks",
        text::join(&counts, " and ")
    );
    let count = counts.first().copied().unwrap_or(0);
    let missing = (0..count.min(iterations)).filter(|index| !seen.contains(index));
    let missing: Vec<_> = missing.take(NAMED + 1).map(|index| format!("{index}/{count}")).collect();
    let (named, more) = missing.split_at(missing.len().min(NAMED));
    match named {
        [] => return Ok(false),
        [only] => status::problem(format!("shard {only} is missing, or printed nothing")),
        _ => status::problem(format!(
            "shards {}{} are missing, or printed nothing",
            named.join(", "),
            if more.is_empty() { "" } else { " and more" }
        )),
    }
    Ok(true)
}
