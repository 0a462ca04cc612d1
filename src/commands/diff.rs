//! `opmd diff`: did a change alter the result?

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use series::{Detail, Difference, Entry, Item, Mismatch, Patterns, Pick, Series, Side, Tolerance};
use store::{Progress, parallel};

use crate::arguments::{self, Iterations};
use crate::json::{self, Exact, Float};
use crate::output::Output;
use crate::progress::Meter;
use crate::status;
use crate::text::{self, number::exact};

const DETAIL: Detail = Detail { attributes: true, ..Detail::PHYSICS };

/// Compare two series: structure, attributes and values
///
/// Values are alike if |a - b| <= atol + rtol * |b|. The exit status is 1 if anything differs.
#[derive(Args)]
#[command(after_help = "Examples:
  opmd diff assets/demo 'assets/demo/lwfa_%T.h5'
  opmd diff assets/demo assets/demo E -i last --rtol 1e-6")]
pub struct Diff {
    /// The first series
    a: PathBuf,

    /// The second series, in any format
    b: PathBuf,

    /// Paths or globs to compare [default: everything]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,

    #[command(flatten)]
    iterations: Iterations,

    /// The tolerance, as a fraction of the second value
    #[arg(long, default_value_t = 0.0, value_parser = tolerance)]
    rtol: f64,

    /// The tolerance, in the stored units of the first series
    #[arg(long, default_value_t = 0.0, value_parser = tolerance)]
    atol: f64,

    /// Print a line of JSON for each difference
    #[arg(long)]
    json: bool,
}

fn tolerance(text: &str) -> Result<f64> {
    let number: f64 = text.parse()?;
    ensure!(number >= 0.0, "expected a number from 0 up");
    Ok(number)
}

/// What is compared with what.
enum Pairing {
    /// What lies outside of the iterations.
    Outside,
    /// An iteration's number, and its position on each side that has it.
    Iteration(u64, [Option<usize>; 2]),
}

#[derive(Serialize)]
struct Line {
    iteration: Option<u64>,
    path: String,
    message: String,
    #[serde(flatten)]
    largest: Option<Largest>,
}

#[derive(Serialize)]
struct Largest {
    differing: u64,
    largest: Float,
    index: Vec<u64>,
    a: Exact,
    b: Exact,
}

impl Diff {
    pub fn run(self) -> Result<()> {
        let series = [
            arguments::open(std::slice::from_ref(&self.a))?,
            arguments::open(std::slice::from_ref(&self.b))?,
        ];
        let (pairings, patterns) = (self.pair(&series)?, Patterns::new(self.patterns.clone()));
        let (meter, mut out, mut count) = (Meter::new(pairings.len()), Output::stdout()?, 0);
        let compare = |job: usize| {
            let lines = self.compare(&series, &pairings[job], &patterns, meter.progress());
            meter.step();
            lines
        };
        parallel::ordered(pairings.len(), compare, |lines| {
            let mut text = Vec::new();
            for line in &lines {
                match self.json {
                    true => json::push_line(&mut text, line),
                    false => {
                        let place = line
                            .iteration
                            .map(|number| format!("iteration {number}"))
                            .into_iter()
                            .chain([line.path.clone()]);
                        let place = text::join(place.filter(|part| !part.is_empty()), ", ");
                        writeln!(text, "{}", text::escape(&format!("{place}: {}", line.message)))?;
                    }
                }
            }
            count += lines.len() as u64;
            out.write_all(&text).inspect_err(|_| meter.progress().cancel())
        })?;
        drop(meter);
        let matched = patterns.require_matched();
        if !self.json && matched.is_ok() {
            let differences = if count == 0 {
                "no differences".into()
            } else {
                text::counted(count, "difference")
            };
            writeln!(
                out,
                "{differences} in {}",
                text::counted(pairings.len() as u64 - 1, "iteration")
            )?;
        }
        if count > 0 {
            status::set_incomplete();
        }
        out.finish()?;
        Ok(matched?)
    }

    /// Iterations pair by number, unless each side has only one.
    fn pair(&self, series: &[Series; 2]) -> Result<Vec<Pairing>> {
        let mut pairings = vec![Pairing::Outside];
        if let ([only], [other], None) =
            (series[0].entries(), series[1].entries(), &self.iterations.pick)
        {
            if only.number != other.number {
                status::note(format_args!(
                    "comparing iteration {} with iteration {}",
                    only.number, other.number
                ));
            }
            pairings.push(Pairing::Iteration(only.number, [Some(0); 2]));
            return Ok(pairings);
        }
        let mut entries: Vec<Entry> = series.iter().flat_map(Series::entries).cloned().collect();
        entries.sort_by_key(|entry| entry.number);
        entries.dedup_by_key(|entry| entry.number);
        let chosen = self.iterations.pick.as_ref().unwrap_or(&Pick::all()).resolve(&entries)?;
        pairings.extend(chosen.into_iter().map(|at| {
            let number = entries[at].number;
            Pairing::Iteration(
                number,
                series.each_ref().map(|series| {
                    series.entries().binary_search_by_key(&number, |entry| entry.number).ok()
                }),
            )
        }));
        Ok(pairings)
    }

