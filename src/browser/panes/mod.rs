//! What the large pane shows. Each kind owns its requests, its look, its keys and its drawing.

mod behavior;
mod cells;
mod chunk_map;
mod chunks;
mod command_line;
mod field;
mod layers;
mod list;
mod look;
mod number;
mod particle_table;
mod particles;
mod plots;
mod report;
mod slicing;
mod trend;
mod two_runs;
mod values;
mod viewport;

use std::mem::discriminant;
use std::ops::{Deref, DerefMut};

use widgets::Look;

pub use self::behavior::{Behavior, Gesture, Hint, Reply};
use self::chunks::ChunksPane;
pub use self::command_line::CommandLine;
use self::field::FieldPane;
pub use self::look::one_range;
use self::number::NumberPane;
use self::particle_table::ParticleTablePane;
use self::particles::ParticlesPane;
pub use self::report::attribute_groups;
use self::report::{Attributes, Check, Contents, ReportPane, Space};
use self::trend::TrendPane;
pub use self::two_runs::in_second_run;
use self::values::ValuesPane;
use super::context::{Context, Selected};
use super::keys::View;
use super::report::{Row, Tone};
use crate::text;
use crate::view::Field;

#[expect(clippy::large_enum_variant, reason = "there is at most one of each")]
pub enum Pane {
    Message(Row),
    Field(FieldPane),
    Particles(ParticlesPane),
    Contents(ReportPane<Contents>),
    Number(NumberPane),
    Values(ValuesPane),
    ParticleTable(ParticleTablePane),
    Attributes(ReportPane<Attributes>),
    Chunks(ChunksPane),
    Trend(TrendPane),
    Space(ReportPane<Space>),
    Check(ReportPane<Check>),
}

impl Deref for Pane {
    type Target = dyn Behavior;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Message(pane) => pane,
            Self::Field(pane) => pane,
            Self::Particles(pane) => pane,
            Self::Contents(pane) => pane,
            Self::Number(pane) => pane,
            Self::Values(pane) => pane,
            Self::ParticleTable(pane) => pane,
            Self::Attributes(pane) => pane,
            Self::Chunks(pane) => pane,
            Self::Trend(pane) => pane,
            Self::Space(pane) => pane,
            Self::Check(pane) => pane,
        }
    }
}

impl DerefMut for Pane {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Message(pane) => pane,
            Self::Field(pane) => pane,
            Self::Particles(pane) => pane,
            Self::Contents(pane) => pane,
            Self::Number(pane) => pane,
            Self::Values(pane) => pane,
            Self::ParticleTable(pane) => pane,
            Self::Attributes(pane) => pane,
            Self::Chunks(pane) => pane,
            Self::Trend(pane) => pane,
            Self::Space(pane) => pane,
            Self::Check(pane) => pane,
        }
    }
}

/// The pane on screen, and those that were before, which keep their looks.
pub struct Panes {
    pub shown: Pane,
    hidden: Vec<Pane>,
    /// The look that a plot starts with.
    look: Look,
}

impl Panes {
    pub fn new(look: Look) -> Self {
        Self { shown: note("reading…"), hidden: Vec::new(), look }
    }

    /// Puts the pane that suits the view and the selection on screen, and updates it.
    pub fn update(&mut self, context: &mut Context) {
        match self.suiting(context.cursor.view, context) {
            Some(message @ Pane::Message(_)) => self.replace(message),
            Some(new) if discriminant(&new) != discriminant(&self.shown) => {
                let old =
                    self.hidden.iter().position(|old| discriminant(old) == discriminant(&new));
                let pane = old.map_or(new, |at| self.hidden.swap_remove(at));
                self.replace(pane);
            }
            _ => {}
        }
        self.shown.update(context);
    }

    pub fn reselect(&mut self) {
        self.all().for_each(|pane| pane.reselect());
        self.unlock();
    }

    pub fn unlock(&mut self) {
        self.all().for_each(|pane| pane.unlock());
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Pane> {
        self.hidden.iter_mut().chain([&mut self.shown])
    }

    fn replace(&mut self, pane: Pane) {
        let mut old = std::mem::replace(&mut self.shown, pane);
        old.hide();
        self.hidden.extend((!matches!(old, Pane::Message(_))).then_some(old));
    }

    /// A new pane of the right kind; `None` if the one on screen is to stay.
    fn suiting(&self, view: View, context: &Context) -> Option<Pane> {
        let is_outside = context.reader().is_some_and(|reader| reader.iteration.number.is_none());
        let is_stored = context.item().is_some_and(|item| item.component.is_some());
        Some(match (view, &context.selected) {
            (View::Space, _) => Pane::Space(ReportPane::default()),
            (View::Check, _) => Pane::Check(ReportPane::default()),
            // A trend is not about this iteration, so stepping does not disturb it.
            (View::Time, Selected::Nothing | Selected::Faulty(_))
                if matches!(self.shown, Pane::Trend(_)) =>
            {
                return None;
            }
            (_, Selected::Nothing) => return self.without_selection(context),
            (View::Attributes, _) => Pane::Attributes(ReportPane::default()),
            (_, Selected::Faulty(error)) => Pane::Message(Row::error(error)),
            (View::Time, _) if is_outside => note("this lies outside of all iterations"),
            (View::Time, _) => Pane::Trend(TrendPane::new(self.look)),
            (View::Chunks, _) if !is_stored => note("select a stored component to see its chunks"),
            (View::Values, Selected::Particles) => {
                Pane::ParticleTable(ParticleTablePane::default())
            }
            (_, Selected::Particles) => Pane::Particles(ParticlesPane::new(self.look)),
            (_, Selected::Number) => Pane::Number(NumberPane::default()),
            (_, Selected::Field(field)) => self.of_field(view, field, context),
            (_, Selected::Group) => Pane::Contents(ReportPane::default()),
        })
    }

    fn without_selection(&self, context: &Context) -> Option<Pane> {
        let is_of_iteration = !matches!(
            self.shown,
            Pane::Message(_) | Pane::Trend(_) | Pane::Space(_) | Pane::Check(_)
        );
        Some(match context.run.page.outcome() {
            None if is_of_iteration => return None,
            None => note("reading…"),
            Some(Err(error)) => Pane::Message(Row::error(error)),
            Some(Ok(_)) => note(&format!("{} is absent from this iteration", context.cursor.path)),
        })
    }

    fn of_field(&self, view: View, field: &Field, context: &Context) -> Pane {
        let component = context.item().and_then(|item| item.component.as_ref());
        if let Some(value) = component.and_then(|component| component.constant) {
            let value = widgets::number(field.value(value), 10);
            Pane::Message(Row::new(
                &format!("constant  {value} {}", field.label.unit),
                Tone::Heading,
            ))
        } else if view == View::Chunks || component.is_some_and(|own| own.shape.is_none()) {
            Pane::Chunks(ChunksPane::new(self.look))
        } else if field.shape.contains(&0) {
            note(&format!("empty: its shape is {}", text::shape(&field.shape)))
        } else if view == View::Values || !field.dtype.is_numeric() || field.free_axes().is_empty()
        {
            Pane::Values(ValuesPane::default())
        } else {
            Pane::Field(FieldPane::new(self.look))
        }
    }
}

fn note(text: &str) -> Pane {
    Pane::Message(Row::new(text, Tone::Muted))
}
