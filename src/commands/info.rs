//! `opmd info`: what a series is, at a glance.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use series::{Detail, Item, Iteration, Numbering, Role, Series, Sweep, Time, natural_order};

use super::sweep::{self, Visit};
use crate::arguments::{self, Iterations, Named};
use crate::json::{self, AttributeMap, Float};
use crate::output::Output;
use crate::status;
use crate::text::{self, Align, Table};

/// Describe a series: provenance, iterations, time span, meshes and species
#[derive(Args)]
#[command(after_help = "Examples:
  opmd info assets/demo
  opmd info 'assets/demo/lwfa_%T.h5' -i 1000:2000 --json")]
pub struct Info {
    /// Files, .bp folders, patterns with %T, globs, .pmd files or folders
    #[arg(value_name = "SERIES", default_value = ".")]
    series: Vec<PathBuf>,

    #[command(flatten)]
    iterations: Iterations,

    /// Print a line of JSON for each series
    #[arg(long)]
    json: bool,
}

/// What the iterations of a series hold.
#[derive(Default)]
struct Contents {
    /// The positions of the chosen iterations.
    positions: Vec<usize>,
    readable: Vec<u64>,
    times: Option<(Time, Time)>,
    /// For each name, the iterations that have it.
    meshes: BTreeMap<String, Vec<u64>>,
    species: BTreeMap<String, Vec<u64>>,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let (mut out, all) = (Output::stdout()?, arguments::open_all(&self.series)?);
        let mut described = false;
        sweep::each_series(&all, |named| {
            let description = self.describe(named)?;
            let gap = std::mem::replace(&mut described, true) && !self.json;
            out.write_all(if gap { b"\n" } else { b"" })?;
            Ok(out.write_all(&description)?)
        })?;
        out.finish()
    }

    fn describe(&self, Named { name, series }: &Named) -> Result<Vec<u8>> {
        let (contents, mut out) =
            (Contents::read(series, self.iterations.or_all(series)?)?, Vec::new());
        if self.json {
            json::push_line(&mut out, &Line::new(name, series, &contents));
        } else {
            writeln!(out, "{}", text::escape(&series.pattern().to_string_lossy()))?;
            table(series, &contents).write(&mut out)?;
        }
        Ok(out)
    }
}

impl Contents {
    fn read(series: &Series, positions: Vec<usize>) -> Result<Self> {
        let sweep = Sweep::new(series, positions.clone()).detail(Detail::OUTLINE);
        let mut contents = Self { positions, ..Self::default() };
        let outline = |visit: &mut Visit<'_>| {
            let iteration = visit.iteration;
            visit.report_broken(&iteration.items.iter().collect::<Vec<_>>());
            let names = |role| {
                iteration.with_role(role).map(|item| item.name().to_owned()).collect::<Vec<_>>()
            };
            (
                iteration.number.unwrap_or(0),
                iteration.time,
                [names(Role::Mesh), names(Role::Species)],
            )
        };
        sweep::run(&sweep, outline, |(number, time, names)| {
            contents.readable.push(number);
            contents.times = time
                .map(|time| (contents.times.map_or(time, |(first, _)| first), time))
                .or(contents.times);
            for (seen, names) in
                [&mut contents.meshes, &mut contents.species].into_iter().zip(names)
            {
                names.into_iter().for_each(|name| seen.entry(name).or_default().push(number));
            }
            Ok(())
        })?;
        series.lost().for_each(status::problem);
        Ok(contents)
    }

    fn numbers(&self, series: &Series) -> Vec<u64> {
        self.positions.iter().map(|&position| series.entries()[position].number).collect()
    }
}

fn sorted(names: &BTreeMap<String, Vec<u64>>) -> Vec<&str> {
    let mut names: Vec<_> = names.keys().map(String::as_str).collect();
    names.sort_by(|a, b| natural_order(a, b));
    names
}

#[derive(Serialize)]
struct Line<'a> {
    series: &'a str,
    pattern: String,
    format: String,
    iterations: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<&'a str>,
    /// The first and the last time, in `time_unit`.
    time: Option<[Float; 2]>,
    time_unit: Option<&'static str>,
    meshes: Vec<&'a str>,
    species: Vec<&'a str>,
    unfinished: bool,
    attributes: AttributeMap<'a>,
}

impl<'a> Line<'a> {
    fn new(name: &'a str, series: &'a Series, contents: &'a Contents) -> Self {
        Self {
            series: name,
            pattern: series.pattern().to_string_lossy().into_owned(),
            format: series.format().to_string(),
            iterations: contents.numbers(series),
            labels: labels(series, contents).collect(),
            time: contents.times.map(|(first, last)| [Float(first.value), Float(last.value)]),
            time_unit: contents.times.and_then(|(first, _)| first.unit),
            meshes: sorted(&contents.meshes),
            species: sorted(&contents.species),
            unfinished: series.unfinished(),
            attributes: AttributeMap(series.attributes()),
        }
    }
}

