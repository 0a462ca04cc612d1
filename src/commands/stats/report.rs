//! The text of `opmd stats`: a table for one iteration, and trends over many.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;
use store::Number;

use super::line::Line;
use crate::json::{Exact, Float};
use crate::text::number::exact;
use crate::text::{self, Align, DIGITS, Table};

pub(super) struct Report {
    each: bool,
    iterations: Vec<u64>,
    /// In the order in which they first appear.
    components: Vec<Component>,
    by_path: HashMap<String, usize>,
}

struct Component {
    /// The first line and that of the first NaN; with `--each`, all.
    lines: Vec<Line>,
    /// For each iteration: its position, and the largest magnitude, or NaN if any value is not finite.
    peaks: Vec<(u32, Option<f64>)>,
    range: Option<(Number, Number)>,
    /// That of the field, if the values are the coefficients of its modes.
    summed: Option<(Number, Number)>,
    nan: u64,
    inf: u64,
    unwritten: u64,
    /// Whether the unit changes, so that extremes of different iterations do not compare.
    mixed: bool,
}

impl Report {
    pub(super) fn new(each: bool) -> Self {
        Self { each, iterations: Vec::new(), components: Vec::new(), by_path: HashMap::new() }
    }

    pub(super) fn add(&mut self, line: Line) {
        self.iterations
            .extend(line.iteration.filter(|number| self.iterations.last() != Some(number)));
        let at = *self.by_path.entry(line.path.clone()).or_insert(self.components.len());
        if at == self.components.len() {
            self.components.push(Component {
                lines: Vec::new(),
                peaks: Vec::new(),
                range: None,
                summed: None,
                nan: 0,
                inf: 0,
                unwritten: 0,
                mixed: false,
            });
        }
        let component = &mut self.components[at];
        let range = line.min.zip(line.max).map(|(Exact(min), Exact(max))| (min, max));
        let peak = range.map(|(min, max)| min.to_f64().abs().max(max.to_f64().abs()));
        let peak = if line.nan > 0 || line.inf > 0 { Some(f64::NAN) } else { peak };
        component.peaks.push((self.iterations.len().saturating_sub(1) as u32, peak));
        let wider = |a: (Number, Number), b: (Number, Number)| {
            (
                std::cmp::min_by(a.0, b.0, Number::total_cmp),
                std::cmp::max_by(a.1, b.1, Number::total_cmp),
            )
        };
        component.range = component.range.into_iter().chain(range).reduce(wider);
        component.summed = component.summed.into_iter().chain(summed(&line)).reduce(wider);
        component.mixed |= component.lines.first().is_some_and(|first| unit(first) != unit(&line));
        let keep = self.each || component.lines.is_empty() || component.nan == 0 && line.nan > 0;
        for (total, count) in [
            (&mut component.nan, line.nan),
            (&mut component.inf, line.inf),
            (&mut component.unwritten, line.unwritten),
        ] {
            *total = total.saturating_add(count);
        }
        component.lines.extend(keep.then_some(line));
    }

    pub(super) fn write(&self, out: &mut impl Write) -> Result<()> {
        let mut table =
            if self.each || self.iterations.len() < 2 { self.rows() } else { self.trends() };
        match self.iterations[..] {
            [] => {}
            [only] => writeln!(out, "iteration {only}")?,
            ref all => writeln!(
                out,
                "{}: {}",
                text::counted(all.len() as u64, "iteration"),
                text::iterations(all)
            )?,
        }
        let mut notes: Vec<(&str, Vec<&str>)> = Vec::new();
        for line in self.components.iter().filter_map(|component| component.lines.first()) {
            for note in &line.notes {
                match notes.iter_mut().find(|(own, _)| own == note) {
                    Some((_, paths)) => paths.push(&line.path),
                    None => notes.push((note, vec![&line.path])),
                }
            }
        }
        for (note, paths) in notes {
            let others = (paths.len() > 1).then(|| format!(" and {} more", paths.len() - 1));
            table.line(&format!("{}{}: {note}", paths[0], others.unwrap_or_default()));
        }
        let mut first_nans: Vec<_> = self
            .components
            .iter()
            .filter_map(|component| component.lines.iter().find(|line| line.nan > 0))
            .collect();
        first_nans.sort_by_key(|line| line.iteration);
        first_nans.into_iter().for_each(|line| table.line(&first_nan(line)));
        Ok(table.write(out)?)
    }

