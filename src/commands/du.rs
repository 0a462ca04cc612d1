//! `opmd du`: what takes the space.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use series::{Detail, Size, Usage};
use store::{Stat, parallel};

use super::sweep::{Sweep, Visit};
use crate::arguments::{Components, Iterations};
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
    path: &'a str,
    stored_bytes: u64,
    logical_bytes: u64,
}

impl Du {
    pub fn run(self) -> Result<()> {
        let ((series, patterns), mut usage) = (self.components.open()?, Usage::default());
        let sweep = Sweep {
            series: &series,
            positions: self.iterations.or_all(&series)?,
            outside: true,
            detail: Detail { storage: true, ..Detail::PHYSICS },
        };
        let measure = |visit: &mut Visit<'_>| {
            let items = patterns.choose(visit.iteration);
            visit.report_broken(&items);
            Usage::of(visit.iteration, &items)
                .map_err(|error| visit.problems.push(error.to_string()))
                .unwrap_or_default()
        };
        sweep.run(measure, |more| {
            usage.merge(more);
            Ok(())
        })?;
        patterns.require_matched()?;
        let mut out = Output::stdout()?;
        if self.json {
            let mut lines = Vec::new();
            for (path, size) in usage.components() {
                json::push_line(
                    &mut lines,
                    &Line {
                        path,
                        stored_bytes: size.stored,
                        logical_bytes: size.logical.saturating_add(size.constant),
                    },
                );
            }
            out.write_all(&lines)?;
        } else {
            let everything = patterns.is_empty() && sweep.positions.len() == series.entries().len();
            let on_disk = everything
                .then(|| parallel::map(series.files(), |path| file_bytes(path)).into_iter().sum());
            table(&usage, on_disk, self.each).write(&mut out)?;
        }
        out.finish()
    }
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

/// The report. `on_disk` is the length of the files, if the usage covers all that is in them.
pub fn table(usage: &Usage, on_disk: Option<u64>, each: bool) -> Table {
    let mut table = Table::new(&[
        ("stored", Align::Right),
        ("logical", Align::Right),
        ("ratio", Align::Right),
        ("share", Align::Right),
        ("", Align::Left),
    ]);
    let total = usage.total();
    let cells = |size: Size, name: &str| {
        let share = format!("{:.1}%", 100.0 * size.stored as f64 / total.stored.max(1) as f64);
        let ratio = size.ratio().map(|ratio| format!("{ratio:.1}×")).unwrap_or_default();
        [text::bytes(size.stored), text::bytes(size.logical), ratio, share, name.to_owned()]
    };
    table.row(cells(total, "all arrays"));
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
        let mut rest = Size::default();
        iterations[shown..].iter().for_each(|&(_, size)| rest += size);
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