fn labels<'a>(series: &'a Series, contents: &'a Contents) -> impl Iterator<Item = &'a str> {
    contents.positions.iter().filter_map(|&position| series.entries()[position].label.as_deref())
}

fn table(series: &Series, contents: &Contents) -> Table {
    let mut table = Table::new(&[("", Align::Left); 2]);
    let mut row = |name: &str, value: String| {
        (!value.is_empty()).then(|| table.row([format!("  {name}"), value]))
    };
    let attribute = |name: &str| series.attributes().text(name).filter(|text| !text.is_empty());
    let attributes = |names: &[&str], separator| {
        text::join(names.iter().filter_map(|name| attribute(name)), separator)
    };

    let standard = if series.is_openpmd() {
        format!("openPMD {}", attribute("openPMD").unwrap_or("of no stated version"))
    } else {
        "not openPMD".into()
    };
    let files =
        (series.files().len() > 1).then(|| text::counted(series.files().len() as u64, "file"));
    row(
        "format",
        text::join(
            [series.format().to_string(), standard]
                .into_iter()
                .chain(attribute("iterationEncoding").map(Into::into))
                .chain(files),
            ", ",
        ),
    );
    row("software", attributes(&["software", "softwareVersion"], " "));
    for name in ["author", "date", "machine", "comment"] {
        row(name, attributes(&[name], ""));
    }
    if series.unfinished() {
        let age =
            series.modified().and_then(|modified| SystemTime::now().duration_since(modified).ok());
        let since = age.map(|age| format!("; last written {} ago", indicatif::HumanDuration(age)));
        row(
            "state",
            format!(
                "unfinished: the writer is still running, or was killed{}",
                since.unwrap_or_default()
            ),
        );
    }
    let numbers = contents.numbers(series);
    let source =
        if series.numbering() == Numbering::NamesOnly { ", numbered by file name" } else { "" };
    row(
        "iterations",
        if numbers.is_empty() {
            "none".into()
        } else {
            format!(
                "{} ({}{source})",
                text::count(numbers.len() as u64),
                text::iterations(&numbers)
            )
        },
    );
    row("labels", text::join(labels(series, contents), ", "));
    let unreadable: Vec<_> = numbers
        .into_iter()
        .filter(|number| contents.readable.binary_search(number).is_err())
        .collect();
    row("unreadable", text::iterations(&unreadable));
    if let Some((first, last)) = contents.times {
        let span = if first == last {
            text::time(last)
        } else {
            format!("{} to {}", text::quantity(first.value, first.unit), text::time(last))
        };
        row(if first.symbol == "t" { "time" } else { "path length" }, span);
    }

    let newest = contents
        .readable
        .last()
        .and_then(|&number| series.entries().iter().position(|entry| entry.number == number));
    let newest = newest.and_then(|position| series.iteration(position, Detail::PHYSICS).ok());
    for (heading, group, seen) in
        [("meshes", "meshes", &contents.meshes), ("species", "particles", &contents.species)]
    {
        let width = seen.keys().map(|name| name.chars().count()).max().unwrap_or(0);
        for (number, name) in sorted(seen).into_iter().enumerate() {
            let path = format!("{group}/{name}");
            let size = newest.as_ref().and_then(|newest| {
                size(newest, newest.items.iter().find(|item| item.path == path)?)
            });
            let only = (seen[name] != contents.readable)
                .then(|| format!("only in {}", text::iterations(&seen[name])));
            row(
                if number == 0 { heading } else { "" },
                format!("{name:width$}  {}", text::join(size.into_iter().chain(only), ", ")),
            );
        }
    }
    let arrays = series
        .outside(Detail::PHYSICS)
        .iter()
        .chain(&newest)
        .flat_map(|part| &part.items)
        .filter(|item| item.role == Role::Other && item.component.is_some())
        .count();
    row(
        "other",
        if arrays > 0 {
            format!("{}; see opmd ls", text::counted(arrays as u64, "array"))
        } else {
            String::new()
        },
    );
    table
}

/// How large a mesh or a species is.
fn size(iteration: &Iteration, item: &Item) -> Option<String> {
    if item.role == Role::Species {
        return iteration.particle_count(item).map(|count| text::counted(count, "macroparticle"));
    }
    let component = std::iter::once(item)
        .chain(iteration.below(item))
        .find_map(|item| item.component.as_ref())?;
    let grid = component.grid.as_ref()?;
    let size = format!(
        "{} ({})",
        text::shape(component.shape.as_deref()?),
        text::join(grid.axes.iter().map(|axis| &axis.label), ", ")
    );
    let geometry = Some(grid.geometry.as_str()).filter(|&geometry| geometry != "cartesian");
    Some(text::join(
        [size.as_str()].into_iter().chain(geometry).chain(component.scale.unit.as_deref()),
        ", ",
    ))
}