    fn compare(
        &self,
        series: &[Series; 2],
        pairing: &Pairing,
        patterns: &Patterns,
        progress: &Progress,
    ) -> Vec<Line> {
        let iteration =
            if let Pairing::Iteration(number, _) = pairing { Some(*number) } else { None };
        let whole = |message: String| Line {
            iteration,
            path: if iteration.is_some() { "" } else { "/" }.into(),
            message,
            largest: None,
        };
        let opened = match *pairing {
            Pairing::Outside => series.each_ref().map(|series| series.outside(DETAIL)),
            Pairing::Iteration(_, [Some(a), Some(b)]) => {
                [series[0].iteration(a, DETAIL), series[1].iteration(b, DETAIL)]
            }
            Pairing::Iteration(_, [a, _]) => {
                return vec![whole(format!(
                    "only in {}",
                    if a.is_some() { &self.a } else { &self.b }.display()
                ))];
            }
        };
        let (a, b) = match opened {
            [Ok(a), Ok(b)] => (a, b),
            [Err(error), _] | [_, Err(error)] => {
                return vec![whole(format!("cannot be compared: {error}"))];
            }
        };
        let tolerance = Tolerance { relative: self.rtol, absolute: self.atol };
        let differences = series::diff(
            [(&a, &patterns.choose(&a)), (&b, &patterns.choose(&b))],
            tolerance,
            progress,
        );
        let line = |(path, difference): (String, Difference)| {
            let largest = match &difference {
                Difference::Values(Mismatch {
                    differing,
                    largest: Some((largest, index, [a, b])),
                    ..
                }) => Some(Largest {
                    differing: *differing,
                    largest: Float(*largest),
                    index: index.to_vec(),
                    a: Exact(*a),
                    b: Exact(*b),
                }),
                _ => None,
            };
            Line {
                iteration,
                message: self.describe(&difference, a.items.iter().find(|item| item.path == path)),
                path,
                largest,
            }
        };
        differences.into_iter().map(line).collect()
    }

    fn describe(&self, difference: &Difference, item: Option<&Item>) -> String {
        match difference {
            Difference::Only(side) => {
                format!("only in {}", if *side == Side::A { &self.a } else { &self.b }.display())
            }
            Difference::Kind => "not the same kind of object, or links to different places".into(),
            Difference::Dtype([a, b]) => format!("type {} against {}", a.name(), b.name()),
            Difference::Shape([None, None]) => "the blocks differ in number or shape".into(),
            Difference::Shape(shapes) => format!(
                "shape {}",
                text::join(
                    shapes.iter().map(|shape| shape
                        .as_deref()
                        .map_or("of local blocks".into(), text::shape)),
                    " against "
                )
            ),
            Difference::Attribute(name, values) => format!(
                "attribute {name} is {}",
                text::join(
                    values.iter().map(|value| value.as_ref().map_or("absent".into(), text::value)),
                    " against "
                )
            ),
            Difference::Values(mismatch) => describe_values(mismatch, item),
            Difference::Texts(count) => {
                format!("{} with other text", text::counted(*count, "cell"))
            }
            Difference::Unreadable(error) => format!("cannot be compared: {error}"),
        }
    }
}

fn describe_values(mismatch: &Mismatch, item: Option<&Item>) -> String {
    let largest = mismatch.largest.as_ref().map(|(distance, index, [a, b])| {
        let axes = item
            .and_then(|item| item.component.as_ref()?.grid.as_ref())
            .into_iter()
            .flat_map(|grid| &grid.axes);
        let place = axes.zip(index).map(|(axis, &index)| {
            format!(
                ", {} = {}",
                axis.label,
                text::quantity(axis.coordinate(index), axis.unit.as_deref())
            )
        });
        let block = mismatch.block.map(|block| format!(" of block {block}")).unwrap_or_default();
        format!(
            "{} of {} differ, at most by {} ({} against {}) at {}{block}{}",
            text::count(mismatch.differing),
            text::counted(mismatch.cells, "cell"),
            text::quantity(*distance, None),
            exact(*a),
            exact(*b),
            text::index(index),
            text::join(place, "")
        )
    });
    let one_sided = (mismatch.one_sided > 0)
        .then(|| format!("{} written on one side only", text::counted(mismatch.one_sided, "cell")));
    text::join(largest.into_iter().chain(one_sided), "; ")
}
