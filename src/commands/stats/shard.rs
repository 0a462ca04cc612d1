//! Splitting a scan among the tasks of a batch job, and joining what they print.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use series::Shard;

use super::line::Line;
use crate::status;

/// Reads `K/N`, or `slurm`.
pub(super) fn parse(text: &str) -> Result<Shard> {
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
        .context("this is no task of srun, so no others would do the rest; put srun in front")?;
    Ok(format!("{index}/{count}"))
}

/// Hands over the lines of all files in the order of one run. A line that is cut off costs itself.
pub(super) fn merge(files: &[PathBuf], sink: impl FnMut(Line) -> Result<()>) -> Result<()> {
    ensure!(!files.is_empty(), "--merge needs the files that the shards wrote");
    let (mut lines, mut spoiled) = (Vec::<Line>::new(), false);
    for path in files {
        let name = || path.display().to_string();
        let mut wrong = None;
        for (number, text) in
            (1..).zip(BufReader::new(File::open(path).with_context(name)?).split(b'\n'))
        {
            let text = text.with_context(name)?;
            let text = String::from_utf8_lossy(&text);
            // `srun --label` puts the task's number in front.
            let text = text
                .trim_start_matches(|char: char| {
                    char.is_ascii_digit() || " :\u{feff}".contains(char)
                })
                .trim();
            match serde_json::from_str(text) {
                Ok(line) => lines.push(line),
                Err(_) if text.is_empty() => {}
                Err(_) => wrong = wrong.or(Some(number)),
            }
        }
        if let Some(number) = wrong {
            status::problem(format_args!(
                "{}: line {number} is not a whole line of opmd stats --json",
                name()
            ));
            spoiled = true;
        }
    }
    if spoiled && lines.is_empty() {
        bail!(status::Reported);
    }
    lines.sort_by_key(|line| line.iteration);
    let mut seen = std::collections::HashSet::new();
    if let Some(twice) =
        lines.iter().find(|line| !seen.insert((line.iteration, line.path.as_str())))
    {
        bail!(
            "{} of iteration {} is there twice; name each shard once, and only those of one run",
            twice.path,
            twice.iteration.unwrap_or(0)
        );
    }
    lines.into_iter().try_for_each(sink)
}
