//! The lines that bring back a view elsewhere: an opmd command, or Python.

mod python;

use std::path::Path;

use series::{Iteration, Result};
use store::{Part, Selection, Span};
use widgets::Look;

use super::field::{Field, PARTS, Section};
use super::histogram::HistogramPlot;
use super::subject::Subject;
use crate::text::{self, quote};

/// A view, with the series that it is of.
pub struct Recipe<'a> {
    pub pattern: &'a Path,
    pub iteration: &'a Iteration,
    pub subject: &'a Subject,
}

/// The arguments of a command, not yet quoted.
#[derive(Default)]
struct Arguments {
    words: Vec<String>,
    flags: Vec<(&'static str, Option<String>)>,
}

impl Arguments {
    /// Adds a flag once for each value.
    fn set(&mut self, flag: &'static str, values: impl IntoIterator<Item = impl ToString>) {
        self.flags.extend(values.into_iter().map(|value| (flag, Some(value.to_string()))));
    }

    fn switch(&mut self, flag: &'static str, is_on: bool) {
        self.flags.extend(is_on.then_some((flag, None)));
    }

    /// Adds a word, which must not pass for a flag.
    fn word(&mut self, word: &str) {
        self.words.push(if word.starts_with('-') { format!("({word})") } else { word.into() });
    }

    /// All of them, with each value and word passed through `quote`.
    fn spelled(&self, quote: impl Fn(&str) -> String) -> Vec<String> {
        let flag = |(flag, value): &(&str, Option<String>)| match value {
            Some(value) if *flag == "-i" => vec![flag.to_string(), quote(value)],
            Some(value) => vec![format!("{flag}={}", quote(value))],
            None => vec![flag.to_string()],
        };
        self.words.iter().map(|word| quote(word)).chain(self.flags.iter().flat_map(flag)).collect()
    }

    /// The flags that choose a section. Indices mean the same only in a field that is cellwise.
    fn region(&mut self, field: &Field, section: &Section) {
        self.set("--theta", field.reading.theta);
        self.set("--block", field.reading.block);
        let (mut selection, mut places) = (section.selection.clone(), Vec::new());
        for (axis, span) in selection.spans.iter_mut().enumerate() {
            let (own, whole) = (&field.axes[axis], Span::range(0..field.shape[axis]));
            let at = |position| widgets::number(own.coordinate(span.at(position)), 15);
            let place = match section.point(axis) {
                Some(point) => widgets::number(point, 15),
                None if field.is_cellwise || *span == whole => continue,
                None if span.dropped => at(0),
                None => format!("{}:{}", at(0), at(span.count - 1)),
            };
            places.push(format!("{}={place}", own.label));
            *span = whole;
        }
        let is_all = selection == Selection::all(&field.shape);
        self.set("--slice", (!is_all).then(|| subscript(&selection, &field.shape, ",")));
        self.set("--at", (!places.is_empty()).then(|| places.join(",")));
        self.switch("--interpolate", !section.between.is_empty());
    }

    /// The flags that say which iteration it is, and in which units.
    fn moment(&mut self, iteration: &Iteration) {
        self.set("-i", iteration.number);
        self.set("--density", series::assumed_density().map(|density| format!("{density:e}")));
    }

    /// The flags that choose particles. Those that are held leave no flag for other cuts.
    fn particles(&mut self, histogram: &HistogramPlot) {
        self.set(
            "--where",
            histogram.held.as_ref().map_or(&histogram.request.filter.cuts, |held| &held.cuts),
        );
        self.set("--select-at", histogram.held.as_ref().and_then(|held| held.iteration));
    }
}

impl Recipe<'_> {
    /// What is shown and where, as `dump` and `trend` take it too, quoted for a shell.
    pub fn arguments(&self) -> Result<Vec<String>> {
        let mut arguments = Arguments::default();
        self.what(&mut arguments)?;
        Ok(arguments.spelled(|word| quote(word).into()))
    }

    /// Adds those arguments, and gives the field that they name, if it is one.
    fn what(&self, arguments: &mut Arguments) -> Result<Option<Field>> {
        match self.subject {
            Subject::Field(plot) => {
                let (field, section) = plot.resolve(self.iteration)?;
                arguments.word(&field.path);
                arguments.region(&field, &section);
                Ok(Some(field))
            }
            Subject::Histogram(histogram) => {
                arguments.word(&histogram.species);
                histogram.request.axes.iter().for_each(|axis| arguments.word(&axis.quantity));
                arguments.particles(histogram);
                Ok(None)
            }
        }
    }

    /// The command that draws it.
    pub fn command(&self, look: &Look) -> Result<String> {
        let mut arguments = self.series();
        if let Some(field) = self.what(&mut arguments)? {
            let part = PARTS
                .iter()
                .find(|(part, _)| *part == field.reading.part && *part != Part::default());
            arguments.set("--part", part.map(|(_, name)| name));
            arguments.set("--level", field.reading.level);
        }
        let command = match self.subject {
            Subject::Field(plot) => {
                arguments.set("--over", plot.layers());
                "plot"
            }
            Subject::Histogram(histogram) => {
                let ends = histogram.request.axes.iter().map(|axis| &axis.range);
                let is_zoomed = ends.clone().flatten().any(Option::is_some);
                let ranges = ends.map(|ends| {
                    ends.each_ref().map(|end| end.as_deref().unwrap_or_default()).join(":")
                });
                arguments.set("--range", ranges.filter(|_| is_zoomed));
                arguments.set("--weight", &histogram.request.weight);
                arguments.switch("--over-all", histogram.held.is_some());
                "hist"
            }
        };
        arguments.moment(self.iteration);
        arguments.set("--scale", look.scale.map(|scale| scale.name()));
        arguments.set("--colormap", look.colormap.map(|map| map.name()));
        arguments.set("--clip", look.clip.map(|clip| clip * 100.0));
        let lock = look.lock.filter(|lock| lock.min < lock.max);
        arguments.set("--limits", lock.map(|lock| format!("{:e}:{:e}", lock.min, lock.max)));
        Ok(format!("opmd {command} {}", arguments.spelled(|word| quote(word).into()).join(" ")))
    }

    fn series(&self) -> Arguments {
        let pattern = self.pattern.to_string_lossy();
        let lead = if pattern.starts_with('-') { "./" } else { "" };
        Arguments { words: vec![format!("{lead}{pattern}")], flags: Vec::new() }
    }
}

/// A selection as NumPy writes it.
fn subscript(selection: &Selection, shape: &[u64], separator: &str) -> String {
    let one = |(span, &extent): (&Span, &u64)| match (
        span.start,
        span.at(span.count.saturating_sub(1)) + 1,
        span.step,
    ) {
        (index, ..) if span.dropped => index.to_string(),
        (0, end, 1) if end == extent => ":".into(),
        (start, end, 1) => format!("{start}:{end}"),
        (start, end, step) => format!("{start}:{end}:{step}"),
    };
    text::join(selection.spans.iter().zip(shape).map(one), separator)
}
