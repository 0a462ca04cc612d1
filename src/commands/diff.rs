//! `opmd diff`: did a change alter the result?

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use series::{
    Detail, Difference, Entry, Error, Item, Largest, Mismatch, Patterns, Pick, Series, Side,
    Tolerance,
};
use store::Progress;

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
  opmd diff assets/demo assets/demo E -i last --peak-tol 1e-6")]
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

    /// Let a component pass whose largest difference is at most this fraction of its peak in B
    #[arg(long, value_name = "FRACTION", default_value_t = 0.0, value_parser = tolerance)]
    peak_tol: f64,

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
    values: Option<Values>,
}

#[derive(Serialize)]
struct Values {
    differing: u64,
    largest: Float,
    index: Vec<u64>,
    a: Exact,
    b: Exact,
    relative_l2: Float,
    largest_over_peak: Float,
}

impl Line {
    fn text(&self) -> String {
        let iteration = self.iteration.map(|number| format!("iteration {number}"));
        let path = Some(self.path.clone()).filter(|path| !path.is_empty());
        format!("{}: {}", text::join(iteration.into_iter().chain(path), ", "), self.message)
    }
}

impl Values {
    fn of(difference: &Difference) -> Option<Self> {
        let Difference::Values(mismatch) = difference else { return None };
        let Largest { distance, index, values: [a, b], .. } = mismatch.largest.as_ref()?;
        Some(Self {
            differing: mismatch.differing,
            largest: Float(*distance),
            index: index.to_vec(),
            a: Exact(*a),
            b: Exact(*b),
            relative_l2: Float(mismatch.relative_l2()),
            largest_over_peak: Float(mismatch.over_peak()),
        })
    }
}

impl Diff {
    pub fn run(self) -> Result<()> {
        let series = [
            arguments::open(std::slice::from_ref(&self.a))?,
            arguments::open(std::slice::from_ref(&self.b))?,
        ];
        let (pairings, patterns) = (self.pair(&series)?, Patterns::new(self.patterns.clone()));
        let (meter, mut out, mut count) = (Meter::start(), Output::stdout()?, 0);
        let compare = |pairing: &_| self.compare(&series, pairing, &patterns, meter.progress());
        series::sweep(&pairings, meter.progress(), compare, |_, lines| {
            let mut text = Vec::new();
            for line in lines? {
                match self.json {
                    true => json::push_line(&mut text, &line),
                    false => writeln!(text, "{}", text::escape(&line.text()))?,
                }
                count += 1;
            }
            anyhow::Ok(out.write_all(&text)?)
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
        let pick = self.iterations.pick.clone().unwrap_or_else(Pick::all);
        // A time is that of the first series.
        let (entries, chosen) = match pick.resolve(&entries) {
            Ok(chosen) => (&entries[..], chosen),
            Err(_) => (series[0].entries(), pick.positions(&series[0])?),
        };
        pairings.extend(chosen.into_iter().map(|at| {
            let number = entries[at].number;
            let find = |series: &Series| {
                series.entries().binary_search_by_key(&number, |entry| entry.number).ok()
            };
            Pairing::Iteration(number, series.each_ref().map(find))
        }));
        Ok(pairings)
    }

    fn compare(
        &self,
        series: &[Series; 2],
        pairing: &Pairing,
        patterns: &Patterns,
        progress: &Progress,
    ) -> series::Result<Vec<Line>> {
        let iteration =
            if let Pairing::Iteration(number, _) = pairing { Some(*number) } else { None };
        let whole = |message: String| Line {
            iteration,
            path: if iteration.is_some() { "" } else { "/" }.into(),
            message,
            values: None,
        };
        let opened = match *pairing {
            Pairing::Outside => series.each_ref().map(|series| series.outside(DETAIL)),
            Pairing::Iteration(_, [Some(a), Some(b)]) => {
                [series[0].iteration(a, DETAIL), series[1].iteration(b, DETAIL)]
            }
            Pairing::Iteration(_, [a, _]) => {
                return Ok(vec![whole(self.only_in(if a.is_some() { Side::A } else { Side::B }))]);
            }
        };
        let (a, b) = match opened {
            [Ok(a), Ok(b)] => (a, b),
            [Err(error @ Error::Resources(_)), _] | [_, Err(error @ Error::Resources(_))] => {
                return Err(error);
            }
            [Err(error), _] | [_, Err(error)] => {
                return Ok(vec![whole(format!("cannot be compared: {error}"))]);
            }
        };
        let tolerance =
            Tolerance { relative: self.rtol, absolute: self.atol, of_peak: self.peak_tol };
        let (in_a, in_b) = (patterns.choose(&a), patterns.choose(&b));
        let differences = series::diff([(&a, &in_a), (&b, &in_b)], tolerance, progress)?;
        let line = |(item, difference): &(&Item, Difference)| Line {
            iteration,
            path: item.path.clone(),
            message: self.describe(difference, item),
            values: Values::of(difference),
        };
        Ok(differences.iter().map(line).collect())
    }

    fn only_in(&self, side: Side) -> String {
        format!("only in {}", if side == Side::A { &self.a } else { &self.b }.display())
    }

    fn describe(&self, difference: &Difference, item: &Item) -> String {
        match difference {
            Difference::Only(side) => self.only_in(*side),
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

fn describe_values(mismatch: &Mismatch, item: &Item) -> String {
    let largest = mismatch.largest.as_ref().map(|largest| {
        let Largest { distance, block, index, values: [a, b] } = largest;
        let axes = item.component.iter().flat_map(|own| &own.grid).flat_map(|grid| &grid.axes);
        let place = axes.zip(index).map(|(axis, &index)| {
            format!(
                ", {} = {}",
                axis.label,
                text::quantity(axis.coordinate(index), axis.unit.as_deref())
            )
        });
        let block = block.map(|block| format!(" of block {block}")).unwrap_or_default();
        format!(
            "{} of {} differ, at most by {} ({} against {}) at {}{block}{}; relative L2 {}, largest over peak {}",
            text::count(mismatch.differing),
            text::counted(mismatch.cells, "cell"),
            text::quantity(*distance, None),
            exact(*a),
            exact(*b),
            text::index(index),
            text::join(place, ""),
 text::quantity(mismatch.relative_l2(), None), text::quantity(mismatch.over_peak(), None)
        )
    });
    let one_sided = (mismatch.one_sided > 0)
        .then(|| format!("{} written on one side only", text::counted(mismatch.one_sided, "cell")));
    text::join(largest.into_iter().chain(one_sided), "; ")
}
