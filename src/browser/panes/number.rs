//! Views 1 and 2 of an expression that reduces to a number.

use ratatui::buffer::Buffer;
use ratatui::style::Stylize;
use series::{Filter, Result, Scope};
use store::{Part, Progress};

use super::behavior::{Behavior, Hint, heading};
use super::command_line::CommandLine;
use crate::browser::context::Context;
use crate::browser::layout::split_off_lines;
use crate::browser::loader::{Activity, Job, Same, Slot};
use crate::browser::paint;
use crate::browser::report::{Row, Tone};
use crate::text;
use crate::view::Reader;

#[derive(Clone, PartialEq)]
struct Evaluate {
    reader: Same<Reader>,
    expression: String,
    filter: Filter,
}

impl Job for Evaluate {
    /// The number with its unit, and the notes on it.
    type Output = (String, Vec<String>);

    fn run(&self, progress: &Progress, _: &dyn Fn(Self::Output)) -> Result<Self::Output> {
        let scope = Scope::new(&self.reader.iteration).filter(&self.filter);
        let quantity = scope.bind(&self.expression)?;
        let unit = if quantity.code_units() {
            "code units".into()
        } else {
            quantity.unit().unwrap_or_default()
        };
        let sign = if quantity.dtype().is_complex() { "modulus " } else { "" };
        let words = match scope.numbers(&[quantity.part(Part::Modulus)], progress)?[0] {
            Some(value) => format!("{sign}{} {unit}", widgets::number(value, 10)),
            None => "there is nothing to reduce".into(),
        };
        Ok((words, scope.notes()))
    }
}

#[derive(Default)]
pub struct NumberPane(Slot<Evaluate>);

impl Behavior for NumberPane {
    fn update(&mut self, context: &mut Context) {
        self.0.want(context.reader().zip(context.filter(&context.run)).map(|(reader, filter)| {
            Evaluate { reader: Same(reader.clone()), expression: context.expression(), filter }
        }));
    }

    fn hide(&mut self) {
        self.0.want(None);
    }

    fn activity(&self) -> Activity {
        self.0.activity()
    }

    fn draw(&self, context: &Context, buffer: &mut Buffer) {
        heading(&context.filter_in_words(), None, context, buffer);
        let (theme, [middle, beneath]) = (&context.theme, split_off_lines(context.body(), 4));
        let Some((words, notes)) = self.0.output().map(|output| &**output) else {
            return paint::message(&paint::excuse(&self.0), theme, middle, buffer);
        };
        paint::message(&Row::new(words, Tone::Heading), theme, middle, buffer);
        paint::flowed(notes.iter().map(|note| text::escape(note).fg(theme.muted)), beneath, buffer);
    }

    fn hints(&self, _: &Context) -> Vec<Hint> {
        vec![("5", "over time")]
    }

    fn command(&self, context: &Context) -> Option<String> {
        Some(
            CommandLine::new("trend", context)
                .expression(&context.expression())
                .filter()
                .here()
                .into(),
        )
    }
}
