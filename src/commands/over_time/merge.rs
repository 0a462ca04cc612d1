//! The lines of a shard: its rows, each with what it takes to put the whole table together again.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use series::{Column, Error, Table, Values};
use store::Number;

use super::row::When;
use crate::commands::shard::{self, Origin};
use crate::json::{self, Exact};
use crate::table::{Chunk, Encoder, Format, Kind, Schema};
use crate::{status, text};

#[derive(Deserialize)]
struct Line {
    #[serde(flatten)]
    when: When,
    shard: Context,
    #[serde(flatten)]
    cells: HashMap<String, Option<Exact>>,
}

/// The value of the key `shard`.
#[derive(Serialize, Deserialize)]
struct Context {
    #[serde(flatten)]
    origin: Origin,
    /// The same for all shards of one command.
    command: u32,
    /// The place of the iteration among those of all shards.
    position: usize,
    /// How many rows it has.
    rows: usize,
    /// The key, the unit and the type of each column.
    columns: Vec<(String, Option<String>, Kind)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    along: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    beam_line: Option<String>,
    /// What the iteration lacks, if it has no columns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lacks: Option<String>,
}

/// A hash of what the command line asks for: its words, without those that may differ between tasks.
static COMMAND: LazyLock<u32> = LazyLock::new(|| {
    const OWN: [&str; 5] = ["--shard", "--threads", "--format", "--output", "-o"];
    let (mut words, mut asked) = (std::env::args_os().skip(1), Vec::new());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        if OWN.contains(&&*text) {
            words.next();
        } else if text != "--json" && !OWN.iter().any(|flag| text.starts_with(flag)) {
            asked.push(word);
        }
    }
    asked.sort_unstable();
    BuildHasherDefault::<DefaultHasher>::new().hash_one(asked) as u32
});

/// The lines of one iteration.
pub fn lines(
    origin: Origin,
    position: usize,
    when: When,
    rows: Result<Table, Error>,
) -> impl Iterator<Item = Vec<u8>> {
    let lacks = rows.as_ref().err().map(Error::to_string);
    let rows = rows.unwrap_or(Table { rows: 1, ..Table::default() });
    let (along, rows) = (rows.along, when.before(rows));
    let schema = Schema::of(&rows);
    let columns = schema.headings.iter().zip(&schema.fields).skip(When::NAMES.len());
    let columns =
        columns.map(|(key, field)| (key.clone(), field.unit.clone(), field.kind)).collect();
    let notes = rows.notes.clone();
    let mut ending = b",\"shard\":".to_vec();
    json::push(
        &mut ending,
        &Context {
            origin,
            command: *COMMAND,
            position,
            rows: rows.rows,
            columns,
            along,
            notes,
            beam_line: when.beam_line,
            lacks,
        },
    );
    let lines = match Encoder::new(Format::Json, schema).encode(rows) {
        Chunk::Bytes(lines) => lines,
        _ => Vec::new(),
    };
    let open = lines.split(|&byte| byte == b'\n').filter_map(|line| line.strip_suffix(b"}"));
    Vec::from_iter(open.map(|line| [line, &ending, b"}\n"].concat())).into_iter()
}

/// The iterations in the order of one run. It tells of those that no file has.
pub fn read(files: &[PathBuf]) -> Result<Vec<(When, Result<Table, Error>)>> {
    let mut lines: Vec<Line> = shard::read(files, "a run with --shard and --json")?;
    ensure!(!lines.is_empty(), "the shards printed nothing");
    ensure!(
        lines.iter().all(|line| line.shard.command == lines[0].shard.command),
        "these shards are of different commands; all must name the same series, columns and flags"
    );
    let shard_is_missing = shard::report_missing(lines.iter().map(|line| line.shard.origin))?;
    let expected = lines.iter().map(|line| line.shard.origin.iterations).max().unwrap_or(0);
    lines.sort_by_key(|line| line.shard.position);
    let (mut iterations, mut seen) = (Vec::new(), HashSet::new());
    for lines in lines.chunk_by(|a, b| a.shard.position == b.shard.position) {
        let Line { when, shard, .. } = &lines[0];
        ensure!(
            lines.len() <= shard.rows && seen.insert((&when.series, when.iteration)),
            "iteration {} of {} is there twice; name each shard once, and only those of one run",
            when.iteration.unwrap_or(0),
            when.series
        );
        if lines.len() == shard.rows {
            iterations.push((
                When { beam_line: shard.beam_line.clone(), ..when.clone() },
                shard.lacks.clone().map(Error::Absent).map_or_else(|| Ok(table(lines)), Err),
            ));
        }
    }
    if let (missing @ 1.., false) = (expected.saturating_sub(iterations.len()), shard_is_missing) {
        status::problem(format_args!(
            "the shards lack {} of {}: their files were unreadable, or a task was cut short",
            text::count(missing as u64),
            text::counted(expected as u64, "iteration")
        ));
    }
    Ok(iterations)
}

fn table(lines: &[Line]) -> Table {
    let Context { columns, along, notes, .. } = &lines[0].shard;
    let column = |(key, unit, kind): &(String, Option<String>, Kind)| {
        let numbers = lines.iter().map(|line| Some(line.cells.get(key).copied()??.0));
        let integers = numbers.clone().map(|number| number?.to_integer());
        let (key, unit) = (key.as_str(), unit.as_deref());
        match kind {
            Kind::Int => {
                Column::nullable(key, unit, integers.map(|x| x?.try_into().ok()), Values::Int)
            }
            Kind::UInt => {
                Column::nullable(key, unit, integers.map(|x| x?.try_into().ok()), Values::UInt)
            }
            _ => Column::floats(key, unit, numbers.map(|number| number.map(Number::to_f64))),
        }
    };
    let along = along.filter(|&at| at < columns.len());
    Table { along, notes: notes.clone(), ..Table::new(columns.iter().map(column).collect()) }
}
