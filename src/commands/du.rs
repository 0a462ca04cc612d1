//! `opmd du`: what takes the space.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use series::{Detail, Patterns, Series, Size, Sweep, Usage};
use store::{Stat, parallel};

use super::sweep::{self, Visit};
use crate::arguments::{self, Components, Iterations, Named};
use crate::json;
use crate::output::Output;
use crate::text::{self, Align, Table};

/// The iterations that are listed unless all are asked for.
const LARGEST_ITERATIONS: usize = 5;

/// Show what takes the space, by record, species and iteration
#[derive(Args)]
#[command(after_help = "Examples:
  opmd du assets/demo
  opmd du assets/demo particles -i last --json")]
pub struct Du {
    #[command(flatten)]
    components: Components,

    #[command(flatten)]
    iterations: Iterations,

    /// List every iteration, not only the largest
    #[arg(long)]
    each: bool,

    /// Print a line of JSON for each component, summed over the iterations
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    series: &'a str,
    path: &'a str,
    stored_bytes: u64,
    logical_bytes: u64,
}

impl Du {
    pub fn run(self) -> Result<()> {
        let (names, patterns) = arguments::split_several(&self.components.words, 0);
        let (all, patterns) = (arguments::open_all(&names)?, Patterns::new(patterns));
        let (mut out, mut totals) = (Output::stdout()?, Vec::new());
        sweep::each_series(&all, |Named { name, series }| {
            let positions = self.iterations.or_all(series)?;
            let everything = patterns.is_empty() && positions.len() == series.entries().len();
            let usage = measure(series, positions, &patterns)?;
            if !patterns.is_empty() && usage.components().is_empty() {
                return Ok(());
            }
            if self.json {
                return Ok(out.write_all(&lines(name, &usage))?);
            }
            if all.len() > 1 {
                writeln!(out, "{}", text::escape(name))?;
            }
            let on_disk = everything
                .then(|| parallel::map(series.files(), |path| file_bytes(path)).into_iter().sum());
            table(&usage, on_disk, self.each).write(&mut out)?;
            if all.len() > 1 {
                writeln!(out)?;
                totals.push((name.as_str(), usage.total()));
            }
            Ok(())
        })?;
        summary(totals).write(&mut out)?;
        out.finish()?;
        Ok(patterns.require_matched()?)
    }
}

fn measure(series: &Series, positions: Vec<usize>, patterns: &Patterns) -> Result<Usage> {
    let detail = Detail { storage: true, ..Detail::PHYSICS };
    let measure = |visit: &mut Visit<'_>| {
        let items = patterns.choose(visit.iteration);
        visit.report_broken(&items);
        Usage::of(visit.iteration, &items)
            .map_err(|error| visit.problems.push(error.to_string()))
            .unwrap_or_default()
    };
    let mut usage = Usage::default();
    sweep::run(&Sweep::new(series, positions).with_outside().detail(detail), measure, |more| {
        usage.merge(more);
        Ok(())
    })?;
    Ok(usage)
}

fn lines(series: &str, usage: &Usage) -> Vec<u8> {
    let mut lines = Vec::new();
    for (path, size) in usage.components() {
        let logical_bytes = size.logical.saturating_add(size.constant);
        json::push_line(
            &mut lines,
            &Line { series, path, stored_bytes: size.stored, logical_bytes },
        );
    }
    lines
}

/// The length of a file, with those of the subfiles that ADIOS2 keeps in it or beside it.
fn file_bytes(path: &Path) -> u64 {
    let own = Stat::of(path).ok().filter(|stat| stat.is_file());
    let folder = if own.is_some() { path.with_added_extension("dir") } else { path.to_owned() };
    let is_bp = own.is_none() || path.extension().is_some_and(|ending| ending == "bp");
    let subfiles = is_bp
        .then(|| folder.read_dir().ok())
        .flatten()
        .into_iter()
        .flatten()
        .filter_map(|entry| Stat::of(entry.ok()?.path()).ok());
    own.into_iter().chain(subfiles).map(|stat| stat.length).sum()
}

/// A table that begins with the total, and what makes its rows.
fn shares(total: Size, name: &str) -> (Table, impl Fn(Size, &str) -> [String; 5] + use<>) {
    let headings = ["stored", "logical", "ratio", "share"].map(|heading| (heading, Align::Right));
    let mut table = Table::new(&[&headings[..], &[("", Align::Left)]].concat());
    let cells = move |size: Size, name: &str| {
        let share = format!("{:.1}%", 100.0 * size.stored as f64 / total.stored.max(1) as f64);
        let ratio = size.ratio().map(|ratio| format!("{ratio:.1}×")).unwrap_or_default();
        [text::bytes(size.stored), text::bytes(size.logical), ratio, share, name.to_owned()]
    };
    table.row(cells(total, name));
    (table, cells)
}

/// Several series, the largest first.
fn summary(mut series: Vec<(&str, Size)>) -> Table {
    if series.len() < 2 {
        return Table::new(&[]);
    }
    series.sort_by_key(|(_, size)| std::cmp::Reverse(size.stored));
    let (mut table, cells) = shares(series.iter().map(|&(_, size)| size).sum(), "all series");
    series.into_iter().for_each(|(name, size)| table.row(cells(size, name)));
    table
}

/// The report. `on_disk` is the length of the files, if the usage covers all that is in them.
fn table(usage: &Usage, on_disk: Option<u64>, each: bool) -> Table {
    let (mut table, cells) = shares(usage.total(), "all arrays");
    if let Some(bytes) = on_disk {
        table.row([&text::bytes(bytes), "", "", "", "the files, with their metadata"]);
    }
    let iterations = usage.iterations();
    let shown = if each || iterations.len() <= LARGEST_ITERATIONS + 1 {
        iterations.len()
    } else {
        LARGEST_ITERATIONS
    };
    let mut by_iteration: Vec<_> = iterations[..shown]
        .iter()
        .map(|&(number, size)| (format!("iteration {number}"), size))
        .collect();
    if let [_, ..] = &iterations[shown..] {
        let rest = iterations[shown..].iter().map(|&(_, size)| size).sum();
        by_iteration.push((
            format!("{} more; --each lists them", text::count((iterations.len() - shown) as u64)),
            rest,
        ));
    }
    let by_iteration = by_iteration
        .iter()
        .filter(|_| iterations.len() > 1)
        .map(|(name, size)| (name.as_str(), *size))
        .collect();
    for mut rows in [usage.records(), usage.species(), by_iteration] {
        // What is only constant takes no space, and no row.
        rows.retain(|(_, size)| size.stored > 0 || size.logical > 0);
        if !rows.is_empty() {
            table.line("");
        }
        rows.into_iter().for_each(|(name, size)| table.row(cells(size, name)));
    }
    table
}