    fn rows(&self) -> Table {
        let numbers = ["iteration", "count", "min", "max", "mean", "std"]
            .map(|heading| (heading, Align::Right));
        let mut table = Table::new(
            &[&[("path", Align::Left)], &numbers[..], &[("unit", Align::Left)], &TROUBLE].concat(),
        );
        for line in self.components.iter().flat_map(|component| &component.lines) {
            let iteration = line
                .iteration
                .filter(|_| self.iterations.len() > 1)
                .map(|number| number.to_string())
                .unwrap_or_default();
            let [min, max] =
                [line.min, line.max].map(|extreme| short(extreme.map(|Exact(number)| number)));
            let [mean, std] = [line.mean, line.std]
                .map(|moment| short(moment.map(|Float(value)| Number::F64(value))));
            let cells = [
                name(line),
                iteration.clone(),
                text::count(line.count),
                min,
                max,
                mean,
                std,
                unit(line).into(),
            ];
            table.row(cells.into_iter().chain(trouble([line.nan, line.inf, line.unwritten])));
            if let Some((min, max)) = summed(line) {
                let [min, max] = [min, max].map(|end| short(Some(end)));
                table.row([SUMMED, &iteration, "", &min, &max, "", "", unit(line)]);
            }
        }
        table
    }

    fn trends(&self) -> Table {
        let columns = [
            ("path", Align::Left),
            ("min", Align::Right),
            ("max", Align::Right),
            ("unit", Align::Left),
            ("peak over time", Align::Left),
        ];
        let mut table = Table::new(&[&columns[..], &TROUBLE].concat());
        for component in &self.components {
            let Some(first) = component.lines.first() else {
                continue;
            };
            let (min, max) = component.range.filter(|_| !component.mixed).unzip();
            let unit = if component.mixed { "varies: use --si or --each" } else { unit(first) };
            let cells = [
                name(first),
                short(min),
                short(max),
                unit.into(),
                self.sparkline(component).filter(|_| !component.mixed).unwrap_or_default(),
            ];
            table.row(cells.into_iter().chain(trouble([
                component.nan,
                component.inf,
                component.unwritten,
            ])));
            if let Some((min, max)) = component.summed.filter(|_| !component.mixed) {
                table.row([SUMMED, &short(Some(min)), &short(Some(max)), unit]);
            }
        }
        table
    }

    /// The largest magnitude from 0 up, with `!` where there are NaNs or infinities.
    fn sparkline(&self, component: &Component) -> Option<String> {
        component.lines.first()?.iteration?;
        let mut peaks = vec![None; self.iterations.len()];
        component.peaks.iter().for_each(|&(position, peak)| peaks[position as usize] = peak);
        let top = peaks.iter().flatten().copied().fold(0.0, f64::max);
        Some(text::sparkline(&peaks, 0.0..top))
    }
}

/// Beneath the coefficients of azimuthal modes, the name of their sum.
const SUMMED: &str = "  summed field";

fn summed(line: &Line) -> Option<(Number, Number)> {
    Some((Number::F64(line.summed_min?.0), Number::F64(line.summed_max?.0)))
}

fn name(line: &Line) -> String {
    format!("{}{}", line.path, if summed(line).is_some() { " modes" } else { "" })
}

const TROUBLE: [(&str, Align); 3] =
    [("NaN", Align::Right), ("Inf", Align::Right), ("unwritten", Align::Right)];

/// The count of NaNs always shows, since "none" is what people run this for.
fn trouble([nan, inf, unwritten]: [u64; 3]) -> [String; 3] {
    let if_any = |count| {
        if count > 0 { text::count(count) } else { String::new() }
    };
    [text::count(nan), if_any(inf), if_any(unwritten)]
}

fn unit(line: &Line) -> &str {
    line.unit.as_deref().or(line.scale.as_deref()).unwrap_or_default()
}

fn short(number: Option<Number>) -> String {
    match number {
        None => "-".into(),
        Some(integer @ (Number::Int(_) | Number::UInt(_))) => exact(integer),
        Some(other) => widgets::number(other.to_f64(), DIGITS),
    }
}

fn first_nan(line: &Line) -> String {
    let iteration = line.iteration.map(|number| format!("iteration {number}"));
    let index = line.first_nan.as_deref().map(|index| format!("index {}", text::index(index)));
    let place = line
        .first_nan_at
        .iter()
        .map(|at| format!("{} = {}", at.label, text::quantity(at.value.0, at.unit.as_deref())));
    format!(
        "first NaN in {}: {}",
        line.path,
        text::join(iteration.into_iter().chain(index).chain(place), ", ")
    )
}
